"""A scenario file with a fault stops only the commands that use it."""

import pytest
from builders import write_study

FAULTS = {
    "stale": b"changes: [{close: Lounge}]",
    "unclosed": b"changes: [{close: ",
    "binary": bytes(range(256)),
}


@pytest.fixture(autouse=True)
def scenarios(tmp_path):
    folder = write_study(tmp_path / "study") / "scenarios"
    (folder / "good.yaml").write_text("changes: [{close: North}]")
    for name, content in FAULTS.items():
        (folder / f"{name}.yaml").write_bytes(content)
    return folder


def test_the_other_scenarios_run(command):
    assert command("run study --out plain")[0] == 0
    assert command("run study --scenario good --out changed")[0] == 0


def test_check_reports_every_fault(command):
    status, said, _ = command("check study")
    assert status == 0
    assert "Scenarios: baseline, good\n" in said
    assert all(f"The scenario '{name}' cannot be used" in said for name in FAULTS)
    assert "stale.yaml, line 1" in said


@pytest.mark.parametrize("name", [*FAULTS, "good+stale"])
def test_using_a_faulty_scenario_names_its_file(command, name):
    status, _, error = command(f"whatif study --scenario {name} --out o")
    assert status == 2
    assert f"{name.removeprefix('good+')}.yaml" in error


@pytest.mark.parametrize("name", ["baseline", "Baseline"])
def test_changes_in_the_baseline_are_not_passed_over(command, scenarios, name):
    (scenarios / f"{name}.yaml").write_text("changes: [{close: North}]")
    status, _, error = command("run study --out o")
    assert status == 2
    assert "the baseline is the terminal without changes" in error


def test_two_files_of_one_name_are_refused_when_it_is_used(command, scenarios):
    (scenarios / "good.yml").write_text("changes: [{close: South}]")
    assert "has both good.yaml and good.yml" in command("run study --scenario good --out o")[2]
