# Each target does its own set-up. Without uv on the PATH, one is installed into .tools/.
UV := $(or $(shell command -v uv),.tools/bin/uv)
export UV_COMPILE_BYTECODE ?= 1

.PHONY: demo serve test lint install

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

install: $(UV)
	$(UV) sync

# pyenv would obey .python-version here, and fail if it has no 3.12. Any Python can install uv.
.tools/bin/uv:
	cd / && python3 -m venv "$(CURDIR)/.tools"
	.tools/bin/pip install --quiet uv
