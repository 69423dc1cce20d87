"""Waiting targets, and the bands of Level of Service."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from calibration.errors import InputError
from terminal_sim.domain.values import Fraction, Frozen

HALL = "hall"
"""Stands for the kind of an area without a facility."""

LEVELS = ("over-design", "optimum", "sub-optimum", "under-provided")
OVER_DESIGN, OPTIMUM, SUB_OPTIMUM, UNDER_PROVIDED = range(len(LEVELS))
MOST_NEVER_SERVED = 0.05
"""With a larger share never served, the wait that 95% do not exceed has no end."""

type Band = tuple[Annotated[float, Field(ge=0)], Annotated[float, Field(gt=0)]]


class Standard(Frozen):
    """The optimum bands of space and waiting, and the target: `target_share` wait at most `target_min`."""

    m2_per_person: Band | None = None
    """The lower and the upper end of the optimum floor space for each person, in square metres."""
    wait_min: Band | None = None
    """The lower and the upper end of the optimum wait, in minutes."""
    target_min: Annotated[float, Field(gt=0, le=600)] = 10
    """The longest wait that meets the target, in minutes. Each kind has its own default."""
    target_share: Annotated[Fraction, Field(gt=0, le=1)] = 0.9
    """The share of each hour's passengers who must be served within `target_min`."""

    @model_validator(mode="after")
    def _bands_rise(self) -> Self:
        if any(band and band[0] > band[1] for band in (self.m2_per_person, self.wait_min)):
            raise InputError("a band is out of order.", "Write the lower end first.")
        return self


_DESK = Standard(m2_per_person=(1.3, 1.8), wait_min=(10, 20), target_min=20)
_LANE = Standard(m2_per_person=(1.0, 1.2), wait_min=(5, 10))
USUAL = {
    "check-in": _DESK,
    "bag-drop": Standard(m2_per_person=(1.3, 1.8), wait_min=(1, 5), target_min=5),
    "reclaim": Standard(m2_per_person=(1.5, 1.7), wait_min=(0, 25), target_min=25),
    "exit": Standard(m2_per_person=(2.0, 2.3)),
    "gate": Standard(m2_per_person=(1.2, 2.2)),
    HALL: Standard(m2_per_person=(2.0, 2.3)),
}


def standard_for(kind: str, given: Standard | None) -> Standard:
    """Returns a kind's standard, which the terminal file overrides key by key.

    Security's holds for any other kind of checkpoint.
    """
    usual = USUAL.get(kind, _LANE)
    return usual.model_copy(update=given.model_dump(exclude_unset=True)) if given else usual


def level_of_service(
    standard: Standard, m2_per_person: np.ndarray, wait_min: np.ndarray, never_served_share: np.ndarray
) -> np.ndarray:
    """Returns one of `LEVELS` for each hour. NaN means that nobody was there.

    The worse of space and waiting decides. An hour is under-provided if both fall short, or if too many of
    those who waited in it were never served.
    """
    space = np.full(len(m2_per_person), OVER_DESIGN)
    if standard.m2_per_person:
        least_m2, most_m2 = standard.m2_per_person
        space[m2_per_person <= most_m2] = OPTIMUM
        space[m2_per_person < least_m2] = SUB_OPTIMUM
    waiting = np.full(len(wait_min), OVER_DESIGN)
    if standard.wait_min:
        least_min, most_min = standard.wait_min
        waiting[wait_min >= least_min] = OPTIMUM
        waiting[wait_min > most_min] = SUB_OPTIMUM
    levels = np.maximum(space, waiting)
    levels[(space == SUB_OPTIMUM) & (waiting == SUB_OPTIMUM)] = UNDER_PROVIDED
    levels[never_served_share > MOST_NEVER_SERVED] = UNDER_PROVIDED
    return np.array(LEVELS)[levels]
