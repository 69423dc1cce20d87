"""The forecast from now, on a checkpoint whose queue can be worked out by hand."""

from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from builders import DAY, checkpoint, study_of, write_study

import terminal_sim as ts
from terminal_sim.report.findings import findings, report_of

NOW = "2026-03-14 08:00"
QUICK = {"now": NOW, "hours": 1, "replications": 16, "workers": 1}


def steady(an_hour, hours=(5, 11)):
    """Flights that bring so many passengers to the lanes in each of those hours, one flight a minute."""
    minutes = range(60 * (hours[0] + 2), 60 * (hours[1] + 2))
    return "flight,std,seats\n" + "".join(
        f"F{m},{DAY + timedelta(minutes=m)},{an_hour // 60}\n" for m in minutes
    )


def lanes(folder, open_lanes=2, an_hour=180, **scenarios):
    """Of four lanes, which each take 120 an hour, some are open."""
    terminal = checkpoint(servers=4, open=[{"from": "00:00", "to": "24:00", "servers": open_lanes}])
    return study_of(folder, terminal, steady(an_hour), **scenarios)


def counted(study, folder, scenario=None, measures=("throughput", "wait")):
    run = ts.run(study, scenario=scenario, interval_min=15, seed=7)
    for measure in measures:
        getattr(run, measure).query("area == 'Lanes'").to_csv(folder / f"{measure}.csv", index=False)
    return [folder / f"{measure}.csv" for measure in measures]


def at_lanes(result, measure):
    return result.forecast.query("area == 'Lanes' and measure == @measure")


def test_without_counts_or_a_time_it_forecasts_the_usual_day(tmp_path):
    result = ts.forecast(lanes(tmp_path), replications=10)
    assert list(result.forecast.columns) == ["time", "area", "measure", "forecast", "low", "high"]
    assert at_lanes(result, "throughput")["forecast"].sum() == pytest.approx(6 * 180, rel=0.03)
    assert result.forecast.eval("0 <= low <= forecast <= high").all()
    assert "It has no counts" in report_of(result).summary.caveats[-1]


def test_slow_lanes_are_learned_from_the_counts(tmp_path):
    """From 07:00 two lanes take 120 an hour of 180, so whoever comes t minutes later waits t/2."""
    study = lanes(tmp_path, slow=[{"service": "Lanes", "factor": 2, "from": "07:00"}])
    observed = ts.read_observed(counted(study, tmp_path, "slow"), study, now=NOW)
    result = ts.forecast(study, observed, **QUICK)
    assert list(at_lanes(result, "wait_min")["forecast"]) == pytest.approx(
        [33.75, 41.25, 48.75, 56.25], rel=0.2
    )
    assert list(at_lanes(result, "throughput")["forecast"]) == pytest.approx([30] * 4, rel=0.15)
    assert result.today.set_index("place")["factor"]["Lanes"] == pytest.approx(2, rel=0.15)
    assert "longer for each passenger" in " ".join(findings(result))


def test_more_passengers_are_learned_from_the_counts(tmp_path):
    study = lanes(tmp_path, open_lanes=4, an_hour=300, busy=[{"grow": "20%"}])
    result = ts.forecast(study, ts.read_observed(counted(study, tmp_path, "busy"), study), **QUICK)
    assert at_lanes(result, "throughput")["forecast"].sum() == pytest.approx(360, abs=20)


@pytest.mark.parametrize("now", ["2026-03-14 08:00", "2026-03-14 08:10", "2026-03-14 01:00"])
def test_counts_that_were_not_complete_change_nothing(tmp_path, now):
    study = lanes(tmp_path)
    paths = counted(study, tmp_path)

    def forecasts():
        options = QUICK | {"now": now, "hours": 2, "replications": 10}
        return [
            ts.forecast(study, ts.read_observed(paths, study, now=until, shape=shape), **options).forecast
            for until, shape in ((now, None), (None, "intervals"))
        ]

    before = forecasts()
    for path in paths:
        table = pd.read_csv(path, parse_dates=["time"])
        is_later = table["time"] + pd.Timedelta(minutes=15) > pd.Timestamp(now)
        table.loc[is_later, table.columns[-1]] = 100 + np.arange(is_later.sum()) % 7
        table.to_csv(path, index=False)
    for earlier, later in zip(before, forecasts(), strict=True):
        pd.testing.assert_frame_equal(earlier, later)


