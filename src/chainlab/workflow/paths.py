"""Where the packaged workflow lies."""

from chainlab.imports import PACKAGE

ROOT = PACKAGE / "_workflow" if (PACKAGE / "_workflow").is_dir() else PACKAGE.parents[1]
"""The folder with the Snakefile: inside the package in a wheel, else the checkout."""
SNAKEFILE = str(ROOT / "Snakefile")
DEFAULTS = ROOT / "config.yaml"
FAILURE = "failure.txt"
"""The file in a download's folder that says why the last try failed."""
