PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
# The official `openarmature` package, a peer in the benchmark, needs Python 3.12.
BENCH_PYTHON ?= python3.12
BENCH_VENV := .venv-bench

.PHONY: run test check bench

run: $(VENV)/.run
	$(BIN)/conformkit run

test: $(VENV)/.dev
	$(BIN)/pytest -q -n auto

check: $(VENV)/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(BENCH_VENV)/.peers
	@$(BENCH_VENV)/bin/python -m benchmarks $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable .
	@touch $@

$(VENV)/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@

$(BENCH_VENV)/.peers: pyproject.toml constraints.txt benchmarks/requirements.txt
	$(BENCH_PYTHON) -m venv $(BENCH_VENV)
	$(BENCH_VENV)/bin/python -m pip install --quiet --constraint constraints.txt --editable . \
		--requirement benchmarks/requirements.txt
	@touch $@
