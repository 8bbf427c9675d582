PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.installed
AUTOGEN := "$(abspath $(BIN))/autogen"
# Those whose generated code is checked in.
PROJECTS := . tests/game benchmarks/game examples/quickstart examples/networking examples/lobby examples/harbor

.PHONY: run test lint generate bench

run: $(READY)
	cd examples/quickstart && $(AUTOGEN) check
	cd examples/quickstart && $(AUTOGEN) generate
	cd examples/quickstart && "$(abspath $(BIN))/python" play.py

test: $(READY)
	$(BIN)/python -m pytest -q -n auto --dist worksteal

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/black --check --quiet .
	$(BIN)/mypy
	$(BIN)/mypy --explicit-package-bases benchmarks tools
	cd examples/harbor && "$(abspath $(BIN))/mypy"
	cd examples/island && "$(abspath $(BIN))/mypy"
	cd examples/derby && "$(abspath $(BIN))/mypy"
	$(BIN)/lint-imports
	for project in $(PROJECTS); do (cd $$project && $(AUTOGEN) generate --check) || exit 1; done

generate: $(READY)
	for project in $(PROJECTS); do (cd $$project && $(AUTOGEN) generate) || exit 1; done
	$(BIN)/python -m tests.compiler.golden.cases
	$(BIN)/python -m tools.api

bench: $(READY)
	$(BIN)/python -m benchmarks

$(READY): pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
