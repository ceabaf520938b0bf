PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint requirements.lock --editable

.PHONY: run setup test lint wheels secrets lock

run: .venv/base  ## Serve on 127.0.0.1:8000. Options go in ARGS, such as ARGS=--demo.
	$(BIN)/rxpulse serve $(ARGS)

setup: .venv/all  ## Install everything, including the train extra and the test tools.

test: .venv/all
	$(BIN)/pytest --numprocesses 3 --dist worksteal $(ARGS)

lint: .venv/all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/lint-imports

wheels: .venv/all  ## Check that the base install has wheels for every supported system and Python.
	.ci/wheels

secrets: .venv/base  ## Write .env for Docker Compose and show the first admin key.
	@$(BIN)/rxpulse secrets

lock: .venv/all  ## Update requirements.lock after a change to pyproject.toml.
	$(BIN)/uv pip compile pyproject.toml --quiet --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --output-file requirements.lock

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("RxPulse needs Python 3.11 or newer. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) .
	@touch $@

.venv/all: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) ".[train,dev]"
	@touch .venv/base $@
