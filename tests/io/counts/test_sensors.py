import numpy as np
import pytest
from builders import small, study_of

import terminal_sim as ts

DAYS = (14, 15, 16, 17)
FLIGHTS = "flight,std,seats\n" + "".join(f"X,2026-03-{day} 12:00,200\n" for day in DAYS)


def read(folder, rows, header="time,area,throughput", **options):
    study = study_of(folder, small(), FLIGHTS)
    (folder / "counts.csv").write_text("\n".join([header, *rows]))
    return ts.read_observed(folder / "counts.csv", study, **options)


def mornings(count):
    return [f"2026-03-{day} {hour:02}:00,North,{count(day, hour)}" for day in DAYS for hour in range(7, 12)]


@pytest.mark.parametrize(("stuck_at", "fault"), [(0, "dead"), (7, "stuck")])
def test_a_dead_sensors_day_becomes_a_gap(tmp_path, stuck_at, fault):
    [counts] = read(tmp_path, mornings(lambda day, hour: stuck_at if day == 16 else 30 + hour + day))
    assert set(counts.to_frame().time.dt.day) == {14, 15, 17}
    assert f"North seems {fault}. It stays at {stuck_at} from 2026-03-16 07:00" in counts.notices[0]


def test_a_quiet_night_is_no_dead_sensor(tmp_path):
    [counts] = read(tmp_path, mornings(lambda day, hour: 0 if hour < 10 else 30 + hour + day))
    assert (len(counts.to_frame()), counts.notices) == (20, ())


def test_more_than_a_lane_can_serve_is_kept_and_named(tmp_path):
    """One lane at 25 s serves 144 an hour."""
    [counts] = read(tmp_path, mornings(lambda day, hour: 400 if (day, hour) == (15, 9) else 130 + hour))
    assert np.nanmax(counts.values) == 400
    assert "in 1 of 20 intervals, at worst with 400 against 144 at 2026-03-15 09:00" in counts.notices[0]


def test_a_repeated_row_counts_once(tmp_path):
    rows = mornings(lambda day, hour: hour)
    [counts] = read(tmp_path, [*rows, rows[0]])
    assert (np.nansum(counts.values), counts.notices) == (
        4 * 45,
        ("counts.csv: skipped as repeats: row 22.",),
    )


def test_one_file_may_hold_several_measures_and_waits_in_seconds(tmp_path):
    rows = ["2026-03-14 08:00,North,50,90", "2026-03-14 09:00,North,60,"]
    throughput, wait = read(tmp_path, rows, header="time,area,throughput,Wait (seconds)")
    assert throughput.values.tolist() == [[50, 60]]
    np.testing.assert_equal(wait.values, [[1.5, np.nan]])


def test_times_that_end_their_intervals_are_moved_to_the_start(tmp_path):
    [counts] = read(
        tmp_path, ["2026-03-14,9,North,5", "2026-03-14,10,North,6"], header="date,hour ending,area,throughput"
    )
    assert [start.hour for start in counts.bins.starts] == [8, 9]


def test_on_a_single_day_a_silent_lane_is_suspected_and_an_idle_gate_is_not(tmp_path, shuangliu):
    counted = ts.run(shuangliu, rewards="paper").throughput
    counted.loc[counted.area == "Q15", "throughput"] = 0
    counted.to_csv(tmp_path / "counts.csv", index=False)
    [counts] = ts.read_observed(tmp_path / "counts.csv", shuangliu)
    assert [notice.split()[4] for notice in counts.notices if "stays at" in notice] == ["Q15"]


@pytest.mark.parametrize("days", [DAYS[:1], DAYS])
def test_the_hours_before_the_first_boarding_are_no_dead_sensor(tmp_path, days):
    rows = [
        f"2026-03-{day} {minute // 60:02}:{minute % 60:02},Gate,{60 if minute == 11 * 60 + 55 else 0}"
        for day in days
        for minute in range(7 * 60, 12 * 60, 5)
    ]
    [counts] = read(tmp_path, rows)
    assert (len(counts.to_frame()), counts.notices) == (len(rows), ())
