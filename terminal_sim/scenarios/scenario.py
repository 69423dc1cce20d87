"""Scenario files, and what they do to the terminal itself."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from pydantic import ValidationError

from calibration.errors import InputError, choices
from terminal_sim.domain.hours import Barrier, Override, Retiming
from terminal_sim.domain.layout import lay_out
from terminal_sim.domain.terminal import Terminal
from terminal_sim.domain.values import Format, Frozen, spelling
from terminal_sim.scenarios import changes as kinds
from terminal_sim.scenarios.server_changes import facilities_meant, server_rules


class ScenarioFile(Frozen):
    format: Format = 1
    description: str = ""
    changes: tuple[kinds.Change, ...]


class Placed(NamedTuple):
    change: Frozen
    place: str
    """Its file and line."""
    scenario: str
    """The name of the scenario that it came from, which may since have been combined with others."""

    def overrides(self, terminal: Terminal, days: Sequence[date]) -> list[Override | Retiming | Barrier]:
        """Return what the change does to facilities and links on those days."""
        change = self.change
        if not isinstance(change, kinds.OfServers | kinds.Service | kinds.CloseLink):
            return []
        spans_s = list(change.spans_s(days, terminal.timezone))
        with blaming(self.place):
            match change:
                case kinds.Service():
                    pair = (change.service_s or 0, change.factor or 0)
                    named = facilities_meant(terminal, change.service)
                    return [Retiming(facility.id, *span, *pair) for facility in named for span in spans_s]
                case kinds.CloseLink():
                    link = _link(terminal, change.close_link)
                    return [Barrier(link, *span) for span in spans_s]
                case _:
                    return [
                        Override(tuple(f.id for f in facilities), *span, servers, effect, self.scenario)
                        for facilities, servers, effect in server_rules(change, terminal)
                        for span in spans_s
                    ]


@contextmanager
def blaming(place: str) -> Iterator[None]:
    try:
        yield
    except ValidationError as invalid:
        raise InputError(f"{place}: {invalid.errors()[0]['ctx']['error']}") from None
    except ValueError as error:
        raise InputError(f"{place}: {error}") from None


@dataclass(frozen=True)
class Scenario:
    name: str = "baseline"
    description: str = ""
    changes: tuple[Placed, ...] = ()
    sha256: str = ""

    def amend(self, terminal: Terminal) -> Terminal:
        """With the areas, links and facilities that it adds."""
        changes = [placed.change for placed in self.changes]
        areas = [change.add_area for change in changes if isinstance(change, kinds.AddArea)]
        links = [change.add_link for change in changes if isinstance(change, kinds.AddLink)]
        facilities = [change.add_facility for change in changes if isinstance(change, kinds.AddFacility)]
        adding = (kinds.AddArea, kinds.AddLink, kinds.AddFacility)
        if not (places := [placed.place for placed in self.changes if isinstance(placed.change, adding)]):
            return terminal
        with blaming(f"{places[0]}{' or a later addition' * (len(places) > 1)}"):
            return lay_out(terminal.amended(areas, links, facilities)).terminal

    def overrides(self, amended: Terminal, days: Sequence[date]) -> list[Override | Retiming | Barrier]:
        """Return what it does to facilities and links, in its own order."""
        return [override for placed in self.changes for override in placed.overrides(amended, days)]


def combined(scenarios: Sequence[Scenario]) -> Scenario:
    """The changes of one after those of the other."""
    if len(scenarios) == 1:
        return scenarios[0]
    return Scenario(
        name="+".join(one.name for one in scenarios),
        description=" ".join(f"{one.description.rstrip('.') or one.name}." for one in scenarios),
        changes=tuple(change for one in scenarios for change in one.changes),
        sha256=hashlib.sha256("".join(one.sha256 for one in scenarios).encode()).hexdigest(),
    )


def _link(terminal: Terminal, ends: tuple[str, str]) -> frozenset[str]:
    for link in terminal.links:
        if {spelling(link.start), spelling(link.end)} == set(map(spelling, ends)):
            return frozenset((link.start, link.end))
    pairs = [f"[{link.start}, {link.end}]" for link in terminal.links]
    raise ValueError(f"no link joins '{ends[0]}' and '{ends[1]}'. {choices('', pairs)}")
