"""The three moves that both drivers repeat: run to the next decision, choose, and apply the choice."""

from terminal_sim.behaviour import flat, maxq
from terminal_sim.engine import events, journey, timetable
from terminal_sim.engine.observation import nearest_closed, observe
from terminal_sim.engine.state import MOST_MOVES_AT_ONCE, NEVER, World
from terminal_sim.jit import Records, rule, unsigned

TIME_IS_UP = -1
TABLES_ARE_FULL = -2


@rule
def next_decision(world: World, until_s: float) -> int:
    """Play events until someone must choose, and return who. Or else return why not."""
    clock = world.clock
    while True:
        while clock.first_undecided < clock.end_undecided:
            if _lacks_room(world):
                return TABLES_ARE_FULL
            who = world.undecided[unsigned(clock.first_undecided)]
            clock.first_undecided += 1
            if not journey.is_too_late(world, world.passengers[unsigned(who)]):
                return who
            journey.miss_flight(world, who)
        clock.first_undecided = clock.end_undecided = 0
        if _lacks_room(world):
            return TABLES_ARE_FULL
        if clock.unsettled:
            timetable.settle(world)
        if not _play_events(world, until_s):
            return TIME_IS_UP


@rule
def choose(world: World, who: int) -> int:
    """Returns the facility that a passenger prefers.

    Its observation and tables can be read until the next one.
    """
    passenger = world.passengers[unsigned(who)]
    observe(world, passenger)
    if not world.observation.scene.options:
        return unsigned(nearest_closed(world, passenger))
    if world.observation.settings.is_flat:
        return world.observation.options[flat.decide(world.observation, world.tables)].facility
    return world.observation.options[maxq.decide(world.observation, world.tables)].facility


apply = journey.set_off


@rule
def _lacks_room(world: World) -> bool:
    """Returns whether a table may be too short for what one event can write. That may move everyone."""
    clock = world.clock
    spare_moves = len(world.moves) - clock.moves
    return clock.visits == len(world.visits) or spare_moves < MOST_MOVES_AT_ONCE * len(world.passengers)


@rule
def _play_events(world: World, until_s: float) -> bool:
    """Plays passengers' events until one must choose, or else up to the next event of any other kind.

    Returns whether the time is still before `until_s`.
    """
    clock = world.clock
    change_s = _due_s(world.changes, clock.changes_made)
    detour_s = _due_s(world.detours, clock.detours_made)
    news_s = _due_s(world.announcements, clock.announcements_made)
    deadline_s = world.deadlines_s[unsigned(clock.deadlines_passed)]
    is_anyone_to_come = clock.arrived < len(world.passengers)
    arrival_s = world.passengers[unsigned(clock.arrived)].arrival_s if is_anyone_to_come else NEVER
    sooner_s = min(change_s, detour_s, news_s, until_s)  # at a tie, these go before a passenger's event
    later_s = min(deadline_s, arrival_s)
    other_s = min(sooner_s, later_s)
    while True:
        event_s = events.first_due_s(world, other_s)
        if event_s >= sooner_s or event_s > later_s:
            break
        clock.now_s = event_s
        journey.handle_event(world, events.pop(world))
        if clock.end_undecided or _lacks_room(world):
            return True

    clock.now_s = other_s
    if clock.now_s == until_s:
        return False
    if clock.now_s == news_s:
        timetable.announce(world)
    elif clock.now_s == change_s:
        timetable.change_facilities(world)
    elif clock.now_s == detour_s:
        timetable.divert(world)
    elif clock.now_s == deadline_s:
        timetable.pass_deadline(world)
    else:
        journey.enter(world, unsigned(clock.arrived))
        clock.arrived += 1
    return True


@rule
def _due_s(timed: Records, done: int) -> float:
    return timed[unsigned(done)].time_s if done < len(timed) else NEVER
