# Every target builds what it needs: in .venv, or in the active conda environment if environment.yml made it.
PYTHON ?= python3
CONDA_IS_OURS := $(shell [ -n "$$CONDA_PREFIX" ] && cd / && "$$CONDA_PREFIX/bin/python" -c \
	'import os, sys, perfnb; sys.exit(not os.path.samefile(perfnb.__path__[0], sys.argv[1]))' \
	"$(CURDIR)/perfnb" 2>/dev/null && echo yes)

ifeq ($(CONDA_IS_OURS),yes)
PREFIX := $(CONDA_PREFIX)
READY :=
else
PREFIX := $(CURDIR)/.venv
READY := .venv/ready
endif

PY := "$(PREFIX)/bin/python"
# This environment's "python3" kernel comes before any of that name that the user has installed.
export JUPYTER_PATH := $(PREFIX)/share/jupyter
# These reach the runner through the environment, so quotes and spaces in them need no escaping.
export NB SIZE PARAMS TIMEOUT PART
RUNNER_OPTIONS = --only "$$NB" --size "$$SIZE" --params "$$PARAMS" --timeout "$$TIMEOUT"

.PHONY: help setup run-all publish lab test lint bench

help:
	@echo "make run-all   execute the notebooks into build/   [NB=05] [SIZE=full] [PARAMS=\"name=value ...\"]"
	@echo "make publish   the same, then refresh the outputs committed in notebooks/"
	@echo "make lab       open the notebooks in JupyterLab"
	@echo "make test      run the tests"
	@echo "make lint      run ruff, mypy and import-linter"
	@echo "make bench     check the timer's speed and error rates, then race other tools (70 minutes)   [PART=search]"
	@echo "make setup     only install"

setup: $(READY)

.venv/ready: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info < (3, 15) or \
		sys.exit("The frameworks have wheels for Python 3.11 to 3.14: make PYTHON=/path/to/python")'
	@$(PYTHON) -c 'import platform, sys; release, _, chip = platform.mac_ver(); \
		chip != "arm64" or int(release.split(".")[0]) >= 14 or sys.exit("MLX has no wheels before macOS 14.")'
	$(PYTHON) -m venv .venv
	@echo "Installing into .venv (the first time takes minutes, and on Linux downloads 3 GB)"
	.venv/bin/python -m pip install --quiet --quiet --constraint constraints.txt --editable ".[notebook,lab,frameworks,dev]"
	@touch $@

run-all: $(READY)
	@$(PY) -m runner $(RUNNER_OPTIONS)

publish: $(READY)
	@$(PY) -m runner --publish $(RUNNER_OPTIONS)

lab: $(READY)
	$(PY) -m jupyterlab --allow-root --notebook-dir=. --LabApp.default_url=/lab/tree/notebooks

test: $(READY)
	$(PY) -m pytest

lint: $(READY)
	$(PY) -m ruff check
	$(PY) -m ruff format --check
	$(PY) -m mypy
	"$(PREFIX)/bin/lint-imports" --no-logo

bench: $(READY)
	@status=0; for part in $${PART:-verdicts breadth search commits causes race}; do $(PY) benchmarks/$$part.py || status=1; done; exit $$status
