# Development tasks. Each sets up .venv first if necessary. `make` lists them.
BIN := .venv/bin

.PHONY: help setup hooks lint format test test-fast coverage docs upgrade

help:
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-10s %s\n", $$1, $$2 }' Makefile

setup: ## Install the project and every development tool in .venv
	@scripts/setup all dev

hooks: setup ## Install the pre-commit hooks
	$(BIN)/pre-commit install

lint: setup ## Run ruff, import-linter and mypy
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

format: setup ## Format the code and apply ruff's fixes
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

test: ## Run every test
	scripts/test

test-fast: ## Run the fast tier of the tests
	scripts/test -m fast

coverage: ## Run every test and write a coverage report to build/coverage
	scripts/test --cov --cov-report term --cov-report html:build/coverage

docs: setup ## Build the manual as a site in build/docs
	$(BIN)/sphinx-build --fail-on-warning --fresh-env --quiet docs build/docs

upgrade: setup ## Upgrade every dependency, and regenerate constraints.txt
	$(BIN)/pip install --upgrade --upgrade-strategy eager --editable '.[cluster,docker,postgres,server,similarity]' --group dev
	scripts/pin
