"""Mesa's `SpaceRenderer`, with the areas where the terminal file puts them."""

from functools import partial
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from mesa.visualization import SpaceRenderer
from mesa.visualization.space_drawers import NetworkSpaceDrawer

from terminal_sim.model import TerminalModel

NODE_STYLE = {"node_color": "#cccccc", "node_size": 120}
EDGE_STYLE = {"edge_color": "#999999", "style": "-"}
LABEL_STYLE = {
    "xytext": (0, 8),
    "textcoords": "offset points",
    "ha": "center",
    "size": 8,
    "parse_math": False,
}
GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
SPACING = 1 / 330
"""How far apart the agents of one area are drawn, as a share of the terminal's length."""
MARGIN = 0.1
"""The share that is left round the outermost areas, which is room for a thousand agents each."""


class AreaRenderer(SpaceRenderer):
    """A `SpaceRenderer` that draws each area at its `x_m` and `y_m`, and its agents side by side.

    Unlike Mesa's own, it can draw a network without agents, which a terminal is when it opens.
    """

    def __init__(self, model: TerminalModel, backend: str = "matplotlib") -> None:
        super().__init__(model, backend)
        if backend == "matplotlib":  # set here, since SolaraViz forgets `setup_structure` on a reset
            self.setup_structure(node_kwargs=NODE_STYLE, edge_kwargs=EDGE_STYLE)
            self.canvas.set_aspect("equal")
            for node, area in self.space.G.nodes("id"):
                self.canvas.annotate(area, self.space_drawer.pos[node], **LABEL_STYLE)

    def draw_agents(self, *arguments: Any, **keywords: Any) -> Any:
        if self.space.agents:
            return super().draw_agents(*arguments, **keywords)
        self.agent_mesh = self.space_mesh or self.draw_structure()  # without one, SolaraViz stops asking
        return self.agent_mesh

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
