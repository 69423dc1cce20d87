"""A forecast's accuracy as the answer, the key figures and the sections of a report."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from terminal_sim.domain.terminal import Terminal
from terminal_sim.fitting.accuracy import Forecast, by_measure
from terminal_sim.report import accuracy_findings, accuracy_plots
from terminal_sim.report.accuracy_findings import days_of, headline, place_of
from terminal_sim.report.document import Picture, Section
from terminal_sim.report.executive_summary import KeyFigure
from terminal_sim.report.key_figures import range_of
from terminal_sim.report.words import MEASURE_NAMES, amount, percent, with_its_unit

MOST_PLOTS = 4
DAYS_ON_FIRST_SCREEN = 3
METHOD = Section(
    "How a forecast is scored",
    [
        "The typical error is the WAPE: the sum of the errors, up or down, over the sum of the counts. Its "
        "range holds nine in ten of the single days. The earlier weeks' mean is the planner's usual rule: "
        "the mean of the same weekday and time, in as many of the four weeks before as were counted. The "
        "forecast's own ranges are 90% intervals."
    ],
)


def leading(forecasts: Sequence[Forecast]) -> Forecast:
    """Return the forecast that stands for all: the busiest headline one of the worst measure."""
    worst = [own for own in headline(forecasts) if own.measure == forecasts[0].measure]
    return max(worst, key=lambda forecast: np.nansum(forecast.counted))


def judged(forecasts: Sequence[Forecast]) -> Forecast:
    """Return the forecast that the answer is about.

    That is the only total, or else all areas of the worst measure, so that no good one hides the others.
    """
    totals = [forecast for forecast in forecasts if forecast.is_total]
    measures = by_measure(forecasts)
    return totals[0] if len(totals) == len(measures) == 1 else measures[0]


def verdict(terminal: Terminal, forecasts: Sequence[Forecast]) -> str:
    """Return a sentence on how far off the forecast is, where and when, beside the planner's rule."""
    forecast = judged(forecasts)
    score = forecast.score()
    sentence = (
        f"For {days_of(leading(forecasts))}, the forecast of the {MEASURE_NAMES[forecast.measure]} at "
        f"{place_of(terminal, forecast)} is typically {_errors(forecast)[0]} off the counts"
    )
    if math.isnan(score.four_week_wape):
        return f"{sentence}."
    comparison = {"worse": "better than", "better": "worse than", "as good": "as good as"}
    return (
        f"{sentence}, which is {comparison[accuracy_findings.rule_is(score)]} the mean of the earlier weeks."
    )


def error_figure(forecasts: Sequence[Forecast], label: str) -> KeyFigure:
    """Return the typical error, with the range of the single days and the error of the planner's rule."""
    forecast = judged(forecasts)
    ours, theirs = _errors(forecast)
    days = np.concatenate([own.bins.days for own in _parts(forecasts)])
    sums = pd.DataFrame({"error": np.abs(forecast.mean - forecast.counted), "counted": forecast.counted})
    by_day = sums.groupby(days).sum().query("counted > 0")
    return KeyFigure(
        label=label,
        value=ours,
        range=range_of((by_day["error"] / by_day["counted"]).to_numpy(), forecast.score().wape, percent),
        comparison=f"against {theirs} for the earlier weeks' mean" if theirs else "",
    )


def key_figures(terminal: Terminal, forecasts: Sequence[Forecast]) -> Iterator[KeyFigure]:
    """Yield the typical error, the error of the total, the counts within range, and the largest miss."""
    yield error_figure(forecasts, "Typical error of the forecast")
    bias = judged(forecasts).score().bias
    off = f"{abs(bias):.0%} too {'high' if bias > 0 else 'low'}" if round(bias, 2) else "Right"
    yield KeyFigure(label="The forecast's total, beside that of the counts", value=off)
    parts = _parts(forecasts)
    coverages = [forecast.score().coverage for forecast in parts]
    if not np.isnan(coverages).any():
        held = np.average(coverages, weights=[(forecast.counted > 0).sum() for forecast in parts])
        label = "Counts within the forecast's range"
        yield KeyFigure(label=label, value=percent(held), comparison="where 90% should be")
    worst = max(parts, key=lambda forecast: np.nanmax(np.abs(forecast.mean - forecast.counted)))
    column = int(np.nanargmax(np.abs(worst.mean - worst.counted)))
    time = worst.bins.starts[column]
    yield KeyFigure(
        label=f"Largest error, at {place_of(terminal, worst)} at {time:%H:%M} on {time.day} {time:%B}",
        value=with_its_unit(abs(worst.mean[column] - worst.counted[column]), worst.measure),
        comparison=f"where {amount(worst.counted[column])} were counted",
    )


def picture(terminal: Terminal, forecasts: Sequence[Forecast]) -> Picture | None:
    """Return the first days of the forecast that stands for all."""
    return accuracy_plots.first_days(terminal, leading(forecasts), DAYS_ON_FIRST_SCREEN)


def section(
    terminal: Terminal, forecasts: Sequence[Forecast], accuracy: pd.DataFrame, remark: str = ""
) -> Section:
    """Return the scores, and a plot of each headline forecast that shows more than the first screen's."""
    first = leading(forecasts)
    is_all_shown = len(np.unique(first.bins.days)) <= DAYS_ON_FIRST_SCREEN
    shown = [own for own in headline(forecasts)[:MOST_PLOTS] if own is not first or not is_all_shown]
    pictures = [accuracy_plots.first_days(terminal, forecast, 7) for forecast in shown]
    table = accuracy_findings.table(terminal, accuracy)
    return Section("The forecast beside the counts", [remark], pictures, [table])


def _parts(forecasts: Sequence[Forecast]) -> list[Forecast]:
    """Returns the forecasts that the judged one consists of, in its order."""
    whole = judged(forecasts)
    if whole.is_total:
        return [whole]
    return [own for own in forecasts if own.measure == whole.measure and not own.is_total]


def _errors(forecast: Forecast) -> tuple[str, str]:
    """Returns the forecast's error and the rule's, with a decimal only if that tells them apart."""
    score = forecast.score()
    ours, theirs = score.wape, score.four_week_wape
    if math.isnan(theirs):
        return f"{ours:.0%}", ""
    pattern = ".1%" if f"{ours:.0%}" == f"{theirs:.0%}" and f"{ours:.1%}" != f"{theirs:.1%}" else ".0%"
    return format(ours, pattern), format(theirs, pattern)
