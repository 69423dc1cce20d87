"""The shape of the project: what imports what, and that the examples run."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def python(*arguments, cwd=None):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, cwd=cwd, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_simulating_imports_neither_torch_nor_solara(calibrated, tmp_path):
    script = (
        "import sys, terminal_sim as ts; study = ts.load_study('study');"
        "ts.TerminalModel(study, fit='fit').step();"
        f"ts.save(ts.whatif(study, 'north', fit='fit', replications=2), {str(tmp_path)!r});"
        "print({'torch', 'solara'} & set(sys.modules))"
    )
    assert python("-c", script, cwd=calibrated[0]) == "set()\n"


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        pytest.param("batch_calibration.py", ["60"], "security_wait_min", marks=pytest.mark.slow),
        ("custom_passenger.py", [], "Sheep"),
    ],
)
def test_the_examples_run(tmp_path, name, arguments, expected):
    assert expected in python(ROOT / "examples" / name, *arguments, cwd=tmp_path)


@pytest.mark.slow
def test_the_mesa_example_recovers_the_virus_models_parameters():
    found = re.findall(r"\(([\d.]+) to ([\d.]+)\), truly ([\d.]+)", python(ROOT / "examples/mesa_virus.py"))
    assert len(found) == 2
    for low, high, true in (map(float, texts) for texts in found):
        assert low <= true <= high < low + 0.35  # the prior's interval is 0.59 wide


def test_the_benchmarks_import_only_what_exists():
    for path in ROOT.glob("benchmarks/**/*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and (ROOT / node.module.partition(".")[0]).is_dir():
                exec(ast.unparse(node), {})