def test_later_counts_do_not_decide_whether_a_device_is_stuck(tmp_path):
    days = [DAY + timedelta(hours=hour) for hour in range(-9 * 24, 24)]
    study = study_of(
        tmp_path,
        checkpoint(servers=2, distribution="lognormal"),
        "flight,std,seats\n" + "".join(f"F,{day},180\n" for day in days),
    )
    times = pd.date_range("2026-03-05", "2026-03-14 12:45", freq="15min")
    people = np.random.default_rng(0).poisson(45, len(times)).astype(float)
    people[times >= "2026-03-14 07:30"] = 20.5
    pd.DataFrame({"time": times, "area": "Lanes", "throughput": people}).to_csv(
        tmp_path / "c.csv", index=False
    )
    [in_hindsight], [live] = (ts.read_observed(tmp_path / "c.csv", study, now=now) for now in (None, NOW))
    assert "stuck" in " ".join(in_hindsight.notices)
    assert not live.notices
    assert live.to_frame().iloc[-1].tolist() == [pd.Timestamp("2026-03-14 07:45"), "Lanes", 20.5]


@pytest.mark.parametrize(("day", "hours_counted"), [(None, 73), ("2026-03-17", 73), ("2026-03-17", 72)])
def test_a_sensor_that_always_reads_high_is_expected_to_go_on(tmp_path, day, hours_counted):
    """The days before a chosen period tell so too, also if it has no count of its own yet."""
    minutes = range(0, 4 * 1440, 10)
    flights = "flight,std,seats\n" + "".join(f"F{m},{DAY + timedelta(minutes=m)},1\n" for m in minutes)
    study = ts.load_study(write_study(tmp_path / "study", checkpoint(), flights), first_day=day, last_day=day)
    times = pd.date_range(DAY, periods=73, freq="h")
    waits = pd.DataFrame({"time": times, "area": "Lanes", "wait_min": 5 + 0.1 * (np.arange(73) % 3)})
    waits.to_csv(tmp_path / "w.csv", index=False)
    now = DAY + timedelta(hours=hours_counted)
    observed = ts.read_observed(tmp_path / "w.csv", study, now=now)
    result = ts.forecast(study, observed, now=None if hours_counted == 73 else now, hours=2, replications=10)
    assert result.now.replace(tzinfo=None) == now
    assert list(result.forecast["forecast"]) == pytest.approx([5.1] * 2, abs=0.5)
    assert result.queues["wait_min"].max() < 0.5


def test_a_typed_queue_drains_at_the_spare_capacity(tmp_path):
    """Two lanes take 60 an hour more than come, so 90 people are 15 fewer in each quarter of an hour."""
    result = ts.forecast(lanes(tmp_path), queues={"Lanes": 90}, **QUICK)
    assert list(result.queues["queue"]) == pytest.approx([90, 75, 60, 45], abs=6)
    assert result.queues["wait_min"][0] == pytest.approx(82.5 / 4, abs=2)
    # The 90 wait from 0 to 22.5 minutes, and the next 45 from 22.5 to 18.75. A tenth of all exceed 21.6.
    assert result.queues["percentile_wait_min"][0] == pytest.approx(21.6, abs=1.5)
    assert "your queue of 90 at Lanes" in report_of(result).summary.caveats[-1]


def test_a_typed_queue_can_be_shorter_than_the_simulated_one(tmp_path):
    result = ts.forecast(lanes(tmp_path, open_lanes=1), queues={"Lanes": 5}, remedy=False, **QUICK)
    assert list(result.queues["queue"]) == pytest.approx([5, 20, 35, 50], abs=6)


