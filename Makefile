# Each target makes the virtual environment and installs what it needs.
PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt
KERNELS := $(wildcard csrc/*/*)

export PATH := $(BIN):$(PATH)

.PHONY: test demo lint wheel-check bench clean

test: $(VENV)/.package $(VENV)/.tools
	$(BIN)/pytest -q

demo: $(VENV)/.package
	$(BIN)/compstruct demo

lint: $(VENV)/.package $(VENV)/.tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/cython-lint $(filter %.pyx %.pxi,$(KERNELS))
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel-check: $(VENV)/.tools
	bash .ci/check-wheel $(BIN)/python

bench: $(VENV)/.package $(VENV)/.tools
	$(BIN)/pytest -q benchmarks

clean:
	rm -rf build dist *.egg-info $(VENV)/.package
	find compstruct -name '*.so' -delete

$(VENV)/.created:
	$(PYTHON) -m venv $(VENV)
	$(PIP) 'pip>=25.1'
	touch $@

$(VENV)/.package: pyproject.toml setup.py $(KERNELS) | $(VENV)/.created
	$(PIP) --editable '.[all]'
	touch $@

$(VENV)/.tools: pyproject.toml | $(VENV)/.created
	$(PIP) --group dev
	touch $@
