"""Time bins as compiled code takes them."""

from typing import NamedTuple

from terminal_sim.domain.clock import TimeBins
from terminal_sim.jit import rule


class Bins(NamedTuple):
    start_s: float
    step_s: float
    size: int

    @staticmethod
    def of(bins: TimeBins) -> "Bins":
        return Bins(float(bins.start_s), float(bins.step_s), int(bins.size))


@rule
def interval_at(bins: Bins, moment_s: float) -> int:
    """Returns a moment's interval. Whatever lies before the first or after the last belongs to that."""
    return int(max(0.0, min((moment_s - bins.start_s) / bins.step_s, bins.size - 1.0)))


@rule
def is_within(bins: Bins, moment_s: float) -> bool:
    return bins.start_s <= moment_s < bins.start_s + bins.size * bins.step_s
