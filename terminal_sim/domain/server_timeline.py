"""The servers of some facilities over time, as their hours, a plan and a scenario's changes leave them."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from terminal_sim.domain.hours import Opening, Override, is_among
from terminal_sim.domain.parts import Facility
from terminal_sim.domain.steps import Steps, edges_s


class ServerTimeline:
    """The servers of some facilities, as matrices by [facility, stretch of time]."""

    def __init__(
        self, facilities: Sequence[Facility], openings: Sequence[Opening], overrides: Sequence[Override]
    ) -> None:
        self._facilities = facilities
        self._rows = {facility.id: row for row, facility in enumerate(facilities)}
        layers: list[Opening | Override] = [*openings, *overrides]
        self._moments_s = edges_s((layer.start_s, layer.end_s) for layer in layers).tolist()
        at_other_times = [facility.servers if facility.open is None else 0 for facility in facilities]
        self._servers = np.outer(at_other_times, np.ones(len(self._moments_s), int))
        self._made_for = np.full(self._servers.shape, "", object)
        """The scenario for which the opening plan's number was chosen, if any."""
        for opening in openings:
            self._add(opening)
        self._planned = self._servers.copy()
        self._sizes = np.maximum([facility.servers for facility in facilities], self._servers.max(axis=1))
        self._before_resizing = self._servers.copy()
        """What a `resize` starts from, so that a later one replaces an earlier."""
        self._is_outside_hours = np.zeros(self._servers.shape, bool)

    def open_outside_hours(self) -> None:
        """Give each facility its usual servers wherever it is shut."""
        self._is_outside_hours = self._servers == 0
        usual = np.array([[facility.servers] for facility in self._facilities])
        self._servers = np.where(self._is_outside_hours, usual, self._servers)
        self._before_resizing = self._servers.copy()

    def apply(self, override: Override) -> None:
        """Make one of a scenario's changes, but open no more than a plan that was made for it."""
        rows = [self._rows[facility] for facility in override.facilities]
        columns = self._columns(override.start_s, override.end_s)
        if override.effect == "limit":
            for servers in (self._servers, self._before_resizing):
                self._limit(servers, override, rows, columns)
            return
        cells = (rows[0], columns)
        within_plan = np.minimum(self._planned[cells], override.servers)
        wanted = np.where(self._is_planned_for(override, *cells), within_plan, override.servers)
        before = self._before_resizing[cells]
        if override.effect == "set":
            self._servers[cells] = self._before_resizing[cells] = wanted
            self._is_outside_hours[cells] = False
        elif override.effect == "set while open":
            self._servers[cells] = self._before_resizing[cells] = np.where(before > 0, wanted, 0)
        elif override.servers < self._sizes[rows[0]]:
            self._servers[cells] = np.minimum(before, wanted)
        else:
            self._servers[cells] = np.where(before > 0, wanted, 0)

    def steps(self) -> dict[str, Steps]:
        """Return the servers by facility id."""
        changes = np.diff(self._servers, prepend=-1) != 0
        moments_s = np.array(self._moments_s)
        return {
            facility: (moments_s[changes[row]], self._servers[row, changes[row]])
            for facility, row in self._rows.items()
        }

    def _add(self, opening: Opening) -> None:
        cells = (self._rows[opening.facility], self._columns(opening.start_s, opening.end_s))
        if opening.only_where_closed:
            self._servers[cells] = np.where(self._servers[cells] > 0, self._servers[cells], opening.servers)
        else:
            self._servers[cells] = opening.servers
            self._made_for[cells] = opening.for_scenario

    def _columns(self, start_s: float, end_s: float) -> slice:
        return slice(bisect_left(self._moments_s, start_s), bisect_left(self._moments_s, end_s))

    def _is_planned_for(self, override: Override, row: int, columns: slice) -> np.ndarray:
        """Return by column whether the opening plan was made for the change's scenario."""
        scenarios = self._made_for[row, columns]
        return np.array([bool(names) and is_among(override.scenario, names) for names in scenarios], bool)

    def _limit(self, servers: np.ndarray, override: Override, rows: list[int], columns: slice) -> None:
        """Lower a part of `servers` to the limit. A plan that was made for it has shared it out already."""
        wanted = servers[rows, columns]
        most = override.servers
        if len(rows) > 1:
            facilities = [self._facilities[row] for row in rows]
            outside_hours = np.where(self._is_outside_hours[rows, columns], wanted, 0)
            is_planned = np.all([self._is_planned_for(override, row, columns) for row in rows], axis=0)
            for column in np.flatnonzero((wanted.sum(axis=0) > most) & ~is_planned):
                first = _shares(facilities, wanted[:, column] - outside_hours[:, column], most)
                wanted[:, column] = first + _shares(facilities, outside_hours[:, column], most - first.sum())
        servers[rows, columns] = np.minimum(wanted, most)


def _shares(facilities: Sequence[Facility], wanted: np.ndarray, most: int) -> np.ndarray:
    """Return how many of its servers each facility keeps when only so many may be open in all.

    As far as the number allows, each keeps one, those that everyone may use first. The rest go in proportion
    to what is wanted, by the Sainte-Laguë method.
    """
    wanted_at_most = np.minimum(wanted, most)
    owners = np.repeat(np.arange(len(facilities)), wanted_at_most)
    ranks = np.concatenate([np.arange(count) for count in wanted_at_most])
    is_further = ranks > 0
    is_reserved = np.array([bool(facility.only_for) for facility in facilities])[owners] & ~is_further
    quotients = wanted[owners] / (2 * ranks + 1)
    kept = np.lexsort((-quotients, is_reserved, is_further))[:most]
    return np.bincount(owners[kept], minlength=len(facilities))
