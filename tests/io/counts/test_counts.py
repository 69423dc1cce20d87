import tempfile
from pathlib import Path

import numpy as np
import pytest
from builders import small, study_of
from hypothesis import given
from hypothesis import strategies as st

import terminal_sim as ts

CLEAN = """time,area,throughput
2026-03-14 06:00,Q15,410
2026-03-14 06:00,Q16,380
2026-03-14 07:00,Q15,0
2026-03-14 08:00,Q15,295
2026-03-14 08:00,Q16,310
"""


def read(folder, study, text, **options):
    (folder / "counts.csv").write_text(text)
    return ts.read_counts(folder / "counts.csv", study, **options)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";").lower(),
        "Sensor export\n\n" + CLEAN.replace("Q16", " q16 ") + "\n2026-03-14 07:00,Q16,n/a\nTotal,,1395\n",
        CLEAN.replace("2026-03-14 ", "14/03/2026 - ").replace("410", "410.0"),
        CLEAN.replace("time,area,throughput", "Date,Hour,Location,Total").replace(
            "2026-03-14 ", "3/14/2026,"
        ),
        CLEAN.replace("time", "date,hour").replace(" 0", ",").replace(":00", ""),
        CLEAN.replace("2026-03-14 06:00", "2026-03-13T22:00:00Z"),
    ],
)
def test_counts_read_the_same_however_they_were_saved_and_a_gap_is_not_a_zero(tmp_path, shuangliu, text):
    counts = read(tmp_path, shuangliu, text, measure="throughput")
    assert counts.areas == ("Q15", "Q16")
    assert [str(start) for start in counts.bins.starts] == [f"2026-03-14 0{hour}:00:00" for hour in (6, 7, 8)]
    np.testing.assert_equal(counts.values, [[410, 0, 295], [380, np.nan, 310]])


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (CLEAN.replace("Q16,380", "Q61,380"), {}, "row 3: unknown area 'Q61'"),
        (CLEAN.replace("295", "-295"), {}, "row 5: throughput is -295, and cannot be negative"),
        (
            CLEAN.replace("2026", "2025"),
            {},
            r"counts \(2025-03-14 06:00 to .*\) do not overlap the flights \(2026",
        ),
        (CLEAN.replace(" 0", " 1"), {}, "do not overlap the flights"),
        (CLEAN.replace("throughput", "passengers"), {}, "does not say what was counted. Pass measure="),
        (CLEAN, {"measure": "occupancy"}, "the header says throughput, and `measure` says occupancy"),
        (CLEAN + "2026-03-14 06:00,q15,7\n", {}, "row 7: this area and time are in row 2 too"),
        (CLEAN + "2026-03-14 08:07,Q15,7\n", {}, "row 7: the time does not fit intervals of 60 minutes"),
        (CLEAN, {"interval_min": 45}, "does not fit intervals of 45 minutes"),
        (
            CLEAN.replace(",", ";").replace("410", "1.410"),
            {},
            "row 2: throughput '1.410' can be read two ways",
        ),
        (CLEAN.replace("06:00", "06:00-07:00"), {}, "row 2: '2026-03-14 06:00-07:00' is a range"),
        ("time,area,occupancy\n2026-03-14 06:00,Q1,\n", {}, "every count is empty"),
        ("time,area,occupancy\n2026-03-14 06:00,Q1,5\n", {}, "only one time"),
        ("Date,Hour,Q15,Q16\n2026-03-14,06:00,410,380\n", {}, "does not say what was counted"),
        ("Date,Hour,X15,X16\n2026-03-14,06:00,410,380\n", {}, "no column is called 'area'"),
        (CLEAN.replace("08:00", "24:00"), {}, "row 5: .* pass columns={'end': 'time'}"),
    ],
)
def test_bad_counts_are_refused(tmp_path, shuangliu, text, options, message):
    with pytest.raises(ts.InputError, match=rf"counts\.csv.*{message}"):
        read(tmp_path, shuangliu, text, **options)


def test_hourly_counts_are_not_taken_for_quarter_hours_with_gaps(tmp_path, shuangliu):
    rows = [
        f"2026-03-14 0{h}:{m:02},{area},9"
        for h in range(5, 9)
        for m in (0, 15, 30, 45)
        for area in ("Q15", "Q16")
        if area == "Q15" or not m
    ]
    with pytest.raises(ts.InputError, match="row 3: this area is counted every 60 minutes, not every 15"):
        read(tmp_path, shuangliu, "\n".join(["time,area,throughput", *rows]))


