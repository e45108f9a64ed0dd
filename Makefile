PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt

.PHONY: run test lint test-servers constraints

run: .venv/installed  ## Serve the demo
	$(BIN)/kb demo --port $(PORT)

test: .venv/installed-dev  ## Tests that need Chromium, a model or servers skip without them
	$(BIN)/pytest -n auto

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-servers: .venv/installed-dev  ## The engine contract and the store, on real OpenSearch and PostgreSQL
	trap '.ci/servers stop' EXIT; .ci/servers start && eval "$$(.ci/servers env)" && \
	$(BIN)/pytest -n 2 --servers $(SERVER_TESTS)

SERVER_TESTS := tests/indexer/engines/test_engines.py tests/kb/operations tests/kb/issues/test_records.py tests/kb/db/test_storage.py \
	tests/kb/search/embeddings/test_nearness.py::test_another_processs_changes_are_followed \
	tests/kb/issues/test_copies.py::test_staffs_own_words_stay_around_what_they_pasted

# A new environment is used, so that nothing installed by hand is recorded. Run .ci/run before committing the result.
constraints:  ## Rewrite constraints.txt with the newest versions that pyproject.toml allows; use Python 3.11
	set -e; scratch=$$(mktemp -d); trap 'rm -rf "$$scratch"' EXIT; \
	$(PYTHON) -m venv "$$scratch"; \
	"$$scratch/bin/pip" install --quiet --editable '.[dev]'; \
	{ grep '^#' constraints.txt; "$$scratch/bin/pip" freeze --exclude-editable; } >"$$scratch/constraints.txt"; \
	cp "$$scratch/constraints.txt" constraints.txt

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable '.[dev]'
	touch $@
