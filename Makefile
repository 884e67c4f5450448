PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: demo demo-kafka environment test faults lint format

demo: $(VENV)/.product  ## The six stages in one process, on real citations
	@$(BIN)/meshstream demo

demo-kafka: $(VENV)/.product  ## The same through a local broker; needs Java 17 and Maven
	@$(BIN)/python -m deploy.local.kafka -- $(BIN)/meshstream demo

environment: $(VENV)/.dev  ## With the development tools

test: $(VENV)/.dev
	$(BIN)/pytest -n 2 --dist loadscope $(ARGS)

faults: $(VENV)/.dev  ## The full fault trial, of which `test` runs a short form
	$(BIN)/python -m benchmarks.faults

lint: $(VENV)/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(VENV)/.dev
	$(BIN)/ruff check --fix
	$(BIN)/ruff format

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "meshstream needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.product: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing meshstream into $(VENV) (about a minute)"
	@$(INSTALL) -e .
	@touch $@

$(VENV)/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e '.[dev]'
	@touch $@ $(VENV)/.product
