"""The harm that works would do on each day of a season, simulated as often as the choice needs."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from itertools import groupby

import numpy as np

from calibration.workers import Progress, Workers
from terminal_sim.planning.works.calendar import WEEK
from terminal_sim.planning.works.harm import Harm, Variant, simulate_days, with_facilities_of

type WorksDay = tuple[str, int]
"""A scenario, and a day counted from the season's first."""


class Season:
    """Queues are gone by the next morning, so a day's harm does not depend on when the works began."""

    def __init__(
        self, days: Sequence[date], usual: Variant, works: Mapping[str, Variant], seed: int, workers: Workers
    ) -> None:
        self.days = days
        self.usual = usual
        self.works = works
        self.seed = seed
        self.workers = workers
        self.harm: dict[WorksDay, Harm] = {}
        """What the works add on each day that was simulated, by replication."""
        self.without: dict[int, Harm] = {}

    def simulate(self, days: Iterable[int], numbers: range, task: str, progress: Progress) -> None:
        """Adds some replications of some days, a week at a time."""
        weeks = list(_in_weeks(sorted(set(days))))
        variants = [self.usual, *self.works.values()]
        progress(task, 0, len(weeks))
        for done, week in enumerate(weeks, 1):
            dates = [self.days[day] for day in week]
            without, *with_works = simulate_days(variants, dates, numbers, self.seed, self.workers)
            for (name, variant), harm in zip(self.works.items(), with_works, strict=True):
                added = harm.beyond(with_facilities_of(without, variant.study))
                for column, day in enumerate(week):
                    self.harm[name, day] = _joined(self.harm.get((name, day)), added.on(column))
            for column, day in enumerate(week):
                self.without[day] = _joined(self.without.get(day), without.on(column))
            progress(task, done, len(weeks))

    def replications(self, day: int) -> int:
        return len(self.without[day].missed)

    def mean_harm(self) -> dict[str, np.ndarray]:
        """Returns by scenario and day the passengers whom the works put over the target."""
        means = {name: np.zeros(len(self.days)) for name in self.works}
        for (name, day), harm in self.harm.items():
            means[name][day] = harm.over_target.mean()
        return means

    def variance(self, days: Iterable[WorksDay]) -> float:
        """Returns the variance that chance leaves in the mean harm of some days together."""
        harms = (self.harm[day].over_target for day in days)
        return float(sum(harm.var(ddof=1) / len(harm) for harm in harms))


def _joined(earlier: Harm | None, later: Harm) -> Harm:
    return later if earlier is None else Harm(*map(np.concatenate, zip(earlier, later, strict=True)))


def _in_weeks(days: Sequence[int]) -> Iterable[list[int]]:
    """Yields runs of at most seven consecutive days."""
    for _, run in groupby(enumerate(days), lambda pair: pair[1] - pair[0]):
        consecutive = [day for _, day in run]
        for first in range(0, len(consecutive), WEEK):
            yield consecutive[first : first + WEEK]
