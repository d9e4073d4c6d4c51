PYTHON ?= python3
VENV ?= .venv
OUT ?= report
BIN := $(VENV)/bin

.PHONY: report test lint bench

report: $(VENV)/.product
	$(BIN)/lemmata report --out $(OUT)

test: $(VENV)/.dev
	$(BIN)/pytest -q -n auto --dist worksteal

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(VENV)/.bench
	$(BIN)/python -m benchmarks
	$(BIN)/python benchmarks/claims.py tests/derivations/claims/textbook.jsonl
	$(BIN)/python -m benchmarks.numeric_tables
	$(BIN)/python -m benchmarks.numeric_wide
	$(BIN)/python -m benchmarks.numeric_laws
	$(BIN)/python -m benchmarks.editor

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.product: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.dev $(VENV)/.bench: $(VENV)/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@
