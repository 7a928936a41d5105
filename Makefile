# Each target does its own set-up: all that a machine needs is Python 3.10+ and a C++ compiler.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
MINUTES ?= 20
export OPENBLAS_NUM_THREADS ?= 1

.PHONY: setup demo test lint endurance-node bench-node reference clean

setup: $(VENV)/.installed

$(VENV)/.installed: pyproject.toml setup.py CMakeLists.txt $(wildcard msg/* srv/*)
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable '.[test,lint]'
	touch $@

demo: setup
	$(BIN)/rgbt demo

test: setup
	$(BIN)/pytest

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

endurance-node: setup
	$(BIN)/python benchmarks/node_endurance.py --minutes $(MINUTES)

bench-node: setup
	$(BIN)/python benchmarks/node_speed.py

reference: setup
	$(BIN)/python docs/make_reference.py

clean:
	rm -rf $(VENV) build dist *.egg-info rgbt_tracking/msg rgbt_tracking/srv rgbt_tracking/*.so
