PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.installed

.PHONY: run test lint generate bench

run: $(READY)
	cd examples/quickstart && $(abspath $(BIN))/autogen check
	cd examples/quickstart && $(abspath $(BIN))/autogen generate
	cd examples/quickstart && $(abspath $(BIN))/python play.py

test: $(READY)
	$(BIN)/python -m pytest -q -n auto

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/black --check --quiet .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/autogen generate --check

generate: $(READY)
	$(BIN)/autogen generate

bench: $(READY)
	$(BIN)/python -m benchmarks

$(READY): pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
