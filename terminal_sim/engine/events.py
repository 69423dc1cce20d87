"""The event list: a calendar queue (Brown, 1988), in which a passenger waits for at most one known moment.

Time is cut into buckets that hold a few events each, so an event costs the same however many are pending.
The calendar goes round: a slot links the passengers who are due in any of its buckets, the last added first.
Only those of the buckets that have been opened are sorted, in a list of their own.
"""

import math

import numpy as np

from terminal_sim.engine.state import NEVER, NOBODY, World
from terminal_sim.jit import Record, prefetch, rule, unsigned

PASSENGERS_A_BUCKET = 0.15
"""At the busiest time, so many come in during one bucket. Each causes about fifteen events."""
LONGEST_BUCKET_S = 16.0
SPAN_S = 7200
"""One round of the calendar is at least so long. Few events lie further ahead."""
MOST_IN_CACHE = 2000
"""About so many passengers who wait for an event fit the processor's cache."""
LOOK_AHEAD = 4
"""With more, they are fetched so many buckets ahead."""
LAST_MOMENT_S = 1e12
"""Later events are filed as this one. No run gets so far."""


def bucket_length_s(peak_per_s: float) -> float:
    """Returns the length of a bucket that suits a peak rate of passengers."""
    return PASSENGERS_A_BUCKET / max(peak_per_s, PASSENGERS_A_BUCKET / LONGEST_BUCKET_S)


def empty_calendar(bucket_s: float) -> np.ndarray:
    """Returns the first passenger of each slot. Their number is a power of two."""
    return np.full(2 ** math.ceil(math.log2(SPAN_S / bucket_s)), NOBODY, np.int32)


@rule
def schedule(world: World, who: int, time_s: float) -> None:
    """Adds an event. Events at one moment happen in the order in which they were scheduled."""
    clock = world.clock
    passenger = world.passengers[unsigned(who)]
    passenger.due_s = time_s
    if not clock.events:
        clock.bucket = _bucket_of(clock, clock.now_s)
    clock.events += 1
    bucket = _bucket_of(clock, time_s)
    if bucket <= clock.bucket:
        _sort_in(world, who, goes_first=False)
    else:
        passenger.next_due = world.calendar[_slot_of(world, bucket)]
        world.calendar[_slot_of(world, bucket)] = who


@rule
def first_due_s(world: World, until_s: float) -> float:
    """Returns when the first event is due. If that is after a moment, it may return NEVER instead."""
    clock = world.clock
    if clock.first_due == NOBODY and clock.events:
        last = _bucket_of(clock, until_s)
        while clock.first_due == NOBODY and clock.bucket < last:
            clock.bucket += 1
            if world.calendar[_slot_of(world, clock.bucket)] != NOBODY:
                _open_bucket(world)
    return NEVER if clock.first_due == NOBODY else world.passengers[unsigned(clock.first_due)].due_s


@rule
def pop(world: World) -> int:
    """Removes the event that `first_due_s` has found, and returns its passenger."""
    clock = world.clock
    who = unsigned(clock.first_due)
    clock.first_due = world.passengers[who].next_due
    clock.events -= 1
    return who


@rule
def first_of_list(world: World, time_s: float) -> int:
    """Returns the first passenger of the list that holds a moment's events, among others."""
    bucket = _bucket_of(world.clock, time_s)
    return world.clock.first_due if bucket <= world.clock.bucket else world.calendar[_slot_of(world, bucket)]


@rule
def cancel(world: World, who: int) -> None:
    """Removes a passenger's event, if they have one."""
    clock = world.clock
    passenger = world.passengers[who]
    ahead = NOBODY
    other = first_of_list(world, passenger.due_s)
    while other != NOBODY and other != who:
        ahead, other = other, world.passengers[other].next_due
    if other == NOBODY:
        return
    clock.events -= 1
    bucket = _bucket_of(clock, passenger.due_s)
    if ahead != NOBODY:
        world.passengers[ahead].next_due = passenger.next_due
    elif bucket <= clock.bucket:
        clock.first_due = passenger.next_due
    else:
        world.calendar[_slot_of(world, bucket)] = passenger.next_due


@rule
def _open_bucket(world: World) -> None:
    """Moves the bucket's events into the sorted list. Those of later rounds stay in their slot."""
    clock = world.clock
    if clock.events > MOST_IN_CACHE:
        _fetch_ahead(world)
    slot = _slot_of(world, clock.bucket)
    who = world.calendar[slot]
    last_kept = NOBODY
    while who != NOBODY:
        passenger = world.passengers[unsigned(who)]
        following = passenger.next_due
        if _bucket_of(clock, passenger.due_s) > clock.bucket:
            last_kept = who
        else:
            if last_kept == NOBODY:
                world.calendar[slot] = following
            else:
                world.passengers[unsigned(last_kept)].next_due = following
            _sort_in(world, who, goes_first=True)
            if passenger.visit != NOBODY:
                prefetch(world.visits[unsigned(passenger.visit)])
        who = following


@rule
def _fetch_ahead(world: World) -> None:
    """Has the processor fetch the passengers of the next buckets. In a hub, waiting for them costs the most.

    Each is known only once the one before has come, so the nearer a bucket, the further its list is followed.
    """
    for depth in range(LOOK_AHEAD):
        who = world.calendar[_slot_of(world, world.clock.bucket + LOOK_AHEAD - depth)]
        for _ in range(depth):
            who = world.passengers[unsigned(max(who, 0))].next_due  # any passenger will do for NOBODY
        prefetch(world.passengers[unsigned(max(who, 0))])


@rule
def _sort_in(world: World, who: int, goes_first: bool) -> None:
    """Puts a passenger into the sorted list, before or behind those who are due at the same moment."""
    passenger = world.passengers[unsigned(who)]
    ahead = NOBODY
    behind = world.clock.first_due
    while behind != NOBODY:
        other = world.passengers[unsigned(behind)]
        if other.due_s > passenger.due_s or (goes_first and other.due_s == passenger.due_s):
            break
        ahead, behind = behind, other.next_due
    passenger.next_due = behind
    if ahead == NOBODY:
        world.clock.first_due = who
    else:
        world.passengers[unsigned(ahead)].next_due = who


@rule
def _bucket_of(clock: Record, time_s: float) -> int:
    return int(min(time_s, LAST_MOMENT_S) * clock.buckets_a_s)


@rule
def _slot_of(world: World, bucket: int) -> int:
    return unsigned(bucket & (len(world.calendar) - 1))
