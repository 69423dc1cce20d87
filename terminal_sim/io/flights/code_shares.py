"""Code shares: one aircraft that a schedule lists under the flight numbers of several airlines."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from terminal_sim.io.flights.columns import sample
from terminal_sim.io.flights.directions import MOVEMENT
from terminal_sim.io.flights.movements import far_ends
from terminal_sim.io.profiles.words import is_blank, squeeze
from terminal_sim.io.tabular.tables import Table

MOST_COINCIDENCES = 0.05
"""Up to this share of flights may by chance have the time, destination and size of another airline's."""

_MARKS = ("operating_flight", "operating_airline", "code_share", "registration")
_SIZES = ("seats", "aircraft", "passengers")
_DETAILS = (*_SIZES, "gate", "delay_min", "actual_departure", "ata", "eta")
_FLIGHT = re.compile(r"\b([A-Z]{2,3}|[A-Z]\d|\d[A-Z]) ?0*(\d{1,4}[A-Z]?)\b", re.IGNORECASE)


class _Listing(NamedTuple):
    """What one row says about the aircraft that flies it."""

    record: int
    name: str
    airline: str
    operating_flight: str
    operating_airline: str
    other_names: frozenset[str]
    is_flagged: bool
    destination: str
    """An arrival's is its origin."""
    registration: str
    details: tuple[str, ...]

    @property
    def is_marketed(self) -> bool:
        """Returns whether the row says that another airline flies it."""
        has_other_number = self.operating_flight not in ("", self.name)
        return self.is_flagged or has_other_number or self.operating_airline != self.airline


def find_code_shares(
    table: Table, names: Sequence[str], times: Sequence[datetime]
) -> tuple[Table, list[bool]]:
    """Returns the table with a notice if need be, and the rows that repeat another row's aircraft.

    Of each aircraft the operating flight counts or, if the file does not list that, its first code share.
    """
    listings = _listings(_with_operating_flag_as_code_share(table), names)
    by_time = defaultdict(list)
    for listing, time, direction in zip(listings, times, table.cells(MOVEMENT), strict=True):
        by_time[time.timestamp(), direction].append(listing)
    repeats = [False] * len(table)
    lookalikes = [False] * len(table)
    for group in by_time.values():
        counted: list[_Listing] = []
        for listing in sorted(group, key=_precedence):
            others = [other for other in counted if other.name != listing.name]
            if any(_is_same_aircraft(listing, other) for other in others):
                repeats[listing.record] = True
            else:
                lookalikes[listing.record] = any(_looks_alike(listing, other) for other in others)
                counted.append(listing)
    is_asked = _ask_about_unread(table, list(by_time.values()))
    if table.profile.code_shares == "once":
        return table, [is_repeat or is_alike for is_repeat, is_alike in zip(repeats, lookalikes, strict=True)]
    is_marked = any(repeats) or any(sample(table.cells(column)) for column in _MARKS)
    if not any(lookalikes) or is_asked or table.profile.code_shares:
        return table, repeats
    rows = table.rows_of(lookalikes)
    cause = f"some flights have the time, destination and size of another airline's: row {rows}."
    if is_marked or sum(lookalikes) <= MOST_COINCIDENCES * len(table):
        remedy = "All are counted. If they are code shares, write 'code_shares: once' in the import profile."
        return table.noting(f"{cause} {remedy}"), repeats
    cause += " They may be code shares, which count once."
    table.ask(cause, ("code_shares",), ["once", "separate"], "once", record=lookalikes.index(True))
    return table, repeats


def _with_operating_flag_as_code_share(table: Table) -> Table:
    """A column Operating flight may hold yes and no, and not the flights' names."""
    cells = table.cells("operating_flight")
    if any(re.search(r"[2-9]|\w ?\d", cell.removesuffix(".0")) for cell in sample(cells)) or not sample(
        cells
    ):
        return table
    flags = ["yes" if meaning == "no" else "" for meaning in table.meanings("operating_flight")]
    return table.with_columns(operating_flight=[""] * len(table), code_share=flags)


def _precedence(listing: _Listing) -> tuple[bool, bool, int]:
    """Sorts the operating flight first. Where the file does not say, code shares have the higher numbers."""
    number = re.sub(r"\D", "", listing.name[2:])
    return listing.is_marketed, not any(listing.details[: len(_SIZES)]), int(number[:9] or 0)


