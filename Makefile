PYTHON ?= python$(shell cat .python-version)

.PHONY: demo test wheel-check

demo: .venv-demo/installed
	cd docs/examples && ../../.venv-demo/bin/varmatch stack exports -o all.csv --clean --report review.html --force
	cd docs/examples && ../../.venv-demo/bin/varmatch align orders.csv export.csv
	cd docs/examples && ../../.venv-demo/bin/varmatch union orders.csv --repo lake

test: .venv/installed
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/pytest -n 2 --dist worksteal

# Installs a wheel, and then the committed tree by its git URL, outside the checkout.
wheel-check: .venv/installed
	.ci/check-install

.venv-demo/installed: pyproject.toml
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/pip install --quiet --editable .
	touch $@

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --editable '.[dev]'
	touch $@
