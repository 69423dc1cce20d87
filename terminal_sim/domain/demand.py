"""How many passengers a seat brings, and when they show up."""

from datetime import datetime, time
from typing import Annotated, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from calibration.errors import InputError
from terminal_sim.domain.values import Fraction, Frozen

EARLIEST_MIN = 300.0
LATEST_MIN = 20.0
"""A log-normal show-up curve is cut to this range of minutes before the scheduled departure."""

QUANTILES = np.linspace(0, 1, 257)

Median = Annotated[float, Field(ge=LATEST_MIN, le=EARLIEST_MIN)]
Spread = Annotated[float, Field(gt=0, le=2)]
Hourly = Field(min_length=24, max_length=24)


class ShowUp(Frozen):
    """A log-normal curve, or the percentage who come in each band of minutes before departure.

    A band ends at its key and starts at the key before it: {40: 0, 60: 30, 120: 70}.
    """

    median_min: Median = 95
    """Half of the passengers come more than this many minutes before departure."""
    spread: Spread = 0.35
    """The standard deviation of that time's logarithm. A larger one scatters the passengers more."""
    percent_by_min: dict[Annotated[float, Field(gt=0, le=1440)], Annotated[float, Field(ge=0)]] = Field(
        default={}
    )
    """A table in place of those two.

    `{40: 0, 60: 30, 120: 70}` has 30% come 40 to 60 minutes before departure, and 70% come 60 to 120 minutes
    before it.
    """

    @model_validator(mode="after")
    def _one_whole_curve(self) -> Self:
        if self.percent_by_min and len(self.model_fields_set) > 1:
            raise InputError("give either 'percent_by_min' or 'median_min' and 'spread', not both.")
        if self.percent_by_min and abs((total := sum(self.percent_by_min.values())) - 100) > 2:
            raise InputError(f"the show-up percentages add up to {total:g}.", "Make them add up to 100.")
        return self

    def quantiles_s(self) -> np.ndarray:
        """Returns how long before departure people come, at each of `QUANTILES`."""
        if not self.percent_by_min:
            from scipy.special import ndtr, ndtri  # which takes a third of a second

            low, high = ndtr(np.log(np.array([LATEST_MIN, EARLIEST_MIN]) / self.median_min) / self.spread)
            normal = ndtri(np.clip(low + QUANTILES * (high - low), 1e-9, 1 - 1e-9))
            return 60 * self.median_min * np.exp(self.spread * normal)
        minutes, percent = np.array([(0, 0), *sorted(self.percent_by_min.items())], dtype=float).T
        used = np.flatnonzero(percent)
        bands = slice(used[0] - 1, used[-1] + 1)
        return 60 * np.interp(QUANTILES, percent.cumsum()[bands] / percent.sum(), minutes[bands])


class AssumedDemand(Frozen):
    """The terminal file's demand. It holds for every zone whose demand has not been fitted."""

    load_factor: Annotated[Fraction, Field(gt=0, le=1)] = 0.835
    """The share of the seats that are taken, on any departure or arrival whose row gives neither a load
    factor nor its passengers. The default, 83.5%, is IATA's figure for 2024.
    """
    show_up: ShowUp = ShowUp()
    """The show-up curve of domestic flights. The default, with a median of 95 minutes, is assumed."""
    show_up_international: ShowUp = ShowUp(median_min=120)
    """That of international flights. The default, with a median of 120 minutes, is assumed."""
    show_up_early: ShowUp | None = None
    """A curve of their own for the domestic flights that leave by `early_until`."""
    early_until: time = time(8)
    """The time of day until which a flight counts as early."""

    def show_up_for(self, scheduled: datetime, international: bool) -> ShowUp:
        if international:
            return self.show_up_international
        is_early = scheduled.time() <= self.early_until.replace(tzinfo=None)
        return self.show_up_early if self.show_up_early and is_early else self.show_up


class DemandFactors(NamedTuple):
    """Factors on the number of passengers, and on how long before departure they come."""

    passengers: float = 1.0
    show_up: float = 1.0


AS_ASSUMED = DemandFactors()


class CountError(Frozen):
    """How much counts vary around their expectation beyond chance, as standard deviations of a log."""

    day_sd: Annotated[float, Field(ge=0, le=2)] = 0
    """The standard deviation of the logarithm of a factor that holds for a whole day."""
    hour_sd: Annotated[float, Field(ge=0, le=2)] = 0
    """The standard deviation of the logarithm of a factor that holds for one hour."""
    hourly_sd: Annotated[tuple[Annotated[float, Field(ge=0, le=2)], ...], Hourly] | None = None
    """24 values in place of `hour_sd`, one for each hour from midnight. Quiet hours vary more."""

    def factors(self, rng: np.random.Generator) -> np.ndarray:
        """Draws one day's 24 hourly multipliers, which have a mean of one."""
        hour_sd = np.array(self.hourly_sd or self.hour_sd)
        logs = self.day_sd * rng.normal() + hour_sd * rng.normal(size=24)
        return np.exp(logs - (self.day_sd**2 + hour_sd**2) / 2)


type ShareErrors = dict[str, CountError]
"""For each of the areas that serve the same zones, how much its share of their total varies."""


class ZoneDemand(Frozen):
    """One zone's fitted demand, by the weekday (Monday first) and hour of a scheduled departure."""

    per_seat: Annotated[
        tuple[Annotated[tuple[Annotated[float, Field(ge=0, le=50)], ...], Hourly], ...],
        Field(min_length=7, max_length=7),
    ]
    median_min: Annotated[tuple[Median, ...], Hourly]
    spread: Annotated[tuple[Spread, ...], Hourly]
    error: CountError
    load_factor: Annotated[float, Field(gt=0, le=1)]
    """`per_seat` holds for a flight without a load factor of its own, or with this one."""

    def per_seat_of(self, scheduled: datetime) -> float:
        return self.per_seat[scheduled.weekday()][scheduled.hour]

    def show_up(self, hour: int) -> ShowUp:
        return ShowUp(median_min=self.median_min[hour], spread=self.spread[hour])
