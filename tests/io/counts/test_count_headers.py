"""What a counts file's headers say: which column holds what, in which unit, and on which clock."""

import pytest
from builders import small, study_of

import terminal_sim as ts

PASSENGERS_AND_WAITS = (
    "time,area,Passengers,Wait (min)\n2026-03-14 06:00,North,50,2\n2026-03-14 07:00,North,60,3"
)


@pytest.fixture
def read(tmp_path):
    """In Zurich, which on that day is an hour ahead of UTC."""
    study_of(tmp_path, small(timezone="Europe/Zurich"))

    def read(text, columns=None, reader=ts.read_observed, **options):
        (tmp_path / "counts.csv").write_text(text)
        return reader(tmp_path / "counts.csv", ts.load_study(tmp_path, columns=columns or {}), **options)

    return read


def values(observed):
    return {counts.measure: counts.values.tolist() for counts in observed}


@pytest.mark.parametrize("beside", ["Throughput", "Total", "Occupancy", "Wait time", "wait_s"])
@pytest.mark.parametrize(
    "text",
    [
        "Date,Hour,North,South,{}\n2026-03-14,6,10,20,30\n2026-03-14,7,11,21,32",
        "Date,Area,06:00,07:00,{}\n2026-03-14,North,10,11,21\n2026-03-14,South,20,21,41",
    ],
)
def test_a_column_beside_the_areas_or_times_is_left_out_with_a_note(read, text, beside):
    [counts] = read(text.format(beside), measure="throughput")
    assert counts.values.tolist() == [[10, 11], [20, 21]]
    assert counts.notices[0].endswith(f": {beside}.")
    assert beside not in counts.headers["counts.csv"].values()
    with pytest.raises(ts.InputError, match=r"in the columns of its areas or times\. Pass measure="):
        read(text.format(beside))


def test_the_measure_tells_what_passengers_are_and_a_mapping_reads_the_waits_too(read):
    [counts] = read(PASSENGERS_AND_WAITS, measure="throughput")
    assert values([counts]) == {"throughput": [[50, 60]]}
    assert "as only throughput was asked for" in counts.notices[0]
    both = read(PASSENGERS_AND_WAITS, {"throughput": "Passengers"})
    assert values(both) == {"throughput": [[50, 60]], "wait": [[2, 3]]}


@pytest.mark.parametrize(
    ("header", "measure", "note"),
    [
        ("Passengers", None, "name it as the column throughput"),
        ("Throughput", "wait", "only wait was asked for"),
    ],
)
def test_a_column_of_values_that_is_not_read_is_noted(read, header, measure, note):
    [counts] = read(PASSENGERS_AND_WAITS.replace("Passengers", header), measure=measure)
    [notice] = counts.notices
    assert f"left out '{header}'" in notice
    assert note in notice
    assert header not in counts.headers["counts.csv"].values()


def test_an_empty_column_of_waits_is_named(read):
    with pytest.raises(ts.InputError, match=r"every wait is empty\. .* skip='Wait'"):
        read("time,area,Throughput,Wait\n2026-03-14 06:00,North,50,", interval_min=60)


def waits(header):
    return f"time,{header}\n2026-03-14 06:00,45\n2026-03-14 07:00,15"


@pytest.mark.parametrize("column", [None, "wait", "count"])
@pytest.mark.parametrize(
    ("header", "minutes"),
    [
        *(
            (header, [0.75, 0.25])
            for header in ("Wait time (sec)", "Queue [s]", "avgWaitSecs", "15 min wait_seconds")
        ),
        *(
            (header, [45, 15])
            for header in ("Wait (mins)", "Sec wait", "Traveller's", "Wait per hour", "Lane S", "Pier H")
        ),
        ("Wait (h)", [2700, 900]),
        ("wait_ms", [0.00075, 0.00025]),
    ],
)
def test_waits_are_in_the_unit_of_their_header_mapped_or_not(read, header, minutes, column):
    observed = read(waits(header), {column: header} if column else {}, measure="wait", area="North")
    assert values(observed) == {"wait": [minutes]}


@pytest.mark.parametrize(
    ("column", "header"),
    [("wait", "Wait (min:sec)"), ("wait_s", "Wait (min)"), ("wait_min", "Wait (s)")],
)
def test_waits_in_two_units_are_a_question(read, column, header):
    with pytest.raises(
        ts.InputError, match=r"counts\.csv, row 1: .* could be in minutes or seconds.*'wait_unit'"
    ):
        read(waits(header), {column: header}, area="North")


def throughputs(header, suffix=""):
    return f"{header},area,throughput\n2026-03-14 05:00{suffix},North,5\n2026-03-14 06:00{suffix},North,6"


@pytest.mark.parametrize(
    ("column", "header", "suffix", "hours"),
    [
        ("time", "Time (UTC)", "", [6, 7]),
        ("time", "timestamp_gmt", "", [6, 7]),
        ("date", "DateTimeUTC", "", [6, 7]),
        ("end", "End (Z)", "", [5, 6]),
        ("time", "Time (UTC+1)", ":00+01:00", [5, 6]),
        ("time", "OutCount time", "", [5, 6]),
    ],
)
def test_times_under_a_header_that_says_utc_become_local(read, column, header, suffix, hours):
    [counts] = read(throughputs(header, suffix), {column: header})
    assert [start.hour for start in counts.bins.starts] == hours


@pytest.mark.parametrize("header", ["Time (UTC+1)", "Time GMT-05:00"])
def test_a_header_that_leaves_the_offset_in_doubt_is_refused(read, header):
    with pytest.raises(ts.InputError, match=r"row 1: .* In which zone are the file's times"):
        read(throughputs(header), {"time": header})


def test_a_column_of_time_zones_that_says_utc_is_refused(read):
    with pytest.raises(ts.InputError, match=r"row 2: 'Time zone: UTC' names .* Europe/Zurich"):
        read(throughputs("time,Time zone", ",UTC"))
