"""What the planner sees and types in: the lanes that are really open, and the length of a queue."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from calibration.errors import InputError, Message, Setting, require_whole, some
from terminal_sim.domain.capacity import capacities
from terminal_sim.domain.hours import MAX_SERVERS, Override
from terminal_sim.domain.study import Study
from terminal_sim.domain.terminal import Terminal
from terminal_sim.engine import chunks, drivers
from terminal_sim.engine.random_streams import key_of
from terminal_sim.engine.state import NOBODY, OUTSIDE, PASSENGER, World
from terminal_sim.jit import Records

LONGEST_QUEUE = 10_000
TIME_TO_SPARE_S = 45 * 60
"""Those who are added to a queue are taken from flights that leave at least so much later, if any do."""


def by_facility(given: Mapping[str, int] | None, name: str, terminal: Terminal) -> dict[int, int]:
    """Returns the numbers of the argument `queues` or `open_now`, by the index of the facility."""
    numbers = {}
    for place, number in (given or {}).items():
        setting = Setting(name, number, place)
        require_whole(Setting(name), number, 0, LONGEST_QUEUE if name == "queues" else MAX_SERVERS)
        named = [f for f in terminal.facilities_named(place) if f.kind in terminal.queue_kinds]
        if len(named) != 1:
            known = named or [terminal.facilities[index] for index in terminal.desks_and_lanes]
            raise InputError(
                Message("{} must name one facility with desks, lanes or booths.", setting),
                f"Name one of {some(map(terminal.name_of, known), 25)}.",
            )
        numbers[terminal.facility_index[named[0].id]] = int(number)
    return numbers


def with_lanes_open(study: Study, lanes: Mapping[int, int], now_s: float, since_s: float | None) -> Study:
    """Returns the study with other numbers open, until the plan next changes each.

    They hold from `since_s`, or else from when the plan last changed.
    """
    planned = capacities(study) if lanes else []
    overrides = []
    for index, servers in lanes.items():
        moments_s = np.append(planned[index][0], np.inf)
        step = np.searchsorted(moments_s, now_s, "right")
        start_s = moments_s[step - 1] if since_s is None else since_s
        facility = study.terminal.facilities[index].id
        overrides.append(Override((facility,), start_s, moments_s[step], servers, "set", ""))
    return replace(study, overrides=(*study.overrides, *overrides))


def with_queues(world: World, queues: Mapping[int, int], until_s: float) -> World:
    """Returns the world a moment later, with so many people in some facilities' queues.

    A queue that is too long loses its end. One that is too short gains people like those who use it now.
    """
    newcomers = []
    for index, people in queues.items():
        facility = world.facilities[index]
        while facility["waiting"] > people:
            drivers.remove(world, int(facility["last"]))
        idle = max(0, facility["servers"] - facility["busy"]) if people else 0
        newcomers.append(_newcomers(world, index, people - facility["waiting"] + idle))

    # Until they have joined, each queue's newcomers follow copies of the routes that offer nothing else.
    routes = len(world.legs)
    legs = [world.legs]
    for number, own in enumerate(newcomers):
        copy = world.legs.copy()
        theirs = own["route"], own["stage"]
        copy["first"][theirs] = len(world.choices) + number
        copy["end"][theirs] = len(world.choices) + number + 1
        copy["stop_kinds"][theirs] = 0
        legs.append(copy)
        own["route"] += (1 + number) * routes
    steered = chunks.joined(world, np.concatenate(newcomers, dtype=PASSENGER))._replace(
        legs=np.concatenate(legs, dtype=world.legs.dtype),
        choices=np.append(world.choices, list(queues)).astype(world.choices.dtype),
        onward_s=np.tile(world.onward_s, (1, len(legs), 1)),
    )
    announced_s = world.flights["announced_s"].copy()
    world.flights["announced_s"] = 0  # or those from a delayed flight would come only after its delay
    steered = drivers.play(steered, until_s)
    world.flights["announced_s"] += announced_s
    steered.passengers["route"] %= routes
    return steered._replace(legs=world.legs, choices=world.choices, onward_s=world.onward_s)


def _newcomers(world: World, facility: int, people: int) -> Records:
    """Returns single passengers who stand at a facility now, modelled on those who may use it."""
    passengers = world.passengers
    now_s = float(world.clock["now_s"])
    stage_by_route = np.full(len(world.legs), NOBODY)
    for (route, stage), leg in np.ndenumerate(world.legs):
        if facility in world.choices[leg["first"] : leg["end"]]:
            stage_by_route[route] = stage
    may_use = stage_by_route[passengers["route"]] != NOBODY
    users = passengers[may_use & (world.service_factors[passengers["passenger_class"], facility] > 0)]
    is_pressed = world.flights["departure_s"][users["flight"]] < now_s + TIME_TO_SPARE_S
    is_yet_to_come = users["arrival_s"] > now_s
    order = np.lexsort((np.abs(users["arrival_s"] - now_s), is_yet_to_come, is_pressed))
    order = order[: max(1, np.count_nonzero(~is_pressed))]
    newcomers = np.zeros(people if len(users) else 0, PASSENGER)
    models = users[np.resize(order, len(newcomers))]
    for field in ("flight", "inbound", "route", "passenger_class"):
        newcomers[field] = models[field]
    newcomers["key"] = [key_of(int(key), facility, number) for number, key in enumerate(models["key"])]
    newcomers["arrival_s"] = now_s
    newcomers["size"] = 1
    newcomers["stage"] = stage_by_route[models["route"]]
    newcomers["place"] = world.facilities[facility]["front"]
    newcomers["area"] = OUTSIDE
    for field in ("visit", "facility", "first_queue"):
        newcomers[field] = NOBODY
    return newcomers
