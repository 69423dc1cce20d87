"""What an option costs a year, over doing nothing."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from calibration.errors import InputError, Message, Setting
from terminal_sim.planning.heaviest_day import LONGEST_DAY_H
from terminal_sim.planning.options.rule import Price
from terminal_sim.planning.run import Run

DAYS_A_YEAR = 365
MOST_RATE = 0.5


@dataclass(frozen=True)
class Terms:
    """The yearly rates of growth and interest, and the cost of a staff hour."""

    growth: float | None
    discount: float
    staff_cost: float

    def __post_init__(self) -> None:
        if self.growth is not None and not 0 < self.growth <= MOST_RATE:
            limits = "{} must be above 0% and at most {:.0%} a year, not {:.4g}%."
            raise InputError(Message(limits, Setting("growth"), MOST_RATE, 100 * self.growth))
        if not 0 <= self.discount <= MOST_RATE:
            limits = "{} must be between 0% and {:.0%} a year, not {:.4g}%."
            raise InputError(Message(limits, Setting("discount"), MOST_RATE, 100 * self.discount))
        if not 0 <= self.staff_cost < np.inf:
            raise InputError(
                Message("{} must be 0 or more, not {:g}.", Setting("staff_cost"), self.staff_cost)
            )


class Bill(NamedTuple):
    capital: float
    capital_per_year: float
    running_per_year: float
    staff_hours_per_day: float
    """At all desks and lanes."""
    staff_per_year: float
    """The cost of the staff hours that it adds."""

    @property
    def per_year(self) -> float:
        return self.capital_per_year + self.running_per_year + self.staff_per_year

    def price(self, factor: float = 1) -> Price:
        """Returns its price, with a factor on the costs that its file states."""
        stated = self.capital_per_year + self.running_per_year
        return Price(factor * stated + self.staff_per_year, round(self.staff_hours_per_day, 6))


def bill(run: Run, baseline: Run, terms: Terms) -> Bill:
    """Returns the costs of a run's scenario. Every day of the year is taken to be like the period's."""
    costs = run.scenario.costs
    days = days_in(baseline)
    added_hours = (_staff_hours(run) - _staff_hours(baseline)) / days
    return Bill(
        capital=sum(cost.capital for cost in costs),
        capital_per_year=sum(cost.capital_per_year(terms.discount) for cost in costs),
        running_per_year=sum(cost.running_per_year for cost in costs),
        staff_hours_per_day=_staff_hours(run) / days,
        staff_per_year=DAYS_A_YEAR * added_hours * terms.staff_cost,
    )


def days_in(run: Run) -> int:
    """Returns the number of days that a run's period stands for."""
    hours = (run.study.end_s - run.study.start_s) / 3600
    return 1 if hours <= LONGEST_DAY_H else round(hours / 24)


def _staff_hours(run: Run) -> float:
    terminal = run.study.terminal
    server_hours = run.replications[0].whole.server_hours[:, 0]
    return float(sum(terminal.facilities[row].staff * server_hours[row] for row in terminal.desks_and_lanes))