def _listings(table: Table, names: Sequence[str]) -> list[_Listing]:
    table = table.with_columns(far_end=far_ends(table))

    def keys(column: str) -> list[str]:
        # A default size would make a code share differ from its operating flight.
        cells = table.as_written(column) if column in _SIZES else table.cells(column)
        squeezed = {cell: "" if is_blank(cell) else squeeze(cell) for cell in set(cells)}
        return [squeezed[cell] for cell in cells]

    shares = table.cells("code_share")
    listed = {cell: _flights_in(cell) for cell in set(shares)}
    flags = table.with_columns(code_share=["" if listed[cell] or cell == "[]" else cell for cell in shares])
    flagged = flags.meanings("code_share")
    own_names = {name: plain_name(name) for name in {*names, *table.cells("operating_flight")}}
    operating_flights = table.cells("operating_flight")
    airlines = [airline or _airline_in(name) for airline, name in zip(keys("airline"), names, strict=True)]
    operating_airlines = keys("operating_airline")
    destinations = keys("far_end")
    registrations = keys("registration")
    details = list(zip(*map(keys, _DETAILS), strict=True))
    return [
        _Listing(
            record=record,
            name=own_names[name],
            airline=airlines[record],
            operating_flight=own_names[operating_flights[record]],
            operating_airline=operating_airlines[record] or airlines[record],
            other_names=listed[shares[record]],
            is_flagged=flagged[record] == "yes",
            destination=destinations[record],
            registration=registrations[record] if re.search(r"\d|^\w{4,6}$", registrations[record]) else "",
            details=details[record],
        )
        for record, name in enumerate(names)
    ]


def _airline_in(name: str) -> str:
    match = _FLIGHT.fullmatch(name)
    return match[1].casefold() if match else squeeze(name)[:2]


def _flights_in(cell: str) -> frozenset[str]:
    return frozenset(f"{airline}{number}".casefold() for airline, number in _FLIGHT.findall(cell))


def plain_name(name: str) -> str:
    """Returns what XA 0101 and xa101 share."""
    match = _FLIGHT.fullmatch(name)
    if match:
        return f"{match[1]}{match[2]}".casefold()
    return "" if is_blank(name) else squeeze(name)


def _is_same_aircraft(listing: _Listing, other: _Listing) -> bool:
    """Returns whether the file says that two rows with one time are one aircraft."""
    names = {listing.name, listing.operating_flight, *listing.other_names} - {""}
    if not names.isdisjoint({other.name, other.operating_flight, *other.other_names}):
        return True
    if listing.destination != other.destination:
        return False
    if listing.registration and other.registration:
        return listing.registration == other.registration and bool(listing.destination)
    if listing.operating_flight:  # it names another flight than this one
        return False
    if listing.operating_airline != listing.airline:
        return listing.operating_airline == other.operating_airline and bool(listing.destination)
    if listing.destination:
        return listing.is_flagged
    return listing.is_flagged and all(
        own in ("", theirs) for own, theirs in zip(listing.details, other.details, strict=True)
    )


def _looks_alike(listing: _Listing, other: _Listing) -> bool:
    """A board may give the aircraft only for the operating flight."""
    start = 0 if any(listing.details[: len(_SIZES)]) else len(_SIZES)
    return (
        bool(listing.destination)
        and listing.airline != other.airline
        and listing.destination == other.destination
        and listing.details[start:] == other.details[start:]
        and listing.registration == other.registration
    )


def _ask_about_unread(table: Table, groups: list[list[_Listing]]) -> bool:
    """Asks about a column that names other flights of the same time, and returns whether there is one."""
    if table.columns.keys() & {"operating_flight", "code_share"} or table.is_stated("code_share"):
        return False
    shared = [group for group in groups if len(group) > 1]
    for header, cells in table.others if shared else ():
        listed = {cell: _flights_in(cell) for cell in set(cells)}
        names_another = any(
            other.name != listing.name and other.name in listed[cells[listing.record]]
            for group in shared
            for listing in group
            if listed[cells[listing.record]]
            for other in group
        )
        if header and (names_another or ("codeshare" in squeeze(header) and sample(cells))):
            cause = f"'{header}' is not read, but seems to say which rows are code shares of one aircraft."
            table.ask_column(cause, "code_share", [header], proposed=header)
            return True
    return False
