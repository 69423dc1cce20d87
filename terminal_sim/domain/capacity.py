"""How many servers each facility has, and how fast they are, moment by moment.

Three layers decide the servers, and each overrides the one before it: a facility's own hours, the opening
plan, and the scenario's changes in their order.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from terminal_sim.domain.clock import TimeBins
from terminal_sim.domain.hours import Opening, Override, is_among
from terminal_sim.domain.parts import Facility
from terminal_sim.domain.study import Study

type Steps = tuple[np.ndarray, np.ndarray]
"""The moments at which a number changes, the first being minus infinity, and the number from then on."""


def capacities(study: Study) -> list[Steps]:
    """Return the servers that are open at each facility."""
    return most_servers(study, keep_hours=True)


def most_servers(study: Study, *, keep_hours: bool, keep_openings: bool = True) -> list[Steps]:
    """Return the most servers that each facility may open. The scenario's closures and limits always hold.

    Facilities with a limit in common each get their share of it, so all may open their most at once.

    Args:
        keep_hours: Whether a facility stays shut outside its hours. If not, it may open its usual servers.
        keep_openings: Whether the study's opening plan holds. If not, the terminal file's hours do.
    """
    study = study if keep_openings else replace(study, openings=())
    steps: dict[str, Steps] = {}
    for facilities, openings, overrides in _groups(study):
        timeline = _Timeline(facilities, openings, overrides)
        if not keep_hours:
            timeline.open_outside_hours()
        for override in overrides:
            timeline.apply(override)
        steps |= timeline.steps()
    return [steps[facility.id] for facility in study.terminal.facilities]


def with_plan(study: Study, plan: Iterable[Opening]) -> Study:
    """Return the study with a plan that was made for its scenario, which then opens no more than the plan."""
    scenarios = "+".join(dict.fromkeys(override.scenario for override in study.overrides))
    marked = (opening._replace(for_scenario=scenarios) for opening in plan)
    return replace(study, openings=(*study.openings, *marked))


def service_times(study: Study, facility: str) -> Steps:
    """Return pairs of numbers: the service time is the first plus the second times the usual one."""
    retimings = [retiming for retiming in study.retimings if retiming.facility == facility]
    moments_s = _edges_s((retiming.start_s, retiming.end_s) for retiming in retimings)
    pairs = np.tile([0.0, 1.0], (len(moments_s), 1))
    for retiming in retimings:
        covered = slice(*np.searchsorted(moments_s, [retiming.start_s, retiming.end_s]))
        pairs[covered] = pairs[covered] * retiming.factor + [retiming.service_s, 0]
    return moments_s, pairs


def at(steps: Steps, moments_s: np.ndarray) -> np.ndarray:
    return steps[1][np.searchsorted(steps[0], moments_s, "right") - 1]


def peak(steps: Steps, start_s: float, end_s: float) -> int:
    """Return the largest number from one moment until another."""
    first = np.searchsorted(steps[0], start_s, "right") - 1
    return int(steps[1][first : np.searchsorted(steps[0], end_s)].max())


def over_intervals(steps: Steps, bins: TimeBins) -> tuple[np.ndarray, np.ndarray]:
    """Returns the mean number and the least in each interval."""
    inside = steps[0][(bins.start_s < steps[0]) & (steps[0] < bins.end_s)]
    moments_s = np.union1d(bins.starts_s, inside)
    numbers = at(steps, moments_s)
    firsts = np.searchsorted(moments_s, bins.starts_s)
    means = np.add.reduceat(numbers * np.diff(moments_s, append=bins.end_s), firsts) / bins.step_s
    return means, np.minimum.reduceat(numbers, firsts)


def _groups(study: Study) -> Iterator[tuple[list[Facility], list[Opening], list[Override]]]:
    """Yield each facility with what decides its servers. Those that share any limit come as one group."""
    terminal, days = study.terminal, study.days
    sharing = {name for each in study.overrides if len(each.facilities) > 1 for name in each.facilities}

    def group_of(facility: str) -> str | None:
        return None if facility in sharing else facility

    facilities: dict[str | None, list[Facility]] = defaultdict(list)
    openings: dict[str | None, list[Opening]] = defaultdict(list)
    overrides: dict[str | None, list[Override]] = defaultdict(list)
    for facility in terminal.facilities:
        facilities[group_of(facility.id)].append(facility)
        for window in facility.open or ():
            servers = facility.servers if window.servers is None else window.servers
            spans_s = window.spans_s(days, terminal.timezone)
            openings[group_of(facility.id)] += [Opening(facility.id, *span, servers) for span in spans_s]
    for opening in study.openings:
        openings[group_of(opening.facility)].append(opening)
    for override in study.overrides:
        overrides[group_of(override.facilities[0])].append(override)
    for group, members in facilities.items():
        yield members, openings[group], overrides[group]


class _Timeline:
    """The servers of some facilities, as matrices by [facility, stretch of time]."""

    def __init__(
        self, facilities: Sequence[Facility], openings: Sequence[Opening], overrides: Sequence[Override]
    ) -> None:
        self._facilities = facilities
        self._rows = {facility.id: row for row, facility in enumerate(facilities)}
        layers: list[Opening | Override] = [*openings, *overrides]
        self._moments_s = _edges_s((layer.start_s, layer.end_s) for layer in layers)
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
        return {
            facility: (self._moments_s[changes[row]], self._servers[row, changes[row]])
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
        return slice(*np.searchsorted(self._moments_s, [start_s, end_s]))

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


def _edges_s(spans_s: Iterable[tuple[float, float]]) -> np.ndarray:
    """Return the moments that begin each stretch of time between the spans' ends, from minus infinity."""
    moments_s = np.unique([-np.inf, *(moment_s for span in spans_s for moment_s in span)])
    return moments_s[moments_s < np.inf]
