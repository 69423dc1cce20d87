"""The terminal as a graph, and the shortest walks on it.

A *place* is where someone can stand. Each area is one. A checkpoint's area has a second place behind
its lanes, where its one-way links start. Only being served leads there, so no walk passes a checkpoint.
"""

from collections.abc import Collection
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from calibration.errors import InputError
from terminal_sim.domain.terminal import Terminal

if TYPE_CHECKING:
    import networkx as nx


class Places(NamedTuple):
    area: np.ndarray
    """By place."""
    behind: dict[str, int]
    """By the id of a checkpoint's area, the place behind its lanes."""
    front: np.ndarray
    exit: np.ndarray
    """Both are by facility."""


class Walks(NamedTuple):
    walk_s: np.ndarray
    """[from, to], infinite where there is no way."""
    next_place: np.ndarray
    """[from, to], the first step of the shortest walk."""

    def path(self, start: int, end: int) -> list[int]:
        """Returns the places on the shortest walk between two, with both of those."""
        path = [start]
        while path[-1] != end:
            path.append(int(self.next_place[path[-1], end]))
        return path


def area_graph(terminal: Terminal) -> "nx.DiGraph":
    """Returns the areas as nodes, with an edge for each direction in which a link can be walked."""
    import networkx as nx  # which takes a fifth of a second

    graph = nx.DiGraph()
    for area in terminal.areas:
        graph.add_node(area.id, name=area.name, floor_m2=area.floor_m2, pos=(area.x_m, area.y_m))
    for (start, end), length_m in _lengths_m(terminal).items():
        graph.add_edge(start, end, length_m=length_m)
    return graph


def _lengths_m(terminal: Terminal) -> dict[tuple[str, str], float]:
    """Returns by start and end the length of the shortest link that can be walked in that direction."""
    lengths_m = {}
    for link in sorted(terminal.links, key=lambda link: -link.length_m):
        lengths_m[link.start, link.end] = link.length_m
        if not link.one_way:
            lengths_m[link.end, link.start] = link.length_m
    return lengths_m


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
    from scipy.sparse import csgraph, dok_array  # which take a third of a second

    index, behind = terminal.area_index, places.behind
    lengths_m = _lengths_m(terminal)
    # On the reversed graph, a path's last step but one is the walk's first.
    reversed_m = dok_array((len(places.area), len(places.area)))

    def add_link(start: int, end: str, length_m: float) -> None:
        if not regions or terminal.area_setting(end, "region") in (None, *regions):
            reversed_m[index[end], start] = length_m

    for start, end in sorted(lengths_m, key=lambda ends: index[ends[0]]):
        if frozenset((start, end)) in closed:
            continue
        leads_out = start in behind and (end, start) not in lengths_m
        add_link(behind[start] if leads_out else index[start], end, lengths_m[start, end])
        if end in behind and not leads_out:  # whoever has not been served can turn back
            add_link(index[end], start, lengths_m[start, end])

    metres, steps = csgraph.dijkstra(reversed_m.tocsr().sorted_indices(), return_predecessors=True)
    metres /= terminal.walking_m_s
    return Walks(np.ascontiguousarray(metres.T), np.ascontiguousarray(steps.T, dtype=np.int32))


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
                path = [behind, *walks.path(place, front)]
                way = " > ".join(terminal.areas[places.area[step]].id for step in path)
                remedy = "Remove a link, or make it one-way."
                raise InputError(f"passengers could walk back round '{area}' ({way}).", remedy)
