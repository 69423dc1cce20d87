"""MAXQ (Equation 2), learned by each passenger at each decision by rehearsing the rest of the stage.

    V(a, s)    <- alpha r + (1 - alpha) V(a, s)                          a is primitive
    Q(i, s, a)  = V(a, s) + C(i, s, a)
    V(i, s)     = max over a of Q(i, s, a)                               i is composite
    C(i, s, a) <- alpha gamma^N V(i, s') + (1 - alpha) C(i, s, a)

The root takes the stages in order, so it has nothing to learn, and i is always the current stage.
Its children are its process, whose C is zero because it ends the stage, and the stops, each with a C
of its own. A child is one primitive action, so N = 1. A state is the last stop and the kinds visited.

Textbook exploration from zero needs hundreds of rehearsals. Here an entry's first sample sets it, the
least-tried stop is tried first, and the updates run backwards along each rehearsal.
"""

from typing import NamedTuple

import numpy as np

from terminal_sim.behaviour.observation import MOST_STOPS, Observation, duration_s, is_legal, reward
from terminal_sim.domain.parts import STOP_KINDS
from terminal_sim.jit import Record, Records, rule, unsigned

KINDS = len(STOP_KINDS)
STATES = (1 + MOST_STOPS) << KINDS
START = 0
TIE = 1e-9
"""Values closer than this are equal, and the earlier option wins.

Two orders of the same stops are often worth exactly as much. Rounding would otherwise choose between them.
"""

ENTRY = np.dtype([("v", "f8"), ("c", "f8"), ("tries", "i4"), ("legal", "?")], align=True)
STATE = np.dtype([("process_value", "f8"), ("seen_in", "i8"), ("stops", "i8"), ("due", "i8")], align=True)
STEP = np.dtype([("state", "u4"), ("option", "u4")], align=True)


class Tables(NamedTuple):
    entries: Records
    """[state, option]"""
    states: Records
    stops: np.ndarray
    """[state][number]: its legal stops, as options. The first `due` of them have had one try fewer."""
    path: Records
    """The rehearsal under way."""


def new_tables(most_options: int) -> Tables:
    entries = np.zeros((STATES, most_options), ENTRY)
    stops = np.zeros((STATES, MOST_STOPS), np.uint32)
    return Tables(entries, np.zeros(STATES, STATE), stops, np.zeros(KINDS, STEP))


@rule
def decide(observation: Observation, tables: Tables) -> int:
    """Learn fresh tables, and return the greedy option."""
    scene = observation.scene
    tables.states[START].seen_in += 1  # a new stamp, which makes every other state unseen
    _initialise_state(observation, tables, START, scene.place, 0.0, scene.kinds_visited)
    for _ in range(_rehearsals(observation, tables)):
        _rehearse(observation, tables)
    return greedy(scene, tables)


@rule
def greedy(scene: Record, tables: Tables) -> int:
    best, best_q = 0, -np.inf
    for option in range(scene.options):
        entry = tables.entries[START, option]
        if entry.legal and entry.v + entry.c > best_q + TIE:
            best, best_q = option, entry.v + entry.c
    return best


@rule
def state_after(scene: Record, stop: int, kinds_visited: int) -> int:
    """Returns the number of a state. Its high bits hold the last stop, and its low bits the kinds visited."""
    return (1 + stop - scene.processes) << KINDS | kinds_visited


@rule
def _entry(tables: Tables, state: int, option: int) -> Record:
    return tables.entries[unsigned(state), unsigned(option)]


@rule
def _rehearsals(observation: Observation, tables: Tables) -> int:
    """Returns as many rehearsals as the settings ask.

    With alpha = 1, one for each order of the stops is enough.
    """
    orders = 1
    kinds = 0
    for kind in range(KINDS):
        stops = 0
        for number in range(tables.states[START].stops):
            if observation.options[tables.stops[START][number]].kind_bit == 1 << kind:
                stops += 1
        if stops:
            kinds += 1
            orders *= kinds * stops
    if kinds == 0:
        return 0
    if observation.settings.alpha == 1:
        return min(orders, observation.settings.rehearsals)
    return observation.settings.rehearsals


@rule
def _rehearse(observation: Observation, tables: Tables) -> None:
    """Imagine stops until none is left, then update C from the last to the first."""
    alpha, gamma = observation.settings.alpha, observation.settings.gamma
    state = START
    place = observation.scene.place
    elapsed_s = 0.0
    kinds_visited = observation.scene.kinds_visited
    steps = 0
    while tables.states[unsigned(state)].stops:
        option = _next_to_try(tables, state)
        stop = observation.options[unsigned(option)]
        entry = _entry(tables, state, option)
        if entry.tries and state != START:  # from the start, r is the same every time
            entry.v = alpha * reward(observation, stop, place, elapsed_s) + (1 - alpha) * entry.v
        tables.path[steps].state = state
        tables.path[steps].option = option
        steps += 1
        elapsed_s += duration_s(observation, stop, place)
        place = stop.place
        kinds_visited = kinds_visited | stop.kind_bit
        state = state_after(observation.scene, option, kinds_visited)
        if tables.states[unsigned(state)].seen_in != tables.states[START].seen_in:
            _initialise_state(observation, tables, state, place, elapsed_s, kinds_visited)

    for step in range(steps - 1, -1, -1):
        target = gamma * _stage_value(tables, state)
        state = tables.path[step].state
        entry = _entry(tables, state, tables.path[step].option)
        entry.c = alpha * target + (1 - alpha) * entry.c if entry.tries else target
        entry.tries += 1


@rule
def _initialise_state(
    observation: Observation, tables: Tables, state: int, place: int, elapsed_s: float, visited: int
) -> None:
    """Set V for every action in a state. Until a stop is tried, its C is that of going straight on."""
    process_value = -np.inf
    stops = 0
    for index in range(observation.scene.options):
        option = observation.options[unsigned(index)]
        entry = _entry(tables, state, index)
        entry.legal = is_legal(observation, option, place, elapsed_s, visited)
        if not entry.legal:
            continue
        entry.v = reward(observation, option, place, elapsed_s)
        entry.tries = 0
        if index < observation.scene.processes:
            entry.c = 0.0
            process_value = max(process_value, entry.v)
        else:
            entry.c = observation.settings.gamma * process_value
            tables.stops[unsigned(state)][unsigned(stops)] = index
            stops += 1
    own = tables.states[unsigned(state)]
    own.process_value = process_value
    own.seen_in = tables.states[START].seen_in
    own.stops = own.due = stops


@rule
def _next_to_try(tables: Tables, state: int) -> int:
    """Returns the most promising of the stops tried least in a state, and moves it behind the others."""
    own = tables.states[unsigned(state)]
    stops = tables.stops[unsigned(state)]
    if own.due == 1:
        own.due = own.stops
        return stops[0]
    best, best_q = 0, -np.inf
    for number in range(own.due):
        entry = _entry(tables, state, stops[unsigned(number)])
        if entry.v + entry.c > best_q + TIE:
            best, best_q = number, entry.v + entry.c
    own.due -= 1
    option = stops[unsigned(best)]
    stops[unsigned(best)], stops[unsigned(own.due)] = stops[unsigned(own.due)], option
    return option


@rule
def _stage_value(tables: Tables, state: int) -> float:
    """Returns V(i, s) of the stage. The paper's Equation 2 leaves out this max."""
    value = tables.states[unsigned(state)].process_value
    for number in range(tables.states[unsigned(state)].stops):
        entry = _entry(tables, state, tables.stops[unsigned(state)][unsigned(number)])
        value = max(value, entry.v + entry.c)
    return value
