"""What the demand fit hands back. A report can import it without the optimiser."""

import calendar
from typing import NamedTuple

import numpy as np
import pandas as pd

from terminal_sim.domain.demand import ShareErrors, ZoneDemand
from terminal_sim.fitting.demand.catchments import Catchment

USUAL_HOUR_SD = 0.2

USUAL_MEDIAN_MIN = (45, 180)
"""Rules of thumb. Beyond them, the counts and the schedule probably do not belong together."""


class DemandFit(NamedTuple):
    catchment: Catchment
    demand: ZoneDemand
    expected: np.ndarray
    """The catchment's total, by interval."""
    hour_sd: float
    """The error from hour to hour that it leaves on the fitted days."""
    share_errors: ShareErrors
    unscheduled: dict[str, tuple[float, ...]]

    @property
    def wape(self) -> float:
        """On the fitted days: the sum of absolute errors over the sum of counts."""
        return float(
            np.nansum(np.abs(self.catchment.totals - self.expected)) / np.nansum(self.catchment.totals)
        )

    @property
    def is_doubtful(self) -> bool:
        """The error that it leaves becomes part of the noise floor, so ΔQ cannot show that it is large."""
        return self.is_erratic or self.has_odd_show_up

    @property
    def is_erratic(self) -> bool:
        return self.hour_sd > USUAL_HOUR_SD

    @property
    def has_odd_show_up(self) -> bool:
        latest, earliest = USUAL_MEDIAN_MIN
        return not latest < self.median_min < earliest

    @property
    def unseen_weekdays(self) -> list[str]:
        days = self.catchment.counts.bins.days[~np.isnan(self.catchment.totals)]
        seen = set(pd.DatetimeIndex(days).day_of_week)
        return [name for number, name in enumerate(calendar.day_name) if number not in seen]

    @property
    def per_seat(self) -> float:
        """Over all of the catchment's flights."""
        flights = self.catchment.flights
        rates = [
            self.demand.per_seat_of(f.scheduled) * f.relative_load(self.demand.load_factor) for f in flights
        ]
        return float(np.average(rates, weights=[flight.seats for flight in flights]))

    @property
    def median_min(self) -> float:
        flights = self.catchment.flights
        medians = [self.demand.median_min[flight.scheduled.hour] for flight in flights]
        return float(np.average(medians, weights=[flight.seats for flight in flights]))
