PYTHON ?= python3
BIN := .venv/bin
TYPES := $(wildcard src/foldwise/*/*.pxd)
# An install compiles the kernels, so a change to one installs again.
INPUTS := pyproject.toml constraints.txt hatch_build.py $(TYPES) $(TYPES:.pxd=.py) \
	src/foldwise/durations.py src/foldwise/sorting/constants.py

.PHONY: demo test lint

demo: .venv/.demo
	$(BIN)/foldwise demo

test: .venv/.dev
	$(BIN)/pytest -q -rs -n 2

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/.demo: $(INPUTS)
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -c constraints.txt -e '.[forecast]'
	touch $@

.venv/.dev: $(INPUTS)
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -c constraints.txt -e '.[dev]'
	touch $@ .venv/.demo
