PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
NODE_DRIVER := examples/node-driver
TS_DRIVER := examples/typescript-driver
HAS_NPM := $(shell command -v npm)
SUITES := ../shared/suites
CORPORA := $(SUITES)/openarmature $(SUITES)/openarmature-0.118.2
PACK_CORPORA := $(SUITES)/judgment-pack $(SUITES)/judgment-pack-0.6.0
BUILTIN := src/conformkit/builtin
SAMPLE := $(SUITES)/openarmature-0.121.0-sample --spec-version 0.121.0
BENCH_VENV := .venv-bench
LIVE_VENV := .venv-live
MUTANTS_VENV := .venv-mutants
OFFICIAL_VENV := .venv-official
KNOWN := known-failures/openarmature-0.17.0

.PHONY: run test check audit wheel bench live mutants official generate example

run: $(VENV)/.run
	$(BIN)/conformkit run

test: $(VENV)/.dev $(if $(HAS_NPM),$(NODE_DRIVER)/node_modules example)
	$(BIN)/pytest -q -n auto --dist loadfile

check: $(VENV)/.dev $(if $(HAS_NPM),example)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(BENCH_VENV)/.peers
	@$(BENCH_VENV)/bin/python -m benchmarks $(ARGS)

live: $(LIVE_VENV)/.live
	$(LIVE_VENV)/bin/pytest -v live $(ARGS)

mutants: $(MUTANTS_VENV)/.mutants
	@$(MUTANTS_VENV)/bin/python -m mutants $(ARGS)

# The tests show that some case catches each OpenArmature fault, so only Judgment Pack's whole kill matrix is drawn.
audit: $(VENV)/.run
	$(BIN)/conformkit lint $(CORPORA) $(PACK_CORPORA) $(BUILTIN)
	$(BIN)/conformkit audit $(CORPORA) $(BUILTIN) --only checks
	$(BIN)/conformkit audit $(SAMPLE) --only checks
	$(BIN)/conformkit audit $(PACK_CORPORA) $(BUILTIN)/judgment-pack --only checks --only faults --fail-on-gaps

official: $(VENV)/.run $(OFFICIAL_VENV)/.official
	$(OFFICIAL_VENV)/bin/pytest -q tests/suites/openarmature/drivers/test_official.py
	$(OFFICIAL_VENV)/bin/conformkit run $(SUITES)/openarmature-0.118.2 --known-failures $(KNOWN)-on-0.118.2.toml \
		--jobs 2 --driver openarmature
	$(BIN)/conformkit run $(SUITES)/openarmature --known-failures $(KNOWN).toml \
		--jobs 2 --driver 'exec:$(OFFICIAL_VENV)/bin/conformkit driver serve openarmature'

wheel:
	PYTHON=$(PYTHON) .ci/check-wheel

example: $(VENV)/.run $(TS_DRIVER)/node_modules
	cd $(TS_DRIVER) && PATH="$(abspath $(BIN)):$$PATH" npm run --silent build && npm run --silent lint

examples/%/node_modules: examples/%/package.json
	cd $(@D) && npm install --silent --no-package-lock --no-audit --no-fund
	@touch $@

generate: $(VENV)/.run
	$(BIN)/python -m tools.generate

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable .
	@touch $@

$(VENV)/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@

$(BENCH_VENV)/.peers: pyproject.toml constraints.txt benchmarks/requirements.txt
	python=$$(.ci/find-python) && "$$python" -m venv $(BENCH_VENV)
	$(BENCH_VENV)/bin/python -m pip install --quiet --constraint constraints.txt --editable . \
		--requirement benchmarks/requirements.txt
	@touch $@

$(LIVE_VENV)/.live: pyproject.toml constraints.txt live/requirements.txt
	$(PYTHON) -m venv $(LIVE_VENV)
	$(LIVE_VENV)/bin/python -m pip install --quiet --constraint constraints.txt --editable . \
		--requirement live/requirements.txt pytest pytest-asyncio
	@touch $@

$(MUTANTS_VENV)/.mutants: pyproject.toml constraints.txt mutants/requirements.txt
	$(PYTHON) -m venv $(MUTANTS_VENV)
	$(MUTANTS_VENV)/bin/python -m pip install --quiet --constraint constraints.txt --editable . \
		--requirement mutants/requirements.txt
	@touch $@

# The extra holds OpenTelemetry below our pins, so those are left out.
$(OFFICIAL_VENV)/.official: pyproject.toml constraints.txt
	python=$$(.ci/find-python) && "$$python" -m venv $(OFFICIAL_VENV)
	grep -v '^opentelemetry' constraints.txt > $(OFFICIAL_VENV)/constraints.txt
	$(OFFICIAL_VENV)/bin/python -m pip install --quiet --constraint $(OFFICIAL_VENV)/constraints.txt \
		--editable '.[openarmature]' hypothesis pytest pytest-asyncio
	@touch $@
