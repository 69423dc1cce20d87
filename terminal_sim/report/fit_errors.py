"""How far a fitted model is from the counts, in the counts' own units and place by place."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

import numpy as np

from terminal_sim.domain.counts import Measure
from terminal_sim.domain.terminal import Terminal
from terminal_sim.fitting.outcome import Calibration
from terminal_sim.fitting.pace.outcome import PaceFit
from terminal_sim.report.executive_summary import KeyFigure
from terminal_sim.report.key_figures import range_of
from terminal_sim.report.places import area_name
from terminal_sim.report.words import MEASURE_NAMES, amount, day_in_words, with_its_unit


class Stretch(NamedTuple):
    """One area's row in one of a calibration's `compared` pairs."""

    pair: int
    row: int


class Miss(NamedTuple):
    """Where and when the model is furthest from the counts."""

    stretch: Stretch
    area: str
    measure: Measure
    time: datetime
    counted: float
    simulated: float


def typical_errors(calibration: Calibration) -> Iterator[KeyFigure]:
    """Yield for each measure the mean error of a reading, where either side has any passengers.

    Waits to which a pace was fitted have an error for each area, over all the fitted days.
    """
    for measure in dict.fromkeys(counts.measure for counts, _ in calibration.compared):
        if measure == "wait" and calibration.pace_fit:
            yield from _errors_of_paces(calibration.study.terminal, calibration.pace_fit)
            continue
        pairs = [pair for pair in calibration.compared if pair[0].measure == measure]
        counted = np.concatenate([counts.values.ravel() for counts, _ in pairs])
        simulated = np.concatenate([values.ravel() for _, values in pairs])
        is_used = ~np.isnan(counted - simulated) & ((counted > 0) | (simulated > 0))
        if not is_used.any():
            continue
        errors = np.abs(counted - simulated)[is_used]
        yield KeyFigure(
            label=f"Typical error in the {MEASURE_NAMES[measure]}",
            value=with_its_unit(errors.mean(), measure),
            range=range_of(errors, errors.mean(), amount),
            comparison=f"where the mean reading is {amount(counted[is_used].mean())}",
        )


def _errors_of_paces(terminal: Terminal, fit: PaceFit) -> Iterator[KeyFigure]:
    for area, row in fit.errors.sort_values("fit", ascending=False).iterrows():
        yield KeyFigure(
            label=f"Typical error in the waits at {area_name(terminal, str(area))}",
            value=with_its_unit(row["fit"], "wait"),
            comparison=f"against {amount(row['rule'])} for the mean wait at each hour of the day",
        )


def stretches_by_error(calibration: Calibration) -> list[Stretch]:
    """Return the stretches that have counts, starting with the one that is furthest off for its measure."""
    sizes: dict[Measure, float] = {}
    for counts, _ in calibration.compared:
        sizes[counts.measure] = sizes.get(counts.measure, 0) + np.nansum(counts.values**2)
    errors: dict[Stretch, float] = {}
    for pair, (counts, simulated) in enumerate(calibration.compared):
        squares = np.nansum((counts.values - simulated) ** 2, axis=1) / (sizes[counts.measure] or 1)
        rows = np.flatnonzero(~np.isnan(counts.values - simulated).all(axis=1))
        errors |= {Stretch(pair, int(row)): squares[row] for row in rows}
    return sorted(errors, key=lambda stretch: -errors[stretch])


def largest_miss(calibration: Calibration) -> Miss | None:
    """Return the worst reading of the stretch that is furthest off, or None if the model matches all."""
    for stretch in stretches_by_error(calibration)[:1]:
        counts, simulated = calibration.compared[stretch.pair]
        errors = np.abs(counts.values - simulated)[stretch.row]
        column = int(np.nanargmax(errors))
        counted, expected = counts.values[stretch.row, column], simulated[stretch.row, column]
        if amount(counted) != amount(expected):
            area = counts.areas[stretch.row]
            return Miss(stretch, area, counts.measure, counts.bins.starts[column], counted, expected)
    return None


def miss_in_words(calibration: Calibration, miss: Miss) -> str:
    """Return where and when the model is furthest off, as it follows "It is"."""
    is_one_day = len({day for counts in calibration.observed for day in counts.bins.days[[0, -1]]}) == 1
    day = "" if is_one_day else f" on {day_in_words(miss.time.date())}"
    return (
        f"furthest off at {area_name(calibration.study.terminal, miss.area)}, above all at "
        f"{miss.time:%H:%M}{day}, with {with_its_unit(miss.simulated, miss.measure)} against "
        f"{amount(miss.counted)} counted"
    )
