"""A forecast beside the counts."""

from dataclasses import replace

import numpy as np

from terminal_sim.domain.terminal import Terminal
from terminal_sim.fitting.accuracy import Forecast
from terminal_sim.report.accuracy_findings import place_of
from terminal_sim.report.comparison_plot import Compared, observed_and_simulated
from terminal_sim.report.document import Picture
from terminal_sim.report.words import capitalised, days_in_words

DAY_S = 86_400


def first_days(terminal: Terminal, forecast: Forecast, days: int) -> Picture | None:
    """Return the forecast and the counts of the first days that were counted."""
    first = int(np.argmax(forecast.counted > 0))
    first = int(np.argmax(forecast.bins.days == forecast.bins.days[first]))
    when = slice(first, first + max(1, int(days * DAY_S // forecast.bins.step_s)))
    starts_s = forecast.bins.starts_s[when]
    bins = replace(forecast.bins, start_s=starts_s[0], size=len(starts_s))
    band = (forecast.interval[0][when], forecast.interval[1][when]) if forecast.interval else None
    place = place_of(terminal, forecast)
    compared = Compared(
        capitalised(place),
        forecast.measure,
        bins,
        forecast.counted[when],
        forecast.mean[when],
        band,
        forecast.rule[when],
    )
    shown = days_in_words(bins.starts[0].date(), bins.starts[-1].date())
    description = f"The forecast beside the counts at {place}, {shown}."
    return observed_and_simulated(compared, description, label="Forecast")
