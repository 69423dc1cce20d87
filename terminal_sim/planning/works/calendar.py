"""On which days the phases of some works may start, and the best way to place them."""

import re
from collections.abc import Collection, Iterable, Sequence
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np

from calibration.errors import InputError, Message, Setting
from terminal_sim.domain.clock import days_between

WEEK = 7
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
ANY_DAY = "any"
LONGEST_BLACKOUT_DAYS = 3660

type Blackout = str | date | tuple[date, date]


class Phase(NamedTuple):
    scenario: str
    days: int


type Placement = tuple[int, ...]
"""Each phase's first day, counted from the season's first."""


def blackout_days(given: Iterable[Blackout]) -> set[date]:
    """Returns the days of some dates and spans. A span includes both its ends."""
    days: set[date] = set()
    for entry in given:
        text = "..".join(map(str, entry)) if isinstance(entry, tuple) else str(entry)
        try:
            ends = [date.fromisoformat(end.strip()) for end in re.split(r"\.\.| to ", text)]
        except ValueError:
            ends = []
        if len(ends) not in (1, 2) or not timedelta() <= ends[-1] - ends[0] <= timedelta(
            LONGEST_BLACKOUT_DAYS
        ):
            raise InputError(
                Message("{} is neither a date nor a span of dates.", Setting("blackout", text)),
                "Write 2026-10-24 for one day, or 2026-10-24..2026-11-01 with the earlier day first.",
            )
        days.update(days_between(ends[0], ends[-1]))
    return days


def start_days(season: Sequence[date], starts_on: str | None) -> range:
    """Returns the days on which a phase may start: by default the season's first, and every seventh after."""
    if starts_on is None:
        return range(0, len(season), WEEK)
    if (name := starts_on.casefold()) == ANY_DAY:
        return range(len(season))
    if name not in WEEKDAYS:
        raise InputError(
            Message("{} is no day of the week.", Setting("starts_on", starts_on)),
            f"Write one like monday, or {ANY_DAY}.",
        )
    return range((WEEKDAYS.index(name) - season[0].weekday()) % WEEK, len(season), WEEK)


class Calendar:
    """Places phases in their order, with no overlap, and with any gaps between them."""

    def __init__(
        self, season: Sequence[date], phases: Sequence[Phase], starts: range, barred: Collection[date]
    ) -> None:
        self.phases = phases
        is_free = np.array([day not in barred for day in season])
        self._starts = [
            [start for start in starts if is_free[start : start + phase.days].sum() == phase.days]
            for phase in phases
        ]

    def placements(self, harm: dict[str, np.ndarray]) -> list[Placement]:
        """Returns for each start of the first phase the placement with the least harm, the least first.

        `harm` is by scenario and day. Of equals, the earlier comes first.
        """
        best: list[tuple[float, Placement]] = []
        for number in reversed(range(len(self.phases))):
            phase = self.phases[number]
            is_last = number == len(self.phases) - 1
            later, best = best, []
            for start in self._starts[number]:
                end = start + phase.days
                rest = (0.0, ()) if is_last else next((own for own in later if own[1][0] >= end), None)
                if rest is not None:
                    total = rest[0] + float(harm[phase.scenario][start:end].sum())
                    best.append((round(total, 6), (start, *rest[1])))
            best.sort()
        return [placement for _, placement in best]

    def days_of(self, placement: Placement) -> list[tuple[str, int]]:
        """Returns each day of the works, with the scenario that holds on it."""
        return [
            (phase.scenario, day)
            for phase, start in zip(self.phases, placement, strict=True)
            for day in range(start, start + phase.days)
        ]
