"""The kinds of shift that staff may work."""

from typing import NamedTuple


class Shift(NamedTuple):
    """A kind of shift. Its break is unpaid, and lies inside its length."""

    length_min: int
    break_min: int
    cost_per_h: float

    @property
    def paid_h(self) -> float:
        return (self.length_min - self.break_min) / 60

    @property
    def cost(self) -> float:
        return self.paid_h * self.cost_per_h
