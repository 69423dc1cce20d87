"""What the page keeps in a study's folder, and what the options of `serve` do to it."""

import json
import re
import shutil
from datetime import datetime

import pytest
from builders import FLIGHTS, small, write_study

import terminal_sim as ts
from terminal_sim.workspace.changed_inputs import changed_inputs
from terminal_sim.workspace.choices import Choices
from terminal_sim.workspace.file_actions import add_table, stop_using, use
from terminal_sim.workspace.job import JobRecord
from terminal_sim.workspace.own_profiles import change_lines
from terminal_sim.workspace.question_forms import after_asking, fill_as_asked, fill_whatif
from terminal_sim.workspace.requests import Request, as_python
from terminal_sim.workspace.results import remove, results_of
from terminal_sim.workspace.start import take_files, take_live_settings
from terminal_sim.workspace.studies import Studies
from terminal_sim.workspace.workspace import LIVE_FORM, Workspace


@pytest.fixture
def workspace(tmp_path):
    return Workspace(write_study(tmp_path / "study", north=[{"close": "North"}], south=[{"close": "South"}]))


def answered(workspace, command="run", **fields):
    """Answers a request by the Python that the page offers for it."""
    request = Request(command=command, title="Run", choices=workspace.choices, **fields)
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


def checked(workspace):
    ts.save(ts.check(workspace.study(), workspace.observed()), workspace.folder / "checked")
    return results_of(workspace)[0]


def test_a_result_stays_current_while_other_schedules_come_and_go(workspace):
    own = add_table(workspace, "flights", "may.csv", FLIGHTS.encode())
    change_lines(workspace, own, {("date_order",): "day-first"})
    result = answered(workspace, own_choices={"flights": own.path})
    use(workspace, own)
    assert changed_inputs(workspace, result) == []
    change_lines(workspace, own, {("timezone",): "UTC+5"})
    assert changed_inputs(workspace, result) == ["how the files are read"]


def test_adding_a_schedule_that_is_not_used_changes_no_result(workspace):
    result = checked(workspace)
    add_table(workspace, "flights", "autumn.csv", FLIGHTS.replace("03-14", "10-14").encode())
    assert changed_inputs(workspace, result) == []


def test_a_result_on_joined_counts_is_current_until_one_of_them_is_read_otherwise(workspace):
    files = []
    for area in ("North", "South"):
        rows = "".join(f"2026-03-14 0{hour}:00,{area},{hour}\n" for hour in (6, 7, 8))
        files.append(add_table(workspace, "counts", f"{area}.csv", f"time,area,throughput\n{rows}".encode()))
        change_lines(workspace, files[-1], {("interval_min",): 60})
    result = checked(workspace)
    stop_using(workspace, files[0])
    assert changed_inputs(workspace, result) == ["the counts"]
    use(workspace, files[0])
    assert changed_inputs(workspace, result) == []
    change_lines(workspace, files[1], {("missing",): "closed"})
    assert changed_inputs(workspace, result) == ["how the files are read"]


def test_a_question_on_one_day_does_without_the_exports_of_others_and_stays_current(workspace):
    days = ("2026-01-10", "2026-03-14")
    (workspace.folder / "flights.csv").write_text(
        "flight,std,seats\n" + "".join(f"XA 1,{day} 08:00,100\n" for day in days)
    )
    for day in days:
        rows = f"time,area,throughput\n{day} 06:00,North,40\n{day} 07:00,North,20\n"
        add_table(workspace, "counts", f"{day}.csv", rows.encode())
    own_days = dict.fromkeys(("first_day", "last_day"), days[1])
    result = answered(workspace, "validate", own_choices=own_days, arguments={"replications": 2})
    assert changed_inputs(workspace, result) == []
    (workspace.folder / f"uploads/{days[1]}.csv").write_text(rows.replace("40", "41"))
    assert changed_inputs(workspace, result) == ["the counts"]


def test_a_commands_result_is_out_of_date_once_the_study_has_other_days(workspace):
    workspace.choose(first_day="2026-03-14")
    result = checked(workspace)
    assert changed_inputs(workspace, result) == []
    workspace.choose(first_day="2026-03-13")
    assert changed_inputs(workspace, result) == ["the period"]


def test_a_result_is_not_removed_with_a_file_in_use_or_other_results_in_it(workspace):
    result = checked(workspace)
    workspace.choose(openings="checked/openings.csv")
    with pytest.raises(ts.InputError, match="is in use"):
        remove(workspace, result)
    workspace.choose(openings=None)
    (result.folder / "later").mkdir()
    (result.folder / "later/job.json").touch()
    with pytest.raises(ts.InputError, match="Other results"):
        remove(workspace, result)


