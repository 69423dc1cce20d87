"""Which hours a search simulates."""

from dataclasses import replace

import numpy as np
import pytest
from builders import small, write_study

import terminal_sim as ts
from terminal_sim.domain.clock import local_time
from terminal_sim.domain.counts import Counts
from terminal_sim.fitting.hours import MOST_PASSENGERS, choose_hours

DAYS = range(14, 20)


def study_with(folder, opening, hours=(8, 9), seats=150, terminal=None):
    rows = [f"XA {hour},2026-03-{day},{hour:02}:00,{seats}" for day in DAYS for hour in hours]
    write_study(folder, terminal or small(), "\n".join(["flight,date,std,seats", *rows]))
    (folder / "openings.csv").write_text(f"facility,start,end,servers\n{opening}\n")
    return ts.load_study(folder, openings=folder / "openings.csv")


def counts_of(study):
    bins = study.time_bins(30)
    return Counts(
        "counts", "occupancy", bins, ("North",), np.ones((1, bins.size)), np.zeros((1, bins.size), bool)
    )


def chosen(study, counts, days):
    spans_s = choose_hours(study, [counts], {}, days, seed=0)
    return [[local_time(moment_s, study.terminal.timezone) for moment_s in span_s] for span_s in spans_s]


@pytest.mark.parametrize("opening", ["North,{0} 06:00,{0} 07:30,0", "Desks,{0} 06:00,{0} 07:30,1"])
@pytest.mark.parametrize("day", [15, 18])
def test_the_day_with_a_closure_or_a_long_queue_comes_first(tmp_path, opening, day):
    study = study_with(tmp_path, opening.format(f"2026-03-{day}"))
    assert [start.day for start, _ in chosen(study, counts_of(study), 1)] == [day]


def test_a_disturbed_day_without_counts_is_passed_over(tmp_path):
    study = study_with(tmp_path, "North,2026-03-15 06:00,2026-03-15 07:30,0")
    counts = counts_of(study)
    counts = replace(
        counts, values=np.where(counts.bins.days == np.datetime64("2026-03-15"), np.nan, counts.values)
    )
    assert [start.day for start, _ in chosen(study, counts, 10)] == [14, 16, 17, 18, 19]


def test_of_a_busy_day_only_the_hours_around_the_closure_are_simulated(tmp_path):
    terminal = small()
    for facility in terminal["facilities"]:
        facility["servers"] *= 5
    opening = "North,2026-03-17 14:00,2026-03-17 16:00,0"
    study = study_with(tmp_path, opening, hours=range(6, 23), seats=900, terminal=terminal)
    ((start, end),) = chosen(study, counts_of(study), 1)
    assert (start.day, start.hour <= 14, end.hour >= 16) == (17, True, True)
    assert end.hour - start.hour == pytest.approx(MOST_PASSENGERS / (900 * 0.835), abs=1)


def test_one_of_two_stretches_has_the_peak_although_the_evenings_have_the_closures(tmp_path):
    terminal = small()
    for facility in terminal["facilities"]:
        facility["servers"] *= 30
    morning = [f"XA {n},2026-03-{day},08:00,900" for day in DAYS for n in range(6)]
    evening = [f"XB {hour},2026-03-{day},{hour}:00,700" for day in DAYS for hour in range(15, 23)]
    write_study(tmp_path, terminal, "\n".join(["flight,date,std,seats", *morning, *evening]))
    closures = ["North,2026-03-15 14:00,2026-03-15 18:00,0", "South,2026-03-17 14:00,2026-03-17 18:00,0"]
    (tmp_path / "openings.csv").write_text("\n".join(["facility,start,end,servers", *closures]))
    study = ts.load_study(tmp_path, openings=tmp_path / "openings.csv")
    stretches = chosen(study, counts_of(study), 2)
    assert sum(start.hour <= 6 for start, _ in stretches) == 1
    assert any(start.day in (15, 17) and start.hour > 6 for start, _ in stretches)
