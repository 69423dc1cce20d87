"""The terminal's areas as a Mesa space."""

from random import Random
from typing import NoReturn

import networkx as nx
from mesa.discrete_space import Cell, CellAgent, Network
from mesa.space import NetworkGrid

from calibration.errors import InputError
from terminal_sim.agents import Passenger, cannot_move


class AreaCell(Cell):
    """One area. Passengers come and go as they walk, and other agents as in any cell."""

    node: int
    """Its number in the network's `G`, and the `pos` of its agents."""

    def add_agent(self, agent: CellAgent) -> None:
        if isinstance(agent, Passenger):
            raise cannot_move(agent)
        super().add_agent(agent)
        agent.pos = self.node

    def remove_agent(self, agent: CellAgent) -> None:
        if isinstance(agent, Passenger):
            raise cannot_move(agent)
        super().remove_agent(agent)


def move_passenger(passenger: Passenger, cell: AreaCell | None) -> None:
    """Puts a passenger in the cell that they have walked to, or in none if they have left."""
    if passenger._mesa_cell is not None:
        Cell.remove_agent(passenger._mesa_cell, passenger)
    if cell is not None:
        Cell.add_agent(cell, passenger)
    passenger._mesa_cell = cell
    passenger.pos = None if cell is None else cell.node


class AreaNetwork(NetworkGrid, Network):
    """A `Network` with one cell for each area, keyed by the area's id.

    Mesa's renderers need an undirected `G` with numbered nodes. They take an agent's node from its cell's key
    in a `Network`, but from its `pos` in a `NetworkGrid`, so this is both. Cells keep the links' directions.
    """

    agents = Network.agents

    def __init__(self, areas: nx.DiGraph, random: Random) -> None:
        Network.__init__(self, areas, random=random, cell_klass=AreaCell, layout=dict(areas.nodes("pos")))
        self.G = nx.convert_node_labels_to_integers(areas.to_undirected(), label_attribute="id")
        for node, area in self.G.nodes("id"):
            self[area].node = node
            self.G.nodes[node]["agent"] = self[area]._agents  # where a `NetworkGrid` looks for them

    def _refuse_rebuilding(self, *cells: Cell) -> NoReturn:
        raise InputError(
            "Passengers walk by the study's areas and links, so the grid cannot be changed.",
            "Add areas, or add or close links, in a scenario.",
        )

    def _refuse_placing(self, agent: CellAgent, node_id: int | None = None) -> NoReturn:
        if isinstance(agent, Passenger):
            raise cannot_move(agent)
        raise InputError("This grid is made of cells.", "Make the agent a `CellAgent`, and set its `cell`.")

    add_cell = remove_cell = add_connection = remove_connection = _refuse_rebuilding
    place_agent = move_agent = remove_agent = _refuse_placing
