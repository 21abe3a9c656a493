# Each target makes the virtual environment and installs what it needs.
PYTHON ?= python3
VENV ?= .venv
# The interpreters of dist-check; the first also gets the sdist, the git URL and images.
PYTHONS ?= python3.11 python3.13
FUZZ ?= --seconds 60
BIN := $(abspath $(VENV))/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt
KERNELS := $(shell find csrc -type f)

export PATH := $(BIN):$(PATH)

.PHONY: test demo lint dist wheel-check dist-check sanitize sanitize-quick bench clean

test: $(VENV)/.package $(VENV)/.tools
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist worksteal

demo: $(VENV)/.package
	$(BIN)/compstruct demo

lint: $(VENV)/.package $(VENV)/.tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/cython-lint $(filter %.pyx %.pxi %.pxd,$(KERNELS))
	$(BIN)/mypy
	$(BIN)/lint-imports

dist: $(VENV)/.dist-tools
	bash .ci/dist $(BIN)/python

wheel-check: dist
	bash .ci/check-install $(BIN)/python wheel

dist-check: dist
	for python in $(PYTHONS); do bash .ci/check-install $$python wheel types || exit; done
	for route in wheel sdist git; do bash .ci/check-install $(firstword $(PYTHONS)) $$route image || exit; done

sanitize: $(VENV)/.package $(VENV)/.tools
	bash .ci/sanitize $(BIN)/python $(FUZZ)

sanitize-quick: $(VENV)/.package $(VENV)/.tools
	SANITIZE_TESTS=tests/core/test_kernel_guards.py bash .ci/sanitize $(BIN)/python --seconds 25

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

$(VENV)/.dist-tools: pyproject.toml | $(VENV)/.created
	$(PIP) --group dist
	touch $@
