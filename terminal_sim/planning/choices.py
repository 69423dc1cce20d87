"""The facilities between which passengers choose, and the pools that those choices join them into."""

from collections.abc import Iterable

import networkx as nx

type Choice = tuple[int, ...]
"""The facilities between which some passengers may choose."""


def pools_among(choices: Iterable[Choice]) -> list[tuple[int, ...]]:
    """Returns the sets of facilities whose queues spill into each other, in the terminal's order."""
    sharing = nx.Graph()
    for choice in choices:
        nx.add_path(sharing, choice)
    return sorted(tuple(sorted(facilities)) for facilities in nx.connected_components(sharing))
