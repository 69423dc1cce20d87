"""A header that says UTC holds in every kind of table."""

import pytest
from builders import small, write_study

import terminal_sim as ts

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


def test_a_schedule_with_a_column_that_says_utc_is_refused(tmp_path):
    write_study(tmp_path, ZURICH, "flight,std,Time zone,seats\nXA 1,2026-03-14 07:00,UTC,150\n")
    with pytest.raises(ts.InputError, match="row 2: 'Time zone' says UTC"):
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
