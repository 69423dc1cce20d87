"""The manual's examples run, and do what their pages say."""

import json
import re
from functools import cache

import numpy as np
import pandas as pd
import pytest
from manual_examples import ROOT, Example, examples_of, follow
from typer.main import get_command

from fishbait.cli import app as fishbait_app
from terminal_sim.cli.main import app as terminal_app

DOCS = ROOT / "docs"
NOTEBOOK = ROOT / "examples/own_behaviour.ipynb"
ONLY_CHECKED = ("architecture", "benchmark", "figures", "mesa-app", "page", "tutorial-notebook")
"""Their examples are benchmarks or servers, except that the last page repeats the notebook."""
PAGES = [page for page in sorted(DOCS.glob("*.md")) if page.stem not in ONLY_CHECKED]


def having(mark):
    """Returns the pages with an example of code that has this mark."""
    return [
        pytest.param(path, id=path.stem)
        for path in (*PAGES, NOTEBOOK)
        if any(example.mark == mark and example.language in ("sh", "python") for example in examples_of(path))
    ]


@pytest.fixture(scope="module")
def followed(tmp_path_factory):
    """Follows each page only once. Gives the folder that it worked in, and what it printed."""

    @cache
    def once(path):
        folder = tmp_path_factory.mktemp(path.stem)
        return folder, follow(examples_of(path), folder)

    return once


@pytest.mark.parametrize("path", having(""))
def test_a_pages_examples_run_in_order(followed, path):
    _, printed = followed(path)
    assert printed


@pytest.mark.slow
@pytest.mark.parametrize("path", having("slow"))
def test_a_pages_long_examples_run_too(tmp_path, path):
    assert follow(examples_of(path), tmp_path, with_slow=True)


@pytest.mark.parametrize("path", [ROOT / "README.md", *sorted(DOCS.glob("*.md"))], ids=lambda path: path.stem)
def test_every_command_has_options_that_exist(path):
    programs = {"terminal-sim": get_command(terminal_app), "fishbait": get_command(fishbait_app)}
    text = "".join(example.text for example in examples_of(path) if example.language == "sh")
    for program, name, rest in re.findall(
        r"(terminal-sim|fishbait) (\w+)([^#\n]*)", text.replace("\\\n", "")
    ):
        options = programs[program].commands[name].params
        known = {flag for option in options for flag in option.opts + option.secondary_opts}
        assert set(re.findall(r"--[\w-]+", rest)) <= known, (name, rest)


@pytest.mark.parametrize(
    "examples",
    [
        [Example("", "", "sh", "terminal-sim check nowhere\n")],
        [Example("", "", "python", "print('3 lanes')"), Example("printed", "", "text", "3 desks\n")],
        [Example("file", "a.yaml", "yaml", "a: 1\n"), Example("edit", "a.yaml", "diff", "-a: 2\n+a: 3\n")],
    ],
    ids=["command", "quotation", "edit"],
)
def test_an_example_that_has_gone_stale_fails(tmp_path, examples):
    with pytest.raises(AssertionError):
        follow(examples, tmp_path)


def test_the_tutorials_closure_makes_a_queue_at_security(followed):
    folder, _ = followed(DOCS / "tutorial.md")
    comparison = pd.read_csv(folder / "studies/first-try/comparison.csv").set_index(["area", "measure"])
    assert comparison.loc[("Security", "peak_wait_min"), "low"].min() > 5


def test_the_notebooks_passengers_wait_longer_the_more_of_them_ignore_the_queues(followed):
    _, printed = followed(NOTEBOOK)
    _, waits_min, missed = np.loadtxt(printed.splitlines()[-3:]).T
    assert waits_min[0] < waits_min[1] < 2 < 10 < waits_min[2]
    assert missed[1] < 1 < missed[2]


def test_the_python_page_closes_one_branch_and_recovers_its_parameters(followed):
    _, printed = followed(DOCS / "python.md")
    assert printed.count("At 07:00, Q11 closes") == 1
    level, rate = map(float, re.findall(r"\d\.\d+", printed.partition("Estimate:")[2])[:2])
    assert (level, rate) == (pytest.approx(3.5, abs=0.2), pytest.approx(0.08, abs=0.015))


def test_fish_or_baits_two_drivers_print_the_same_run(followed):
    _, printed = followed(DOCS / "fishbait.md")
    of_model, of_batch = map(float, printed.splitlines())
    assert of_model == pytest.approx(of_batch)
    assert of_model == pytest.approx(1200, abs=150)  # the study's mean, and three of its deviations


def test_the_small_hub_has_all_three_journeys(followed):
    folder, _ = followed(DOCS / "passengers.md")
    totals = json.loads((folder / "tried/summary.json").read_text())
    assert (totals["connecting"], totals["missed_connections"], totals["inside"]) == (30, 0, 0)
    assert min(totals["departing"], totals["arriving"]) > 100
    assert totals["immigration_rejected"] > 0
