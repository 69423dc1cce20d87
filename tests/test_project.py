"""The shape of the project: what imports what, and that the examples run."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest
from builders import write_study
from typer.main import get_command

import calibration
import fishbait
import terminal_sim
from fishbait.cli import app as fishbait_app
from terminal_sim.cli.main import app as terminal_app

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


def test_a_run_and_the_help_import_nothing_slow_that_they_do_not_use(tmp_path):
    script = (
        "import sys; from terminal_sim.cli.main import app; app(sys.argv[1:], standalone_mode=False);"
        "slow = {'numpy', 'scipy.stats', 'scipy.optimize', 'matplotlib', 'mesa', 'distributed'};"
        "print(slow & set(sys.modules))"
    )
    assert python("-c", script, "--help").endswith("set()\n")
    assert python("-c", script, "run", "bwi", "--out", tmp_path).endswith("{'numpy'}\n")


@pytest.mark.parametrize(
    ("package", "page"), [(terminal_sim, "python.md"), (calibration, "python.md"), (fishbait, "fishbait.md")]
)
def test_everything_offered_can_be_imported_and_is_documented(package, page):
    assert all(getattr(package, name).__doc__ for name in package.__all__)
    assert not [name for name in package.__all__ if f"`{name}" not in (ROOT / "docs" / page).read_text()]


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [("batch_calibration.py", ["60"], "security_wait_min"), ("custom_passenger.py", [], "Sheep")],
)
def test_the_examples_run(tmp_path, name, arguments, expected):
    assert expected in python(ROOT / "examples" / name, *arguments, cwd=tmp_path)


@pytest.mark.slow
def test_the_mesa_example_recovers_the_virus_models_parameters():
    found = re.findall(r"\(([\d.]+) to ([\d.]+)\), truly ([\d.]+)", python(ROOT / "examples/mesa_virus.py"))
    assert len(found) == 2
    for low, high, true in (map(float, texts) for texts in found):
        assert low <= true <= high < low + 0.35  # the prior's interval is 0.59 wide


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def test_the_manuals_python_runs(tmp_path):
    outputs = [python("-c", code, cwd=tmp_path) for code in blocks("python.md", "python")]
    of_terminal, of_branching, of_calibration = outputs
    assert "peak_wait_min" in of_terminal
    assert of_branching.count("At 07:00, Q11 closes") == 1
    level, rate = map(float, re.findall(r"\d\.\d+", of_calibration)[:2])
    assert (level, rate) == (pytest.approx(3.5, abs=0.2), pytest.approx(0.08, abs=0.015))


def test_the_manuals_fish_or_bait_runs(tmp_path):
    [code] = blocks("fishbait.md", "python")
    of_model, of_batch = python("-c", code, cwd=tmp_path).splitlines()
    assert float(of_model) == pytest.approx(float(of_batch))
    assert float(of_model) == pytest.approx(1200, abs=150)  # the study's mean, and three of its deviations


def test_the_manuals_yaml_is_valid(tmp_path, shuangliu):
    [terminal], [scenario] = blocks("terminal.md", "yaml"), blocks("scenarios.md", "yaml")
    (write_study(tmp_path) / "terminal.yaml").write_text(terminal)
    (tmp_path / "scenario.yaml").write_text(scenario)
    assert terminal_sim.run(terminal_sim.load_study(tmp_path)).totals["boarded"] > 200
    assert len(shuangliu.scenario(tmp_path / "scenario.yaml").changes) == 2


def test_the_guides_commands_run_in_order(command):
    lines = "".join(blocks("guide.md", "sh")).splitlines()
    outcomes = [command(line.removeprefix("terminal-sim ")) for line in lines]
    assert [status for status, *_ in outcomes] == [0] * len(lines)
    assert "The plan meets the target of 90% within 10 minutes at security" in outcomes[-2][1]


def test_every_command_in_the_manual_has_options_that_exist():
    apps = {"terminal-sim": get_command(terminal_app), "fishbait": get_command(fishbait_app)}
    pages = ["../README.md", *(path.name for path in ROOT.glob("docs/*.md"))]
    text = "".join(block for page in pages for block in blocks(page, "sh")).replace("\\\n", "")
    lines = re.findall(r"(terminal-sim|fishbait) (\w+)([^#\n]*)", text)
    assert len(lines) > 15
    for program, name, rest in lines:
        known = {
            flag
            for parameter in apps[program].commands[name].params
            for flag in parameter.opts + parameter.secondary_opts
        }
        assert set(re.findall(r"--[\w-]+", rest)) <= known, (name, rest)


def test_the_benchmarks_import_only_what_exists():
    for path in ROOT.glob("benchmarks/**/*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and (ROOT / node.module.partition(".")[0]).is_dir():
                exec(ast.unparse(node), {})


def test_the_manuals_links_lead_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            assert (page.parent / name).exists(), (page.name, name)
            if not anchor:
                continue
            titles = re.findall(r"^#+ (.*)", (page.parent / name if name else page).read_text(), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
            assert anchor in anchors, (page.name, name, anchor)
