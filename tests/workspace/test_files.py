"""A study's files as the page keeps them. The commands must read the same from the same folder."""

import io
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import xlsxwriter

import terminal_sim as ts
from calibration.errors import InputError
from terminal_sim.io.bundled import BUNDLED
from terminal_sim.io.flights.reading import read_rows
from terminal_sim.io.profiles.questions import OpenQuestions
from terminal_sim.planning.check import check_files
from terminal_sim.workspace import own_profiles
from terminal_sim.workspace.choices import Choices
from terminal_sim.workspace.file_actions import add_table, current, remove, stop_using, use
from terminal_sim.workspace.file_questions import open_questions
from terminal_sim.workspace.file_settings import lines_for_roles, profile_of
from terminal_sim.workspace.own_profiles import change_lines, own_profile, replace_profile
from terminal_sim.workspace.previews import preview_of
from terminal_sim.workspace.results import results_of
from terminal_sim.workspace.shared_profiles import add_profile, profile_text
from terminal_sim.workspace.studies import Studies
from terminal_sim.workspace.uploaded_fits import add_fit
from terminal_sim.workspace.uploads import files_to_choose, study_files

TERMINAL = (BUNDLED / "shuangliu/terminal.yaml").read_bytes()
FORMAT_1 = Path(__file__).parents[1] / "formats/1"
SCHEDULE = b"flight,date,std,seats\nXA 1,2026-03-14,08:00,100\nXA 2,2026-03-15,09:00,200\n"
GERMAN = b"Kennung,date,Abflug,seats\nXA 7,2026-03-14,08:00,100\n"
MEASURE = ("measure",)


def wide(first, day=14, header="time,Q15,Q16"):
    rows = [f"2026-03-{day} 0{hour}:00,{first + hour % 2},{first + 2}" for hour in (6, 7, 8)]
    return "\n".join([header, *rows]).encode()


def two_sheets():
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        for name, flight in (("Summer", "XA 1"), ("Winter", "XA 2")):
            sheet = book.add_worksheet(name)
            sheet.write_row(0, 0, ["flight", "date", "std", "seats"])
            sheet.write_row(1, 0, [flight, "2026-03-14", "08:00", 100])
    return content.getvalue()


def zipped(folder):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for path in folder.iterdir():
            archive.write(path, f"{folder.name}/{path.name}")
    return content.getvalue()


def asked(workspace, file):
    """Returns each open question's proposed value, by its line."""
    questions = open_questions(workspace, file, preview_of(workspace, file))
    return {own.key: own.proposed and own.proposed.value for own in questions}


def flights_of_commands(workspace):
    return [flight.name for flight in ts.load_study(workspace.folder).flights]


@pytest.fixture
def studies(tmp_path):
    return Studies(tmp_path / "studies", "regional")


@pytest.fixture
def empty(studies):
    return studies.from_terminal_file("mine", "mine.yaml", TERMINAL)


@pytest.fixture
def workspace(empty):
    add_table(empty, "flights", "march.csv", SCHEDULE)
    return empty


@pytest.mark.parametrize("answer", [{MEASURE: "throughput"}, {MEASURE: "throughput", ("missing",): "closed"}])
def test_a_second_wide_file_is_asked_for_its_measure_and_kept_beside_its_namesake(workspace, answer):
    first = add_table(workspace, "counts", "export.csv", wide(100))
    change_lines(workspace, first, answer)
    second = add_table(workspace, "counts", "export.csv", wide(5))
    assert (first.name, second.name) == ("export.csv", "export-2.csv")
    assert asked(workspace, second) == {MEASURE: "throughput"}
    with pytest.raises(OpenQuestions):
        workspace.observed()
    change_lines(workspace, second, {MEASURE: "wait"})
    read = {own.measure: own.to_frame().iloc[0, 2] for own in workspace.observed()}
    assert read == {"throughput": 100, "wait": 5}
    assert own_profile(workspace, second).profile.missing is None


def test_naming_a_column_of_values_does_not_decide_the_next_files_measure(workspace):
    rows = "time,area,Value\n2026-03-14 06:00,Q15,4\n2026-03-14 07:00,Q15,6\n"
    first = add_table(workspace, "counts", "a.csv", rows.encode())
    change_lines(workspace, first, {("columns", "wait_min"): "Value"})
    assert asked(workspace, add_table(workspace, "counts", "b.csv", rows.encode())) == {MEASURE: "wait"}


