# Each target does its own set-up: all that a machine needs is Python 3.10+ and a C++ compiler.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
MINUTES ?= 20
FRAMES ?= 200000
JOBS ?= 3
export OPENBLAS_NUM_THREADS ?= 1

.PHONY: setup demo test test-all lint endurance endurance-node bench bench-node reference clean

setup: $(VENV)/.installed

$(VENV)/.installed: pyproject.toml setup.py CMakeLists.txt $(wildcard cmake/* msg/* srv/*)
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable '.[test,lint]'
	touch $@

demo: setup
	$(BIN)/rgbt demo

test: setup
	$(BIN)/pytest -n $(JOBS) --dist worksteal -m 'not slow and not realtime'

test-all: setup
	$(BIN)/pytest -n $(JOBS) --dist worksteal -m 'not realtime'
	$(BIN)/pytest -m realtime

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

endurance: setup
	$(BIN)/python benchmarks/endurance.py tracker --frames $(FRAMES)

endurance-node: setup
	$(BIN)/python benchmarks/endurance.py node --minutes $(MINUTES)

# CSRT and KCF are in OpenCV's contrib build, which can't share an environment with the plain one.
$(VENV)-bench/.installed:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet numpy scipy pyyaml pymap3d av onnx onnxruntime 'opencv-contrib-python-headless<5'
	touch $@

bench: $(VENV)-bench/.installed
	PYTHONPATH=. $(VENV)-bench/bin/python benchmarks/speed.py $(CLIPS) $(OPTIONS)

bench-node: setup
	$(BIN)/python benchmarks/node.py speed

reference: setup
	$(BIN)/python docs/make_reference.py

clean:
	rm -rf $(VENV) $(VENV)-bench build dist *.egg-info rgbt_tracking/msg rgbt_tracking/srv rgbt_tracking/*.so
