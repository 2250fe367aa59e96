PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: audit test lint install lock

audit: $(INSTALLED)
	$(BIN)/pytest audits/ --model=demo

test: lint
	$(BIN)/pytest tests/ -n 2

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

# Pins what is in .venv. Without its `+cpu`, the torch pin admits every build and pip prefers the CPU one.
lock: $(INSTALLED)
	$(BIN)/pip freeze --exclude-editable | sed 's/+cpu$$//' > constraints.txt
