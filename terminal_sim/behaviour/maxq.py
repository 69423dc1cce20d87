"""MAXQ (Equation 2), learned by each passenger at each decision by rehearsing the rest of the stage.

    V(a, s)    <- alpha r + (1 - alpha) V(a, s)                          a is primitive
    Q(i, s, a)  = V(a, s) + C(i, s, a)
    V(i, s)     = max over a of Q(i, s, a)                               i is composite
    C(i, s, a) <- alpha gamma^N V(i, s') + (1 - alpha) C(i, s, a)

The root takes the stages in order, so it has nothing to learn, and i is always the current stage.
Its children are its process, whose C is zero because it ends the stage, and the stops, each with a C
of its own. A child is one primitive action, so N = 1. A state is the stops imagined so far. In a state,
r is the same every time, so V(a, s) is its first sample.

Textbook exploration from zero needs hundreds of rehearsals. Here C starts optimistic, at a bound on what
the rest of the stage can be worth, and each rehearsal is greedy, as in real-time dynamic programming. So
a stop that cannot win is never rehearsed, and rehearsing ends when the greedy plan is as good as it looked.
If the rehearsals run out before that, some C is still optimistic, which favours stops.
"""

import numpy as np

from terminal_sim.behaviour.observation import Observation, duration_s, is_legal, reward
from terminal_sim.behaviour.shortlist import (
    MOST_PROCESSES,
    completion_bound,
    going_straight_on,
    list_stops,
    listed_reward,
)
from terminal_sim.behaviour.tables import START, TIE, Tables, add_state, entry_of, forget_states
from terminal_sim.jit import rule, unsigned

STRAIGHT_ON = -1
"""As a state's greedy action, this says that no stop is worth making."""


@rule
def decide(observation: Observation, tables: Tables) -> int:
    """Learns fresh tables as far as the choice is in doubt, and returns the greedy option."""
    scene = observation.scene
    _weigh_processes(observation, tables)
    best_process = tables.shortlist.processes[0]
    if scene.options == scene.processes:
        return best_process
    forget_states(scene, tables)
    start = tables.states[START]
    start.process_value = entry_of(tables, START, best_process).v
    list_stops(observation, tables.shortlist, start.process_value)
    _weigh_listed_stops(observation, tables, START)
    for _ in range(observation.settings.rehearsals):
        if _is_learned(tables, START):
            break
        _rehearse(observation, tables, start.greedy)
    return best_process if start.greedy == STRAIGHT_ON else start.greedy


@rule
def learn_the_rest(observation: Observation, tables: Tables) -> None:
    """Rehearses the stops that `decide` passed over, for a Mesa agent who is shown what each is worth."""
    for option in range(observation.scene.processes, observation.scene.options):
        entry = entry_of(tables, START, option)
        if not _is_listed(tables, option):
            _weigh_stop(observation, tables, START, option)
        for _ in range(observation.settings.rehearsals):
            if entry.learned:
                break
            _rehearse(observation, tables, option)


@rule
def _rehearse(observation: Observation, tables: Tables, option: int) -> None:
    """Imagines a stop and the greedy ones after it, then updates C from the last to the first."""
    alpha, gamma = observation.settings.alpha, observation.settings.gamma
    first_new_state = tables.states[START].count
    state = START
    while True:
        if entry_of(tables, state, option).next_state == START:
            _weigh_actions(observation, tables, add_state(observation, tables, state, option))
        state = entry_of(tables, state, option).next_state
        if _is_learned(tables, state):
            break
        option = tables.states[unsigned(state)].greedy

    while state != START:
        after = tables.states[unsigned(state)]
        entry = entry_of(tables, after.previous, after.last_stop)
        # C never rises, although the bound is a little too low now and then.
        target = min(gamma * after.value, entry.c)
        is_first_sample = state >= first_new_state
        entry.c = target if is_first_sample else alpha * target + (1 - alpha) * entry.c
        entry.learned = _is_learned(tables, state) and entry.c <= target + TIE
        state = after.previous
        _find_greedy(tables, state)


@rule
def _weigh_processes(observation: Observation, tables: Tables) -> None:
    """Sets V for each process at the start, and lists the best few."""
    listed = tables.shortlist.processes
    for option in range(observation.scene.processes):
        entry = entry_of(tables, START, option)
        entry.v = reward(observation, observation.options[unsigned(option)], observation.scene.place, 0.0)
        entry.c = 0.0
        rank = min(option, MOST_PROCESSES)
        while rank and entry.v > entry_of(tables, START, listed[unsigned(rank - 1)]).v + TIE:
            if rank < MOST_PROCESSES:
                listed[unsigned(rank)] = listed[unsigned(rank - 1)]
            rank -= 1
        if rank < MOST_PROCESSES:
            listed[unsigned(rank)] = option
    tables.shortlist.extent.processes = min(observation.scene.processes, MOST_PROCESSES)


@rule
def _weigh_actions(observation: Observation, tables: Tables, state: int) -> None:
    """Sets V for the process and the stops in a new state."""
    own = tables.states[unsigned(state)]
    own.process_value = going_straight_on(observation, tables.shortlist, own.place, own.elapsed_s)
    _weigh_listed_stops(observation, tables, state)


@rule
def _weigh_listed_stops(observation: Observation, tables: Tables, state: int) -> None:
    for rank in range(tables.shortlist.extent.stops):
        _weigh_stop(observation, tables, state, tables.shortlist.stops[unsigned(rank)])
    _find_greedy(tables, state)


@rule
def _weigh_stop(observation: Observation, tables: Tables, state: int, option: int) -> None:
    """Sets a stop's V in a state, and its C to the most that it can be."""
    own = tables.states[unsigned(state)]
    shortlist = tables.shortlist
    stop = observation.options[unsigned(option)]
    entry = entry_of(tables, state, option)
    if not is_legal(observation, stop, own.place, own.elapsed_s, own.kinds_visited):
        entry.v = entry.c = -np.inf
        return
    left_s = own.elapsed_s + duration_s(observation, stop, own.place)
    entry.v = listed_reward(observation, shortlist, option, own.place, own.elapsed_s)
    entry.next_state = START
    kinds_visited = own.kinds_visited | stop.kind_bit
    entry.learned = not shortlist.extent.kinds & ~kinds_visited  # no stop can follow, so nothing is in doubt
    if entry.learned:
        completion = going_straight_on(observation, shortlist, stop.place, left_s)
    else:
        completion = completion_bound(observation, shortlist, stop.place, left_s, kinds_visited)
    entry.c = observation.settings.gamma * completion


@rule
def _find_greedy(tables: Tables, state: int) -> None:
    """Sets a state's greedy action, and V(i, s) of the stage. The paper's Equation 2 leaves out this max."""
    own = tables.states[unsigned(state)]
    greedy, value = STRAIGHT_ON, own.process_value
    for rank in range(tables.shortlist.extent.stops):
        option = tables.shortlist.stops[unsigned(rank)]
        entry = entry_of(tables, state, option)
        if entry.v + entry.c > value + TIE:
            greedy, value = option, entry.v + entry.c
    own.greedy = greedy
    own.value = value


@rule
def _is_learned(tables: Tables, state: int) -> bool:
    """Returns whether a state's value is final."""
    greedy = tables.states[unsigned(state)].greedy
    return greedy == STRAIGHT_ON or entry_of(tables, state, greedy).learned


@rule
def _is_listed(tables: Tables, option: int) -> bool:
    is_listed = False
    for rank in range(tables.shortlist.extent.stops):
        is_listed |= tables.shortlist.stops[unsigned(rank)] == option
    return is_listed
