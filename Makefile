PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
AXE := .venv/axe/node_modules/axe-core/axe.min.js
RIVALS := build/rivals

.PHONY: audit test pytest lint install lock axe bench validate

audit: $(INSTALLED)
	$(BIN)/pytest audits/ --model=demo

test: lint pytest

# The tests start many runs, each of which would compile the package again where Python writes no bytecode.
pytest: $(INSTALLED)
	$(BIN)/python -m compileall -q sjp_audit
	$(BIN)/pytest tests/ -n 2 --dist worksteal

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

# Takes about ten minutes, on an idle machine. Options go in ARGS.
bench: $(INSTALLED) $(RIVALS)
	PYTHONPATH=$(RIVALS) $(BIN)/python benchmarks/speed $(ARGS)

# Takes about 25 minutes of one core, and uses all. Options go in ARGS.
validate: $(INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)/python -m benchmarks.validation $(ARGS)

# Apart from .venv, since its own requirements are years old.
$(RIVALS): | $(INSTALLED)
	$(BIN)/pip install --quiet --no-deps --target $@ transformers-interpret==0.10.0

# For the report's accessibility test, which skips without it.
axe: $(AXE)

$(AXE): | $(INSTALLED)
	npm install --silent --no-save --ignore-scripts --prefix .venv/axe axe-core@4.14.1

# Pins what is in .venv. Without its `+cpu`, the torch pin admits every build and pip prefers the CPU one.
lock: $(INSTALLED)
	$(BIN)/pip freeze --exclude-editable | sed 's/+cpu$$//' > constraints.txt
