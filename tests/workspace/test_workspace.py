"""What the page keeps in a study's folder, and what the options of `serve` do to it."""

import shutil
from datetime import datetime

import pytest
from builders import FLIGHTS, small, write_study

import terminal_sim as ts
from terminal_sim.workspace.changed_inputs import changed_inputs
from terminal_sim.workspace.choices import Choices
from terminal_sim.workspace.job import JobRecord
from terminal_sim.workspace.requests import Request, as_python
from terminal_sim.workspace.results import remove, results_of
from terminal_sim.workspace.start import LIVE_FORM, take_files, take_live_settings
from terminal_sim.workspace.workspace import Workspace


@pytest.fixture
def workspace(tmp_path):
    return Workspace(write_study(tmp_path / "study", north=[{"close": "North"}], south=[{"close": "South"}]))


def answered(workspace, **fields):
    """Answers a request for a run by the Python that the page offers for it."""
    request = Request(command="run", title="Run", choices=workspace.choices, **fields)
    names = {"ts": ts}
    exec(as_python(request.call(workspace.folder)), names)
    folder = ts.save(names["result"], workspace.folder / "results/one")
    JobRecord(request=request, asked=datetime.now().astimezone(), state="done").write_to(folder / "job.json")
    return results_of(workspace)[0]


def test_an_option_acts_once_so_a_restart_keeps_what_was_chosen_since(workspace):
    given = Choices(fit="a", observed=("x.csv",), first_day="2026-03-14")
    workspace.start_with(given)
    workspace.choose(fit="b", observed=("y.csv",))
    workspace.start_with(given)
    assert workspace.choices == Choices(fit="b", observed=("y.csv",), first_day="2026-03-14")


def test_an_option_that_is_no_longer_given_is_taken_back_but_the_pages_choices_stay(workspace):
    workspace.start_with(Choices(fit="a", observed=("x.csv",), first_day="2026-03-14"))
    workspace.choose(fit="b", observed=("x.csv", "y.csv"))
    workspace.start_with(Choices())
    assert workspace.choices == Choices(fit="b", observed=("y.csv",))


def test_how_the_options_say_to_read_a_file_holds_afterwards(workspace, tmp_path):
    (tmp_path / "odd.csv").write_text("flight,date,Wann,seats\nXA 7,03/04/2026,08:00,100\n")
    options = {"flights": tmp_path / "odd.csv", "columns": {"std": "Wann"}, "date_order": "month-first"}
    take_files(workspace, options, (), None)
    [flight] = Workspace(workspace.folder).study().flights
    assert f"{flight.scheduled:%Y-%m-%d %H:%M}" == "2026-03-04 08:00"


def test_a_faulty_option_is_refused_and_not_stored(workspace, tmp_path):
    with pytest.raises(ts.InputError, match=r"none\.csv"):
        take_files(workspace, {}, [tmp_path / "none.csv"], None)
    assert workspace.choices == Choices()


def test_a_scenario_file_from_elsewhere_is_copied_in_once_and_replaces_none(workspace, tmp_path):
    (tmp_path / "north.yaml").write_text("changes: [{close: Desks}]")
    for _ in range(2):
        take_live_settings(workspace, [tmp_path / "north.yaml", "south"], 3)
    assert workspace.entries(LIVE_FORM) == {"scenario": ["north-2", "south"], "seed": "3"}
    assert set(workspace.study().scenarios) == {"baseline", "north", "north-2", "south"}


def test_a_study_with_uploads_can_be_moved(workspace, tmp_path):
    upload = workspace.keep_upload("may.csv", FLIGHTS.replace("XA 2", "XA 9").encode())
    take_files(workspace, {"flights": upload}, (), None)
    moved = Workspace(shutil.move(workspace.folder, tmp_path / "moved"))
    assert [flight.name for flight in moved.study().flights] == ["XA 1", "XA 9"]


def test_a_file_from_a_later_release_is_refused_and_left_as_it_is(workspace):
    (path := workspace.folder / "choices.json").write_text('{"format": 99}')
    with pytest.raises(ts.InputError, match="Upgrade"):
        workspace.choose(fit="a")
    assert path.read_text() == '{"format": 99}'


def test_a_result_names_each_input_that_has_changed_and_no_other(workspace, calibrated):
    result = answered(workspace, arguments={"scenario": ["north"]})
    (workspace.folder / "scenarios/south.yaml").write_text("changes: [{close: Desks}]")
    (workspace.folder / "flights.csv").touch()
    workspace.choose(observed=(str(calibrated[0] / "truth/occupancy.csv"),))
    assert changed_inputs(workspace, result) == []

    write_study(
        workspace.folder, small(name="Other"), FLIGHTS.replace("150", "90"), north=[{"close": "Cafe"}]
    )
    workspace.choose(fit=str(calibrated[0] / "fit"), last_day="2026-03-14")
    changed = ["the terminal", "the schedule", "the period", "the scenario 'north'", "the fit in use"]
    assert changed_inputs(workspace, result) == changed


def test_a_result_with_a_schedule_of_its_own_follows_only_that(workspace):
    upload = workspace.keep_upload("autumn.csv", FLIGHTS.replace("03-14", "10-14").encode())
    result = answered(workspace, own_choices={"flights": "uploads/autumn.csv"})
    (workspace.folder / "flights.csv").write_text(FLIGHTS.replace("150", "90"))
    assert changed_inputs(workspace, result) == []
    upload.write_text(FLIGHTS)
    assert changed_inputs(workspace, result) == ["the schedule"]


def test_a_commands_result_is_listed_and_removing_it_deletes_nothing(workspace):
    ts.save(ts.run(workspace.study()), workspace.folder / "mine")
    [result] = results_of(workspace)
    assert (result.command, result.title, changed_inputs(workspace, result)) == ("run", "mine", [])
    assert (remove(workspace, result) / "results.xlsx").is_file()
    assert results_of(workspace) == []
