PYTHON ?= python3
HOST ?= 127.0.0.1
PORT ?= 8000
BIN := .venv/bin

.PHONY: run test install example lint

run: install
	@$(BIN)/watchword corpora fetch || echo "Starting without them. The default preset needs no corpus."
	@$(BIN)/watchword migrate
	@exec $(BIN)/watchword serve --host $(HOST) --port $(PORT) --first-key

test: install
	$(BIN)/pytest $(ARGS)

install: .venv/installed

example: install
	@exec $(BIN)/python -m examples.login

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml constraints.txt clients/python/pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Watchword needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable '.[dev]' --editable clients/python
	@touch $@
