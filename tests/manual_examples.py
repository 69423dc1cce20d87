"""Finds the manual's examples, and runs them as a reader would. docs/writing.md explains their marks."""

import contextlib
import io
import json
import os
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from terminal_sim.cli.main import main

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^(?:<!-- (?!\[\[\[)([^:\n]+)(?:: (.*))? -->\n)?```(\w*)\n((?s:.*?))^```", re.MULTILINE)
MARKS = ("", "file", "edit", "printed", "slow", "not run")


class Example(NamedTuple):
    mark: str
    argument: str
    language: str
    text: str

    @property
    def command_lines(self):
        lines = (shlex.split(line, comments=True) for line in self.text.replace("\\\n", "").splitlines())
        return [words for words in lines if words]


def examples_of(path):
    text = path.read_text()
    if path.suffix == ".ipynb":
        cells = [cell for cell in json.loads(text)["cells"] if cell["cell_type"] == "code"]
        return [Example("", "", "python", "".join(cell["source"])) for cell in cells]
    examples = [Example(*found) for found in BLOCK.findall(text)]
    assert all(example.mark in MARKS for example in examples), f"{path.name} has an unknown mark"
    return examples


def follow(examples, folder, *, with_slow=False):
    """Runs them in a folder that has only the repository's `examples`, and returns all that they print."""
    (folder / "examples").symlink_to(ROOT / "examples")
    names = {}
    outputs = []
    with contextlib.chdir(folder):
        for example in examples:
            if example.mark == "file":
                Path(example.argument).parent.mkdir(parents=True, exist_ok=True)
                Path(example.argument).write_text(example.text)
            elif example.mark == "edit":
                _edit(Path(example.argument), example.text)
            elif example.mark == "printed":
                _require_printed(example.text, outputs[-1])
            elif example.mark == "not run" or (example.mark == "slow" and not with_slow):
                continue
            elif example.language in ("sh", "python"):
                outputs.append(_output_of(example, names))
    return "".join(outputs)


def _output_of(example, names):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        if example.language == "python":
            exec(example.text, names)
        else:
            for words in example.command_lines:
                _run_command(words)
    return output.getvalue()


def _run_command(words):
    """Python's programs run in this process, which saves loading the libraries for each."""
    match words:
        case ["cd", folder]:
            os.chdir(folder)
        case ["python", *arguments]:
            with patch.object(sys, "argv", arguments):
                runpy.run_path(arguments[0], run_name="__main__")
        case ["terminal-sim", *_]:
            try:
                with patch.object(sys, "argv", words):
                    main()
            except SystemExit as stop:
                assert stop.code == 0, f"`{shlex.join(words)}` ended with status {stop.code}"
        case _:
            subprocess.run(words, check=True)


def _edit(path, difference):
    old, new = ("".join(re.findall(rf"(?m)^[{sign}](.*\n)", difference)) for sign in "-+")
    assert path.read_text().count(old) == 1, f"{path} does not have these lines once: {old}"
    path.write_text(path.read_text().replace(old, new))


def _require_printed(quoted, output):
    def without_numbers(text):
        return re.sub(r"\d+([.,:]\d+)*", "N", " ".join(text.split()))

    assert without_numbers(quoted) in without_numbers(output), output
