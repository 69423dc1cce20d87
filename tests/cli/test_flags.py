"""Only the command line knows a flag's name, and every setting that an error names can be given."""

import ast
import inspect
import re
import shlex
from pathlib import Path

from typer.main import get_command

import calibration
import fishbait
import terminal_sim as ts
from calibration.errors import Setting
from terminal_sim.cli.flags import as_command, as_option
from terminal_sim.cli.main import app
from terminal_sim.workspace.fields import FIELDS
from terminal_sim.workspace.requests import Call

ROOT = Path(__file__).parents[2]
COMMANDS = get_command(app).commands
FLAGS = {flag for command in COMMANDS.values() for parameter in command.params for flag in parameter.opts}


def sources(*packages):
    for package in packages:
        for path in sorted((ROOT / package).rglob("*")):
            name = path.relative_to(ROOT).as_posix()
            is_command_line = name.startswith(("terminal_sim/cli/", "fishbait/cli.py"))
            if path.suffix in (".py", ".html", ".svg", ".yaml") and not is_command_line:
                yield name, path.read_text(encoding="utf-8")


def settings_in(*packages):
    """Returns the names in all calls like Setting("seed")."""
    return {
        node.args[0].value
        for name, text in sources(*packages)
        if name.endswith(".py")
        for node in ast.walk(ast.parse(text))
        if isinstance(node, ast.Call)
        and ast.unparse(node.func) == "Setting"
        and isinstance(node.args[0], ast.Constant)
    }


def arguments_of(*packages):
    offered = [getattr(package, name) for package in packages for name in package.__all__]
    functions = [item.__init__ if inspect.isclass(item) else item for item in offered]
    return {
        name for item in filter(inspect.isfunction, functions) for name in inspect.signature(item).parameters
    }


def test_no_source_outside_the_command_line_names_a_flag():
    found = [
        (name, flag)
        for name, text in sources("terminal_sim", "calibration", "fishbait")
        for flag in re.findall(r"(?<![\w-])--[a-z][\w-]*", text)
        if flag in FLAGS
    ]
    assert found == [("terminal_sim/experiments/experiment.py", "--seed")]  # a key in stored files


def test_every_setting_of_the_terminal_is_both_an_argument_and_an_option():
    names = settings_in("terminal_sim", "calibration/storage") | set(FIELDS)
    assert {"first_day", "overwrite"} <= names
    assert names - arguments_of(ts) == set()
    only_of_the_model = {"rng", "passenger_class"}
    assert {as_option(Setting(name)) for name in names - only_of_the_model} - FLAGS == set()


def test_every_other_setting_is_an_argument():
    names = settings_in("calibration", "fishbait")
    assert {"budget", "runs"} <= names
    assert names - arguments_of(calibration, fishbait, ts) == set()


def test_workers_at_an_address_are_the_scheduler():
    assert as_option(Setting("workers", 4)) == "--workers 4"
    assert as_option(Setting("workers", "tcp://head:8786")) == "--scheduler tcp://head:8786"


def test_the_command_for_a_run_repeats_an_option_for_each_entry_and_quotes_it():
    study_options = {"first_day": "2026-03-14", "columns": {"std": ["Dep time"]}, "skip": ["$a", "b"]}
    line = as_command(Call("run", Path("my study"), study_options, [], {"scenario": ["fog"], "seed": 0}))
    assert shlex.split(line) == [
        *("terminal-sim", "run", "my study", "--from", "2026-03-14", "--column", "std=Dep time"),
        *("--skip", "$a", "--skip", "b", "--scenario", "fog", "--seed", "0", "--out", "my-run"),
    ]
