PYTHON ?= python3
BIN := .venv/bin

.PHONY: study test properties lint results benchmark

# Into an ignored folder: results/ is committed, and its bytes depend on fonts and versions.
study: .venv/installed
	$(BIN)/simlab run studies/textbook.py --out build/textbook

# One worker takes a whole file, so the studies that its tests share are run once.
test: .venv/installed
	$(BIN)/pytest -q -n 2 --dist loadfile --no-loadscope-reorder

properties: .venv/installed
	$(BIN)/pytest -q -n 2 -m hypothesis --hypothesis-profile=long tests/testing

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

results: .venv/installed
	for study in studies/*.py; do $(BIN)/simlab run $$study || exit; done

benchmark: .venv/installed
	$(BIN)/python -m benchmarks
	$(BIN)/python -m benchmarks.wide
	$(BIN)/python -m benchmarks.growth
	$(BIN)/python -m benchmarks.analysis
	$(BIN)/python -m benchmarks.search tiny
	$(BIN)/python -m benchmarks.commands
	$(BIN)/python -m benchmarks.commands compiling
	$(BIN)/python -m benchmarks.long_runs replicates scenarios speedup checkpointing

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
