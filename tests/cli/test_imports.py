"""A short command imports only what it needs. Each runs in a process of its own, which then lists that."""

import subprocess
import sys

import pytest
from builders import small, write_study

import terminal_sim as ts
from terminal_sim.report.folder import FILES

LISTING = "import atexit, sys; atexit.register(lambda: print('\\n', *sys.modules)); "
COMMAND = "from terminal_sim.cli.main import main; main()"
NUMBERS = {"numpy", "pandas", "scipy", "numba", "matplotlib"}
FOR_OTHERS = {
    *("torch", "mesa", "solara", "nicegui", "distributed", "highspy", "scipy.stats", "scipy.optimize"),
    *("terminal_sim.fitting", "terminal_sim.experiments", "terminal_sim.workspace"),
}


def imported_by(*arguments, script=COMMAND, status=0, cwd=None):
    line = [sys.executable, "-c", LISTING + script, *map(str, arguments)]
    done = subprocess.run(line, capture_output=True, text=True, cwd=cwd, check=False)
    assert done.returncode == status, done.stderr
    return set(done.stdout.splitlines()[-1].split())


def inside(package, modules):
    """Returns the names of a package's own modules and folders among some modules."""
    prefix = f"terminal_sim.{package}."
    return {name.removeprefix(prefix).partition(".")[0] for name in modules if name.startswith(prefix)}


@pytest.fixture
def folder(tmp_path):
    write_study(tmp_path / "study", small())
    return tmp_path


def test_importing_the_package_imports_no_library_and_none_of_its_parts():
    bare = imported_by(script="pass")
    added = imported_by(script="import terminal_sim") - bare
    assert {name for name in added if name.partition(".")[0] not in sys.stdlib_module_names} == {
        "terminal_sim"
    }


@pytest.mark.parametrize(("line", "status"), [("--help", 0), ("--version", 0), ("run --magic", 2)])
def test_help_and_mistakes_need_no_library_of_numbers(line, status):
    assert imported_by(*line.split(), status=status) & (NUMBERS | FOR_OTHERS) == set()


def test_a_brief_needs_no_library_of_numbers(study, tmp_path):
    result = ts.save(ts.run(study), tmp_path / "run")
    assert imported_by("brief", result, "--out", tmp_path / "brief") & (NUMBERS | FOR_OTHERS) == set()


@pytest.mark.parametrize(
    ("command", "unneeded"),
    [("check", {"numba", "matplotlib"}), ("run", {"matplotlib"}), ("forecast", set())],
)
def test_a_question_imports_no_other_questions_code_or_report(folder, command, unneeded):
    modules = imported_by(command, "study", "--out", "out", cwd=folder)
    assert modules & (FOR_OTHERS | unneeded) == set()
    assert inside("report.answers", modules) == {command}
    questions = set(FILES) - {"run"}  # on which the others build
    assert inside("planning", modules) & questions <= {command}
