"""Counts as sensors export them: polled readings, logs of scans, several devices and running totals."""

from dataclasses import replace

import numpy as np
import pytest
from builders import small, study_of

import terminal_sim as ts
from terminal_sim.io.profiles.profile import Profile

NAN = np.nan
FLIGHTS = "flight,std,seats\n" + "".join(f"X,2026-03-{day} 09:00,200\n" for day in (14, 15, 16))


@pytest.fixture
def read(tmp_path):
    """Reads files in which a time alone is on 14 March. North has the sensors N-1 and N-2."""

    def read(*texts, profile=None, flights=FLIGHTS, **options):
        terminal = small(timezone="Europe/Zurich", airport="ZRH")
        terminal["areas"][3]["sensors"] = ["N-1", "N-2"]
        study = study_of(tmp_path, terminal, flights)
        study = replace(study, profiles=replace(study.profiles, given=Profile(**profile or {})))
        paths = [tmp_path / f"counts{number}.csv" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            lines = [f"2026-03-14 {line}" if line[2:3] == ":" else line for line in text.split("\n")]
            path.write_text("\n".join(lines))
        return {counts.measure: counts for counts in ts.read_observed(paths, study, **options)}

    return read


def assert_counts(counts, start, step_min, values):
    assert (f"{counts.bins.starts[0]:%H:%M}", counts.bins.step_s / 60) == (start, step_min)
    np.testing.assert_allclose(counts.values, values)


def questions(read, *texts, **options):
    """Returns the profile lines that would answer what is asked."""
    with pytest.raises(ts.InputError) as caught:
        read(*texts, **options)
    return [question.key for question in caught.value.questions]


def hourly(header, *columns, first=6):
    rows = zip(*columns, strict=True)
    lines = [f"{hour:02}:00,North,{','.join(map(str, row))}" for hour, row in enumerate(rows, first)]
    return "\n".join([f"time,area,{header}", *lines])


POLLED = """time,checkpoint,wait_min
08:03:41,North,4
08:17:09,North,6
08:34:55,North,10
08:52:12,North,12
09:41:00,North,7"""


@pytest.mark.parametrize("interval_min", [30, None])
def test_polled_waits_are_averaged(read, interval_min):
    waits = read(POLLED, interval_min=interval_min)["wait"]
    assert_counts(waits, "08:00", 30, [[5, 11, NAN, 7]])
    assert "averaged over intervals of 30 minutes" in waits.notices[0]


def test_readings_on_odd_minutes_are_not_taken_for_minutes_with_gaps(read):
    text = "time,area,occupancy\n08:01,North,2\n08:02,North,4\n08:09,North,6\n08:17,North,8\n08:28,North,10"
    assert_counts(read(text)["occupancy"], "08:00", 15, [[4, 9]])


def test_times_that_miss_their_grid_by_seconds_are_put_on_it(read):
    text = "time,area,throughput\n07:59:58,North,9\n08:15:03,North,4\n08:30:01,North,7"
    assert_counts(read(text)["throughput"], "08:00", 15, [[9, 4, 7]])


def test_longer_intervals_add_up_people_and_average_levels(read):
    observed = read(hourly("throughput,wait_min", [9, 5, 7, 3, 8], [2, 4, 1, 1, 6]), interval_min=120)
    assert_counts(observed["throughput"], "06:00", 120, [[14, 10]])
    assert_counts(observed["wait"], "06:00", 120, [[3, 1, 6]])


def test_people_at_irregular_times_are_a_question(read):
    text = POLLED.replace("wait_min", "throughput")
    assert questions(read, text) == [("shape",)]
    assert_counts(read(text, shape="scans", interval_min=60)["throughput"], "08:00", 60, [[32, 7]])


SCANS = """Timestamp,Reader,Flight
08:01:10,N-1,X1
08:01:10,N-1,X1
08:14:59,N-2,X1
08:31:00,N-1,X2
08:44:07,N-1,X2"""


def test_scans_are_counted_also_two_in_one_second_and_a_quiet_interval_is_a_zero(read):
    assert_counts(read(SCANS)["throughput"], "08:00", 15, [[3, 0, 2]])


def test_a_log_may_hold_only_times(read):
    times = "\n".join(line.split(",")[0] for line in SCANS.split("\n"))
    assert_counts(read(times, area="North")["throughput"], "08:00", 15, [[3, 0, 2]])


def test_a_day_without_scans_is_a_gap(read):
    counted = read(SCANS + "\n2026-03-16 08:00:01,N-1,X1")["throughput"].to_frame()
    assert counted.groupby(counted.time.dt.day).throughput.sum().to_dict() == {14: 5, 16: 1}


def test_the_interval_in_which_a_busy_log_ends_is_left_out(read):
    rows = [f"08:{second // 60:02}:{second % 60:02},North" for second in range(0, 17 * 60, 10)]
    counts = read("\n".join(["time,area", *rows]))["throughput"]
    assert_counts(counts, "08:00", 15, [[90]])
    assert "The 12 of the interval from 2026-03-14 08:15 are left out" in "".join(counts.notices)


@pytest.mark.parametrize(("pause_s", "between"), [(10, NAN), (100, 0)])
def test_a_long_silence_is_a_gap_if_it_begins_in_busy_traffic(read, pause_s, between):
    rows = [f"05:{second // 60:02}:{second % 60:02},North" for second in range(0, 3600, pause_s)]
    counts = read("\n".join(["time,area", *rows, "10:00:01,North"]), interval_min=60)["throughput"]
    np.testing.assert_equal(counts.values[0, 1:4], [between] * 3)


def test_a_range_may_be_written_with_a_tilde(read):
    text = "date,time,throughput\n2026-03-14,08:00 ~ 08:59,100\n2026-03-14,09:00 ~ 09:59,120"
    assert_counts(read(text, area="North")["throughput"], "08:00", 60, [[100, 120]])


def test_scans_in_the_hour_that_comes_twice_stay_apart(read):
    clocks = ["01:50:00", "02:10:05", "02:10:05", "02:50:00", "02:05:00", "03:01:00"]
    text = "\n".join(["time,area", *(f"2026-10-25 {clock},North" for clock in clocks)])
    counts = read(text, flights="flight,std,seats\nX,2026-10-25 03:30,99", interval_min=60)["throughput"]
    assert counts.values.tolist() == [[1, 3, 1, 1]]


CHECKED = """Timestamp,Reader,Barcode,Result
08:01:10,N-1,A,OK
08:02:00,N-1,B,Rejected
08:02:30,N-1,B,OK
08:03:00,N-2,A,OK
08:04:00,N-2,C,Manual"""


def test_rejected_and_repeated_scans_are_questions(read):
    results = [("values", "result", "Rejected"), ("values", "result", "Manual")]
    assert questions(read, CHECKED) == [*results, ("repeated_scans",)]
    answers = {"values": {"result": {"Rejected": "skip", "Manual": "accepted"}}}
    assert read(CHECKED, profile=answers | {"repeated_scans": "skip"})["throughput"].values == [[3]]
    assert read(CHECKED, profile=answers | {"repeated_scans": "count"})["throughput"].values == [[4]]


def test_rejections_in_an_unread_column_are_a_question(read):
    assert ("columns", "result") in questions(read, CHECKED.replace("Result", "Gate said"))


def test_two_exports_that_overlap_are_a_question(read):
    twice = SCANS + "\n08:31:00,N-1,X2\n08:44:07,N-1,X2"
    assert questions(read, twice) == [("repeated_scans",)]
    assert_counts(read(twice, profile={"repeated_scans": "skip"})["throughput"], "08:00", 15, [[3, 0, 2]])


def test_a_log_with_a_column_of_numbers_is_a_question(read):
    numbered = SCANS.replace("X", "")
    assert questions(read, numbered) == [("shape",)]
    assert_counts(read(numbered, shape="scans")["throughput"], "08:00", 15, [[3, 0, 2]])


def test_polled_readings_in_words_are_not_taken_for_scans(read):
    assert questions(read, "time,area,Level\n08:03:41,North,low\n08:17:09,North,high") == [("shape",)]


def test_scans_only_fill_in_what_their_readers_counts_lack(read):
    summary = "Timestamp,Reader,Scans\n08:00,N-1,20\n08:00,N-2,10\n08:15,N-1,0\n08:15,N-2,0"
    assert_counts(read(summary, SCANS)["throughput"], "08:00", 15, [[30, 0, 2]])


DEVICES = "time,sensor,{}\n08:00,N-1,4\n08:00,N-2,8\n09:00,N-1,5\n10:00,N-2,1\n10:00,N-1,2"


@pytest.mark.parametrize(
    ("measure", "values"), [("throughput", [12, NAN, 3]), ("occupancy", [12, NAN, 3]), ("wait", [6, 5, 1.5])]
)
@pytest.mark.parametrize("named_by", ["terminal", "column", "profile"])
def test_an_areas_devices_add_up_their_people_and_average_their_waits(read, measure, values, named_by):
    text = DEVICES.format(measure)
    if named_by == "column":
        text = text.replace("sensor", "checkpoint,lane").replace("N-", "South,")
    if named_by == "profile":
        text = text.replace("N-", "Cam ")
    counts = read(text, profile={"values": {"area": {"Cam *": "South"}}})[measure]
    assert counts.areas == ("North" if named_by == "terminal" else "South",)
    assert_counts(counts, "08:00", 60, [values])


def test_a_missing_device_was_shut_if_missing_means_closed(read):
    assert_counts(
        read(DEVICES.format("throughput"), missing="closed")["throughput"], "08:00", 60, [[12, 5, 3]]
    )


def test_a_device_that_replaces_another_leaves_no_gap(read):
    text = "time,area,device,throughput\n08:00,South,old,4\n09:00,South,new,3"
    assert_counts(read(text)["throughput"], "08:00", 60, [[4, 3]])


def test_a_listed_sensor_that_a_file_lacks_is_named(read):
    counts = read("time,sensor,throughput\n08:00,N-1,4\n09:00,N-1,3")["throughput"]
    assert counts.notices == ("counts0.csv: the throughput of North has nothing from N-2.",)


@pytest.mark.parametrize(
    ("totals", "rises"),
    [([0, 10, 40, 60, 65, 100], [10, 30, 20, 5, 35]), ([81_000, 81_050, 81_070], [50, 20])],
    ids=["they rise for long", "they are more than can pass"],
)
def test_running_totals_are_never_read_as_counts_without_a_question(read, totals, rises):
    text = hourly("throughput", totals)
    assert questions(read, text) == [("shape",)]
    assert_counts(read(text, shape="running-totals")["throughput"], "06:00", 60, [rises])
    assert_counts(read(text, shape="intervals")["throughput"], "06:00", 60, [totals])


def test_a_header_may_say_that_they_are_running_totals(read):
    counts = read(hourly("Cumulative count", [900, 950, 20, 60]))["throughput"]
    assert_counts(counts, "06:00", 60, [[50, 20, 40]])
    assert "Resets of a counter: 1." in counts.notices[0]


def test_a_running_total_beside_a_range_is_that_of_its_end(read):
    text = "date,time,area,Running total\n" + "\n".join(
        f"2026-03-14,0{hour}:00 - 0{hour + 1}:00,North,{total}" for hour, total in [(6, 5), (7, 25), (8, 30)]
    )
    assert_counts(read(text)["throughput"], "07:00", 60, [[20, 5]])


def test_totals_in_and_out_give_throughput_and_occupancy(read):
    observed = read(hourly("Cumulative in,Cumulative out", [100, 220, 300, 40], [80, 180, 290, 30]))
    assert_counts(observed["throughput"], "06:00", 60, [[100, 110, 30]])
    assert_counts(observed["occupancy"], "06:00", 60, [[30, 25, 15]])


def test_the_occupancy_goes_on_after_a_missed_reading_and_a_reset(read):
    text = hourly("Cumulative in,Cumulative out", [0, "", 90, 120, 0, 40], [0, "", 70, 110, 0, 20])
    assert_counts(read(text)["occupancy"], "08:00", 60, [[15, NAN, 20]])


def test_the_doors_of_an_area_give_its_occupancy_together(read):
    text = "time,sensor,In,Out\n08:00,N-1,50,0\n08:00,N-2,0,10\n09:00,N-1,20,0\n09:00,N-2,0,50"
    assert_counts(read(text)["occupancy"], "08:00", 60, [[20, 25]])


def test_a_counters_drift_does_not_fill_the_area(read):
    """Each day 100 enter at 08:00 and leave at 10:00, but the counter misses a tenth of those."""
    rows = [
        f"2026-03-{day} {hour:02}:00,North,{100 if hour == 8 else 0},{90 if hour == 10 else 0}"
        for day in (14, 15, 16)
        for hour in range(24)
    ]
    inside = read("\n".join(["time,area,Entries,Exits", *rows]))["occupancy"].to_frame()
    assert inside[inside.time.dt.day == 15].occupancy.tolist() == [0] * 8 + [50, 100, 50] + [0] * 13


def test_people_who_were_there_before_the_first_count_leave_no_negative_occupancy(read):
    assert_counts(read(hourly("In,Out", [20, 30, 10], [40, 30, 10]))["occupancy"], "06:00", 60, [[10, 0, 0]])


def test_after_a_gap_at_a_busy_time_the_occupancy_is_unknown(read):
    observed = read(hourly("In,Out", [50, "", 40, 9], [30, "", 45, 20]))
    assert_counts(observed["occupancy"], "06:00", 60, [[10]])


def test_directions_may_have_rows_of_their_own(read):
    rows = ["08:00,North,IN,50", "08:00,North,OUT,30", "09:00,North,IN,9", "09:00,North,OUT,25"]
    observed = read("\n".join(["time,area,direction,count", *rows]))
    assert_counts(observed["throughput"], "08:00", 60, [[30, 25]])
    assert_counts(observed["occupancy"], "08:00", 60, [[10, 12]])


def test_a_line_that_people_cross_one_way_is_a_question(read):
    text = hourly("In,Out", [90, 70], [1, 2])
    assert questions(read, text) == [("columns", "throughput")]
    assert_counts(
        read(text, profile={"columns": {"throughput": "In"}})["throughput"], "06:00", 60, [[90, 70]]
    )


@pytest.mark.parametrize(
    ("header", "measure", "values"),
    [
        ("Avg Waiting Time (s),Max Waiting Time (s)", "wait", [1.5, 0.5]),
        ("Total Customer Throughput,Lanes", "throughput", [90, 30]),
        ("Current occupancy,Capacity", "occupancy", [90, 30]),
    ],
)
def test_a_header_may_describe_its_measure(read, header, measure, values):
    assert_counts(read(hourly(header, [90, 30], [200, 300]))[measure], "06:00", 60, [values])


def test_a_headcount_is_not_read_as_a_wait(read):
    text = hourly("Average,Max,Total", [4, 8], [11, 19], [21, 33])
    assert questions(read, text, measure="wait") == [("columns", "wait")]
    assert_counts(read(text, profile={"columns": {"wait_min": "Average"}})["wait"], "06:00", 60, [[4, 8]])


def test_long_waits_without_a_unit_are_a_question(read):
    text = hourly("Wait", [240, 90])
    assert questions(read, text) == [("wait_unit",)]
    assert_counts(read(text, profile={"wait_unit": "seconds"})["wait"], "06:00", 60, [[4, 1.5]])


@pytest.mark.parametrize("cell", ["-1", "Closed"])
def test_a_word_or_minus_one_may_mean_no_reading(read, cell):
    text = hourly("wait_min", [4, cell, 5])
    assert questions(read, text) == [("values", "wait_min", cell)]
    assert questions(read, hourly("wait_min", [cell, cell])) == [("values", "wait_min", cell)]
    answer = {"values": {"wait_min": {cell: "n/a"}}}
    assert_counts(read(text, profile=answer)["wait"], "06:00", 60, [[4, NAN, 5]])


def test_other_airports_checkpoints_are_left_out(read):
    text = (
        hourly("Airport,Total Pax + KCM PAX", ["ZRH", "ZRH"], [9, 8]) + "\n06:00,North,GVA,1\n06:00,Est,GVA,2"
    )
    assert_counts(read(text, measure="throughput")["throughput"], "06:00", 60, [[9, 8]])


@pytest.mark.parametrize(
    "row", ["2025-03-30 02:00,North,17", "2025-01-01 06:00,Old lane,3", "2025-01-01 06:07,North,many"]
)
def test_a_fault_in_a_row_far_from_the_period_stops_nothing(read, row):
    assert_counts(read(hourly("throughput", [9, 8, 7]) + "\n" + row)["throughput"], "06:00", 60, [[9, 8, 7]])


def test_a_count_in_the_hour_that_the_clocks_skip_is_left_out(read):
    text = hourly("throughput", [3, 17, 60], first=1).replace("\n0", "\n2026-03-29 0")
    counts = read(text, flights="flight,std,seats\nX,2026-03-29 04:00,99")["throughput"]
    assert counts.values.tolist() == [[3, 60]]
    assert "an hour that the clocks leave out: row 3" in counts.notices[0]


def test_the_questions_of_all_files_come_at_once(read):
    unknown = hourly("Passengers", range(0, 70, 10)) + "\n06:00,East,0\n06:00,West,0"
    assert questions(read, unknown, hourly("Wait", [240, 90])) == [
        ("values", "area", "East"),
        ("values", "area", "West"),
        ("measure",),
        ("shape",),
        ("wait_unit",),
    ]


def test_a_column_that_names_areas_is_found_by_its_cells(read):
    text = hourly("throughput", [9, 8]).replace("area", "Messstelle")
    assert read(text)["throughput"].areas == ("North",)
    assert read(text, area="South")["throughput"].areas == ("South",)


def test_next_weeks_file_needs_no_argument_unless_it_is_named_after_another_area(tmp_path):
    study_of(tmp_path, small(), FLIGHTS)
    text = "time,Forward\n" + "".join(f"2026-03-14 0{hour}:00,{hour * hour}\n" for hour in range(3, 10))
    for name in ("north-11.csv", "north-12.csv", "south-12.csv"):
        (tmp_path / name).write_text(text)
    answers = {"area": "North", "measure": "throughput", "missing": "closed", "interval_min": 120}
    ts.check_files(tmp_path, tmp_path / "north-11.csv", accept=True, **answers)
    counts = ts.read_counts(tmp_path / "north-12.csv", ts.load_study(tmp_path))
    assert (counts.areas, counts.measure, counts.missing) == (("North",), "throughput", "closed")
    assert_counts(counts, "04:00", 120, [[20, 28]])
    with pytest.raises(ts.InputError, match="profile is for the counts of North, but its name says 'south'"):
        ts.read_counts(tmp_path / "south-12.csv", ts.load_study(tmp_path))


@pytest.mark.parametrize("waits", [["00:04:30", "01:00:00"], ["4m 30s", "60 min"], ["PT4M30S", "PT1H"]])
def test_waits_may_be_durations(read, waits):
    assert_counts(read(hourly("Average wait (s)", waits))["wait"], "06:00", 60, [[4.5, 60]])


def test_rows_of_single_people_with_times_to_the_minute_are_not_taken_for_repeats(read):
    text = "time,area,{}\n08:00,North,1\n08:00,North,1\n08:01,North,1\n08:02,North,1\n08:02,North,6"
    assert_counts(read(text.format("wait_min"))["wait"], "08:00", 15, [[2]])
    assert questions(read, text.format("throughput")) == [("shape",)]
    assert_counts(read(text.format("throughput"), shape="scans")["throughput"], "08:00", 15, [[10]])


def test_short_totals_in_and_out_are_a_question(read):
    assert questions(read, hourly("Total In,Total Out", [0, 50, 90], [0, 30, 80])) == [("shape",)]


def test_a_shape_for_all_files_leaves_the_waits_alone(read):
    observed = read(SCANS.replace("X", ""), hourly("wait_min", [4, 6]), shape="scans")
    assert_counts(observed["throughput"], "08:00", 15, [[3, 0, 2]])
    assert_counts(observed["wait"], "06:00", 60, [[4, 6]])


def test_areas_that_are_polled_at_different_paces_share_a_longer_interval(read):
    often = [f"08:{minute:02},North,{minute}" for minute in range(0, 60, 5)]
    seldom = [f"08:{minute:02},South,{minute}" for minute in range(0, 60, 15)]
    waits = read("\n".join(["time,area,wait_min", *often, *seldom]), interval_min=30)["wait"]
    assert_counts(waits, "08:00", 30, [[12.5, 42.5], [7.5, 37.5]])
