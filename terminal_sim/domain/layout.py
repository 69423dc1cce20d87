"""The terminal as a graph, and the walks that it allows.

A *place* is where someone can stand. Each area is one. A checkpoint's area has a second place behind
its lanes, where its one-way links start. Only being served leads there, so no walk passes a checkpoint.
"""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import networkx as nx
import numpy as np
from scipy.sparse.csgraph import shortest_path

from calibration.errors import InputError
from terminal_sim.domain.parts import PassengerType
from terminal_sim.domain.terminal import Terminal


class Route(NamedTuple):
    """What one type of passenger on one flight may use."""

    stages: list[int]
    entrances: list[int]
    onward_s: np.ndarray
    """By facility, the shortest walk from it to the gate. Infinite for one that is not on the route."""


@dataclass(frozen=True, eq=False)
class Layout:
    terminal: Terminal
    area_of_place: np.ndarray
    walk_s: np.ndarray
    """[from, to], infinite where there is no way."""
    next_place: np.ndarray
    """[from, to], the first step of the shortest walk."""
    front: np.ndarray
    """By facility, the place where passengers queue."""
    exit: np.ndarray
    """By facility, the place where they stand once served."""

    def route(self, passenger_type: PassengerType, allowed: frozenset[str] = frozenset()) -> Route:
        """Returns what a type of passenger may use.

        `allowed` limits each kind of facility of which it names at least one.
        """
        terminal = self.terminal
        stages = [index for index, stage in enumerate(terminal.stages) if stage.id in passenger_type.stages]
        options = []
        for stage in stages:
            every = terminal.of_kind(terminal.stages[stage].process)
            named = [index for index in every if terminal.facilities[index].id in allowed] or every
            options.append([index for index in named if terminal.facilities[index].serves(passenger_type)])
        onward_s = np.full(len(terminal.facilities), np.inf)
        onward_s[options[-1]] = 0
        for later, earlier in pairwise(reversed(options)):
            walks_s = self.walk_s[np.ix_(self.exit[earlier], self.front[later])]
            onward_s[earlier] = (walks_s + onward_s[later]).min(axis=1, initial=np.inf)
        doors = [terminal.area_index[area] for area in passenger_type.entrances]
        journeys_s = self.walk_s[np.ix_(doors, self.front[options[0]])] + onward_s[options[0]]
        usable = np.isfinite(journeys_s).any(axis=1)
        return Route(stages, [door for door, ok in zip(doors, usable, strict=True) if ok], onward_s)

    def actions(self) -> list[tuple[int, int]]:
        """Returns every (stage, facility) that some passenger could choose: processes first, then stops."""
        terminal = self.terminal
        found = set()
        for passenger_type in terminal.passenger_types:
            route = self.route(passenger_type)
            places = np.array(route.entrances, dtype=int)
            for index in route.stages:
                stage = terminal.stages[index]
                reached = np.isfinite(self.walk_s[np.ix_(places, self.front)]).any(axis=0)
                processes = [f for f in terminal.of_kind(stage.process) if reached[f]]
                processes = [f for f in processes if np.isfinite(route.onward_s[f])]
                leads_on = np.isfinite(self.walk_s[np.ix_(self.exit, self.front[processes])]).any(axis=1)
                stops = [
                    f
                    for kind in stage.stops
                    for f in terminal.of_kind(kind)
                    if reached[f] and leads_on[f] and terminal.facilities[f].serves(passenger_type)
                ]
                found |= {(index, False, f) for f in processes} | {(index, True, f) for f in stops}
                places = self.exit[processes]
        return [(stage, facility) for stage, _, facility in sorted(found)]


