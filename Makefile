PYTHON ?= python3
DATA ?= ../shared/data
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: install demo test bench-train bench-quality

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev,serve,summaries]'
	touch $@

demo: $(INSTALLED)
	$(BIN)/manyways demo

test: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	OMP_NUM_THREADS=1 OMP_WAIT_POLICY=passive $(BIN)/pytest --numprocesses 2 --dist worksteal

bench-train: $(INSTALLED)
	@$(BIN)/python -m benchmarks.training_speed $(DATA)/bitext/globalvoices-sw-en/train

bench-quality: $(INSTALLED)
	@$(BIN)/python -m benchmarks.time_to_quality $(DATA)/bitext/globalvoices-id-en
