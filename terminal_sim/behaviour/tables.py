"""The tables in which a passenger learns one decision. A state is the stops imagined so far."""

from math import perm
from typing import NamedTuple

import numpy as np

from terminal_sim.behaviour.observation import KINDS, STOPS_PER_KIND, Observation, duration_s
from terminal_sim.behaviour.shortlist import Shortlist, new_shortlist
from terminal_sim.jit import Record, Records, rule, unsigned

STATES = sum(perm(KINDS, stops) * STOPS_PER_KIND**stops for stops in range(KINDS + 1))
START = 0
TIE = 1e-9
"""Values closer than this are equal, and the earlier option wins.

Two orders of the same stops are often worth exactly as much. Rounding would otherwise choose between them.
"""

ENTRY = np.dtype(
    [("v", "f8"), ("c", "f8"), ("next_state", "u4"), ("tries", "i2"), ("learned", "?")], align=True
)
"""An action in a state.

In MAXQ, `next_state` is START until it is tried, and its C is final once it is `learned`. Only flat
Q-learning counts its `tries`.
"""

STATE = np.dtype(
    [
        ("elapsed_s", "f8"),
        ("process_value", "f8"),  # of going straight on
        ("value", "f8"),  # V(i, s)
        ("greedy", "i8"),
        ("kinds_visited", "i8"),
        ("place", "u4"),
        ("previous", "u4"),
        ("last_stop", "u4"),  # the option that led here from the previous state
        ("count", "u4"),  # in the START state: how many states are in use
    ],
    align=True,
)


class Tables(NamedTuple):
    entries: Records
    """[state, option]"""
    states: Records
    shortlist: Shortlist


def new_tables(most_options: int) -> Tables:
    return Tables(
        np.zeros((STATES, most_options), ENTRY), np.zeros(STATES, STATE), new_shortlist(most_options)
    )


@rule
def entry_of(tables: Tables, state: int, option: int) -> Record:
    return tables.entries[unsigned(state), unsigned(option)]


@rule
def forget_states(scene: Record, tables: Tables) -> None:
    """Leaves only the START state, which is the present."""
    start = tables.states[START]
    start.count = 1
    start.place = scene.place
    start.kinds_visited = scene.kinds_visited


@rule
def add_state(observation: Observation, tables: Tables, previous: int, option: int) -> int:
    """Returns the number of a new state: that after a stop."""
    state = tables.states[START].count
    tables.states[START].count += 1
    entry_of(tables, previous, option).next_state = state
    before = tables.states[unsigned(previous)]
    stop = observation.options[unsigned(option)]
    own = tables.states[unsigned(state)]
    own.previous = previous
    own.last_stop = option
    own.place = stop.place
    own.elapsed_s = before.elapsed_s + duration_s(observation, stop, before.place)
    own.kinds_visited = before.kinds_visited | stop.kind_bit
    return state
