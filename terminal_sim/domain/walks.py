"""The terminal as a graph, and the shortest walks on it.

A *place* is where someone can stand. Each area is one. A checkpoint's area has a second place behind
its lanes, where its one-way links start. Only being served leads there, so no walk passes a checkpoint.
"""

from collections.abc import Collection
from typing import NamedTuple

import networkx as nx
import numpy as np
from scipy.sparse.csgraph import shortest_path

from calibration.errors import InputError
from terminal_sim.domain.terminal import Terminal


class Places(NamedTuple):
    area: np.ndarray
    """By place."""
    behind: dict[str, int]
    """By the id of a checkpoint's area, the place behind its lanes."""
    front: np.ndarray
    exit: np.ndarray
    """Both are by facility."""


class Walks(NamedTuple):
    graph: nx.DiGraph
    """Of the places."""
    walk_s: np.ndarray
    """[from, to], infinite where there is no way."""
    next_place: np.ndarray
    """[from, to], the first step of the shortest walk."""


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


def places_of(terminal: Terminal) -> Places:
    barriers = {stage.process for stage in terminal.stages if stage.one_way}
    checkpoints = dict.fromkeys(f.area for f in terminal.facilities if f.kind in barriers)
    index = terminal.area_index
    behind = {area: len(index) + number for number, area in enumerate(checkpoints)}
    return Places(
        area=np.array([*index.values(), *(index[area] for area in behind)], dtype=np.int32),
        behind=behind,
        front=np.array([index[f.area] for f in terminal.facilities]),
        exit=np.array([behind[f.area] if f.kind in barriers else index[f.area] for f in terminal.facilities]),
    )


def shortest_walks(
    terminal: Terminal, places: Places, closed: Collection[frozenset[str]], regions: Collection[str]
) -> Walks:
    """Returns the walks that take no closed link and, if regions are named, enter no area of another."""
    index, behind = terminal.area_index, places.behind
    areas = area_graph(terminal)
    graph = nx.DiGraph()
    graph.add_nodes_from(range(len(places.area)))

    def add_link(start: int, end: str, length_m: float) -> None:
        if not regions or terminal.area_setting(end, "region") in (None, *regions):
            graph.add_edge(start, index[end], weight=length_m)

    for start, end, length_m in areas.edges(data="length_m"):
        if frozenset((start, end)) in closed:
            continue
        leads_out = start in behind and not areas.has_edge(end, start)
        add_link(behind[start] if leads_out else index[start], end, length_m)
        if end in behind and not leads_out:  # whoever has not been served can turn back
            add_link(index[end], start, length_m)

    # On the reversed graph, a path's last step but one is the walk's first.
    metres, steps = shortest_path(nx.to_scipy_sparse_array(graph).T, method="D", return_predecessors=True)
    walk_s = np.ascontiguousarray(metres.T / terminal.walking_m_s)
    return Walks(graph, walk_s, np.ascontiguousarray(steps.T, dtype=np.int32))


def require_checkpoints_hold(terminal: Terminal, places: Places, walks: Walks, kind: str) -> None:
    """Refuses a checkpoint that nothing leads on from, or that people could walk round in both directions.

    A way that leads only back, such as the exit for arrivals, takes nobody past it.
    """
    for area in dict.fromkeys(terminal.facilities[index].area for index in terminal.of_kind(kind)):
        front, behind = terminal.area_index[area], places.behind[area]
        links = [link for link in terminal.links if link.start == area and link.one_way]
        beyond = [terminal.area_index[link.end] for link in links]
        if not beyond:
            raise InputError(f"no one-way link leads on from the checkpoint '{area}'.", "Add one.")
        for place in beyond:
            if np.isfinite(walks.walk_s[place, front] + walks.walk_s[front, place]):
                path = [behind, *nx.shortest_path(walks.graph, place, front)]
                way = " > ".join(terminal.areas[places.area[step]].id for step in path)
                remedy = "Remove a link, or make it one-way."
                raise InputError(f"passengers could walk back round '{area}' ({way}).", remedy)