def test_the_smallest_change_is_the_one_lane_that_is_missing(tmp_path):
    """One lane takes 120 of 180 an hour, so the wait passes ten minutes after twenty."""
    options = QUICK | {"hours": 2}
    result = ts.forecast(lanes(tmp_path), open_now={"Lanes": 1}, open_since=NOW, **options)
    assert list(result.targets["chance_broken"]) == [1, 1]
    assert result.targets["chance_broken_with_changes"].max() <= 0.25
    assert result.changes[["facility", "servers", "planned"]].to_numpy().tolist() == [["Lanes", 2, 1]]
    summary = report_of(result).summary
    [start], [end] = result.changes["start"], result.changes["end"]
    span = f"from {start:%H:%M} to {end:%H:%M}"
    assert summary.answer == (
        f"Lanes will probably miss its waiting target from 08:00 to 10:00: open 1 more lane there {span}."
    )
    assert summary.actions[0].startswith(f"Open 1 more lane at Lanes {span}.")
    assert summary.costs[0].startswith(f"The change takes {(end - start).seconds / 3600:g} more lane-hour")


def test_fewer_lanes_stay_open_once_the_rush_is_over(tmp_path):
    """At 120 an hour for each lane, 420 an hour need four until 09:00, and 180 an hour then need two."""
    rush = steady(420, hours=(8, 9)) + steady(180, hours=(9, 12)).partition("\n")[2]
    terminal = checkpoint(servers=4, open=[{"from": "00:00", "to": "24:00", "servers": 1}])
    result = ts.forecast(study_of(tmp_path, terminal, rush), **QUICK | {"hours": 3})
    assert list(result.changes["servers"]) == [4, 2]
    assert result.targets["chance_broken_with_changes"].max() <= 0.25
    assert "from 08:00 to 09:00, then 1 more lane at Lanes from 09:00" in report_of(result).summary.actions[0]
    assert findings(result)[0].endswith("open 3 more lanes there from 08:00 to 09:00, to begin with.")


def test_it_says_how_many_lanes_are_lacking(tmp_path):
    study = study_of(tmp_path, checkpoint(), steady(180, hours=(8, 11)))
    summary = report_of(ts.forecast(study, **QUICK)).summary
    assert summary.answer.endswith("and it has too few lanes to prevent that.")
    assert "1 would be beyond all that Lanes has" in summary.actions[0]


def test_a_closure_has_no_remedy_and_an_empty_terminal_no_risk(tmp_path):
    study = lanes(tmp_path, shut=[{"close": "Lanes", "from": "07:50"}])
    shut = ts.forecast(study, scenario="shut", **QUICK)
    assert shut.changes.empty
    report = report_of(shut)
    assert report.summary.answer.endswith("and no further lanes can prevent that.")
    assert report.summary.actions[0].startswith("No opening of further lanes or desks keeps the target")
    assert report.picture().description.startswith("The queue")  # all wait alike, until their flight leaves
    empty = ts.forecast(study, **QUICK | {"now": "2026-03-14 12:00"})
    assert findings(empty)[0] == "Nobody is expected at a desk, lane or booth from 12:00 to 13:00."
    assert report_of(empty).picture() is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"now": "noon"}, "not a date with a time"),
        ({"now": "2027-01-01 08:00"}, "outside the period"),
        ({"hours": 100}, "hours"),
        ({"queues": {"Gate": 3}}, "Name one of Lanes"),
        ({"open_now": {"Lanes": -1}}, "open_now"),
        ({"open_since": NOW}, "Pass both"),
        ({"open_now": {"Lanes": 1}, "open_since": "2026-03-14 09:00"}, "still to come"),
    ],
)
def test_bad_input_is_refused(tmp_path, arguments, message):
    with pytest.raises(ts.InputError, match=message):
        ts.forecast(lanes(tmp_path), **QUICK | arguments)


def test_the_command_writes_the_readings_at_the_counts_interval(command, tmp_path):
    study = ts.load_study(write_study(tmp_path / "study", checkpoint(servers=2), steady(180)))
    counted(study, tmp_path, measures=["wait"])
    line = "forecast study --observed wait.csv --now 2026-03-14T08:05 --hours 0.5 --replications 10 --out out"
    status, output, _ = command(f"{line} --open-now Lanes=1")
    assert status == 0
    assert "the counts until 08:00" in output
    times = pd.read_csv(tmp_path / "out/forecast.csv", parse_dates=["time"])["time"]
    assert list(times.dt.strftime("%H:%M")) == ["08:00", "08:15", "08:30"]
    status, _, errors = command(f"{line}2 --queue Lanes")
    assert (status, "--queue Lanes needs a facility" in errors) == (2, True)
