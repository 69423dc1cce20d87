"""Which counts can tell a zone's demand."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import networkx as nx
import numpy as np

from terminal_sim.domain.counts import Counts
from terminal_sim.domain.demand import ShowUp
from terminal_sim.domain.flights import Flight
from terminal_sim.domain.routing import limits_of
from terminal_sim.domain.study import Study
from terminal_sim.engine.state import NEVER


@dataclass(frozen=True, eq=False)
class Catchment:
    """Zones, and the counted areas through which all of their passengers in one stage pass, and no others."""

    stage: str
    zones: tuple[str, ...]
    areas: tuple[str, ...]
    counts: Counts
    flights: list[Flight]
    shares: np.ndarray
    """By flight, the share of its passengers who take the stage."""
    own_curves: list[tuple[ShowUp, np.ndarray]]
    """The show-up curves that some of those have of their own, each with their part of `shares`."""

    @property
    def name(self) -> str:
        return f"Zone {', '.join(zone or '(none)' for zone in self.zones)}" if any(self.zones) else "Demand"

    @property
    def total_name(self) -> str:
        """For the sum of its areas' counts."""
        if not any(self.zones):
            return f"(all {self.stage})"
        return f"({self.name[0].lower()}{self.name[1:]}, {self.stage})"

    @property
    def by_area(self) -> np.ndarray:
        """[area, interval], with zero for closed and NaN for a gap."""
        rows = [self.counts.areas.index(area) for area in self.areas]
        return self.counts.known[rows]

    @property
    def totals(self) -> np.ndarray:
        return self.by_area.sum(axis=0)


def find_catchments(study: Study, observed: Sequence[Counts]) -> list[Catchment]:
    """Returns the catchments that share no zone, and together count the most passengers.

    Of equals, the earlier stage is taken.
    """
    from scipy.optimize import milp  # slow to import, and a plain run needs none

    terminal = study.terminal
    found = []
    for stage in terminal.queue_stages:
        if stage in terminal.stages_of("arriving"):  # no show-up curve describes its counts
            continue
        mixed = {facility.area for facility in terminal.facilities if facility.kind != stage.process}
        for zones, areas in _zones_sharing_areas(study, stage.id, stage.process):
            for counts in observed:
                if counts.measure == "throughput" and set(areas) <= set(counts.areas) - mixed:
                    flights = [f for f in study.flights if f.zone in zones and not f.is_arrival]
                    found.append(
                        Catchment(stage.id, zones, areas, counts, flights, *_takers(study, stage.id, flights))
                    )
    found = [catchment for catchment in found if catchment.shares.any() and np.nansum(catchment.totals) > 0]
    if not found:
        return []
    every_zone = sorted({zone for catchment in found for zone in catchment.zones})
    holds = [[zone in catchment.zones for catchment in found] for zone in every_zone]
    worth = [_assumed_passengers(study, catchment) - 1e-3 * rank for rank, catchment in enumerate(found)]
    best = milp(-np.array(worth), integrality=1, constraints=(holds, 0, 1), options={"mip_rel_gap": 0})
    return [catchment for catchment, is_taken in zip(found, best.x > 0.5, strict=True) if is_taken]


def calls_for_fit(study: Study, catchment: Catchment) -> bool:
    """Returns whether demand should be fitted: to several days, or to one whose total is not as assumed."""
    seen = ~np.isnan(catchment.totals)
    if len(np.unique(catchment.counts.bins.days[seen])) > 1:
        return True
    assumed = _assumed_passengers(study, catchment)
    return bool(abs(np.nansum(catchment.totals) - assumed) > 4 * np.sqrt(assumed))


def _assumed_passengers(study: Study, catchment: Catchment) -> float:
    return float(catchment.shares @ [study.assumed_passengers([flight]) for flight in catchment.flights])


def _takers(
    study: Study, stage: str, flights: Sequence[Flight]
) -> tuple[np.ndarray, list[tuple[ShowUp, np.ndarray]]]:
    """Returns a catchment's `shares` and `own_curves`."""
    index = study.terminal.stage_index[stage]
    rows = {flight.id: row for row, flight in enumerate(flights)}
    mix = cache(study.layout.population.mix)
    shares = np.zeros(len(flights))
    curves: dict[int, tuple[ShowUp, np.ndarray]] = {}
    for cohort in study.cohorts:
        if (row := rows.get(cohort.flight.id)) is None:
            continue
        for passengers, share in mix(cohort.market, cohort.trait_shares):
            if index in passengers.stages:
                shares[row] += cohort.share * share
                if curve := passengers.show_up:
                    if id(curve) not in curves:
                        curves[id(curve)] = (curve, np.zeros(len(flights)))
                    curves[id(curve)][1][row] += cohort.share * share
    return shares, list(curves.values())


def _zones_sharing_areas(
    study: Study, stage: str, process: str
) -> list[tuple[tuple[str, ...], tuple[str, ...]]]:
    terminal = study.terminal
    uses = nx.Graph()
    cohorts = (cohort for cohort in study.cohorts if cohort.outbound)
    for zone, market, limits in {(own.flight.zone, own.market, limits_of(terminal, own)) for own in cohorts}:
        for passengers, _ in study.layout.population.mix(market):
            if terminal.stage_index[stage] in passengers.stages:
                onward_s = study.layout.route(passengers, limits).onward_s
                areas = [
                    terminal.facilities[f].area for f in terminal.of_kind(process) if onward_s[f] < NEVER
                ]
                uses.add_edges_from((("zone", zone), ("area", area)) for area in areas)

    def names(group: set[tuple[str, str]], role: str) -> tuple[str, ...]:
        return tuple(sorted(name for its_role, name in group if its_role == role))

    return sorted((names(group, "zone"), names(group, "area")) for group in nx.connected_components(uses))
