"""Mesa's `SpaceRenderer`, with the areas where the terminal file puts them."""

import textwrap
from functools import partial
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.text import Annotation
from mesa.visualization import SpaceRenderer
from mesa.visualization.space_drawers import NetworkSpaceDrawer

from terminal_sim.model import TerminalModel

NODE_STYLE = {"node_color": "#cccccc", "node_size": 120}
EDGE_STYLE = {"edge_color": "#999999", "style": "-"}
LABEL_STYLE = {
    "textcoords": "offset points",
    "size": 9,
    "linespacing": 1,
    "parse_math": False,
    "bbox": {"boxstyle": "square,pad=0", "color": "white", "alpha": 0.5, "linewidth": 0},
}
LABEL_LETTERS = 10
LABEL_SIDES = (
    ((0, 7), "center", "bottom"),
    ((0, -7), "center", "top"),
    ((7, 0), "left", "center"),
    ((-7, 0), "right", "center"),
    ((5, 5), "left", "bottom"),
    ((-5, 5), "right", "bottom"),
    ((5, -5), "left", "top"),
    ((-5, -5), "right", "top"),
)
"""The places round an area, best first: the offset in points, and the text's two alignments."""
LABEL_ROUNDS = 3
NODE_PX = 14
FIGURE_INCHES = (8, 8)
GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
SPACING = 1 / 330
"""How far apart the agents of one area are drawn, as a share of the terminal's length."""
MARGIN = 0.1
"""The share that is left round the outermost areas, which is room for a thousand agents each."""


class AreaRenderer(SpaceRenderer):
    """A `SpaceRenderer` that draws and names each area at its `x_m` and `y_m`, with its agents side by side.

    Unlike Mesa's own, it can draw a network without agents, which a terminal is when it opens.
    """

    def __init__(self, model: TerminalModel, backend: str = "matplotlib") -> None:
        super().__init__(model, backend)
        if backend == "matplotlib":  # set here, since SolaraViz forgets `setup_structure` on a reset
            self.setup_structure(node_kwargs=NODE_STYLE, edge_kwargs=EDGE_STYLE)
            self._fill_figure()
            self._name_areas()

    def draw_agents(self, *arguments: Any, **keywords: Any) -> Any:
        if self.space.agents:
            return super().draw_agents(*arguments, **keywords)
        self.agent_mesh = self.space_mesh or self.draw_structure()  # without one, SolaraViz stops asking
        return self.agent_mesh

    def _fill_figure(self) -> None:
        """Fixes the plan's scale now, so that the names can be measured against it."""
        figure = self.canvas.get_figure()
        figure.set_layout_engine("none")
        figure.set_size_inches(FIGURE_INCHES)
        drawer = self.space_drawer
        self.canvas.set(xlim=(drawer.viz_xmin, drawer.viz_xmax), ylim=(drawer.viz_ymin, drawer.viz_ymax))
        self.canvas.set(position=(0, 0, 1, 1), aspect="equal")
        self.canvas.apply_aspect()

    def _name_areas(self) -> None:
        """Writes each area's name on the side where it covers the least of the areas and other names."""
        centres = self.space_drawer.pos
        labels = []
        for node, area in self.space.G.nodes(data=True):
            name = textwrap.fill(area["name"] or area["id"], LABEL_LETTERS, break_long_words=False)
            labels.append(self.canvas.annotate(name, centres[node], (0, 0), **LABEL_STYLE))
        boxes = np.array([[_put(label, side) for side in LABEL_SIDES] for label in labels])
        points = self.canvas.transData.transform(list(centres.values()))
        nodes = np.stack([points - NODE_PX / 2, points + NODE_PX / 2], axis=1)
        chosen = boxes[:, 0].copy()
        for _ in range(LABEL_ROUNDS):
            for row, label in enumerate(labels):
                others = np.concatenate([nodes, np.delete(chosen, row, axis=0)])
                best = np.argmin([_overlap(box, others) for box in boxes[row]])
                chosen[row] = _put(label, LABEL_SIDES[best])

    def _get_space_drawer(self) -> NetworkSpaceDrawer:
        drawer = NetworkSpaceDrawer(self.space, partial(nx.get_node_attributes, name="pos"), layout_kwargs={})
        centres = np.array(list(drawer.pos.values()))
        self._length_m = np.ptp(centres, axis=0).max() or 1.0
        drawer.viz_xmin, drawer.viz_ymin = centres.min(axis=0) - MARGIN * self._length_m
        drawer.viz_xmax, drawer.viz_ymax = centres.max(axis=0) + MARGIN * self._length_m
        return drawer

    def _map_coordinates(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """Returns the agents' positions: a spiral round each area's centre, as a sunflower's seeds are."""
        nodes = pd.Series(arguments["loc"][:, 0])
        ranks = nodes.groupby(nodes).cumcount().to_numpy()
        directions = np.column_stack([np.cos(GOLDEN_ANGLE * ranks), np.sin(GOLDEN_ANGLE * ranks)])
        mapped = super()._map_coordinates(arguments)
        mapped["loc"] += SPACING * self._length_m * np.sqrt(ranks)[:, None] * directions
        return mapped


def _put(label: Annotation, side: tuple[tuple[int, int], str, str]) -> np.ndarray:
    """Moves a label to one side of its area, and returns the two corners of its box, with a margin."""
    offset, horizontal, vertical = side
    label.set(position=offset, horizontalalignment=horizontal, verticalalignment=vertical)
    return label.get_window_extent().padded(1).get_points()


def _overlap(box: np.ndarray, others: np.ndarray) -> float:
    sides = np.minimum(box[1], others[:, 1]) - np.maximum(box[0], others[:, 0])
    return float(sides.clip(0).prod(axis=1).sum())
