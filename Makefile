PYTHON ?= python3
BIN := .venv/bin
# An older wheel is better than the newest source: on macOS 14, pip would otherwise compile OpenCV.
PIP_FLAGS := --quiet --no-compile --prefer-binary
# Packages are compiled when first imported, not when installed. Unless that is kept, every start pays for it again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test lint

run: .venv/installed
	$(BIN)/melanalysis

test: .venv/installed-dev
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -n 2 --dist worksteal $(if $(SLOW),,-m "not slow")

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

.venv/installed: pyproject.toml requirements.txt
	@$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 11) and 'melanalysis needs Python 3.11 or later: try make PYTHON=python3.12')"
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install $(PIP_FLAGS) --editable .
	@touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install $(PIP_FLAGS) --editable ".[dev]"
	@# The tests' reference for net benefit. Its own requirements would hold pandas back; the dev extra has what it needs.
	$(BIN)/python -m pip install $(PIP_FLAGS) --no-deps dcurves lifelines
	@touch $@
