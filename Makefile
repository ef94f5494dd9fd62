PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip --disable-pip-version-check
NODE_MODULES := $(patsubst %/package.json,%/node_modules,$(wildcard tests/*/package.json))

.PHONY: run test lint bench pins

# make run ARGS="--host 0.0.0.0"
run: $(VENV)/.run
	$(BIN)/playhall serve $(ARGS)

# Without npm, the tests that need it skip and say so.
test: $(VENV)/.dev $(if $(shell command -v npm),$(NODE_MODULES))
	$(BIN)/pytest $(ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.dev
	$(BIN)/python -m bench $(ARGS)

# Pins what is installed now.
pins: $(VENV)/.dev
	$(PIP) freeze --exclude-editable > constraints.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Playhall needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) install --quiet --constraint constraints.txt --editable .
	@touch $@

$(VENV)/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) install --quiet --constraint constraints.txt --editable '.[cluster,dev]'
	@touch $@ $(VENV)/.run

%/node_modules: %/package.json
	cd $* && npm install --no-package-lock --no-audit --no-fund --silent
	@touch $@
