"""The event list: a binary heap with one entry for each passenger who waits for a known moment."""

from terminal_sim.engine.state import World
from terminal_sim.jit import Record, rule, unsigned


@rule
def schedule(world: World, passenger: int, time_s: float) -> None:
    """Events at one moment happen in the order in which they were scheduled."""
    world.clock.events += 1
    bring_forward(world, world.clock.events - 1, passenger, time_s)


@rule
def bring_forward(world: World, slot: int, passenger: int, time_s: float) -> None:
    """Put an earlier event in the place of a slot's. The slots after it stay as they are."""
    clock, heap = world.clock, world.events
    while slot and heap[(slot - 1) >> 1].time_s > time_s:
        heap[slot] = heap[(slot - 1) >> 1]
        slot = (slot - 1) >> 1
    heap[slot].time_s, heap[slot].order, heap[slot].passenger = time_s, clock.scheduled, passenger
    clock.scheduled += 1


@rule
def pop(world: World) -> int:
    """Remove the earliest event, and return its passenger."""
    clock, heap = world.clock, world.events
    passenger = heap[0].passenger
    clock.events -= 1
    last, slot, child = heap[clock.events], 0, 1
    while child < clock.events:
        # The second child may be `last`, which is still in place.
        child += _is_before(heap[unsigned(child + 1)], heap[unsigned(child)])
        if not _is_before(heap[unsigned(child)], last):
            break
        heap[unsigned(slot)] = heap[unsigned(child)]
        slot, child = child, 2 * child + 1
    heap[slot] = last
    return passenger


@rule
def _is_before(one: Record, other: Record) -> bool:
    return (one.time_s < other.time_s) | ((one.time_s == other.time_s) & (one.order < other.order))
