"""A box for each area: near where the terminal file puts it, and clear of the others."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from terminal_sim.domain.terminal import Terminal
from terminal_sim.domain.walks import area_graph

CANVAS = np.array([1120.0, 590.0])
SMALLEST = np.array([146.0, 58.0])
LARGEST = np.array([190.0, 70.0])
GAP = np.array([18.0, 18.0])
GROWTHS = (1, 1.06, 1.15, 1.3)
MOST_PUSHED = 40
CELLS_A_BOX = 1.4
ROUNDS = 150
SIDESTEP = 4.0


class Boxes(NamedTuple):
    """In the drawing's own units, with y downwards."""

    centres: np.ndarray
    sizes: np.ndarray
    canvas: np.ndarray


def arrange(terminal: Terminal) -> Boxes:
    """Returns boxes that were pushed apart, on a canvas that may grow a little.

    Failing that, they take the cells of a grid.
    """
    floors = np.log([area.floor_m2 for area in terminal.areas])
    sizes = SMALLEST + np.outer((floors - floors.min()) / (np.ptp(floors) or 1), LARGEST - SMALLEST)
    wanted = _spread(terminal)
    links = np.array(
        [terminal.area_index[end] for link in terminal.links for end in (link.start, link.end)], int
    )
    for canvas in (CANVAS * growth for growth in GROWTHS if len(sizes) <= MOST_PUSHED):
        low, high = sizes / 2 + 2, canvas - sizes / 2 - 2
        centres = LARGEST / 2 + wanted * (canvas - LARGEST)
        for _ in range(ROUNDS // 3):
            centres = (centres + _pushes(centres, sizes) + _sidesteps(centres, sizes, links)).clip(low, high)
        for _ in range(ROUNDS):
            if not (pushes := _pushes(centres, sizes)).any():
                return Boxes(centres.round(), sizes.round(), canvas.round())
            centres = (centres + pushes).clip(low, high)
    return _on_a_grid(wanted, sizes)


def _on_a_grid(wanted: np.ndarray, sizes: np.ndarray) -> Boxes:
    from scipy.optimize import linear_sum_assignment  # which is slow to import, and seldom needed
    from scipy.spatial.distance import cdist

    cell = LARGEST + GAP
    counts = np.ceil(CANVAS / cell * np.sqrt(CELLS_A_BOX * len(sizes) / (CANVAS / cell).prod())).astype(int)
    cells = (np.argwhere(np.ones(counts)) + 0.5) * cell
    _, taken = linear_sum_assignment(cdist(wanted * counts * cell, cells, "sqeuclidean"))
    return Boxes(cells[taken], sizes.round(), counts * cell)


def _spread(terminal: Terminal) -> np.ndarray:
    """Returns places from 0 to 1, halfway between the true ones and their ranks, which opens up clusters."""
    places = np.array([(area.x_m, -area.y_m) for area in terminal.areas])
    if not np.ptp(places, axis=0).all():  # no plan was given, or one along a line
        import networkx as nx  # which is slow to import, and seldom needed

        places = np.array(list(nx.kamada_kawai_layout(area_graph(terminal).to_undirected()).values()))

    def scaled(values: np.ndarray) -> np.ndarray:
        return (values - values.min(axis=0) + 1e-9) / (np.ptp(values, axis=0) + 2e-9)

    return (scaled(places) + scaled(pd.DataFrame(places).rank().to_numpy())) / 2


def _pushes(centres: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Returns how far each box moves.

    Boxes that overlap part along the axis on which they are further apart for their size.
    """
    apart = centres[:, None] - centres
    needed = (sizes[:, None] + sizes) / 2 + GAP
    overlaps = needed - np.abs(apart)
    collide = (overlaps > 0).all(axis=2) & ~np.eye(len(centres), dtype=bool)
    along = (overlaps / needed).argmin(axis=2)[..., None] == np.arange(2)
    numbers = np.arange(len(centres))
    order = np.sign(numbers[:, None] - numbers)[..., None]
    directions = np.where(apart, np.sign(apart), order)
    return np.where(along & collide[..., None], directions * (overlaps / 2 + 0.25), 0).sum(axis=1)


def _sidesteps(centres: np.ndarray, sizes: np.ndarray, links: np.ndarray) -> np.ndarray:
    """Returns how far each box moves.

    A box that lies on a corridor between two others steps off it.
    """
    starts, ends = centres[links.reshape(-1, 2).T]
    lengths = np.hypot(*(ends - starts).T)[:, None] + 1e-9
    forward = (ends - starts) / lengths
    sideways = forward[:, ::-1] * [1, -1]
    along, across = (
        direction @ centres.T - (direction * starts).sum(axis=1, keepdims=True)
        for direction in (forward, sideways)
    )
    is_on = (along > 1) & (along < lengths - 1) & (np.abs(across) < np.abs(sideways) @ (sizes + GAP).T / 2)
    sides = np.where(across < 0, -1, 1)
    return SIDESTEP * np.where(is_on, sides, 0).T.dot(sideways).clip(-1, 1)
