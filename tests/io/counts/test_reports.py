"""Counts as reports and dashboards lay them out. The right values can be read off each file."""

import numpy as np
import pytest
from builders import small, study_of

import terminal_sim as ts

NAN = np.nan
FLIGHTS = "flight,std,seats\nX,2026-03-14 09:00,200\nX,2026-03-15 09:00,200\n"


@pytest.fixture
def read(tmp_path):
    """Reads a file in which a line that starts with a time is on 14 March."""

    def read(text, *, dated=True, **options):
        study = study_of(tmp_path, small(), FLIGHTS)
        lines = [f"2026-03-14 {line}" if dated and line[2:3] == ":" else line for line in text.split("\n")]
        (tmp_path / "counts.csv").write_text("\n".join(lines), encoding="utf-8")
        observed = ts.read_observed(tmp_path / "counts.csv", study, **options)
        return {counts.measure: counts for counts in observed}

    return read


def values(counts):
    return {(f"{time:%d %H:%M}", area): value for time, area, value in counts.to_frame().to_numpy()}


def questions(read, text, **options):
    with pytest.raises(ts.InputError) as caught:
        read(text, **options)
    return caught.value.questions


@pytest.mark.parametrize(
    "header",
    [
        "time,North Throughput,North Wait (min),South Throughput,South Wait (min)",
        "time,North,,South,\n,Throughput,Wait (min),Throughput,Wait (min)",
        ",North,,South,\ntime,Throughput,Wait (min),Throughput,Wait (min)",
    ],
)
def test_an_area_may_have_a_column_for_each_measure(read, header):
    observed = read(f"{header}\n06:00,10,1,20,2\n07:00,30,3,40,4")
    assert observed["throughput"].areas == ("North", "South")
    assert observed["throughput"].values.tolist() == [[10, 30], [20, 40]]
    assert observed["wait"].values.tolist() == [[1, 3], [2, 4]]


def test_an_area_whose_column_is_called_otherwise_is_named(read):
    counts = read("time,North Throughput,South Other\n06:00,10,1\n07:00,30,3")["throughput"]
    assert any("no column 'Throughput' is there for South" in notice for notice in counts.notices)


def test_the_columns_of_an_areas_lanes_are_added_up(read):
    text = "time,North Lane 1,North Lane 2,South Lane 1\n06:00,10,1,20\n07:00,30,3,40"
    assert read(text, measure="throughput")["throughput"].values.tolist() == [[11, 33], [20, 40]]


def test_a_matrix_may_have_a_column_for_each_day(read):
    text = "time,2026-03-14,2026-03-15\n06:00,10,20\n07:00,30,40"
    counts = read(text, dated=False, measure="throughput", area="North")["throughput"]
    assert values(counts) == {
        ("14 06:00", "North"): 10,
        ("14 07:00", "North"): 30,
        ("15 06:00", "North"): 20,
        ("15 07:00", "North"): 40,
    }


@pytest.mark.parametrize(
    "text",
    [
        "date,hour,minute,area,throughput\n2026-03-14,6,0,North,10\n2026-03-14,6,30,North,30",
        "date,time,AM/PM,area,throughput\n2026-03-14,6:00,AM,North,10\n2026-03-14,6:30,AM,North,30",
        "time,area,throughput\nSat Mar 14 06:00:00 2026,North,10\nSat Mar 14 06:30:00 2026,North,30",
        "area,46095.25,46095.2708333333\nNorth,10,30",
        "time,area,throughput\n06:00,North,10\n06:30,North,30\nSumme,,40",
    ],
)
def test_times_are_read_in_parts_and_as_programs_write_them(read, text):
    counts = read(text, measure="throughput")["throughput"]
    assert values(counts) == {("14 06:00", "North"): 10, ("14 06:30", "North"): 30}


def test_a_column_of_its_own_puts_a_time_in_the_afternoon(read):
    text = "date,time,AM/PM,area,throughput\n2026-03-14,11:00,PM,North,1\n2026-03-15,6:00,AM,North,2"
    assert values(read(text, interval_min=60)["throughput"]) == {
        ("14 23:00", "North"): 1,
        ("15 06:00", "North"): 2,
    }


PIVOT = "date,area,time,throughput\n2026-03-14,North,06:00,1\n,,07:00,2\n,South,06:00,3\n,,07:00,4"


def test_a_pivot_tables_labels_hold_for_the_rows_below(read):
    counts = read(PIVOT)["throughput"]
    assert counts.values.tolist() == [[1, 2], [3, 4]]
    assert "counts.csv: the empty cells at the start of row 3, 4, 5 repeat those above." in counts.notices


def test_a_label_that_one_row_of_many_lacks_is_not_filled_in(read):
    rows = [f"{'' if hour == 7 else 'North'},2026-03-14 {hour:02}:00,{hour}" for hour in range(5, 10)]
    with pytest.raises(ts.InputError, match="the area is missing"):
        read("\n".join(["area,time,throughput", *rows]))


def test_a_date_is_not_carried_past_midnight(read):
    text = "date,time,area,throughput\n2026-03-14,22:00,North,1\n,23:00,North,2\n,00:00,North,3"
    with pytest.raises(ts.InputError, match=r"row 4.*the time seems to be on the next day"):
        read(text)


def test_an_unread_column_that_tells_two_values_apart_may_name_devices(read):
    text = "time,area,Spur,throughput\n06:00,North,a,1\n06:00,North,b,2\n07:00,North,a,3\n07:00,North,b,4"
    assert [question.key for question in questions(read, text)] == [("columns", "device")]


def test_a_band_of_waits_is_a_question_that_proposes_its_middle(read):
    asked = questions(read, "time,area,wait\n06:00,North,10-20 min\n07:00,North,< 10 min")
    assert [question.proposed for question in asked] == ["15 min", "5 min"]


@pytest.mark.parametrize(
    ("header", "shut", "opened"), [("State", "Closed", "Open"), ("Is open", "no", "yes")]
)
def test_a_wait_of_zero_while_closed_is_no_reading(read, header, shut, opened):
    text = f"time,area,wait,{header}\n06:00,North,0,{opened}\n07:00,North,0,{shut}\n08:00,North,4,{shut}"
    np.testing.assert_equal(read(text)["wait"].values, [[0, NAN, 4]])
