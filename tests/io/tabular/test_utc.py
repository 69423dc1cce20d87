"""A header that says UTC holds in every kind of table, and no other word of a time zone is passed over."""

import pytest
from builders import small, study_of, write_study

import terminal_sim as ts
from terminal_sim.domain.hours import Opening
from terminal_sim.io.terminal.plan_table import plan_table
from terminal_sim.report.spreadsheets import csv_parts
from terminal_sim.scenarios.interventions import Interventions

ZURICH = small(timezone="Europe/Zurich")


def test_a_schedule_in_utc_is_the_local_one(tmp_path):
    write_study(tmp_path, ZURICH, "flight,date,STD (UTC),seats\nXA 1,2026-03-14,07:00,150\n")
    [flight] = ts.load_study(tmp_path, columns={"std": "STD (UTC)"}).flights
    assert f"{flight.scheduled:%H:%M%z}" == "08:00+0100"


@pytest.mark.parametrize(
    ("in_utc", "columns"),
    [
        ("facility,From (UTC),end,servers\nNorth,05:00,06:00,0", {"start": "From (UTC)"}),
        ("facility,Period (GMT),servers\nNorth,05:00 - 06:00,0", {"start": "Period (GMT)"}),
    ],
)
def test_an_opening_plan_in_utc_is_the_local_one(tmp_path, in_utc, columns):
    write_study(tmp_path, ZURICH)
    (tmp_path / "utc.csv").write_text(in_utc)
    (tmp_path / "local.csv").write_text("facility,start,end,servers\nNorth,06:00,07:00,0")
    read = ts.load_study(tmp_path, openings=tmp_path / "utc.csv", columns=columns)
    assert read.openings == ts.load_study(tmp_path, openings=tmp_path / "local.csv").openings


def test_a_schedule_with_a_column_that_says_utc_is_a_question(tmp_path):
    write_study(tmp_path, ZURICH, "flight,std,Time zone,seats\nXA 1,2026-03-14 07:00,UTC,150\n")
    with pytest.raises(ts.InputError, match="row 2: 'Time zone: UTC' names another time zone"):
        ts.load_study(tmp_path)


@pytest.mark.parametrize(
    ("header", "hour"),
    [("utcTime", 8), ("STD_UTC", 8), ("UTCTime", 8), ("timeutc", 8), ("Slot Mgmt Time", 7)],
)
def test_utc_counts_as_a_word_and_not_as_part_of_one(tmp_path, header, hour):
    write_study(tmp_path, ZURICH, f"flight,{header},seats\nXA 1,2026-03-14 07:00,150\n")
    assert ts.load_study(tmp_path, columns={"std": header}).flights[0].scheduled.hour == hour


def test_a_column_of_time_zones_does_not_matter_beside_offsets(tmp_path):
    write_study(tmp_path, ZURICH, "flight,std,tz,seats\nXA 1,2026-03-14T07:00:00Z,UTC,150\n")
    assert ts.load_study(tmp_path).flights[0].scheduled.hour == 8


SCHEDULE = "flight,std,seats\nXA 1,2026-07-14 07:00,150\n"


@pytest.mark.parametrize(
    ("zone", "text", "row"),
    [
        ("Europe/Zurich", "Summer schedule\nAll times UTC\n" + SCHEDULE, 2),
        ("Europe/Zurich", "Time zone:,GMT\n" + SCHEDULE, 1),
        ("Europe/Zurich", SCHEDULE + "* times in zulu\n", 3),
        ("Europe/Zurich", "Exported 2026-07-01 09:00 CEST. Times in UTC\n" + SCHEDULE, 1),
        ("Europe/Zurich", "Local times (UTC+3)\n" + SCHEDULE, 1),
        ("Europe/London", "All times UTC\n" + SCHEDULE, 1),
        ("Asia/Kolkata", "UTC+5\n" + SCHEDULE, 1),
        ("America/Denver", "All times EDT\n" + SCHEDULE, 1),
        ("Europe/Zurich", "flight,std,seats,tz\nXA 1,2026-07-14 07:00,150,UTC+1\n", 2),
        ("Europe/Zurich", SCHEDULE.replace("std", "STD (UTC+1)"), 1),
        ("America/Denver", "America/Phoenix\n" + SCHEDULE, 1),
        ("America/Denver", SCHEDULE.replace("std", "STD (EST)"), 1),
        ("America/Denver", "flight,std,seats,tz\nXA 1,2026-07-14 07:00,150,America/New_York\n", 2),
    ],
)
def test_another_time_zone_is_a_question_wherever_it_is_named(tmp_path, zone, text, row):
    write_study(tmp_path, small(timezone=zone), text)
    with pytest.raises(ts.InputError, match=f"row {row}: .* than the terminal's, {zone}"):
        ts.load_study(tmp_path, columns={"std": "STD (EST)"})


@pytest.mark.parametrize(
    ("zone", "title"),
    [
        ("Europe/Zurich", "Generated on 1 July 2026 at 9:00 AM UTC"),
        ("Europe/Zurich", "Times are local and not UTC"),
        ("Europe/Zurich", "Time zone: (UTC+01:00) Europe/Berlin"),
        ("Europe/Zurich", "All times CET"),
        ("Europe/Zurich", "Flights to IST and Asia/Pacific/"),
        ("Asia/Kolkata", "Times in IST (GMT + 5:30)"),
        ("America/New_York", "Times in EDT (UTC-4)"),
        ("Atlantic/Reykjavik", "All times UTC"),
    ],
)
def test_a_title_that_agrees_with_the_terminal_changes_nothing(tmp_path, zone, title):
    write_study(tmp_path, small(timezone=zone), f"{title}\n{SCHEDULE}")
    assert ts.load_study(tmp_path).flights[0].scheduled.hour == 7


