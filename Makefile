PYTHON := .venv/bin/python
CANDIDATES := python3 python3.14 python3.13 python3.12 python

.PHONY: demo test test-oldest validate benchmark notebooks

demo: .venv/has-package
	.venv/bin/idealpy fit --model hurdle --seed 1 --out demo --overwrite

test: .venv/has-test
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	$(PYTHON) -m pytest -n 2

# The tests, with every dependency at its lower bound.
test-oldest: .venv/has-oldest
	.venv/bin/uv venv --quiet --seed --clear --python $(PYTHON) .venv/oldest
	.venv/bin/uv pip compile --quiet --python .venv/oldest --resolution lowest-direct --no-deps \
	  --extra dask --extra excel --extra r --extra spss pyproject.toml > .venv/oldest/bounds.txt
	.venv/bin/uv pip install --quiet --python .venv/oldest --constraints .venv/oldest/bounds.txt --editable ".[test]"
	.venv/oldest/bin/python -m pytest -n 2 $(ARGS)

notebooks: .venv/has-test
	PATH="$(CURDIR)/.venv/bin:$$PATH" $(PYTHON) notebooks/run.py

validate: .venv/has-test
	$(PYTHON) -m studies $(ARGS)

benchmark: .venv/has-benchmark
	$(PYTHON) -m benchmarks $(ARGS)

# Any Python 3.12 or newer will do. Failing that, micromamba fetches one.
$(PYTHON):
	@for python in $(CANDIDATES); do \
	  $$python -c 'import sys; sys.exit(sys.version_info < (3, 12))' 2>/dev/null \
	    && $$python -m venv --clear .venv && exit 0; \
	done; \
	rm -rf .venv; \
	command -v micromamba >/dev/null \
	  || { echo "idealpy needs Python 3.12 or newer (with venv), or micromamba to fetch it."; exit 1; }; \
	micromamba create --quiet --yes --prefix "$(CURDIR)/.venv" --channel conda-forge python=3.12 pip

.venv/has-package: pyproject.toml | $(PYTHON)
	$(PYTHON) -m pip install --quiet --editable .
	@touch $@

.venv/has-%: pyproject.toml | $(PYTHON)
	$(PYTHON) -m pip install --quiet --editable ".[$*]"
	@touch $@
