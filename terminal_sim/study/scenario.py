"""Scenario files, and what they do to the terminal itself."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from _plumbing.errors import InputError, choices
from terminal_sim.study import changes as kinds
from terminal_sim.study.documents import Format, Frozen, plain_name, read_with_lines, spelling
from terminal_sim.study.files import fingerprint
from terminal_sim.study.hours import Barrier, Opening, Retiming
from terminal_sim.study.layout import lay_out
from terminal_sim.study.parts import Facility
from terminal_sim.study.terminal import Terminal


class ScenarioFile(Frozen):
    format: Format = 1
    description: str = ""
    changes: tuple[kinds.Change, ...]


class Placed(NamedTuple):
    change: Frozen
    place: str
    """Its file and line."""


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
        areas = [one.add_area for one, _ in self.changes if isinstance(one, kinds.AddArea)]
        links = [one.add_link for one, _ in self.changes if isinstance(one, kinds.AddLink)]
        facilities = [one.add_facility for one, _ in self.changes if isinstance(one, kinds.AddFacility)]
        adding = (kinds.AddArea, kinds.AddLink, kinds.AddFacility)
        if not (places := [place for one, place in self.changes if isinstance(one, adding)]):
            return terminal
        with blaming(f"{places[0]}{' or a later addition' * (len(places) > 1)}"):
            return lay_out(terminal.amended(areas, links, facilities)).terminal

    def overrides(self, amended: Terminal, days: Sequence[date]) -> list[Opening | Retiming | Barrier]:
        """What it does to facilities and links, in its own order."""
        found: list[Opening | Retiming | Barrier] = []
        for change, place in self.changes:
            with blaming(place):
                found += _overrides(change, amended, days)
        return found


def read_scenario(path: Path, terminal: Terminal) -> Scenario:
    document, lines = read_with_lines(path, ScenarioFile)
    with blaming(str(path)):
        name = plain_name(path.stem)
    if name.casefold() == "baseline" and document.changes:
        raise InputError(f"{path}: the baseline is the terminal without changes. Rename the file.")
    changes = (Placed(one, f"{path}, line {lines['changes', n]}") for n, one in enumerate(document.changes))
    scenario = Scenario(name, document.description, tuple(changes), fingerprint(path))
    scenario.overrides(scenario.amend(terminal), [])  # a wrong name shows at once
    return scenario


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


def _overrides(
    change: Frozen, terminal: Terminal, days: Sequence[date]
) -> list[Opening | Retiming | Barrier]:
    if not isinstance(change, kinds.Close | kinds.Open | kinds.Resize | kinds.Service | kinds.CloseLink):
        return []
    spans = list(change.spans_s(days, terminal.timezone))
    match change:
        case kinds.Close():
            return [Opening(f.id, *span, 0) for f in _named(terminal, change.close, 0) for span in spans]
        case kinds.Open(servers=servers):
            return [
                Opening(f.id, *span, f.servers if servers is None else servers)
                for f in _named(terminal, change.open, servers)
                for span in spans
            ]
        case kinds.Resize(servers=servers):
            named = _named(terminal, change.resize, servers)
            return [Opening(f.id, *span, servers, "open") for f in named for span in spans]
        case kinds.Service():
            pair = (change.service_s or 0, change.factor or 0)
            return [
                Retiming(f.id, *span, *pair) for f in _named(terminal, change.service, 0) for span in spans
            ]
        case kinds.CloseLink():
            link = _link(terminal, change.close_link)
            return [Barrier(link, *span) for span in spans]


def _named(terminal: Terminal, names: Sequence[str], servers: int | None) -> list[Facility]:
    for name in names:
        if len(found := terminal.facilities_named(name)) > 1 and servers:
            raise ValueError(f"'{name}' holds {len(found)} facilities. List those that you mean.")
    return list({f.id: f for name in names for f in terminal.facilities_named(name)}.values())


def _link(terminal: Terminal, ends: tuple[str, str]) -> frozenset[str]:
    for link in terminal.links:
        if {spelling(link.start), spelling(link.end)} == set(map(spelling, ends)):
            return frozenset((link.start, link.end))
    pairs = [f"[{link.start}, {link.end}]" for link in terminal.links]
    raise ValueError(f"no link joins '{ends[0]}' and '{ends[1]}'. {choices('', pairs)}")
