# What jobs import under `--sdm conda`. chainlab itself comes from the source that was hashed.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - filelock
  - jax=0.10
  - jaxlib=0.10.*=cpu*
  - jinja2=3.1
  - lazy_loader
  - matplotlib-base=3.11
  - numba=0.68
  - numpy=2.4
  - optax>=0.2.8,<0.3
  - pandas=3
  - platformdirs
  - psutil
  - pyarrow>=21
  - pydantic=2
  - python-calamine=0.6
  - pyyaml=6
  - requests=2
  - rich>=14
  - scipy=1.17
  - seaborn-base=0.13
  - tabulate=0.10
  - urllib3>=2.2
  - wcwidth
  - xopen=2
