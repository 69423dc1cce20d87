"""A study's queue network in SimPy and in Ciw.

The peers get our passengers, walks, servers and service times. Theirs take the shortest queue, make no
stops, and learn nothing. Each returns the mean wait in minutes, by stage.
"""

import math
import random
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import ciw
import numpy as np
import simpy

from terminal_sim.engine.simulator import Simulator
from terminal_sim.engine.state import World


class Traveller(NamedTuple):
    arrival_s: float
    door: int
    choices: list[list[int]]
    """By stage, the facilities that they may use."""
    boarding_s: float


class Network:
    def __init__(self, simulator: Simulator, world: World) -> None:
        layout, start_s = simulator.study.layout, simulator.study.start_s
        self.facilities, self.walk_s = layout.terminal.facilities, layout.walk_s.tolist()
        self.front, self.exit = layout.front.tolist(), layout.exit.tolist()
        self.duration_s = simulator.study.end_s - start_s
        self.travellers = [
            Traveller(
                float(passenger["arrival_s"] - start_s),
                int(passenger["place"]),
                [
                    world.choices[leg["first"] : leg["end"]].tolist()
                    for leg in world.legs[passenger["route"]]
                    if leg["end"] > leg["first"]
                ],
                float(world.flights[passenger["flight"]]["boarding_opens_s"] - start_s),
            )
            for passenger in world.passengers
        ]
        log_sds = [math.sqrt(math.log1p(facility.service_cv**2)) for facility in self.facilities]
        self.services = [
            (math.log(facility.service_s) - sd**2 / 2, sd)
            for facility, sd in zip(self.facilities, log_sds, strict=True)
        ]


def in_simpy(network: Network) -> dict[str, float]:
    clock, rng, waits_s = simpy.Environment(), random.Random(0), defaultdict(list)
    queues = [simpy.Resource(clock, facility.servers) for facility in network.facilities]

    def journey(traveller: Traveller) -> Iterator[simpy.Event]:
        place, passage_s = traveller.door, 0.0
        for choices in traveller.choices:
            index = min(
                choices,
                key=lambda choice: (
                    (len(queues[choice].queue) + queues[choice].count) / queues[choice].capacity
                ),
            )
            away_s = passage_s + network.walk_s[place][network.front[index]]
            is_gate = choices is traveller.choices[-1]
            yield clock.timeout(max(away_s, traveller.boarding_s - clock.now) if is_gate else away_s)
            joined_s = clock.now
            with queues[index].request() as turn:
                yield turn
                waits_s[network.facilities[index].kind].append(clock.now - joined_s)
                yield clock.timeout(rng.lognormvariate(*network.services[index]))
            place, passage_s = network.exit[index], network.facilities[index].passage_s

    def door() -> Iterator[simpy.Event]:
        for traveller in network.travellers:
            yield clock.timeout(max(0, traveller.arrival_s - clock.now))
            clock.process(journey(traveller))

    clock.process(door())
    clock.run(network.duration_s)
    return {kind: np.mean(own) / 60 for kind, own in waits_s.items()}


def in_ciw(network: Network) -> dict[str, float]:
    """Node 1 is all walking, with a server for everyone. The facilities follow it."""

    class Walk(ciw.dists.Distribution):
        def sample(self, t: float, ind: Any) -> float:
            traveller, nodes = network.travellers[ind.id_number - 1], ind.simulation.nodes[2:]
            stage, last = len(ind.data_records) // 2, getattr(ind, "target", None)
            ind.target = min(
                traveller.choices[stage],
                key=lambda choice: nodes[choice].number_of_individuals / nodes[choice].c,
            )
            ind.is_at_gate = stage == len(traveller.choices) - 1
            place, passage_s = (
                (network.exit[last], network.facilities[last].passage_s) if stage else (traveller.door, 0)
            )
            away_s = passage_s + network.walk_s[place][network.front[ind.target]]
            return max(away_s, traveller.boarding_s - t) if ind.is_at_gate else away_s

    class Onward(ciw.routing.NodeRouting):
        def next_node(self, ind: Any) -> Any:
            return self.simulation.nodes[2 + ind.target if ind.node == 1 else -1 if ind.is_at_gate else 1]

    gaps_s = [
        *np.diff([traveller.arrival_s for traveller in network.travellers], prepend=0).tolist(),
        math.inf,
    ]
    ciw.seed(0)
    simulation = ciw.Simulation(
        ciw.create_network(
            arrival_distributions=[ciw.dists.Sequential(gaps_s), *[None] * len(network.facilities)],
            service_distributions=[Walk(), *(ciw.dists.Lognormal(*service) for service in network.services)],
            number_of_servers=[math.inf, *(facility.servers for facility in network.facilities)],
            routing=ciw.routing.NetworkRouting([Onward() for _ in range(1 + len(network.facilities))]),
        )
    )
    simulation.simulate_until_max_time(network.duration_s)
    waits_s = defaultdict(list)
    for record in simulation.get_all_records():
        if record.node > 1:
            waits_s[network.facilities[record.node - 2].kind].append(record.waiting_time)
    return {kind: np.mean(own) / 60 for kind, own in waits_s.items()}
