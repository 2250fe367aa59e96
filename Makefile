PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
AXE := .venv/axe/node_modules/axe-core/axe.min.js
RIVALS := build/rivals
MUTMUT := build/mutmut
OLDEST := build/oldest

.PHONY: audit test pytest lint install lock axe bench validate oldest mutants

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

# Takes under 20 minutes of one core, and uses all. Options go in ARGS.
validate: $(INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)/python -m benchmarks.validation $(ARGS)

# Apart from .venv, since its own requirements are years old.
$(RIVALS): | $(INSTALLED)
	$(BIN)/pip install --quiet --no-deps --target $@ transformers-interpret==0.10.0

# Takes about five minutes. The tools of `dev` have no lower bounds, so they are resolved apart. TESTS=tests runs all.
oldest: TESTS = $(addprefix tests/,gate statistics data models judges endpoints cache attribution descriptors \
  measures lexicon outputs training cluster report/test_translations.py report/test_page.py plugin/test_runs.py \
  perturbations/test_sentences.py robustness test_notebook_tables.py test_export.py test_progress.py)
oldest:
	$(PYTHON) -m venv --clear $(OLDEST)
	$(OLDEST)/bin/pip install --quiet uv
	$(OLDEST)/bin/uv pip compile --quiet --python $(OLDEST) --resolution lowest-direct --output-file $(OLDEST)/pins.txt \
	  $(addprefix --extra ,bertscore dask onnx summaries train) pyproject.toml
	$(OLDEST)/bin/uv pip install --quiet --python $(OLDEST) --constraint $(OLDEST)/pins.txt --editable '.[dev]'
	$(OLDEST)/bin/pytest $(TESTS)

# Takes about five minutes.
mutants: $(INSTALLED) $(MUTMUT)
	OMP_NUM_THREADS=1 PYTHONPATH=$(MUTMUT) $(BIN)/python benchmarks/mutants.py sjp_audit/gate sjp_audit/statistics \
	  tests/gate tests/statistics tests/groups tests/regression/test_paired_differences.py \
	  tests/descriptors/test_association.py

$(MUTMUT): | $(INSTALLED)
	$(BIN)/pip install --quiet --no-deps --target $@ mutmut==3.10.0 libcst==1.10.0 coverage==7.18.1

# For the report's accessibility test, which skips without it.
axe: $(AXE)

$(AXE): | $(INSTALLED)
	npm install --silent --no-save --ignore-scripts --prefix .venv/axe axe-core@4.14.1

# Pins what is in .venv. Without its `+cpu`, the torch pin admits every build and pip prefers the CPU one.
lock: $(INSTALLED)
	$(BIN)/pip freeze --exclude-editable | sed 's/+cpu$$//' > constraints.txt
