"""What a tab keeps when its inputs change. No browser is needed."""

from pathlib import Path

import pytest
import yaml
from builders import FLIGHTS, small, write_study

import terminal_sim as ts
from terminal_sim.app.desk import Desk, Start
from terminal_sim.app.folder import zipped
from terminal_sim.app.inputs import Inputs
from terminal_sim.study.loading import BUNDLED


@pytest.fixture
def desk(tmp_path):
    write_study(tmp_path, late=[{"delay": "XA 1", "minutes": 30}])
    (tmp_path / "show-up.csv").write_text("minutes before departure,percent\n0,0\n30,0\n40,100\n")
    desk = Desk(Start(Inputs(tmp_path).read(), ("late",), 0))
    yield desk
    desk.close()
    assert not desk.folder.path.exists()


def settled(desk):
    desk.reading._thread.submit(int).result()
    assert not desk.reading.error.value + desk.restarting.error.value
    return desk.player.value


def test_kept_changes_never_replace_an_uploaded_scenario(desk):
    desk.add_scenario("changes.yaml", b"changes: [{close: South}]")
    desk.player.value.change(lambda model: model.close("North"))
    desk.restart()
    settled(desk)
    files = desk.scenario_files.value
    assert "South" in files["changes"].read_text() and "North" in files["changes-2"].read_text()


def test_an_edited_terminal_keeps_the_studys_tables_and_scenarios(desk):
    before = desk.player.value.model.study.inputs
    desk.upload("terminal", "new.yaml", yaml.safe_dump(small(name="Edited")).encode())
    study = settled(desk).model.study
    assert study.terminal.name == "Edited" and "late" in desk.scenarios
    assert [study.inputs[role] == before[role] for role in ("terminal", "flights", "show-up")] == [
        False,
        True,
        True,
    ]


def test_new_flights_that_the_scenario_does_not_fit_are_taken_without_it(desk):
    desk.upload("flights", "other.csv", b"flight,std,seats\nZZ 9,2026-03-14 08:00,50\n")
    assert list(settled(desk).model.departures()) == ["ZZ 9"]
    assert "back to the baseline" in desk.messages.value[0]


def test_sample_flights_go_to_an_edited_sample_and_never_to_another_terminal(desk):
    desk.read(Inputs("regional"))
    sample = settled(desk).model.study
    desk.upload("terminal", "edited.yaml", (BUNDLED / "regional/terminal.yaml").read_bytes() + b"# edited\n")
    assert settled(desk).model.study.inputs["flights"] == sample.inputs["flights"]

    desk.upload("terminal", "mine.yaml", yaml.safe_dump(small()).encode())
    assert desk.reading.error.value == "Small has no flights yet. Add its schedule under Flights."
    assert desk.player.value.model.study.terminal.name == sample.terminal.name
    desk.upload("flights", "mine.csv", FLIGHTS.encode())
    model = settled(desk).model
    assert (model.study.terminal.name, list(model.departures())) == ("Small", ["XA 1", "XA 2"])


@pytest.mark.parametrize(
    ("name", "status"),
    [("failed-fit", "failed"), ("unexplained-fit", "failed"), ("stopped-fit", "stopped early")],
)
def test_an_uploaded_fit_of_format_1_keeps_its_verdict(desk, name, status):
    stored = Path(__file__).parents[1] / "formats/1" / name
    uploaded = ts.load_fit(desk.folder.keep_fit("fit.zip", zipped(stored)))
    assert (uploaded.verdict.status, uploaded.warnings) == (status, ts.load_fit(stored).warnings)


def test_a_faulty_scenario_stops_nothing_until_it_is_chosen(desk, tmp_path):
    (tmp_path / "scenarios/broken.yaml").write_text("changes: [{close: Nowhere}]")
    desk.read(Inputs(tmp_path))
    settled(desk)
    desk.restart(scenarios=[desk.scenarios["broken"]])
    desk.reading._thread.submit(int).result()
    assert "Nowhere" in desk.restarting.error.value
