"""The event list: a binary heap with one entry for each passenger who waits for a known moment."""

from terminal_sim.engine.state import NEVER, World
from terminal_sim.jit import Record, rule, unsigned


@rule
def schedule(world: World, passenger: int, time_s: float) -> None:
    """Adds an event. Events at one moment happen in the order in which they were scheduled."""
    world.clock.events += 1
    bring_forward(world, world.clock.events - 1, passenger, time_s)


@rule
def bring_forward(world: World, slot: int, passenger: int, time_s: float) -> None:
    """Put an earlier event in the place of a slot's. The slots after it stay as they are."""
    clock, heap = world.clock, world.events
    while slot and heap[_parent(slot)].time_s > time_s:
        heap[slot] = heap[_parent(slot)]
        slot = _parent(slot)
    heap[slot].time_s = time_s
    heap[slot].order = clock.scheduled
    heap[slot].passenger = passenger
    clock.scheduled += 1


@rule
def pop(world: World) -> int:
    """Remove the earliest event, and return its passenger."""
    clock, heap = world.clock, world.events
    passenger = heap[0].passenger
    clock.events -= 1
    last = heap[clock.events]
    slot = 0
    child = 1
    while child < clock.events:
        # The second child may be `last`, which is still in place.
        second_is_earlier = _is_before(heap[unsigned(child + 1)], heap[unsigned(child)])
        child += int(second_is_earlier)  # an `if` here would be mispredicted half of the time
        if not _is_before(heap[unsigned(child)], last):
            break
        heap[unsigned(slot)] = heap[unsigned(child)]
        slot = child
        child = 2 * child + 1
    heap[slot] = last
    return passenger


@rule
def cancel(world: World, passenger: int) -> None:
    """Removes a passenger's event, if they have one."""
    for slot in range(world.clock.events):
        if world.events[slot].passenger == passenger:
            bring_forward(world, slot, passenger, -NEVER)
            pop(world)
            return


@rule
def _parent(slot: int) -> int:
    return (slot - 1) >> 1


@rule
def _is_before(event: Record, other: Record) -> bool:
    return (event.time_s < other.time_s) | ((event.time_s == other.time_s) & (event.order < other.order))
