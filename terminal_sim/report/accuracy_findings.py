"""How well a forecast did beside the planner's own rule, in sentences and as a table."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from terminal_sim.domain.terminal import Terminal
from terminal_sim.fitting.accuracy import Forecast, Score, by_measure
from terminal_sim.fitting.hindsight import Hindsight
from terminal_sim.report.places import area_name
from terminal_sim.report.words import MEASURE_NAMES, ReportTable, days_in_words, listed, shown

MOST_ROWS = 30
NUMBERS = {1: "one", 2: "two", 3: "three", 4: "four"}


def headline(forecasts: Sequence[Forecast]) -> list[Forecast]:
    """Return the zones' totals, and the busiest area of each measure that has no total, in their order."""
    by_traffic = sorted(forecasts, key=lambda forecast: np.nansum(forecast.counted))
    busiest = {forecast.measure: forecast for forecast in by_traffic}
    with_total = {forecast.measure for forecast in forecasts if forecast.is_total}
    return [
        forecast
        for forecast in forecasts
        if forecast.is_total or (forecast.measure not in with_total and forecast is busiest[forecast.measure])
    ]


def of_forecasts(terminal: Terminal, forecasts: Sequence[Forecast]) -> list[str]:
    """Return the worst of several measures, each headline forecast, and all areas together, in words."""
    measures = by_measure(forecasts)
    sentences = [_worst_in_words(terminal, measures)] if len(measures) > 1 else []
    sentences += [_scores_in_words(terminal, forecast) for forecast in headline(forecasts)]
    areas = [forecast.score() for forecast in forecasts if not forecast.is_total]
    ruled = [score for score in areas if not math.isnan(score.four_week_wape)]
    if len(ruled) > 1:
        wins = sum(map(_beats_rule, ruled))
        sentences.append(
            f"Area by area, the forecast is nearer than the earlier weeks' mean in {wins} of {len(ruled)}."
        )
    return sentences


def of_hindsight(hindsight: Hindsight) -> list[str]:
    """Return what the forecast was not told, and anything that it knew and the planner's rule did not."""
    sentences = []
    withheld = [
        f"{number:,} {event}{'s' if number > 1 else ''}"
        for number, event in ((hindsight.cancelled, "cancellation"), (hindsight.delayed, "delay"))
        if number
    ]
    if withheld:
        sentences.append(
            f"The forecast was not told of the schedule's {listed(withheld)}, since the earlier weeks' "
            "mean cannot know that either. It expects every flight to leave as scheduled."
        )
    if hindsight.off_schedule:
        sentences.append(
            "The forecast knew the arrivals' estimated times, as the board shows them on the day, and the "
            "earlier weeks' mean did not."
        )
    if hindsight.unread:
        sentences.append(
            "The forecast knew which flights were cancelled and the earlier weeks' mean did not, which "
            f"flatters the forecast. Their rows cannot be read as flights: {hindsight.unread}"
        )
    if hindsight.has_loads:
        sentences.append(
            "The forecast knew each flight's own passengers or load factor, and the earlier weeks' mean did "
            "not. That is fair for bookings. If they were counted on the day, it flatters the forecast: "
            "skip their column."
        )
    if hindsight.has_roster:
        sentences.append("The forecast knew the opening plan, and the earlier weeks' mean did not.")
    return sentences


def table(terminal: Terminal, accuracy: pd.DataFrame) -> ReportTable:
    """Return the scores of the first few areas. A last row says how many more there are."""
    columns = {
        "wape": ("The forecast's typical error", ".1%"),
        "same_times_wape": ("The same where the earlier weeks were counted", ".1%"),
        "four_week_wape": ("The error of the earlier weeks' mean", ".1%"),
        "bias": ("The total is off by", "+.1%"),
        "coverage": ("Counts within the range", ".0%"),
    }
    ruled = accuracy.dropna(subset="same_times_wape")
    if ruled["same_times_wape"].equals(ruled["wape"]):
        del columns["same_times_wape"]
    known = {
        name: column for name, column in columns.items() if name in accuracy and accuracy[name].notna().any()
    }
    rows = [
        [
            _named(terminal, row["area"], row["is_total"]),
            row["measure"].removesuffix("_min"),
            *(shown(row[name], pattern) for name, (_, pattern) in known.items()),
        ]
        for _, row in accuracy.head(MOST_ROWS).iterrows()
    ]
    if len(accuracy) > MOST_ROWS:
        rows.append([f"{len(accuracy) - MOST_ROWS:,} more in accuracy.csv", "", *("" for _ in known)])
    return ReportTable(["Place", "Measure", *(header for header, _ in known.values())], rows, text_columns=2)


def place_of(terminal: Terminal, forecast: Forecast) -> str:
    """Return the place or places of a forecast, as they follow "at"."""
    return _named(terminal, forecast.name, forecast.is_total)


