"""One effect of a scenario, in words and with a weight by which effects of all kinds can be ordered."""

from typing import Literal, NamedTuple

import numpy as np

from terminal_sim.domain.counts import Measure
from terminal_sim.metrics.intervals import mean_with_interval
from terminal_sim.report.executive_summary import KeyFigure

LEFT_BEHIND_MIN = 120
CROWD_MIN = 30
MOVE_MIN = 1
WEIGHTS = (
    "Effects of different kinds are put in order by the minutes of queueing that each is taken to be worth. "
    f"A passenger who misses a flight or is never served counts as {LEFT_BEHIND_MIN} minutes, and one who "
    f"goes to another place as {MOVE_MIN}. Each further person at an area's peak counts as {CROWD_MIN} "
    "minutes if the area is full, and as less in proportion if it is not. These weights decide only what is "
    "said first."
)


class Effect(NamedTuple):
    """A change that is large enough to mention.

    Attributes:
        weight: The minutes of queueing that it is worth, whether it is for the worse or the better.
        clause: What happens, where and when, as a part of a sentence.
        above_all: Where and when, if the clause does not say so.
        more: Further sentences on it.
        action: What to do about it, if anything.
        area: Where it happens. Missed flights have none.
        measure: The one in which it shows there.
    """

    kind: Literal["queue", "crowd", "missed", "unserved", "move"]
    weight: float
    is_worse: bool
    clause: str
    figure: KeyFigure
    more: str = ""
    action: str = ""
    area: str = ""
    measure: Measure = "occupancy"
    above_all: str = ""

    @property
    def in_full(self) -> str:
        return f"{self.clause}, above all {self.above_all}" if self.above_all else self.clause


def is_beyond_chance(differences: np.ndarray) -> bool:
    """Return whether the differences between paired days all point one way, or clearly do on average."""
    if (differences > 0).all() or (differences < 0).all():
        return True
    if len(differences) == 1:
        return False
    _, low, high = mean_with_interval(differences)
    return not low <= 0 <= high
