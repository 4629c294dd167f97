PYTHON ?= python3

# The tests start many processes, which would each compile their imports again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test lint

# Serving has an environment of its own, so that it never installs torch.
run: .venv/installed
	.venv/bin/chestscribe serve $(ARGS)

test: .venv-dev/installed
	.ci/install-services
	.venv-dev/bin/pytest $(ARGS)

lint: .venv-dev/installed
	.venv-dev/bin/ruff check .
	.venv-dev/bin/ruff format --check .
	.venv-dev/bin/mypy
	.venv-dev/bin/lint-imports

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --editable .
	touch $@

.venv-dev/installed: pyproject.toml
	$(PYTHON) -m venv .venv-dev
	.venv-dev/bin/pip install --quiet --no-compile --editable ".[dev,train,postgres,s3]"
	touch $@