def test_todays_export_needs_only_its_measure_confirmed(workspace):
    first = add_table(workspace, "counts", "monday.csv", wide(100, header="time,Left,Right"))
    roles = {"Left": "place:Q15", "Right": "place:Q16"}
    lines = lines_for_roles(roles, "counts", profile_of(workspace, first, preview_of(workspace, first)))
    change_lines(workspace, first, {**lines, MEASURE: "throughput", ("missing",): "closed"})
    second = add_table(workspace, "counts", "tuesday.csv", wide(50, day=15, header="time,Left,Right"))
    change_lines(workspace, second, asked(workspace, second))
    [counts] = workspace.observed()
    assert (counts.areas, counts.to_frame().iloc[:, 2].sum()) == (("Q15", "Q16"), 607 + 307)
    assert own_profile(workspace, second).profile.missing == "closed"
    assert preview_of(workspace, second).read_as("Left") == "values"


def test_the_date_order_that_one_export_shows_holds_for_the_next(workspace):
    add_table(workspace, "flights", "a.csv", b"flight,date,std,seats\nXA 1,25/03/2026,08:00,100\n")
    later = add_table(workspace, "flights", "b.csv", b"flight,date,std,seats\nXA 1,03/04/2026,08:00,100\n")
    assert "2026-04-03" in preview_of(workspace, later).understood.summary


def test_an_answer_about_an_upload_does_not_reach_a_file_that_was_given_at_the_start(workspace, tmp_path):
    given = tmp_path / "given.csv"
    given.write_bytes(wide(100))
    workspace.start_with(Choices(observed=(str(given),)))
    upload = add_table(workspace, "counts", "export.csv", wide(5))
    change_lines(workspace, upload, {MEASURE: "wait", ("timezone",): "UTC", ("skip", "Q16"): "Q16"})
    other = study_files(workspace, "counts")[1]
    change_lines(workspace, other, {MEASURE: "throughput"})
    first_row = preview_of(workspace, other).understood.rows[1]
    assert first_row[2:] == ["Sat 14 Mar 2026, 06:00", "102", "Passengers served"]


def test_commands_borrow_an_uploads_answers_and_never_change_them(workspace, tmp_path):
    upload = add_table(workspace, "counts", "export.csv", wide(100))
    change_lines(workspace, upload, {MEASURE: "throughput", ("skip", "Q16"): "Q16"})
    stored = own_profile(workspace, upload).path.read_text()
    same, other = tmp_path / "same.csv", tmp_path / "export.csv"
    same.write_bytes(wide(100))
    other.write_bytes(wide(5))
    study = ts.load_study(workspace.folder)
    assert ts.read_counts(same, study).measure == "throughput"
    with pytest.raises(OpenQuestions, match="what was counted"):
        ts.read_counts(other, study)
    check_files(workspace.folder, other, measure="wait")
    counts = ts.read_counts(other, study)
    assert (counts.measure, counts.areas) == ("wait", ("Q15",))
    assert own_profile(workspace, upload).path.read_text() == stored


def test_the_schedule_in_use_is_what_commands_read_and_the_examples_is_kept(studies):
    workspace = studies.from_example("", "shuangliu")
    example = flights_of_commands(workspace)
    first = add_table(workspace, "flights", "export.txt", SCHEDULE)
    further = add_table(workspace, "flights", "autumn.csv", GERMAN)
    assert (first.is_in_use, further.is_in_use) == (True, False)
    change_lines(workspace, further, {("columns", "flight"): "Kennung", ("columns", "std"): "Abflug"})
    assert flights_of_commands(workspace) == ["XA 1", "XA 2"]
    use(workspace, further)
    assert flights_of_commands(workspace) == ["XA 7"]
    offered = files_to_choose(workspace, "flights")
    assert list(offered.values()) == ["autumn.csv", "example-flights.csv", "export.txt"]
    for path in offered:
        ts.load_study(workspace.folder, flights=workspace.folder / path)
    use(workspace, study_files(workspace, "flights")[1])
    assert flights_of_commands(workspace) == example


