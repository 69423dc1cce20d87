"""A forecast's accuracy as the answer, the key figures and the sections of a report."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from terminal_sim.domain.terminal import Terminal
from terminal_sim.fitting.accuracy import Forecast, Score, by_measure
from terminal_sim.report import accuracy_findings, accuracy_plots
from terminal_sim.report.accuracy_findings import days_of, headline, place_of
from terminal_sim.report.document import Picture, Section
from terminal_sim.report.executive_summary import KeyFigure
from terminal_sim.report.key_figures import range_of
from terminal_sim.report.words import MEASURE_NAMES, amount, percent, with_its_unit

MOST_PLOTS = 4
DAYS_ON_FIRST_SCREEN = 3
WITHOUT_SPIKES = " without the sensors' spikes"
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
    """Return the forecast that the answer is about: all its `_parts` together, so that none hides another."""
    parts = _parts(forecasts)
    if len(parts) == 1:
        return parts[0]
    whole = _together(parts)
    return whole._replace(name="each zone as a whole") if parts[0].is_total else whole


def advice(forecasts: Sequence[Forecast]) -> str:
    """Say whether to go by the forecast or by the planner's rule."""
    forecast = judged(forecasts)
    score, proviso = _beside_best_rule(forecast)
    if math.isnan(score.four_week_wape):
        return "Add the counts of the four weeks before, to see whether the forecast beats their mean."
    if accuracy_findings.rule_is(score) != "worse":
        return (
            f"For an ordinary day, the mean of the earlier weeks{proviso} serves at least as well. Use the "
            "model for what that mean cannot say, such as the effect of a closure or a new schedule."
        )
    by_area, proviso = _beside_best_rule(by_measure(forecasts)[0])
    if not math.isnan(by_area.four_week_wape) and accuracy_findings.rule_is(by_area) != "worse":
        return (
            "Prefer the model's forecast to the mean of the earlier weeks for totals. For a single area, "
            f"that mean{proviso} serves at least as well."
        )
    return "Prefer the model's forecast to the mean of the earlier weeks."


def _beside_best_rule(forecast: Forecast) -> tuple[Score, str]:
    """Returns the score beside the planner's rule at its best, and the words that follow the rule's name."""
    score = forecast.score()
    if accuracy_findings.do_spikes_harm_the_rule(forecast):
        return score._replace(four_week_wape=forecast.wape_of_rule_without_spikes), WITHOUT_SPIKES
    return score, ""


def verdict(terminal: Terminal, forecasts: Sequence[Forecast]) -> str:
    """Return a sentence on how far off the forecast is, where and when, beside the planner's rule."""
    forecast = judged(forecasts)
    score, proviso = _beside_best_rule(forecast)
    sentence = (
        f"For {days_of(leading(forecasts))}, the forecast of the {MEASURE_NAMES[forecast.measure]} at "
        f"{place_of(terminal, forecast)} is typically {_errors(score)[0]} off the counts"
    )
    if math.isnan(score.four_week_wape):
        return f"{sentence}."
    comparison = {"worse": "better than", "better": "worse than", "as good": "as good as"}
    rule = f"the mean of the earlier weeks{proviso}"
    return f"{sentence}, which is {comparison[accuracy_findings.rule_is(score)]} {rule}."


def in_test(terminal: Terminal, forecasts: Sequence[Forecast]) -> str:
    """Return how a calibration did on its test weeks, as a clause."""
    forecast = judged(forecasts)
    score, proviso = _beside_best_rule(forecast)
    ours, theirs = _errors(score)
    days = days_of(leading(forecasts))
    what = f"{MEASURE_NAMES[forecast.measure]} at {place_of(terminal, forecast)}"
    clause = f"in a test on {days} its forecast of the {what} was typically {ours} off"
    return f"{clause}, against {theirs} for the mean of the earlier weeks{proviso}" if theirs else clause


def error_figures(forecasts: Sequence[Forecast], label: str) -> Iterator[KeyFigure]:
    """Yield the typical error and, if that is of totals, the error of their single areas too."""
    parts = _parts(forecasts)
    yield _error_figure(parts, label)
    areas = [forecast for forecast in forecasts if not forecast.is_total]
    if parts[0].is_total and len(areas) > len(parts):
        yield _error_figure(areas, f"{label}, area by area")


def _error_figure(parts: Sequence[Forecast], label: str) -> KeyFigure:
    """Returns the typical error, with the range of the single days and the error of the planner's rule."""
    forecast = _together(parts)
    score, proviso = _beside_best_rule(forecast)
    ours, theirs = _errors(score)
    days = np.concatenate([own.bins.days for own in parts])
    sums = pd.DataFrame({"error": np.abs(forecast.mean - forecast.counted), "counted": forecast.counted})
    by_day = sums.groupby(days).sum().query("counted > 0")
    return KeyFigure(
        label=label,
        value=ours,
        range=range_of((by_day["error"] / by_day["counted"]).to_numpy(), score.wape, percent),
        comparison=f"against {theirs} for the earlier weeks' mean{proviso}" if theirs else "",
    )


def key_figures(terminal: Terminal, forecasts: Sequence[Forecast]) -> Iterator[KeyFigure]:
    """Yield the typical error, the error of the total, the counts within range, and the largest miss."""
    yield from error_figures(forecasts, "Typical error of the forecast")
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
    """Returns the zones' totals if there is one measure, and otherwise the areas of the worst measure."""
    totals = [forecast for forecast in forecasts if forecast.is_total]
    if totals and len({forecast.measure for forecast in forecasts}) == 1:
        return totals
    return [own for own in forecasts if own.measure == forecasts[0].measure and not own.is_total]


def _together(parts: Sequence[Forecast]) -> Forecast:
    """Returns forecasts of one measure end to end, with each total taken as one area."""
    areas = [
        own._replace(is_total=False, rule_weeks=own.rule_weeks.all(axis=1, keepdims=True)) for own in parts
    ]
    return by_measure(areas)[0]


def _errors(score: Score) -> tuple[str, str]:
    """Returns the forecast's error and the rule's, with a decimal only if that tells them apart."""
    ours, theirs = score.wape, score.four_week_wape
    if math.isnan(theirs):
        return f"{ours:.0%}", ""
    pattern = ".1%" if f"{ours:.0%}" == f"{theirs:.0%}" and f"{ours:.1%}" != f"{theirs:.1%}" else ".0%"
    return format(ours, pattern), format(theirs, pattern)