@given(st.lists(st.integers(0, 10**8), min_size=3, max_size=3), st.sampled_from([".,", ",.", ", ", ".'"]))
def test_numbers_survive_any_decimal_and_thousands_mark(shuangliu, hundredths, marks):
    spelt = [f"{value / 100:,.2f}".translate(str.maketrans(".,", marks)) for value in hundredths]
    rows = [f"2026-03-14 0{hour}:00;Q1;{value}" for hour, value in enumerate(spelt, 6)]
    with tempfile.TemporaryDirectory() as folder:
        counts = read(Path(folder), shuangliu, "\n".join(["time;area;occupancy", *rows]))
    assert list(counts.values[0]) == [value / 100 for value in hundredths]


def test_missing_means_closed_only_when_asked(tmp_path, shuangliu):
    assert not list(read(tmp_path, shuangliu, CLEAN).openings(shuangliu.terminal))
    openings = read(tmp_path, shuangliu, CLEAN, missing="closed").openings(shuangliu.terminal)
    closures = [
        (o.facility, (o.start_s - shuangliu.start_s) / 3600, o.end_s - o.start_s)
        for o in openings
        if o.servers == 0
    ]
    assert closures == [("Q16", 7 - 3, 3600)]


def test_a_day_without_any_count_is_a_lost_report_and_one_without_flights_is_left_out(tmp_path):
    study = study_of(
        tmp_path,
        flights="flight,std,seats\n" + "".join(f"X,2026-03-{day} 08:00,99\n" for day in (14, 15, 17)),
    )
    rows = [f"2026-03-{day} 0{hour}:00,North,9" for day in (14, 16, 17) for hour in (6, 7)]
    counts = read(tmp_path, study, "\n".join(["time,area,throughput", *rows]), missing="closed")
    assert set(counts.to_frame().time.dt.day) == {14, 17}
    assert set(counts.bins.days[counts.closed[0]].astype(str)) == {"2026-03-14", "2026-03-17"}
    assert "no flights are listed: 2026-03-16" in counts.notices[0]
    assert "no count at all: 2026-03-15" in counts.notices[1]


@pytest.mark.parametrize(("day", "hours"), [("2026-11-01", 25), ("2026-03-08", 23), ("2026-06-01", 24)])
def test_a_runs_files_read_back_as_counts_also_when_the_clocks_change(tmp_path, day, hours):
    study_of(tmp_path, small(timezone="America/New_York"), f"flight,std,seats\nX,{day} 03:30,300\n")
    study = ts.load_study(tmp_path, first_day=day, last_day=day)
    result = ts.run(study, interval_min=60)
    folder = ts.save(result, tmp_path / "run")
    for measure in ("occupancy", "throughput", "wait"):
        path = folder / f"{measure}.csv"
        counts = ts.read_counts(path, study)
        assert (counts.measure, counts.bins.size) == (measure, hours)
        assert counts.values == pytest.approx(result.mean.of(measure), rel=1e-6)
        first_row = path.read_text().splitlines()[1]
        assert first_row.startswith(f"{day}T00:00:00" + ("," if hours == 24 else "-0"))


def test_the_second_one_oclock_is_the_later_hour(tmp_path):
    study = study_of(
        tmp_path, small(timezone="America/New_York"), "flight,std,seats\nX,2026-11-01 03:30,300\n"
    )
    rows = [f"2026-11-01 0{hour}:00,North,{n}" for n, hour in enumerate((0, 1, 1, 2))]
    assert list(read(tmp_path, study, "\n".join(["time,area,throughput", *rows])).values[0]) == [0, 1, 2, 3]


@pytest.mark.parametrize(
    "other",
    [
        CLEAN.replace("2026", "2025"),
        CLEAN.replace("03-14", "03-10").replace("throughput", "wait_min"),
        "time,area,throughput\n2026-02-13 01:00,Q15,9\n2026-02-13 02:00,Q15,\n2026-02-13 03:00,Q15,\n",
    ],
    ids=["last year", "another measure", "only its empty hours are near"],
)
def test_a_file_without_counts_in_the_period_adds_none(tmp_path, shuangliu, other):
    (tmp_path / "other.csv").write_text(other)
    (tmp_path / "counts.csv").write_text(CLEAN)
    [counts] = ts.read_observed([tmp_path / "other.csv", tmp_path / "counts.csv"], shuangliu)
    np.testing.assert_equal(counts.values, [[410, 0, 295], [380, np.nan, 310]])
    assert "other.csv: left out, for lack of counts in the period." in counts.notices
