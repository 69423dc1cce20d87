"""How well a forecast did beside the planner's own rule, in sentences and as a table."""

import math
from collections.abc import Sequence

import pandas as pd

from terminal_sim.fitting.accuracy import Forecast, scores
from terminal_sim.report.words import Table, shown

MOST_ROWS = 30
RULES = {
    1: "The week before, which is all that was counted of the last four,",
    2: "The mean of the two weeks before, which is all that was counted of the last four,",
    3: "The mean of the three weeks before, which is all that was counted of the last four,",
    4: "The mean of the last four weeks",
}


def headline(forecasts: Sequence[Forecast]) -> list[Forecast]:
    """The zones' totals or, without any, the busiest area of each measure."""
    by_traffic = sorted(forecasts, key=lambda one: one.counted[one.counted > 0].sum())
    return [one for one in forecasts if one.is_total] or list(
        {one.measure: one for one in by_traffic}.values()
    )


def of_forecasts(forecasts: Sequence[Forecast]) -> list[str]:
    if not forecasts:
        return []
    shown_first = headline(forecasts)
    sentences = [
        _sentence(one, row) for one, row in zip(shown_first, scores(shown_first).itertuples(), strict=True)
    ]
    areas = scores(forecasts).query("not is_total").dropna(subset="four_week_wape")
    if len(areas) > 1:
        wins = (areas["wape"] < areas["four_week_wape"]).sum()
        sentences.append(f"Area by area, it is nearer than the four-week mean in {wins} of {len(areas)}.")
    return sentences


def table(accuracy: pd.DataFrame) -> Table:
    columns = {
        "wape": ("Our error (WAPE)", ".1%"),
        "four_week_wape": ("The four-week mean's", ".1%"),
        "bias": ("Our total is off by", "+.1%"),
        "coverage": ("Inside the 90% interval", ".1%"),
    }
    known = {name: one for name, one in columns.items() if name in accuracy}
    rows = [
        [row["area"], row["measure"], *(shown(row[name], pattern) for name, (_, pattern) in known.items())]
        for _, row in accuracy.head(MOST_ROWS).iterrows()
    ]
    return Table(["", "Measure", *(header for header, _ in known.values())], rows, text_columns=2)


def _sentence(forecast: Forecast, row: pd.Series) -> str:
    days = f"{forecast.grid.days[0]} to {forecast.grid.days[-1]}"
    place = f"the total {forecast.name}" if forecast.is_total else forecast.name
    text = f"From {days}, the forecast of {forecast.measure} for {place} is {row.wape:.1%} off (WAPE)"
    if math.isnan(row.four_week_wape):
        text += ". The counts hold too little of the four weeks before to set their mean beside it."
    else:
        verdict = "which is worse" if row.wape < row.four_week_wape else "which is as good or better"
        text += f". {RULES[forecast.rule_weeks]} is {row.four_week_wape:.1%} off, {verdict}."
    return text + (
        "" if math.isnan(row.coverage) else f" The 90% intervals hold {row.coverage:.0%} of the counts."
    )
