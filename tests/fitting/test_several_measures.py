"""Forecasts of throughput and waits together, from readings that are set by hand."""

from dataclasses import replace

import numpy as np
import pytest

from terminal_sim.domain.clock import TimeBins
from terminal_sim.domain.counts import Counts
from terminal_sim.engine.preferences import preferences_for
from terminal_sim.fitting import accuracy
from terminal_sim.report import accuracy_findings
from terminal_sim.sensors.sensor import Reading, Sensor, read_run


def counts_of(study, measure, now, a_week_before=None):
    """Returns two hours' counts at North and South, with each area's value in both hours."""
    bins = TimeBins(study.start_s, 3600, 2, study.terminal.timezone)
    counts = Counts(measure, measure, bins, ("North", "South"), in_both_hours(now), np.zeros((2, 2), bool))
    if a_week_before is None:
        return counts
    earlier = replace(bins, start_s=bins.start_s - 7 * 86_400)
    return replace(counts, before=replace(counts, bins=earlier, values=in_both_hours(a_week_before)))


def in_both_hours(by_area):
    return np.tile(np.array(by_area, float)[:, None], 2)


def reading(values, weights=(1, 1)):
    return Reading(in_both_hours(values), in_both_hours(weights))


def test_a_wait_is_a_mean_over_passengers_and_an_empty_run_is_no_short_wait(study):
    """At North, 30 wait 2 minutes and 10 wait 6, which is 3 on average. Nobody ever queues at South."""
    runs = [[reading((2, 0), (30, 0))], [reading((6, 0), (10, 0))], [reading((0, 0), (0, 0))]]
    north, south = accuracy.forecasts(study, [counts_of(study, "wait", (3, 1))], runs, runs * 10)
    assert north.mean.tolist() == [3, 3]
    assert [end.tolist() for end in north.interval] == [[2, 2], [6, 6]]
    assert south.mean.tolist() == [0, 0]


def test_a_run_weighs_its_waits_by_those_who_queued(study):
    counts = replace(counts_of(study, "wait", (1, 1)), bins=study.time_bins(60))
    sensors = [Sensor(study, counts), Sensor(study, replace(counts, measure="throughput"))]
    preferences = preferences_for(study, None, None)
    waits, served = read_run(sensors, preferences.central.in_chunks(preferences.simulator(study), 0), 0, {})
    assert waits.weights.sum() == pytest.approx(served.values.sum(), rel=0.05)
    assert (served.weights == 1).all()


@pytest.mark.parametrize(
    ("waits_before", "verdict"),
    [
        ((5, 2), "it does not beat the earlier weeks' mean, which is 16.7% off."),
        ((9, 2), "it beats the earlier weeks' mean, which is 83.3% off."),
        (None, "the counts hold too little of the four weeks before"),
    ],
)
def test_the_findings_begin_with_the_worst_measure_although_its_busiest_area_is_right(
    study, waits_before, verdict
):
    observed = [counts_of(study, "throughput", (50, 50)), counts_of(study, "wait", (4, 2), waits_before)]
    found = accuracy.forecasts(study, observed, [[reading((55, 55)), reading((4, 5))]])
    first, second, *_ = accuracy_findings.of_forecasts(study.terminal, found)
    assert first.startswith("The forecast is worst for wait, at 50.0% off for both areas")
    assert verdict in first
    assert "the forecast of the waits" in second
    assert accuracy.scores(found).measure[0] == "wait_min"


def test_throughput_leads_where_it_is_the_worse(study):
    observed = [counts_of(study, "wait", (4, 2)), counts_of(study, "throughput", (50, 50))]
    found = accuracy.forecasts(study, observed, [[reading((4, 2)), reading((55, 55))]])
    assert accuracy_findings.of_forecasts(study.terminal, found)[0].startswith(
        "The forecast is worst for throughput, at 10.0%"
    )


def test_the_findings_say_how_much_of_the_rules_error_is_due_to_spikes(study):
    """Every wait is 2 minutes, but one of the 96 reads 60 in one of two earlier weeks: 29 off in 192."""
    bins = TimeBins(study.start_s, 900, 96, study.terminal.timezone)
    counts = Counts("waits", "wait", bins, ("North",), np.full((1, 96), 2.0), np.zeros((1, 96), bool))
    two_weeks = np.full((1, 14 * 96), 2.0)
    two_weeks[0, 40] = 60
    earlier_bins = replace(bins, start_s=bins.start_s - 14 * 86_400, size=two_weeks.size)
    earlier = replace(counts, bins=earlier_bins, values=two_weeks, closed=np.zeros(two_weeks.shape, bool))
    run = [Reading(np.full((1, 96), 2.2), np.ones((1, 96)))]
    (said,) = accuracy_findings.of_forecasts(
        study.terminal, accuracy.forecasts(study, [replace(counts, before=earlier)], [run])
    )
    assert "is 15.1% off, which is worse. Without the isolated spikes" in said
    assert said.endswith("their mean would be 0.0% off.")
