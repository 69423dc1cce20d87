# Each target does its own set-up. Without uv on the PATH, one is installed into .tools/.
UV := $(or $(shell command -v uv),.tools/bin/uv)
export UV_COMPILE_BYTECODE ?= 1
# `uv sync` and `uv run` read no constraints file, but they keep to uv.lock. So the versions go into that.
VERSIONS = $(addprefix --upgrade-package=,$(shell grep '^[a-z0-9]' constraints.txt))

.PHONY: demo serve test lint docs install constraints

demo: install
	$(UV) run terminal-sim demo

serve: install
	$(UV) run terminal-sim serve

test: install
	$(UV) run pytest

lint: install
	$(UV) run ruff check .
	$(UV) run ruff format --check .
	$(UV) run mypy
	$(UV) run lint-imports

# Renews the manual's generated tables, and builds it as a site in out/manual/site.
docs: install
	$(UV) run cog -r -P --verbosity=1 -I docs -p "from generators import *" docs/*.md
	cd docs && $(abspath $(UV)) run --group docs python -m generators.website

install: .tools/locked
	$(UV) sync

.tools/locked: constraints.txt pyproject.toml uv.lock | $(UV)
	@echo "Locking the versions in constraints.txt"
	@$(UV) lock $(VERSIONS)
	@mkdir -p .tools && touch $@

# Without a recipe, a missing uv.lock counts as changed.
uv.lock:

# Writes constraints.txt for a changed pyproject.toml. With VERSIONS=--upgrade, it takes the newest of everything.
constraints: $(UV)
	@$(UV) lock $(VERSIONS)
	@mkdir -p .tools
	$(UV) export --quiet --all-groups --all-extras --no-emit-project --no-hashes --no-annotate --no-header -o .tools/exported.txt
	{ echo "# The versions that are tested, and that make installs. Renew them with: make constraints"; \
	  sed 's/ ;.*//' .tools/exported.txt; } > constraints.txt

# pyenv would obey .python-version here, and fail if it has no 3.12. Any Python can install uv.
.tools/bin/uv:
	cd / && python3 -m venv "$(CURDIR)/.tools"
	.tools/bin/pip install --quiet uv
