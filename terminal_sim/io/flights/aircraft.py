"""Seats by type of aircraft, for schedules that give none."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from terminal_sim.domain.flights import MAX_SEATS
from terminal_sim.io.bundled import BUNDLED
from terminal_sim.io.profiles.words import Words, squeeze
from terminal_sim.io.tabular.cells import numbers
from terminal_sim.io.tabular.reading import read_table

BUNDLED_TYPES = BUNDLED / "aircraft.csv"

_PREFIXES = {
    r"airbus(industrie)?a?|(?=3\d\w|22\d)": "a",
    r"boeingb?|(?=7\d\w|7m\w)": "b",
    r"(embraer)?(erj|emb|rj|e)?(?=1(20|35|40|45|70|75|90|95))": "e",
    r"(bombardier|canadair|mitsubishi)*(regionaljet(crj)?|crj)": "crj",
    r"(bombardier|dehavilland(canada)?)*(dhc8|dash8)+q?": "dash8",
    r"beech(craft)?": "beech",
    r"bombardier|dehavilland(canada)?|comac|mcdonnelldouglas|aerospatiale(alenia)?|fairchild": "",
}
"""The ways to start a type's name, and the one start that stands for them. Makers keep different letters."""

_REMARKS = re.compile(
    r"\(.*?\)|\b(with|winglets?|sharklets?|scimitar|wl|passenger|pax|dreamliner|xwb|series)\b|ceo\b|(?<=00)/\d00\w*"
)
_RANGE_LETTERS = re.compile(r"(?<=\d)\W*(er|lr|ulr|xr|ar|sr|std|igw|ng|nextgen|w)\W*$")
_SUBSERIES = re.compile(r"(?P<family>.*\d)[- ](?P<series>10|\d)\w\w(?P<neo>n[xy]?)?[aerx]?")
"""A319-112 and 737-8AS name an engine or a customer in the last two places. A320-251N is a neo."""
_FREIGHTER = re.compile(r"cargo|freight|(00r?|747-?8|777|md-?11)\W*(er|lr)?\W*(f|bcf|bdsf|sf|pf|p2f)\b")


class AircraftType(NamedTuple):
    name: str
    seats: int
    """0 for a freighter, a bus or a train, which bring no passengers to the terminal."""


class AircraftTypes:
    """A study's table of types, over the bundled one.

    The bundled table knows the types that the study's lacks, and further spellings of those that it has.
    """

    def __init__(self, path: Path) -> None:
        self._bundled = _bundled_types()
        self._own = self._bundled if path == BUNDLED_TYPES else _read_types(path)
        self._own_by_bundled: dict[AircraftType, AircraftType] = {}
        for spelling, own in self._own.items():
            if spelling in self._bundled:
                self._own_by_bundled.setdefault(self._bundled[spelling], own)

    def find(self, name: str) -> AircraftType | None:
        """Returns the type that an IATA code, an ICAO code or a name stands for, if it is known."""
        for spelling in _spellings(name):
            if spelling in self._own:
                return self._own[spelling]
            if bundled := self._bundled.get(spelling):
                return self._own_by_bundled.get(bundled, bundled)
        return None


def is_aircraft(name: str) -> bool:
    """Returns whether the bundled table knows a code or a name."""
    return any(spelling in _bundled_types() for spelling in _spellings(name))


@cache
def _bundled_types() -> dict[str, AircraftType]:
    return _read_types(BUNDLED_TYPES)


def _read_types(path: Path) -> dict[str, AircraftType]:
    """Reads the columns `aircraft`, where | separates a type's names, and `seats`, by spelling."""
    table = read_table(path, Words({"aircraft": ["aircraft", "type"], "seats": ["seats"]}))
    table.require("aircraft")
    table.require("seats")
    types: dict[str, AircraftType] = {}
    standardised: dict[str, AircraftType] = {}
    for record, seats in enumerate(numbers(table, "seats", 0, MAX_SEATS)):
        if not seats.is_integer():
            raise table.error(record, "seats must be a whole number. Fill it in.")
        names = [name.strip() for name in table.cells("aircraft")[record].split("|")]
        aircraft = AircraftType(names[0], int(seats))
        for name in filter(None, names):
            if types.setdefault(squeeze(name), aircraft).seats != seats:
                raise table.error(record, f"'{name}' is in an earlier row too. Keep one.")
            standardised.setdefault(_standardised(name), aircraft)
    return types | {
        spelling: aircraft for spelling, aircraft in standardised.items() if spelling not in types
    }


def _spellings(name: str) -> Iterator[str]:
    """Yields what a name may be listed under, from the most exact to the most general."""
    name = re.sub(r"^(\d+)\.0+$", r"\1", name)  # as spreadsheets may write 320
    yield squeeze(name)
    if _FREIGHTER.search(name.casefold()):
        yield "freighter"
        return
    plain = _REMARKS.sub("", name.casefold()).strip()
    yield squeeze(plain)
    yield _standardised(plain)
    plain = _RANGE_LETTERS.sub("", plain)
    yield _standardised(plain)
    if match := _SUBSERIES.fullmatch(plain):
        yield _standardised(match["family"] + ("neo" if match["neo"] else f"{match['series']}00"))


def _standardised(name: str) -> str:
    """Returns what Airbus A320, A-320 and 320 share."""
    squeezed = squeeze(name)
    for pattern, prefix in _PREFIXES.items():
        if match := re.match(pattern, squeezed):
            return prefix + squeezed[match.end() :]
    return squeezed
