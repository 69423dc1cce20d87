"""How near the passengers who share a choice of facilities come to missing their standard."""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from terminal_sim.domain.terminal import Terminal
from terminal_sim.planning.capacity.loads import Counted, LoadMeter, Loads, places_at
from terminal_sim.planning.choices import Choice

FEW_PASSENGERS = 0.5
"""An hour or a day in which fewer wait too long, on average, has not missed its target."""
QUIET_HOUR = 20
"""An hour in which fewer stood in the queue is too small a sample to be judged as others are."""


class Shortage(Enum):
    WAITS_IN_AN_HOUR = auto()
    WAITS_OVER_THE_DAY = auto()
    SPACE = auto()


class Strain(NamedTuple):
    """The worst of the day."""

    ratio: float
    """The long waits or the people, over the most that the standard allows. Above 1, it is missed."""
    shortage: Shortage
    time_s: float


def strain_on(choice: Choice, loads: Loads, terminal: Terminal, meter: LoadMeter) -> Strain:
    """Returns the worst of a choice's waits by the hour, its waits over the day, and its space.

    The target is missed only if it is missed both for those with the choice, wherever they went, and at one
    of its facilities, for everyone there.
    """
    allowed_share = 1 - terminal.standard(terminal.facilities[choice[0]].kind).target_share
    own = loads.waits_of_choice(choice)
    at_facilities = loads.waits_by_facility[list(choice)]

    at_worst = np.max([_by_hour(waits, allowed_share) for waits in at_facilities], axis=0)
    by_hour = np.minimum(_by_hour(own, allowed_share), at_worst)
    in_an_hour = Strain(
        float(by_hour.max()), Shortage.WAITS_IN_AN_HOUR, meter.hours.starts_s[by_hour.argmax()]
    )

    day_at_worst = max(_over_the_day(waits, allowed_share) for waits in at_facilities)
    day_ratio = min(_over_the_day(own, allowed_share), day_at_worst)
    over_the_day = Strain(day_ratio, Shortage.WAITS_OVER_THE_DAY, in_an_hour.time_s)

    one_in_each_area = list({terminal.facilities[index].area: index for index in choice}.values())
    places = sum(places_at(terminal, terminal.facilities[index]) for index in one_in_each_area)
    filled = loads.people[one_in_each_area].sum(axis=0) / places
    of_space = Strain(float(filled.max()), Shortage.SPACE, meter.quarters.starts_s[filled.argmax()])
    return max(in_an_hour, over_the_day, of_space, key=lambda strain: strain.ratio)


def _by_hour(waits: np.ndarray, allowed_share: float) -> np.ndarray:
    """Returns each hour's long waits over those that are allowed.

    A quiet hour answers only for those who joined in it, so that the tail of the hour before does not count
    twice. It may have as many long waits as an hour that is only just not quiet.
    """
    queued = waits[Counted.QUEUED]
    is_quiet = queued < QUIET_HOUR
    too_long = np.where(is_quiet, waits[Counted.JOINED_AND_WAITED_TOO_LONG], waits[Counted.QUEUED_TOO_LONG])
    return too_long / np.maximum(FEW_PASSENGERS, allowed_share * np.maximum(QUIET_HOUR, queued))


def _over_the_day(waits: np.ndarray, allowed_share: float) -> float:
    """Returns the same for the whole day, which shows a facility that fails a few in every quiet hour."""
    totals = waits.sum(axis=1)
    allowed = max(FEW_PASSENGERS, allowed_share * totals[Counted.JOINED])
    return float(totals[Counted.JOINED_AND_WAITED_TOO_LONG] / allowed)
