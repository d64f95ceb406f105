PYTHON ?= python3
CORES ?= all
BIN := .venv/bin
INSTALLED := .venv/.installed
PYTHON_VERSION := $(shell cat .python-version)
is_supported = $(filter True,$(shell $(1) -c \
	'import sys; print(sys.version_info >= tuple(map(int, "$(PYTHON_VERSION)".split("."))))' 2>/dev/null))

SLOW_CHECKS := $(addprefix test-,manual options latex real_model slurm conda crashes install results gpu)

.PHONY: run test lint format $(SLOW_CHECKS) bench golden lock-sources lock rule-graph

run: $(INSTALLED)
	$(BIN)/snakemake --cores $(CORES) table1

test: lint
	$(BIN)/python -m compileall -q src
	$(BIN)/pytest -n 2 --dist worksteal

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/snakefmt --check Snakefile workflow tests/parity
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/mypy

format: $(INSTALLED)
	$(BIN)/ruff check --fix --select I .
	$(BIN)/ruff format .
	$(BIN)/snakefmt Snakefile workflow
	$(BIN)/python -m bigmost.experiment.reference

# The slow checks: CONTRIBUTING.md says what each needs.
$(SLOW_CHECKS): test-%: $(INSTALLED)
	$(BIN)/pytest -m slow tests/slow/test_$*.py $(OTHER_TESTS)

test-options: OTHER_TESTS = tests/test_*.py

bench: $(INSTALLED)
	$(BIN)/python -m benchmarks

rule-graph: $(INSTALLED)
	$(BIN)/snakemake --rulegraph | dot -Tpng -Gdpi=70 -Gnodesep=0.15 -o docs/figures/rules.png

lock-sources: $(INSTALLED)
	$(BIN)/python -m tests.golden.lock

golden: $(INSTALLED)
	BIGMOST_UPDATE_GOLDEN=1 $(BIN)/python -m tests.golden.lock

lock: $(INSTALLED)
	$(BIN)/python envs/lock.py

$(INSTALLED): pyproject.toml
	$(if $(call is_supported,$(PYTHON)),,$(error bigmost needs Python $(PYTHON_VERSION) or later; \
		name it with `make PYTHON=python$(PYTHON_VERSION)`))
	$(PYTHON) -m venv $(if $(call is_supported,$(BIN)/python),,--clear) .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@