def test_a_title_that_says_utc_is_settled_by_offsets(tmp_path):
    write_study(tmp_path, ZURICH, "All times UTC\n" + SCHEDULE.replace("07:00", "07:00Z"))
    assert ts.load_study(tmp_path).flights[0].scheduled.hour == 9


@pytest.mark.parametrize(
    ("read", "text"),
    [
        (
            lambda path: ts.load_study(path.parent, openings=path),
            "facility,start,end,servers\nNorth,05:00,06:00,0",
        ),
        (
            lambda path: ts.read_counts(path, ts.load_study(path.parent)),
            "time,area,occupancy\n2026-03-14 06:00,Hall,5\n2026-03-14 06:05,Hall,6",
        ),
    ],
)
def test_a_title_is_heeded_in_plans_and_counts_too(tmp_path, read, text):
    write_study(tmp_path, ZURICH)
    (path := tmp_path / "other.csv").write_text(f"All times UTC\n{text}")
    with pytest.raises(ts.InputError, match="row 1: 'All times UTC' names another time zone"):
        read(path)


def counts_at(folder, study, *times, title=""):
    rows = "".join(f"2026-07-14T{time},North,9\n" for time in times)
    (folder / "counts.csv").write_text(f"{title}time,area,throughput\n{rows}")
    return ts.read_counts(folder / "counts.csv", study)


@pytest.mark.parametrize(
    ("times", "title"),
    [
        (("05:00-04:00", "06:00-04:00"), ""),
        (("05:00Z", "06:00Z"), ""),
        (("05:00", "06:00"), "All times UTC\n"),
        (("05:00", "06:00"), "All times EDT\n"),
    ],
)
def test_counts_on_another_clock_ask_for_the_terminals_zone(tmp_path, times, title):
    with pytest.raises(ts.InputError, match=r"counts.csv, row \d: .* no 'timezone'.* Add the airport's"):
        counts_at(tmp_path, study_of(tmp_path, small(), SCHEDULE), *times, title=title)


@pytest.mark.parametrize(("zone", "hours"), [("America/New_York", [1, 2]), ("UTC", [5, 6])])
def test_a_stated_zone_puts_counts_on_its_clock(tmp_path, zone, hours):
    study = study_of(tmp_path, small(timezone=zone), SCHEDULE.replace("07:00", "07:00Z"))
    assert counts_at(tmp_path, study, "01:00-04:00", "02:00-04:00").bins.hours.tolist() == hours


@pytest.mark.parametrize("departure", ["T07:00Z", "T03:00-04:00"])
def test_a_schedule_with_offsets_and_no_zone_takes_only_times_with_offsets(tmp_path, departure):
    schedule = SCHEDULE.replace(" 07:00", departure)
    study = study_of(tmp_path, small(), schedule, local=[{"close": "North", "from": "06:00"}])
    assert "all results are in UTC, as terminal.yaml has no 'timezone'" in study.notices[0]
    assert counts_at(tmp_path, study, "01:00-04:00", "06:00Z").bins.hours.tolist() == [5, 6]

    plan = Opening("North", study.start_s, study.end_s, 0)
    (tmp_path / "plan.csv").write_text("".join(csv_parts(plan_table(study, study.scenario(None), [plan]))))
    assert ts.load_study(tmp_path, openings=tmp_path / "plan.csv").openings == (plan,)
    live = Interventions(study, study.scenario(None)).close("North", study.start_s)
    assert live.study().overrides[0].start_s == study.start_s

    with_hours = small()
    with_hours["facilities"][1]["open"] = [{"from": "04:00"}]
    (tmp_path / "roster.csv").write_text("facility,start,end,servers\nNorth,05:00,06:00,0")
    for read in (
        lambda: counts_at(tmp_path, study, "05:00", "06:00"),
        lambda: ts.run(study, scenario="local"),
        lambda: ts.load_study(tmp_path, openings=tmp_path / "roster.csv"),
        lambda: study_of(tmp_path, with_hours, schedule),
    ):
        with pytest.raises(ts.InputError, match=r"is in local time, the flights are in UTC .* no 'timezone'"):
            read()


def test_a_local_schedule_and_no_zone_takes_only_local_times(tmp_path):
    window = {"from": "2026-07-14 05:00-04:00", "to": "2026-07-14 06:00-04:00"}
    added = {"add_area": {"id": "Far", "floor_m2": 9, "x_m": 0, "y_m": 0}}
    study = study_of(tmp_path, small(), SCHEDULE, far=[added, {"close": "North"} | window])
    with_hours = small()
    with_hours["facilities"][1]["open"] = [window]
    (tmp_path / "roster.csv").write_text("facility,start,end,servers\nNorth,05:00Z,06:00Z,0")
    for read in (
        lambda: ts.run(study, scenario="far"),
        lambda: ts.load_study(tmp_path, openings=tmp_path / "roster.csv"),
        lambda: study_of(tmp_path, with_hours, SCHEDULE),
        lambda: study_of(tmp_path, small(), SCHEDULE + "XA 2,2026-07-14T07:00-04:00,150\n"),
    ):
        with pytest.raises(ts.InputError, match=r"from it, the flights are in local time, .* no 'timezone'"):
            read()
