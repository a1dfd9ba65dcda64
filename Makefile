PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
NODE_DRIVER := examples/node-driver
CORPORA := ../shared/suites/openarmature ../shared/suites/judgment-pack
# The official `openarmature` package, a peer in the benchmark, needs Python 3.12.
BENCH_PYTHON ?= python3.12
BENCH_VENV := .venv-bench

.PHONY: run test check audit wheel bench

run: $(VENV)/.run
	$(BIN)/conformkit run

test: $(VENV)/.dev $(if $(shell command -v npm),$(NODE_DRIVER)/node_modules)
	$(BIN)/pytest -q -n auto

check: $(VENV)/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(BENCH_VENV)/.peers
	@$(BENCH_VENV)/bin/python -m benchmarks $(ARGS)

audit: $(VENV)/.run
	$(BIN)/conformkit audit $(CORPORA) src/conformkit/builtin --fail-on-gaps

wheel:
	PYTHON=$(PYTHON) .ci/check-wheel

$(NODE_DRIVER)/node_modules: $(NODE_DRIVER)/package.json
	cd $(NODE_DRIVER) && npm install --silent --no-package-lock --no-audit --no-fund
	@touch $@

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
