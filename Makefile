# make       regenerate every table and figure, and the report
# make quick the same rules on a small grid, into quick/
# make check make, then compare the tables with the committed ones
# make test  lint, types and tests
# Pass Snakemake arguments in ARGS, as in: make ARGS="scaling --cores 1"
PYTHON ?= python3
BIN := .venv/bin
READY := .venv/installed

.PHONY: all quick check benchmarks test test-jags test-r test-browser test-calibration test-slurm lint docs lock clean

all: $(READY)
	$(BIN)/snakemake $(ARGS)

quick: $(READY)
	$(BIN)/snakemake $(ARGS) --configfile config/quick.yaml

check: all
	rm -rf work/committed && mkdir -p work/committed
	git archive HEAD:results | tar -x -C work/committed
	$(BIN)/vcgibbs compare results work/committed $(COMPARE)

# Needs JAGS and Rscript on the PATH, with lme4 and MCMCglmm.
benchmarks: $(READY)
	$(BIN)/python -m benchmarks.run

# Needs JAGS on the PATH.
test-jags: $(READY)
	$(BIN)/pytest tests/opt_in/test_jags*.py tests/test_docs.py
	$(BIN)/pytest tests/opt_in/test_audit_slopes_programs.py::test_jags

# Needs Rscript, with lme4 and MCMCglmm.
test-r: $(READY)
	$(BIN)/pytest tests/opt_in/test_mcmcglmm.py tests/opt_in/test_model_matrix.py
	$(BIN)/pytest tests/opt_in/test_audit_slopes_programs.py::test_mcmcglmm

# Needs Chromium on the PATH, and report.html.
test-browser: $(READY)
	$(BIN)/python -m pip install --quiet playwright
	$(BIN)/pytest tests/opt_in/test_browser.py

# Simulations that take about half an hour.
test-calibration: $(READY)
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 tests/opt_in/test_*_calibration.py \
		tests/opt_in/test_mixed_conflicts.py tests/opt_in/test_predictions.py \
		tests/opt_in/test_exact_start_rates.py tests/opt_in/test_audit_slopes_programs.py \
		-k "not test_jags and not test_mcmcglmm"

# Starts and stops a one-node Slurm of its own: see docs/cluster.md.
test-slurm: $(READY)
	$(BIN)/pytest tests/slurm_run.py

# Two processes fill two cores, so further threads for linear algebra would only spin.
test: lint
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadgroup

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

docs: $(READY)
	$(BIN)/python -m vcgibbs.pipeline.manual > docs/tables.md

# Pin the dependencies of pyproject.toml for every platform. Needs uv.
lock:
	uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-header \
		--no-annotate pyproject.toml --output-file requirements.txt

clean:
	rm -rf .snakemake work quick

$(READY): requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-deps --requirement requirements.txt --editable .
	touch $@
