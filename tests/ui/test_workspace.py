"""What a tab keeps when its inputs change. No browser is needed."""

from pathlib import Path

import pytest
import yaml
from builders import FLIGHTS, small, write_study

import terminal_sim as ts
from calibration.errors import Message, Place, Setting
from terminal_sim.io.bundled import BUNDLED
from terminal_sim.ui.workspace import Start, Workspace
from terminal_sim.workspace.folder import zipped
from terminal_sim.workspace.inputs import Inputs


@pytest.fixture
def workspace(tmp_path):
    write_study(tmp_path, late=[{"delay": "XA 1", "minutes": 30}])
    (tmp_path / "show-up.csv").write_text("minutes before departure,percent\n0,0\n30,0\n40,100\n")
    workspace = Workspace(Start(Inputs(tmp_path).read(), ("late",), 0))
    yield workspace
    workspace.close()
    assert not workspace.folder.path.exists()


def settled(workspace):
    workspace.reading._thread.submit(int).result()
    assert not workspace.reading.error.value + workspace.restarting.error.value
    return workspace.player.value


def test_kept_changes_never_replace_an_uploaded_scenario(workspace):
    workspace.add_scenario("changes.yaml", b"changes: [{close: South}]")
    workspace.player.value.change(lambda model: model.close("North"))
    workspace.restart()
    settled(workspace)
    files = workspace.scenario_files.value
    assert "South" in files["changes"].read_text() and "North" in files["changes-2"].read_text()


def test_an_edited_terminal_keeps_the_studys_tables_and_scenarios(workspace):
    before = workspace.player.value.model.study.inputs
    workspace.upload("terminal", "new.yaml", yaml.safe_dump(small(name="Edited")).encode())
    study = settled(workspace).model.study
    assert study.terminal.name == "Edited" and "late" in workspace.scenarios
    assert [study.inputs[role] == before[role] for role in ("terminal", "flights", "show-up")] == [
        False,
        True,
        True,
    ]


def test_new_flights_that_the_scenario_does_not_fit_are_taken_without_it(workspace):
    workspace.upload("flights", "other.csv", b"flight,std,seats\nZZ 9,2026-03-14 08:00,50\n")
    assert list(settled(workspace).model.departures()) == ["ZZ 9"]
    assert "back to the baseline" in workspace.messages.value[0]


def test_sample_flights_go_to_an_edited_sample_and_never_to_another_terminal(workspace):
    workspace.read(Inputs("regional"))
    sample = settled(workspace).model.study
    workspace.upload(
        "terminal", "edited.yaml", (BUNDLED / "regional/terminal.yaml").read_bytes() + b"# edited\n"
    )
    assert settled(workspace).model.study.inputs["flights"] == sample.inputs["flights"]

    workspace.upload("terminal", "mine.yaml", yaml.safe_dump(small()).encode())
    assert workspace.reading.error.value == "Small has no flights yet. Add its schedule under Flights."
    assert workspace.player.value.model.study.terminal.name == sample.terminal.name
    workspace.upload("flights", "mine.csv", FLIGHTS.encode())
    model = settled(workspace).model
    assert (model.study.terminal.name, list(model.departures())) == ("Small", ["XA 1", "XA 2"])


@pytest.mark.parametrize(
    ("name", "status"),
    [("failed-fit", "failed"), ("unexplained-fit", "failed"), ("stopped-fit", "stopped early")],
)
def test_an_uploaded_fit_of_format_1_keeps_its_verdict(workspace, name, status):
    stored = Path(__file__).parents[1] / "formats/1" / name
    uploaded = ts.load_fit(workspace.folder.keep_fit("fit.zip", zipped(stored)))
    assert (uploaded.verdict.status, uploaded.warnings) == (status, ts.load_fit(stored).warnings)


def test_a_faulty_scenario_stops_nothing_until_it_is_chosen(workspace, tmp_path):
    (tmp_path / "scenarios/broken.yaml").write_text("changes: [{close: Nowhere}]")
    workspace.read(Inputs(tmp_path))
    settled(workspace)
    workspace.restart(scenarios=[workspace.scenarios["broken"]])
    workspace.reading._thread.submit(int).result()
    assert "Nowhere" in workspace.restarting.error.value


def test_an_error_names_the_pages_fields(workspace):
    remedy = Message("Pass {}, or change {}.", Setting("columns", "Abflug", key="std"), Setting("first_day"))
    error = ts.InputError("no times.", remedy, Place(workspace.folder.path / "week.csv", row=2))
    assert workspace.in_words(error).endswith(
        "week.csv, row 2: no times. Pass std=Abflug under “Unusual headers”, or change “First day”."
    )


def test_a_page_that_python_started_offers_python_that_repeats_its_run(workspace):
    model = workspace.player.value.model
    model.run_model()
    run = eval(workspace.repeating(["late"]), {"ts": ts})
    assert run.visits().equals(model.visits())


def test_a_question_is_answered_by_its_proposal_or_by_an_uploaded_profile(workspace, tmp_path):
    terminal = small(timezone="Europe/Zurich")
    workspace.upload("terminal", "zurich.yaml", yaml.safe_dump(terminal).encode())
    workspace.upload("flights", "utc.csv", b"All times UTC\nflight,std,seats\nXA 1,2026-03-14 07:00,50\n")
    workspace.reading._thread.submit(int).result()
    assert "The proposed answer is UTC" in workspace.reading.error.value
    workspace.accept_proposals()
    assert settled(workspace).model.study.flights[0].scheduled.hour == 8
    workspace.upload("profiles", "flights.yaml", b"timezone: local")
    assert settled(workspace).model.study.flights[0].scheduled.hour == 7
    assert not list(tmp_path.rglob("profiles"))
