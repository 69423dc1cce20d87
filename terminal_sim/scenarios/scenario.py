"""Scenario files, and what they do to the terminal itself."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Annotated, NamedTuple

from pydantic import Field

from calibration.errors import InputError, Place
from terminal_sim.domain.errors import choices, errors_at
from terminal_sim.domain.hours import Barrier, GroupRetiming, Override, Retiming
from terminal_sim.domain.layout import lay_out
from terminal_sim.domain.parts import Area, Facility, Link
from terminal_sim.domain.terminal import Terminal
from terminal_sim.domain.values import Format, Frozen, spelling
from terminal_sim.scenarios.changes import (
    AddArea,
    AddFacility,
    AddLink,
    Change,
    ChangeFacility,
    CloseLink,
    OfServers,
    Service,
)
from terminal_sim.scenarios.facility_changes import group_retimings, with_changed_facilities
from terminal_sim.scenarios.server_changes import facilities_meant, server_rules


class Cost(Frozen):
    """What an investment costs, in any one currency. A negative running cost is a saving."""

    capital: Annotated[float, Field(ge=0, le=1e15)] = 0
    """What it costs to build or buy."""
    life_years: Annotated[float, Field(ge=1, le=100)] = 15
    """The years over which that capital is repaid."""
    running_per_year: Annotated[float, Field(ge=-1e15, le=1e15)] = 0
    """What it costs to run each year. A negative number is a saving."""

    def capital_per_year(self, discount: float) -> float:
        """Returns the equal yearly payment that repays the capital over its life, with that interest."""
        if not discount:
            return self.capital / self.life_years
        return self.capital * discount / (1 - (1 + discount) ** -self.life_years)


class ScenarioFile(Frozen):
    """A scenario file: some changes to a study, and what they cost."""

    format: Format = 1
    """The version of the file's format."""
    description: str = ""
    """A sentence that says what happens, which the reports repeat."""
    cost: Cost | None = None
    """What the changes cost. With it, `whatif` ranks the scenarios as investments."""
    changes: tuple[Change, ...]
    """The changes, in the order in which they are made."""


class ListedChange(NamedTuple):
    """A change, and where it was listed."""

    change: Frozen
    place: Place
    scenario: str
    """The name of the scenario that it came from, which may since have been combined with others."""

    def overrides(self, terminal: Terminal, days: Sequence[date]) -> list[Override | Retiming | Barrier]:
        """Return what the change does to facilities and links on those days."""
        change = self.change
        if not isinstance(change, OfServers | Service | CloseLink):
            return []
        spans_s = list(change.spans_s(days, terminal.timezone))
        with errors_at(self.place):
            match change:
                case Service(groups=groups) if groups:  # these have no times: see `Scenario.group_retimings`
                    return []
                case Service():
                    pair = (change.service_s or 0, change.factor or 0)
                    named = facilities_meant(terminal, change.service)
                    return [Retiming(facility.id, *span, *pair) for facility in named for span in spans_s]
                case CloseLink():
                    link = _link(terminal, change.close_link)
                    return [Barrier(link, *span) for span in spans_s]
                case _:
                    return [
                        Override(tuple(f.id for f in facilities), *span, servers, effect, self.scenario)
                        for facilities, servers, effect in server_rules(change, terminal)
                        for span in spans_s
                    ]


@dataclass(frozen=True)
class Scenario:
    name: str = "baseline"
    description: str = ""
    changes: tuple[ListedChange, ...] = ()
    sha256: str = ""
    costs: tuple[Cost, ...] = ()
    """One for each of its files that states a cost."""

    def amend(self, terminal: Terminal) -> Terminal:
        """Returns the terminal with all that the scenario adds, and with its changes to facilities' keys."""
        terminal = self._with_additions(terminal)
        last_place = None
        for change, place, _ in self.changes:
            if isinstance(change, ChangeFacility):
                last_place = place
                with errors_at(place):
                    terminal = with_changed_facilities(terminal, change)
        if last_place:  # only now, since one change may let in those whom another has barred
            with errors_at(last_place):
                lay_out(terminal)
        return terminal

    def group_retimings(self, amended: Terminal) -> list[GroupRetiming]:
        """Return what it does to the service times of groups."""
        retimings = []
        for change, place, _ in self.changes:
            if isinstance(change, Service) and change.groups:
                with errors_at(place):
                    retimings += group_retimings(amended, change)
        return retimings

    @property
    def additions(self) -> tuple[list[Area], list[Link], list[Facility]]:
        changes = [listed.change for listed in self.changes]
        areas = [change.add_area for change in changes if isinstance(change, AddArea)]
        links = [change.add_link for change in changes if isinstance(change, AddLink)]
        facilities = [change.add_facility for change in changes if isinstance(change, AddFacility)]
        return areas, links, facilities

    def _with_additions(self, terminal: Terminal) -> Terminal:
        adding = (AddArea, AddLink, AddFacility)
        if not (places := [listed.place for listed in self.changes if isinstance(listed.change, adding)]):
            return terminal
        place = places[0] if len(places) == 1 else Place(f"{places[0]} or a later addition")
        with errors_at(place):
            return lay_out(terminal.amended(*self.additions)).terminal

    def overrides(self, amended: Terminal, days: Sequence[date]) -> list[Override | Retiming | Barrier]:
        """Return what it does to facilities and links, in its own order."""
        return [override for listed in self.changes for override in listed.overrides(amended, days)]


def combined(scenarios: Sequence[Scenario]) -> Scenario:
    """Returns one scenario that makes the changes of each in turn."""
    if len(scenarios) == 1:
        return scenarios[0]
    return Scenario(
        name="+".join(scenario.name for scenario in scenarios),
        description=" ".join(
            f"{scenario.description.rstrip('.') or scenario.name}." for scenario in scenarios
        ),
        changes=tuple(change for scenario in scenarios for change in scenario.changes),
        sha256=hashlib.sha256("".join(scenario.sha256 for scenario in scenarios).encode()).hexdigest(),
        costs=tuple(cost for scenario in scenarios for cost in scenario.costs),
    )


def _link(terminal: Terminal, ends: tuple[str, str]) -> frozenset[str]:
    for link in terminal.links:
        if {spelling(link.start), spelling(link.end)} == set(map(spelling, ends)):
            return frozenset((link.start, link.end))
    pairs = [f"[{link.start}, {link.end}]" for link in terminal.links]
    raise InputError(f"no link joins '{ends[0]}' and '{ends[1]}'.", choices("", pairs))