def area_graph(terminal: Terminal) -> nx.DiGraph:
    """Returns the areas as nodes, with an edge for each direction in which a link can be walked."""
    graph = nx.DiGraph()
    for area in terminal.areas:
        graph.add_node(area.id, name=area.name, floor_m2=area.floor_m2, pos=(area.x_m, area.y_m))
    for link in sorted(terminal.links, key=lambda link: -link.length_m):
        graph.add_edge(link.start, link.end, length_m=link.length_m)
        if not link.one_way:
            graph.add_edge(link.end, link.start, length_m=link.length_m)
    return graph


def lay_out(terminal: Terminal) -> Layout:
    """Work out every walk. Refuses a terminal that passengers could not get through."""
    layout, places = _walks(terminal, ())
    for place in range(len(terminal.areas), len(places)):
        front = layout.area_of_place[place]
        area = terminal.areas[front].id
        if not places.out_degree(place):
            raise InputError(f"no one-way link leads on from the checkpoint '{area}'.", "Add one.")
        if np.isfinite(layout.walk_s[place, front]):
            path = nx.shortest_path(places, place, front)
            way = " > ".join(terminal.areas[layout.area_of_place[step]].id for step in path)
            raise InputError(f"passengers could walk back round '{area}' ({way}).", "Remove a link.")
    _require_reachable(layout)
    return layout


def detour(terminal: Terminal, closed: Collection[frozenset[str]]) -> Layout:
    """Returns the same places, with the walks that are left when some links are closed."""
    return _walks(terminal, closed)[0]


def _walks(terminal: Terminal, closed: Collection[frozenset[str]]) -> tuple[Layout, nx.DiGraph]:
    barriers = {stage.process for stage in terminal.stages if stage.one_way}
    checkpoints = dict.fromkeys(f.area for f in terminal.facilities if f.kind in barriers)
    index = terminal.area_index
    behind = {area: len(index) + number for number, area in enumerate(checkpoints)}

    areas = area_graph(terminal)
    places = nx.DiGraph()
    places.add_nodes_from(range(len(index) + len(behind)))
    for start, end, length_m in areas.edges(data="length_m"):
        if frozenset((start, end)) in closed:
            continue
        leads_out = start in behind and not areas.has_edge(end, start)
        places.add_edge(behind[start] if leads_out else index[start], index[end], weight=length_m)
        if end in behind and not leads_out:  # whoever has not been served can turn back
            places.add_edge(index[end], index[start], weight=length_m)

    # On the reversed graph, a path's last step but one is the walk's first.
    metres, steps = shortest_path(nx.to_scipy_sparse_array(places).T, method="D", return_predecessors=True)
    layout = Layout(
        terminal,
        area_of_place=np.array([*index.values(), *(index[area] for area in behind)], dtype=np.int32),
        walk_s=np.ascontiguousarray(metres.T / terminal.walking_m_s),
        next_place=np.ascontiguousarray(steps.T, dtype=np.int32),
        front=np.array([index[f.area] for f in terminal.facilities]),
        exit=np.array([behind[f.area] if f.kind in barriers else index[f.area] for f in terminal.facilities]),
    )
    return layout, places


def _require_reachable(layout: Layout) -> None:
    terminal = layout.terminal
    for passenger_type in terminal.passenger_types:
        usable = layout.route(passenger_type).entrances
        for entrance in passenger_type.entrances:
            if terminal.area_index[entrance] not in usable:
                raise InputError(
                    f"no gate can be reached by '{passenger_type.id}' passengers from '{entrance}' "
                    f"through {', '.join(passenger_type.stages)}.",
                    "Add the missing link, or check 'only_for'.",
                )
    used = {facility for _, facility in layout.actions()}
    wanted = {
        kind
        for stage in terminal.stages
        for kind in (stage.process, *stage.stops)
        if any(stage.id in passenger_type.stages for passenger_type in terminal.passenger_types)
    }
    for index, facility in enumerate(terminal.facilities):
        if index not in used and facility.kind in wanted:
            raise InputError(
                f"the {facility.kind} '{facility.id}' cannot be reached on the way to a flight.",
                f"Add a link to its area, '{facility.area}'.",
            )
