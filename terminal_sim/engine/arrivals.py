"""Who comes into the terminal, with whom, when, and by which door."""

import math
from typing import NamedTuple

import numpy as np

from terminal_sim.engine.random_streams import Purpose, subkey, uniform
from terminal_sim.engine.state import NOBODY, OUTSIDE, PASSENGER, record_type
from terminal_sim.jit import Record, Records, entry, rule

COHORT = record_type(
    key="u8",
    entrance_key="u8",  # that of their inbound flight, all of whose passengers come in by one door
    time_s="f8",  # the scheduled departure or, with an inbound flight, when its first passenger comes in
    per_seat="f8",
    earlier_s="f8",  # than their show-up curve says, they come
    batches="f8",  # in which the inbound flight's passengers come in, or 0 if they come in a stream
    deboarding_s="f8",  # from the first of them to the last, or from one batch to the next
    seats="i4",
    flight="i4",
    inbound="i4",
    show_up="i4",
    zone="i4",
    shares="i4",
    first_class="i4",  # of their market
    first_start="i4",  # in `Demand.start_numbers`, followed by one for each further class
    first_type="i4",  # in `Demand.party_limits`
    is_scaled="?",  # by a calibration's factor on the number of passengers
)
"""The passengers who have the same flights. Each seat is a chance of one."""

START = record_type(route="i4", first_stage="i4", first_entrance="i4", entrances="i4")
"""How some passengers begin their journey: on which route, and at which of `Demand.entrances`."""


class Demand(NamedTuple):
    cohorts: Records
    classes: Records
    show_up_s: np.ndarray
    """[curve, quantile]"""
    share_limits: np.ndarray
    """[shares, the type and then each trait, value]: the shares of parties, added up."""
    trait_keys: np.ndarray
    trait_sizes: np.ndarray
    party_limits: np.ndarray
    """[type, size - 1]: the shares of parties, added up."""
    start_numbers: np.ndarray
    starts: Records
    entrances: np.ndarray


class Surges(NamedTuple):
    """How much busier than expected each hour turns out."""

    start_s: float
    factors: np.ndarray
    """[zone, hour from the start]. The first and last hours stand for all before and after."""


CALM = Surges(0.0, np.ones((1, 1)))


def draw_passengers(demand: Demand, surges: Surges, seed_key: np.uint64, cohorts: slice) -> Records:
    """Returns the parties of some cohorts, in order of arrival."""
    demand = demand._replace(cohorts=demand.cohorts[cohorts])
    layers = np.ceil(demand.cohorts["per_seat"] * _greatest_surges(demand, surges))
    room = np.zeros(int(demand.cohorts["seats"] @ layers), PASSENGER)
    drawn = room[: _draw(demand, surges, layers, seed_key, room)]
    return drawn.take(np.argsort(drawn["arrival_s"], kind="stable"))


def _greatest_surges(demand: Demand, surges: Surges) -> np.ndarray:
    """Returns each cohort's greatest surge over the hours in which its passengers may come."""
    cohorts = demand.cohorts
    zones, hours = surges.factors.shape
    back = np.arange(2 + (demand.show_up_s.max() + cohorts["earlier_s"].max(initial=0)) // 3600)
    columns = ((cohorts["time_s"] - surges.start_s) // 3600)[:, None] - back
    rows = cohorts["zone"].clip(max=zones - 1)[:, None]
    return surges.factors[rows, columns.clip(0, hours - 1).astype(int)].max(axis=1)


@entry
def _draw(demand: Demand, surges: Surges, layers: np.ndarray, seed_key: np.uint64, room: Records) -> int:
    """Each party's seats are taken or not. At over one passenger a seat, each layer offers a further chance.

    A higher rate therefore adds passengers, and leaves those who came anyway as they were.
    """
    drawn = 0
    for index in range(len(demand.cohorts)):
        cohort = demand.cohorts[index]
        for layer in range(int(layers[index])):
            layer_key = subkey(subkey(seed_key, cohort.key), layer)
            seat = 0
            while seat < cohort.seats:
                key = subkey(layer_key, seat)
                kind = _draw_from(demand.share_limits[cohort.shares, 0], uniform(key, Purpose.TYPE))
                others = _draw_from(
                    demand.party_limits[cohort.first_type + kind], uniform(key, Purpose.PARTY_SIZE)
                )
                size = min(1 + others, cohort.seats - seat)
                seat += size
                number = _draw_traits(demand, cohort, kind, key)
                arrival_s = _arrival_s(demand, cohort, number, uniform(key, Purpose.SHOW_UP))
                per_seat = cohort.per_seat * _surge(surges, cohort, arrival_s)
                if layer + uniform(key, Purpose.SEAT_TAKEN) < per_seat:
                    passenger = room[drawn]
                    passenger.key = key
                    passenger.size = size
                    passenger.arrival_s = arrival_s
                    _send_on_their_way(demand, cohort, passenger, number, seed_key)
                    drawn += 1
    return drawn


@rule
def _draw_from(limits: np.ndarray, share: float) -> int:
    index = 0
    while share >= limits[index]:
        index += 1
    return index


@rule
def _draw_traits(demand: Demand, cohort: Record, kind: int, key: np.uint64) -> int:
    """Returns a party's class within their market. Each trait has its own draw, so no other changes it."""
    number = kind
    for trait in range(len(demand.trait_keys)):
        share = uniform(subkey(key, demand.trait_keys[trait]), Purpose.TRAIT)
        value = _draw_from(demand.share_limits[cohort.shares, 1 + trait], share)
        number = number * demand.trait_sizes[trait] + value
    return number


@rule
def _arrival_s(demand: Demand, cohort: Record, number: int, share: float) -> float:
    """Returns when a party comes in, given their rank among their flight's passengers as a share."""
    if cohort.inbound != NOBODY:
        return cohort.time_s + cohort.deboarding_s * (
            math.floor(share * cohort.batches) if cohort.batches else share
        )
    own_curve = demand.classes[cohort.first_class + number].show_up
    curve = cohort.show_up if own_curve < 0 else own_curve
    position = share * (demand.show_up_s.shape[1] - 1)
    below = int(position)
    low_s, high_s = demand.show_up_s[curve, below], demand.show_up_s[curve, below + 1]
    return cohort.time_s - max(0.0, low_s + (position - below) * (high_s - low_s) + cohort.earlier_s)


@rule
def _surge(surges: Surges, cohort: Record, time_s: float) -> float:
    zones, hours = surges.factors.shape
    hour = math.floor((time_s - surges.start_s) / 3600)
    return surges.factors[min(cohort.zone, zones - 1), min(max(hour, 0), hours - 1)]


@rule
def _send_on_their_way(
    demand: Demand, cohort: Record, passenger: Record, number: int, seed_key: np.uint64
) -> None:
    passenger.flight = cohort.flight
    passenger.inbound = cohort.inbound
    passenger.passenger_class = cohort.first_class + number
    start = demand.starts[demand.start_numbers[cohort.first_start + number]]
    passenger.route = start.route
    key = passenger.key if cohort.inbound == NOBODY else subkey(seed_key, cohort.entrance_key)
    door = int(uniform(key, Purpose.ENTRANCE) * start.entrances)
    passenger.stage = start.first_stage
    passenger.place = demand.entrances[start.first_entrance + door]
    passenger.area = OUTSIDE
    passenger.visit = passenger.facility = passenger.first_queue = NOBODY