def test_an_upload_takes_the_place_of_a_schedule_from_the_command_line(workspace, tmp_path):
    given = tmp_path / "given.csv"
    given.write_bytes(SCHEDULE.replace(b"XA", b"ZZ"))
    workspace.start_with(Choices(flights=str(given)))
    [upload] = [own for own in study_files(workspace, "flights") if not own.is_in_use]
    use(workspace, upload)
    assert workspace.study().flights[0].name == "XA 1"
    assert len(study_files(workspace, "flights")) == 2


def test_a_schedule_that_was_edited_by_hand_is_kept_when_another_takes_its_place(workspace):
    edited = SCHEDULE.replace(b"200", b"222")
    (workspace.folder / "flights.csv").write_bytes(edited)
    use(workspace, next(own for own in study_files(workspace, "flights") if own.name == "march.csv"))
    assert (workspace.folder / "uploads/flights.csv").read_bytes() == edited
    assert (workspace.folder / "flights.csv").read_bytes() == SCHEDULE


def test_each_upload_of_one_workbook_has_its_own_sheet(empty):
    summer, winter = (add_table(empty, "flights", "seasons.xlsx", two_sheets()) for _ in range(2))
    assert asked(empty, summer) == {("sheet",): None}
    change_lines(empty, summer, {("sheet",): "Summer"})
    change_lines(empty, winter, {("sheet",): "Winter"})
    assert flights_of_commands(empty) == ["XA 1"]
    use(empty, winter)
    assert flights_of_commands(empty) == ["XA 2"]


def test_another_tab_can_type_while_a_table_is_read_for_a_change(studies, monkeypatch):
    workspace = studies.from_example("", "shuangliu")
    typed = []

    def reading_while_another_types(*arguments):
        with ThreadPoolExecutor(1) as other_tab:
            typed.append(other_tab.submit(can_change).result())
        return read_rows(*arguments)

    def can_change():
        if is_free := workspace.changing.acquire(blocking=False):
            workspace.changing.release()
        return is_free

    monkeypatch.setattr(own_profiles, "read_rows", reading_while_another_types)
    change_lines(workspace, add_table(workspace, "flights", "a.xlsx", two_sheets()), {("sheet",): "Winter"})
    assert flights_of_commands(workspace) == ["XA 2"]
    assert set(typed) == {True}


def test_counts_of_other_days_are_no_fault_beside_some_of_the_period(workspace):
    rows = "time,area,throughput\n2026-03-14 06:00,Q15,4\n2026-03-14 07:00,Q15,6\n"
    old = add_table(workspace, "counts", "old.csv", rows.replace("2026", "2025").encode())
    assert preview_of(workspace, old).understood.summary.startswith("It adds nothing at present")
    with pytest.raises(InputError, match="do not overlap"):
        workspace.observed()
    add_table(workspace, "counts", "new.csv", rows.encode())
    assert [own.name for own in workspace.observed()] == ["new.csv"]


def test_a_faulty_table_is_kept_but_does_not_displace_the_example(studies):
    workspace = studies.from_example("", "shuangliu")
    faulty = add_table(workspace, "flights", "bad.csv", SCHEDULE.replace(b"09:00", b"soon"))
    assert not faulty.is_in_use
    assert "row 3" in str(preview_of(workspace, faulty).faults[0])
    assert len(flights_of_commands(workspace)) > 2


def test_a_removed_file_is_kept_and_an_old_view_cannot_remove_its_namesake(workspace):
    old = add_table(workspace, "counts", "export.csv", wide(100))
    change_lines(workspace, old, {("skip", "Q16"): "Q16"})
    remove(workspace, old)
    assert (workspace.folder / "removed/export.csv").read_bytes() == wide(100)
    new = add_table(workspace, "counts", "export.csv", wide(5))
    with pytest.raises(InputError, match="removed or replaced"):
        remove(workspace, old)
    assert current(workspace, new).is_in_use
    assert own_profile(workspace, new).profile.skip == ()


@pytest.mark.parametrize(
    ("kind", "table", "first_row"),
    [
        ("openings", "facility,start,end,lanes\nQ15,06:00,07:00,3", 3),
        ("show-up", "minutes,percent\n60,25\n120,75", "25.0%"),
        ("shifts", "length_h,break_min,cost_per_h\n7:30,30,40", "40"),
    ],
)
def test_other_tables_are_shown_as_read(workspace, kind, table, first_row):
    file = add_table(workspace, kind, "table.csv", table.encode())
    assert preview_of(workspace, file).understood.rows[0][-1] == first_row
    assert (kind in workspace.study().inputs) == (kind != "shifts")
    stop_using(workspace, file)
    assert kind not in workspace.study().inputs


