"""Who comes, when, and by which door."""

import math
from typing import NamedTuple

import numpy as np

from terminal_sim.engine.random_streams import Purpose, subkey, uniform
from terminal_sim.engine.state import PASSENGER
from terminal_sim.jit import Record, Records, entry, rule

ROUTE = np.dtype([("first_stage", "i4"), ("first_entrance", "i4"), ("entrances", "i4")], align=True)


class Demand(NamedTuple):
    flights: Records
    show_up_s: np.ndarray
    """[curve, quantile]"""
    type_limits: np.ndarray
    """[domestic or international, passenger type]: their shares, added up."""
    type_curves: np.ndarray
    """By passenger type, its own show-up curve, or -1 for the flight's."""
    routes: Records
    entrances: np.ndarray


class Surges(NamedTuple):
    """How much busier than expected each hour turns out."""

    start_s: float
    factors: np.ndarray
    """[zone, hour from the start]. The first and last hours stand for all before and after."""


CALM = Surges(0.0, np.ones((1, 1)))


def draw_passengers(demand: Demand, surges: Surges, seed_key: np.uint64, flights: slice) -> Records:
    """Returns the passengers of some flights, in order of arrival."""
    demand = demand._replace(flights=demand.flights[flights])
    layers = np.ceil(demand.flights["per_seat"] * _greatest_surges(demand, surges))
    room = np.zeros(int(demand.flights["seats"] @ layers), PASSENGER)
    drawn = room[: _draw(demand, surges, layers, seed_key, room)]
    drawn["flight"] += int(flights.start)
    return drawn.take(np.argsort(drawn["arrival_s"], kind="stable"))


def _greatest_surges(demand: Demand, surges: Surges) -> np.ndarray:
    """Returns each flight's greatest surge over the hours in which its passengers may come."""
    flights = demand.flights
    zones, hours = surges.factors.shape
    back = np.arange(2 + (demand.show_up_s.max() + flights["earlier_s"].max(initial=0)) // 3600)
    columns = ((flights["scheduled_s"] - surges.start_s) // 3600)[:, None] - back
    rows = flights["zone"].clip(max=zones - 1)[:, None]
    return surges.factors[rows, columns.clip(0, hours - 1).astype(int)].max(axis=1)


@entry
def _draw(demand: Demand, surges: Surges, layers: np.ndarray, seed_key: np.uint64, room: Records) -> int:
    """Each seat is taken or not. At over one passenger a seat, it offers a further chance in each layer.

    A higher rate therefore adds passengers, and leaves those who came anyway as they were.
    """
    drawn = 0
    for index in range(len(demand.flights)):
        flight = demand.flights[index]
        for layer in range(int(layers[index])):
            layer_key = subkey(subkey(seed_key, flight.key), layer)
            for seat in range(flight.seats):
                key = subkey(layer_key, seat)
                kind = _draw_type(demand, flight, key)
                arrival_s = flight.scheduled_s - _lead_s(demand, flight, kind, uniform(key, Purpose.SHOW_UP))
                rate = flight.per_seat * _surge(surges, flight, arrival_s)
                if layer + uniform(key, Purpose.SEAT_TAKEN) < rate:
                    passenger = room[drawn]
                    passenger.key = key
                    passenger.arrival_s = arrival_s
                    passenger.flight = index
                    passenger.type = kind
                    _draw_route(demand, flight, passenger)
                    drawn += 1
    return drawn


@rule
def _draw_type(demand: Demand, flight: Record, key: np.uint64) -> int:
    kind = 0
    share = uniform(key, Purpose.TYPE)
    while share >= demand.type_limits[int(flight.international), kind]:
        kind += 1
    return kind


@rule
def _lead_s(demand: Demand, flight: Record, kind: int, share: float) -> float:
    curve = flight.show_up if demand.type_curves[kind] < 0 else demand.type_curves[kind]
    position = share * (demand.show_up_s.shape[1] - 1)
    below = int(position)
    low_s, high_s = demand.show_up_s[curve, below], demand.show_up_s[curve, below + 1]
    return max(0.0, low_s + (position - below) * (high_s - low_s) + flight.earlier_s)


@rule
def _surge(surges: Surges, flight: Record, time_s: float) -> float:
    zones, hours = surges.factors.shape
    hour = math.floor((time_s - surges.start_s) / 3600)
    return surges.factors[min(flight.zone, zones - 1), min(max(hour, 0), hours - 1)]


@rule
def _draw_route(demand: Demand, flight: Record, passenger: Record) -> None:
    passenger.route = flight.first_route + passenger.type
    route = demand.routes[passenger.route]
    door = int(uniform(passenger.key, Purpose.ENTRANCE) * route.entrances)
    passenger.stage = route.first_stage
    passenger.place = demand.entrances[route.first_entrance + door]
