"""Reclaim: which belt delivers a flight's bags, and when a party has all of theirs."""

from terminal_sim.behaviour.observation import walk_s
from terminal_sim.engine.random_streams import Purpose, uniform
from terminal_sim.engine.state import NEVER, NOBODY, World
from terminal_sim.jit import Record, rule


@rule
def plan_delivery(world: World, passenger: Record) -> None:
    """Gives their inbound flight the belt that can begin first, if they are the first to come for bags.

    If every reclaim that it may use is shut, the bags lie ready at the first.
    """
    flight = world.flights[passenger.inbound]
    stage = int(passenger.stage)
    while stage >= 0 and flight.belt == NOBODY:
        leg = world.legs[passenger.route, stage]
        if world.facilities[world.choices[leg.first]].belts >= 0:
            _take_belt(world, flight, leg)
        stage = leg.next_stage


@rule
def last_bag_s(world: World, passenger: Record) -> float:
    """Returns when a party's last bag comes. Each comes at any moment from the flight's first to its last."""
    bags = _bags_awaited(world, passenger)
    if not bags:
        return -NEVER
    flight = world.flights[passenger.inbound]
    share = uniform(passenger.key, Purpose.LAST_BAG) ** (1 / bags)  # the greatest of so many uniform draws
    return flight.first_bag_s + share * (flight.last_bag_s - flight.first_bag_s)


@rule
def expected_bags_s(world: World, passenger: Record) -> float:
    """Returns when a party expects to have all their bags."""
    bags = _bags_awaited(world, passenger)
    if not bags:
        return -NEVER
    flight = world.flights[passenger.inbound]
    return flight.first_bag_s + bags / (bags + 1) * (flight.last_bag_s - flight.first_bag_s)


@rule
def may_have_their_bags(world: World, passenger: Record, index: int) -> bool:
    """Returns whether a reclaim is their flight's. If that one is shut or out of their reach, any will do."""
    if passenger.inbound == NOBODY:
        return True
    own = world.flights[passenger.inbound].belt
    there_s = walk_s(world.observation, passenger.place, world.facilities[own].front)
    onward_s = world.onward_s[world.observation.scene.layout, passenger.route, own]
    return index == own or not world.facilities[own].servers or there_s + onward_s == NEVER


@rule
def _bags_awaited(world: World, passenger: Record) -> int:
    """Returns a party's bags. Those who connect from a flight that the schedule lacks find theirs ready."""
    if passenger.inbound == NOBODY:
        return 0
    return world.classes[passenger.passenger_class].bags * passenger.size


@rule
def _bags_ready_s(flight: Record, reclaim: Record) -> float:
    """Returns when a flight's first bag comes if a belt is free."""
    return flight.on_blocks_s + max(0.0, reclaim.first_bag_s + flight.bags_later_s)


@rule
def _take_belt(world: World, flight: Record, leg: Record) -> None:
    flight.belt = world.choices[leg.first]
    taken = NOBODY
    for choice in range(leg.first, leg.end):
        reclaim = world.facilities[world.choices[choice]]
        for belt in range(min(reclaim.servers, world.belts_free_s.shape[1])):
            begins_s = max(_bags_ready_s(flight, reclaim), world.belts_free_s[reclaim.belts, belt])
            if begins_s < flight.first_bag_s:
                flight.first_bag_s = begins_s
                flight.belt = world.choices[choice]
                taken = belt
    reclaim = world.facilities[flight.belt]
    if taken == NOBODY:
        flight.first_bag_s = _bags_ready_s(flight, reclaim)
    delivery_s = reclaim.service_international_s if flight.international else reclaim.service_s
    flight.last_bag_s = flight.first_bag_s + delivery_s
    if taken != NOBODY:
        world.belts_free_s[reclaim.belts, taken] = flight.last_bag_s
