"""The key figures of a simulation, each with the range in which nine simulated days in ten fall."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from terminal_sim.domain.parts import Stage
from terminal_sim.metrics.intervals import interval_90
from terminal_sim.planning.run import Run
from terminal_sim.report.executive_summary import KeyFigure
from terminal_sim.report.places import area_name, facility_name
from terminal_sim.report.service import hours_in_words, room_in
from terminal_sim.report.words import (
    FEW_PEOPLE,
    about,
    between,
    capitalised,
    clock_of,
    in_minutes,
    minutes,
    percent,
)


def range_of(by_day: np.ndarray, mean: float, written: Callable[[float], str]) -> str:
    """Return the range of some days' values. A single day has none."""
    if np.count_nonzero(~np.isnan(by_day)) < 2:
        return ""
    low, high = interval_90(by_day, mean)
    return between(written(float(low)), written(float(high)))


def wait_figure(label: str, by_day: np.ndarray, mean_min: float, comparison: str = "") -> KeyFigure:
    """Return a wait, with the range of its days."""
    spread = range_of(by_day, mean_min, minutes)
    return KeyFigure(
        label=capitalised(label), value=in_minutes(mean_min), range=spread, comparison=comparison
    )


def hourly_wait_figure(run: Run, hour: pd.Series, subject: str) -> KeyFigure:
    """Return the mean wait in one of the `busy_hours`. Its label is the subject, with the place and time."""
    terminal = run.study.terminal
    cell = terminal.facility_index[hour["facility"]], hour["hour"]
    by_day = np.array([day.hourly.mean_wait_min[cell] for day in run.replications])
    label = f"{subject} at {facility_name(terminal, hour['facility'])} {hours_in_words(run, [hour['time']])}"
    return wait_figure(label, by_day, hour["mean_wait_min"])


def people_figure(label: str, by_day: np.ndarray, comparison: str = "") -> KeyFigure:
    """Return the mean of some days' numbers of people, with their range."""
    mean = by_day.mean()
    return KeyFigure(
        label=label, value=about(mean), range=range_of(by_day, mean, about), comparison=comparison
    )


def daily_totals(run: Run, name: str) -> np.ndarray:
    """Return one of a run's totals for each simulated day."""
    return np.array([day.totals[name] for day in run.replications])


def daily_peaks(run: Run, area: str) -> np.ndarray:
    """Return the most people in an area on each simulated day. An area that the run lacks has none."""
    if area not in run.mean.areas:
        return np.zeros(len(run.replications))
    row = run.mean.areas.index(area)
    return np.array([day.measures.occupancy[row].max() for day in run.replications])


def peak_time(run: Run, area: str) -> str:
    """Return when an area is fullest on an average day."""
    mean = run.mean
    return f"{mean.bins.starts[mean.occupancy[mean.areas.index(area)].argmax()]:{clock_of(mean.bins)}}"


def total_figure(label: str, run: Run, name: str, baseline: Run | None = None) -> KeyFigure:
    """Return a total that counts passengers."""
    comparison = f"otherwise {about(baseline.totals[name])}" if baseline else ""
    return people_figure(label, daily_totals(run, name), comparison)


def missed_figure(run: Run, baseline: Run | None = None) -> KeyFigure:
    """Return how many miss their flight."""
    return total_figure("Passengers who miss their flight", run, "missed", baseline)


def crowd_figure(run: Run, area: str, baseline: Run | None = None) -> KeyFigure:
    """Return the most people in an area, beside the baseline's or else the room that it has."""
    terminal = run.study.terminal
    comparison = f"with room for {about(room_in(terminal, area))}"
    if baseline:
        comparison = f"otherwise {about(daily_peaks(baseline, area).mean())}"
    return people_figure(f"Most people at {area_name(terminal, area)}", daily_peaks(run, area), comparison)


def _crowded_area(run: Run, baseline: Run | None) -> str:
    """Returns the area whose peak changes most, or else the fullest for the room that it has."""
    terminal = run.study.terminal
    changes = {
        area: abs(daily_peaks(run, area).mean() - daily_peaks(baseline or run, area).mean())
        for area in terminal.area_index
    }
    if max(changes.values()) >= FEW_PEOPLE:
        return max(changes, key=changes.__getitem__)
    return max(terminal.area_index, key=lambda area: daily_peaks(run, area).mean() / room_in(terminal, area))


def usual_figures(run: Run, baseline: Run | None = None) -> Iterator[KeyFigure]:
    """Yield at least three figures that any run has, for the places that its findings leave free."""
    if run.study.terminal.has_departures:
        yield missed_figure(run, baseline)
    if stage := _slowest_stage(run, baseline):
        yield _within_target(run, stage, baseline)
    yield crowd_figure(run, _crowded_area(run, baseline), baseline)
    yield total_figure("Passengers in all", run, "passengers", baseline)
    yield total_figure("Passengers still inside at the end", run, "inside", baseline)


def _slowest_stage(run: Run, baseline: Run | None) -> Stage | None:
    """Returns the stage at which fewest are served in time, or of equals the queue with the longest wait."""
    terminal = run.study.terminal
    stages = [own for own in terminal.stages if own in terminal.queue_stages or terminal.is_belt(own.process)]
    sides = [side for side in (run, baseline) if side]

    def slowness(stage: Stage) -> tuple[float, bool, float]:
        within_target = np.nanmin([side.totals[f"{stage.id}_within_target"] for side in sides])
        return -round(within_target, 2), stage in terminal.queue_stages, run.totals[f"{stage.id}_wait_min"]

    return max((own for own in stages if run.totals[f"{own.id}_passengers"]), key=slowness, default=None)


def _within_target(run: Run, stage: Stage, baseline: Run | None) -> KeyFigure:
    name = f"{stage.id}_within_target"
    standard = run.study.terminal.standard(stage.process)
    comparison = f"against a target of {100 * standard.target_share:g}%"
    if baseline and baseline.totals[f"{stage.id}_passengers"]:
        comparison = f"otherwise {percent(baseline.totals[name])}"
    return KeyFigure(
        label=f"Served within {in_minutes(standard.target_min)} at {stage.id}",
        value=percent(run.totals[name]),
        range=range_of(daily_totals(run, name), run.totals[name], percent),
        comparison=comparison,
    )