def test_no_work_in_the_page_keeps_the_same_command_from_starting_it_again(workspace, tmp_path):
    (tmp_path / "late.yaml").write_text("changes: [{close: Desks}]")

    def start():
        take_files(workspace, {"first_day": "2026-03-14"}, (), None)
        take_live_settings(workspace, [tmp_path / "late.yaml", "north"], 0)

    start()
    (workspace.folder / "scenarios/north.yaml").unlink()
    (workspace.folder / "scenarios/late.yaml").write_text("changes: [{close: South}]")
    workspace.terminal_file.write_text("name: Half drawn")
    start()
    assert sorted(path.stem for path in workspace.folder.glob("scenarios/*")) == ["late", "south"]


def test_a_restart_undoes_no_answer_that_was_given_in_the_page(workspace):
    take_files(workspace, {"date_order": "month-first"}, (), None)
    [profile] = workspace.profiles_folder.glob("*.yaml")
    profile.write_text(profile.read_text().replace("month-first", "day-first"))
    take_files(workspace, {"date_order": "month-first"}, (), None)
    assert "date_order: day-first" in profile.read_text()


def test_a_copy_keeps_the_files_with_which_its_original_was_started(workspace, tmp_path):
    studies = Studies(tmp_path / "studies", workspace.folder)
    take_files(studies.first, {"last_day": "2026-03-14"}, (), None)
    copy = studies.copy_of(studies.first, "Copy")
    take_files(copy, {}, (), None)
    assert copy.choices.last_day == "2026-03-14"


def test_how_the_queues_stood_acts_in_no_later_forecast_unless_this_one_failed(workspace):
    typed = {"now": "2026-03-14 06:30", "queues/North": "80", "hours": "2", "title": "Monday"}
    workspace.enter("ask/forecast", typed)
    after_asking(workspace, "forecast")
    assert workspace.entries("ask/forecast") == {"now": "", "queues/North": "", "hours": "2", "title": ""}
    request = Request(command="forecast", title="Monday", choices=Choices(), entries=typed)
    for state, expected in (("failed", typed), ("done", typed | {"now": "", "queues/North": ""})):
        fill_as_asked(workspace, JobRecord(request=request, asked=datetime.now().astimezone(), state=state))
        assert workspace.entries("ask/forecast") == expected


def test_asking_what_a_scenario_does_drops_the_days_and_the_base_of_an_earlier_question(workspace):
    workspace.enter("ask/whatif", {"first_day": "2026-03-01", "base": "south", "seed": "5"})
    fill_whatif(workspace, ["north"])
    filled = {name: entry for name, entry in workspace.entries("ask/whatif").items() if entry}
    assert filled == {"scenarios": ["north"], "seed": "5"}


@pytest.mark.parametrize(
    ("flights", "remedy"),
    [
        ("flight,std,seats\nXA 1,08:00,100\n", "Fill in “First day”"),
        ("flight,date,std,seats\nXA 1,03/04/2026,08:00,100\n", "Answer this on the screen Files."),
        ("flight,date,std,seats,international\nXA 1,2026-03-14,08:00,100,Q\n", "on the screen Files."),
    ],
)
def test_an_error_names_the_pages_fields_and_no_command(workspace, flights, remedy):
    (workspace.folder / "flights.csv").write_text(flights)
    with pytest.raises(ts.InputError) as refusal:
        workspace.study()
    words = workspace.in_words(refusal.value)
    assert remedy in words
    assert not re.search(r"[Pp]ass |`|import profile", words)


def test_a_study_that_lacks_its_schedule_or_half_its_terminal_says_where_to_go(workspace):
    (workspace.folder / "flights.csv").unlink()
    with pytest.raises(ts.InputError, match=r"no schedule in use.*screen Files"):
        workspace.study()
    write_study(workspace.folder, small(links=[]))
    with pytest.raises(ts.InputError, match=r"not complete yet.*screen Terminal"):
        workspace.study()


def test_a_record_with_a_time_of_no_zone_is_listed_as_damaged(workspace):
    checked(workspace)
    (workspace.folder / "edited").mkdir()
    request = Request(command="run", title="Run", choices=Choices()).model_dump()
    record = {"format": 1, "request": request, "asked": "2026-03-14T06:00"}
    (workspace.folder / "edited/job.json").write_text(json.dumps(record))
    assert {result.title: result.state for result in results_of(workspace)} == {
        "checked": "done",
        "edited": "failed",
    }


def test_a_commands_result_is_listed_and_removing_it_deletes_nothing(workspace):
    ts.save(ts.run(workspace.study()), workspace.folder / "mine")
    [result] = results_of(workspace)
    assert (result.command, result.title, changed_inputs(workspace, result)) == ("run", "mine", [])
    assert (remove(workspace, result) / "results.xlsx").is_file()
    assert results_of(workspace) == []
