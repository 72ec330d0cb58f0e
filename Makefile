# PYTHON and VENV choose the environment, WORKDIR the folder that gets results/, downloads/ and
# the caches. ARGS goes to Snakemake.
PYTHON ?= python3
VENV ?= .venv
WORKDIR ?= .
ARGS ?=

BIN = "$(VENV)/bin"
RUN = $(BIN)/python -m chainlab run --directory "$(WORKDIR)"

.PHONY: all quick real test lint benchmarks gallery install install-dev

all: install
	$(RUN) $(ARGS)

quick: install
	$(RUN) --preset quick $(ARGS)

real: install
	$(RUN) --preset real $(ARGS)

test: lint
	$(BIN)/python -m pytest -n 2 --dist loadgroup -m "not real and not slurm and not sge and not slow and not browser and not latex" $(ARGS)

lint: install-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/snakefmt --check Snakefile rules
	$(BIN)/python -m chainlab run --lint
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

benchmarks: install-dev
	$(BIN)/python -m benchmarks $(ARGS)

SAMPLES = $(WORKDIR)/results/samples
gallery: all
	test -d "$(DATA)" && mkdir -p "$(SAMPLES)" && ln -sfn "$$(cd "$(DATA)" && pwd)" "$(SAMPLES)/data"
	$(RUN) --directory "$(SAMPLES)" --configfile docs/gallery/samples.yaml
	$(BIN)/python docs/gallery/shrink.py "$(WORKDIR)/results" "$(SAMPLES)/results"

# The stamp holds what was installed from where; a rule on its date would fail on a path with a space.
install-dev: EXTRAS = [dev]
install install-dev:
	@test -x $(BIN)/python || "$(PYTHON)" -m venv "$(VENV)"
	@state="$$(pwd; cksum pyproject.toml envs/requirements.txt)"; stamp="$(VENV)/chainlab-$@"; \
	test "$$state" = "$$(cat "$$stamp" 2>/dev/null)" || { \
		echo "Installing chainlab into $(VENV)"; rm -f "$(VENV)"/chainlab-install*; \
		$(BIN)/python -m pip install --quiet --no-cache-dir -c envs/requirements.txt -e ".$(EXTRAS)" \
		&& echo "$$state" | tee "$(VENV)/chainlab-install" >"$$stamp"; }
