PYTHON ?= python3
HOST ?= 127.0.0.1
PORT ?= 8000
# Where the CPU build of torch comes from on Linux, as PyPI's brings gigabytes of CUDA.
TORCH_INDEX ?= https://download.pytorch.org/whl/cpu
BIN := .venv/bin
CLIENTS := $(wildcard clients/*/pyproject.toml)

.PHONY: run test install cpu-torch example lint

run: install
	@$(BIN)/watchword migrate
	@exec $(BIN)/watchword serve --host $(HOST) --port $(PORT) --first-key --fetch-corpora

test: install
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest --numprocesses auto --maxprocesses 8 --dist worksteal $(ARGS)

install: .venv/installed

example: install
	@exec $(BIN)/python -m examples.login

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml constraints.txt $(CLIENTS)
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Watchword needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	@[ "$$(uname)" != Linux ] || $(MAKE) --no-print-directory cpu-torch
	$(BIN)/pip install --constraint constraints.txt --editable '.[dev]' $(addprefix --editable ,$(dir $(CLIENTS)))
	@touch $@

cpu-torch:
	@$(BIN)/pip install --constraint constraints.txt --no-deps --retries 1 --timeout 10 --index-url $(TORCH_INDEX) torch \
		|| echo "The CPU build of torch is out of reach, so pip takes the usual one, which is larger."
