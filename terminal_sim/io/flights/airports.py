"""Airports by their codes: which cells name ours, and in which country another lies."""

import re
from collections.abc import Iterable
from functools import cache
from zoneinfo import ZoneInfo

import airportsdata

from terminal_sim.io.profiles.words import squeeze


def names_airport(cell: str, airport: str) -> bool:
    """Returns whether a cell such as ZRH, LSZH or Zurich (ZRH) names the terminal's `airport`."""
    if not airport:
        return False
    if squeeze(cell) == squeeze(airport):
        return True
    town = re.sub(r"\(.*?\)", "", cell)
    if squeeze(town) == squeeze(airport):
        return True
    return bool(_codes_in(cell) & _codes_in(airport))


def cells_naming(cells: Iterable[str], airport: str) -> set[str]:
    """Returns those of some cells that name the terminal's `airport`."""
    return {cell for cell in set(cells) if names_airport(cell, airport)}


def country_of(cell: str) -> str:
    """Returns the ISO code of the country of the airport whose code a cell holds, or "" if it is unknown."""
    airport = _airport_in(cell)
    return airport["country"] if airport else ""


@cache
def time_zone_of(cell: str) -> ZoneInfo | None:
    """Returns the time zone of the airport whose code a cell holds, if it is known."""
    airport = _airport_in(cell)
    return ZoneInfo(airport["tz"]) if airport else None


def _airport_in(cell: str) -> airportsdata.Airport | None:
    """The list of airports takes a fifth of a second to load, which a cell without a code does not need."""
    return next((_by_iata()[code] for code in sorted(_codes_in(cell)) if code in _by_iata()), None)


def _codes_in(text: str) -> set[str]:
    """Returns the codes that stand alone, in brackets or beside a dash or slash, with ICAO's as IATA's."""
    parts = [part.strip() for part in re.split(r"[()\[\]/,:]| - ", text)]
    if len(parts) == 1:
        parts = [parts[0].upper()]
    if not any(re.fullmatch("[A-Z]{3,4}", part) for part in parts) and not text.isupper():
        parts = text.split()  # as in Zurich ZRH
    codes = {part for part in parts if re.fullmatch("[A-Z]{3,4}", part)}
    return codes | {_iata_by_icao().get(code, code) for code in codes if len(code) == 4}


@cache
def _by_iata() -> dict[str, airportsdata.Airport]:
    return airportsdata.load("IATA")


@cache
def _iata_by_icao() -> dict[str, str]:
    return {airport["icao"]: code for code, airport in _by_iata().items()}