def test_connections_and_aircraft_in_use_are_read_by_commands(studies):
    workspace = studies.first
    rows = "flight,direction,date,std,aircraft\nXA 1,A,2026-03-14,06:00,Z9\nXA 2,D,2026-03-14,08:00,Z9\n"
    add_table(workspace, "aircraft", "fleet.csv", b"aircraft,seats\nZ9,77\n")
    schedule = add_table(workspace, "flights", "day.csv", rows.encode())
    change_lines(workspace, schedule, {("columns", "international"): "none"})
    transfers = add_table(workspace, "connections", "transfers.csv", b"inbound,outbound,pax\nXA 1,XA 2,12\n")
    study = ts.load_study(workspace.folder)
    assert (study.flights[0].seats, study.connections[0][2]) == (77, 12)
    assert preview_of(workspace, transfers).understood.summary == "It has 12 connecting passengers."


def test_an_uploaded_profile_answers_for_a_later_file_or_for_one_that_is_there(empty):
    profile = b"headers: [Kennung, date, Abflug, seats]\ncolumns: {flight: Kennung, std: Abflug}\n"
    earlier = add_table(empty, "flights", "a.csv", GERMAN)
    add_profile(empty, "flights.yaml", profile)
    assert asked(empty, add_table(empty, "flights", "b.csv", GERMAN)) == {}
    assert asked(empty, earlier)["columns", "flight"] == "Kennung"
    replace_profile(empty, earlier, profile_text("mine.yaml", profile))
    assert flights_of_commands(empty) == ["XA 7"]


def test_a_line_that_a_profile_cannot_have_changes_nothing(workspace):
    [file] = study_files(workspace, "flights")
    with pytest.raises(InputError, match="'Mars' is not a time zone"):
        change_lines(workspace, file, {("date_order",): "day-first", ("timezone",): "Mars"})
    assert own_profile(workspace, file).profile.date_order is None


@pytest.mark.parametrize(
    ("name", "status"),
    [("failed-fit", "failed"), ("unexplained-fit", "failed"), ("stopped-fit", "stopped early")],
)
def test_an_uploaded_fit_of_format_1_keeps_its_verdict(empty, name, status):
    assert add_fit(empty, "fit.zip", zipped(FORMAT_1 / name)) == "uploads/fit"
    assert (empty.fit().verdict.status, empty.fit().warnings) == (
        status,
        ts.load_fit(FORMAT_1 / name).warnings,
    )


def test_a_second_fit_and_a_zip_without_one_leave_the_fit_in_use(empty):
    for name in ("failed-fit", "stopped-fit"):
        add_fit(empty, "fit.zip", zipped(FORMAT_1 / name))
    with pytest.raises(InputError, match="not a zip of one fit"):
        add_fit(empty, "other.zip", zipped(BUNDLED / "bwi/scenarios"))
    assert {result.name for result in results_of(empty)} == {"uploads/fit", "uploads/fit-2"}
    assert empty.choices.fit == "uploads/fit"


def test_a_faulty_terminal_file_makes_no_study_and_names_its_line(studies):
    with pytest.raises(InputError, match=r"^mine.yaml, line 3: "):
        studies.from_terminal_file("", "mine.yaml", TERMINAL.replace(b"Asia/Shanghai", b"Mars"))
    assert studies.all() == [studies.first]


def test_a_copy_reads_the_same_without_other_results_and_then_goes_its_own_way(studies, workspace):
    counts = add_table(workspace, "counts", "export.csv", wide(100))
    change_lines(workspace, counts, {MEASURE: "throughput"})
    for name in ("used", "unused"):
        folder = workspace.folder / "results" / name
        folder.mkdir(parents=True)
        (folder / "fit.json").write_text("{}")
    workspace.choose(fit="results/used")
    copy = studies.copy_of(workspace, "")
    assert (copy.name, [result.name for result in results_of(copy)]) == ("mine copy", ["results/used"])
    assert copy.observed()[0].files == workspace.observed()[0].files
    change_lines(copy, counts, {MEASURE: "occupancy"})
    assert [own.observed()[0].measure for own in (workspace, copy)] == ["throughput", "occupancy"]
