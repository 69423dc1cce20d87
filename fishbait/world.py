"""The Fish-or-Bait domain (the paper's Figure 1), and what its designer wants from it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import product
from typing import NamedTuple

from calibration.errors import InputError, require_whole

type Cell = tuple[int, int]
"""Row and column, from the top left."""

LONGEST_SIDE = 100


class Action(IntEnum):
    """What an agent can do in a step."""

    NORTH = 0
    SOUTH = 1
    EAST = 2
    WEST = 3
    PICK_UP = 4
    EAT = 5


class Hunger(IntEnum):
    """Named for what was eaten in the last step. The paper's are not-hungry, medium-hungry and hungry."""

    FISH = 0
    BAIT = 1
    HUNGRY = 2


class Rewards(NamedTuple):
    """What a step is worth at each level of hunger: to the agent or, as an objective, to its designer."""

    fish: float
    bait: float
    hungry: float


def as_rewards(values: Sequence[float]) -> Rewards:
    if len(values) != len(Hunger) or not all(map(math.isfinite, values)):
        raise InputError(f"{values} must be three finite numbers: for fish, bait and hunger.")
    return Rewards(*map(float, values))


class State(NamedTuple):
    cell: Cell
    has_worm: bool = False
    hunger: Hunger = Hunger.HUNGRY


OBJECTIVE = Rewards(fish=1.0, bait=0.04, hungry=0.0)
MOVES = {Action.NORTH: (-1, 0), Action.SOUTH: (1, 0), Action.EAST: (0, 1), Action.WEST: (0, -1)}
WALLS = (
    *(((2, column), (3, column)) for column in range(5)),
    *(((row, 2), (row, 3)) for row in (1, 2, 3, 5)),
)


@dataclass(frozen=True, kw_only=True)
class World:
    """The map. The paper's text lacks it, so the default is our assumption, chosen to match its results."""

    rows: int = 6
    columns: int = 6
    worms: Cell = (0, 5)
    fish: Cell = (5, 5)
    start: Cell = (5, 0)
    walls: tuple[tuple[Cell, Cell], ...] = WALLS
    """Each lies between two neighbouring cells."""

    def __post_init__(self) -> None:
        for name in ("worms", "fish", "start"):  # lists will do too
            object.__setattr__(self, name, tuple(getattr(self, name)))
        object.__setattr__(self, "walls", tuple(tuple(map(tuple, wall)) for wall in self.walls))
        require_whole("rows", self.rows, 1, LONGEST_SIDE)
        require_whole("columns", self.columns, 1, LONGEST_SIDE)
        for cell in (self.worms, self.fish, self.start, *(cell for wall in self.walls for cell in wall)):
            if cell not in self.cells:
                raise InputError(f"{cell} is not on the grid.", "Give its row and column, from (0, 0).")
        if self.worms == self.fish:
            raise InputError(f"The worms and the fish are both at {self.fish}.", "Give each a cell.")
        for here, there in self.walls:
            if abs(here[0] - there[0]) + abs(here[1] - there[1]) != 1:
                raise InputError(f"No wall fits between {here} and {there}.", "Name two neighbouring cells.")

    @cached_property
    def cells(self) -> list[Cell]:
        return list(product(range(self.rows), range(self.columns)))

    @cached_property
    def numbers(self) -> dict[State, int]:
        """Every state, with its row in a Q-table."""
        states = product(self.cells, (False, True), Hunger)
        return {State(*state): number for number, state in enumerate(states)}

    def after(self, state: State, action: Action) -> State:
        """Returns the state after an action. One that fails changes nothing, but any meal is over."""
        cell, has_worm, _ = state
        if action in MOVES:
            return State(self._moved(cell, *MOVES[action]), has_worm)
        if action == Action.PICK_UP:
            return State(cell, has_worm or cell == self.worms)
        if cell == self.worms:
            return State(cell, has_worm, Hunger.BAIT)
        if not has_worm:
            return State(cell)
        return State(cell, False, Hunger.FISH if cell == self.fish else Hunger.BAIT)

    def _moved(self, here: Cell, down: int, right: int) -> Cell:
        row, column = there = here[0] + down, here[1] + right
        is_inside = 0 <= row < self.rows and 0 <= column < self.columns
        return there if is_inside and not any(here in wall and there in wall for wall in self.walls) else here