def _named(terminal: Terminal, name: str, is_total: bool) -> str:
    """Returns an area's name. A total, such as "(zone A, security)", becomes "security in zone A"."""
    if not is_total:
        return area_name(terminal, name)
    zones, _, stage = name[1:-1].rpartition(", ")
    return f"{stage} in {zones}" if zones else f"{stage.removeprefix('all ')} as a whole"


def days_of(forecast: Forecast) -> str:
    """Return the days for which a forecast has counts."""
    days = forecast.bins.days[forecast.is_seen]
    return days_in_words(days[0].item(), days[-1].item())


def rule_is(score: Score) -> str:
    """Return whether the planner's rule is "worse" than the forecast, "better" or "as good"."""
    ours = _as_shown(score.same_times_wape)
    theirs = _as_shown(score.four_week_wape)
    if ours == theirs:
        return "as good"
    return "worse" if ours < theirs else "better"


def do_spikes_harm_the_rule(forecast: Forecast) -> bool:
    """Return whether the planner's rule is visibly nearer to the counts without its weeks' spikes."""
    wape = forecast.score().four_week_wape
    return not math.isnan(wape) and _as_shown(forecast.wape_of_rule_without_spikes) < _as_shown(wape)


def rule_name(forecast: Forecast) -> str:
    """Return the planner's rule as the subject of a sentence, named for the weeks that it rests on.

    Times without traffic do not count, so that a gap at night changes nothing.
    """
    is_counted = forecast.rule_weeks[:, :, forecast.is_ruled & (forecast.counted > 0)]
    weeks = is_counted.sum(axis=0)
    fewest, most = NUMBERS[weeks.min()], NUMBERS[weeks.max()]
    if fewest == "four":
        return "The mean of the last four weeks"
    if fewest != most:
        return f"The mean of the last four weeks, of which {fewest} to {most} were counted at each time,"
    if most != "one":
        return f"The mean of the {most} weeks that were counted of the last four"
    if is_counted[0].all():
        return "The week before, which is all that was counted of the last four,"
    return "The one week that was counted of the last four"


def _worst_in_words(terminal: Terminal, measures: Sequence[Forecast]) -> str:
    worst, *others = measures
    score = worst.score()
    if math.isnan(score.four_week_wape):
        verdict = "the counts hold too little of the four weeks before to compare it with their mean"
    else:
        beats = "beats" if _beats_rule(score) else "does not beat"
        verdict = f"it {beats} the earlier weeks' mean, which is {score.four_week_wape:.1%} off"
        if worst.is_ruled.sum() < worst.is_seen.sum():
            verdict += f" at the times that it covers, against the forecast's {score.same_times_wape:.1%}"
    better = [
        f"{other.measure} is {other.score().wape:.1%} off for {place_of(terminal, other)}" for other in others
    ]
    return (
        f"The forecast is worst for {worst.measure}, at {score.wape:.1%} off for "
        f"{place_of(terminal, worst)}, and {verdict}. By comparison, {listed(better)}."
    )


def _beats_rule(score: Score) -> bool:
    return rule_is(score) == "worse"


def _scores_in_words(terminal: Terminal, forecast: Forecast) -> str:
    score = forecast.score()
    sentences = [
        f"For {days_of(forecast)}, the forecast of the {MEASURE_NAMES[forecast.measure]} at "
        f"{place_of(terminal, forecast)} is typically {score.wape:.1%} off."
    ]
    if math.isnan(score.four_week_wape):
        sentences.append("The counts hold too little of the four weeks before to set their mean beside it.")
    else:
        sentences += [_rule_in_words(forecast), *_spikes_in_words(forecast)]
    if not math.isnan(score.coverage):
        sentences.append(
            f"Its ranges hold {score.coverage:.0%} of the counts above zero, and should hold 90%."
        )
    return " ".join(sentences)


def _rule_in_words(forecast: Forecast) -> str:
    score = forecast.score()
    comparison = rule_is(score)
    said = f"{rule_name(forecast)} is {score.four_week_wape:.1%} off"
    if forecast.is_ruled.sum() == forecast.is_seen.sum():
        return f"{said}, which is {comparison}."
    return (
        f"{said} at the times that it covers, which is {comparison}: the forecast is "
        f"{score.same_times_wape:.1%} off at those."
    )


def _spikes_in_words(forecast: Forecast) -> list[str]:
    """Returns a sentence if spikes in the earlier weeks make the rule look worse than it need be."""
    if not do_spikes_harm_the_rule(forecast):
        return []
    cleaned = forecast.wape_of_rule_without_spikes
    return [f"Without the isolated spikes in those weeks' readings, their mean would be {cleaned:.1%} off."]


def _as_shown(share: float) -> float:
    """Return a share as the tables round it, so that no sentence ranks two that look the same."""
    return float(f"{100 * share:.1f}")
