"""Code shares: one aircraft that a schedule lists under the flight numbers of several airlines."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cache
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
_REGISTRATION = re.compile(r"\d|^\w{4,6}$")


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
    def names(self) -> set[str]:
        return {self.name, self.operating_flight, *self.other_names} - {""}

    @property
    def is_marketed(self) -> bool:
        """Returns whether the row says that another airline flies it."""
        has_other_number = self.operating_flight not in ("", self.name)
        return self.is_flagged or has_other_number or self.operating_airline != self.airline


class _Counted:
    """The listings of one time that count. They are indexed, since a hub has many flights in one minute."""

    def __init__(self) -> None:
        self._by_name: dict[str, list[_Listing]] = defaultdict(list)
        self._by_destination: dict[str, list[_Listing]] = defaultdict(list)

    def add(self, listing: _Listing) -> None:
        self._by_destination[listing.destination].append(listing)
        for name in listing.names:
            self._by_name[name].append(listing)

    def related_to(self, listing: _Listing) -> list[_Listing]:
        """Returns the other flights that could be the same aircraft, or look like it."""
        related = [other for name in listing.names for other in self._by_name[name]]
        if listing.destination or listing.is_flagged:
            related += self._by_destination[listing.destination]
        return [other for other in related if other.name != listing.name]


def find_code_shares(
    table: Table, names: Sequence[str], times: Sequence[datetime]
) -> tuple[Table, list[bool]]:
    """Returns the table with a notice if need be, and the rows that repeat another row's aircraft.

    Of each aircraft the operating flight counts or, if the file does not list that, its first code share.
    """
    by_time = defaultdict(list)
    for record, (time, direction) in enumerate(zip(times, table.cells(MOVEMENT), strict=True)):
        by_time[time.timestamp(), direction].append(record)
    listing_of = _listings(_with_operating_flag_as_code_share(table), names)
    repeats = [False] * len(table)
    lookalikes = [False] * len(table)
    at_one_time = [list(map(listing_of, records)) for records in by_time.values() if len(records) > 1]
    for group in at_one_time:
        counted = _Counted()
        for listing in sorted(group, key=_precedence):
            others = counted.related_to(listing)
            if any(_is_same_aircraft(listing, other) for other in others):
                repeats[listing.record] = True
            else:
                lookalikes[listing.record] = any(_looks_alike(listing, other) for other in others)
                counted.add(listing)
    is_asked = _ask_about_unread(table, at_one_time)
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
    cells = sample(table.cells("operating_flight"))
    has_names = any(re.search(r"[2-9]|\w ?\d", cell.removesuffix(".0")) for cell in cells)
    if has_names or not cells:
        return table
    flags = ["yes" if meaning == "no" else "" for meaning in table.meanings("operating_flight")]
    return table.with_columns(operating_flight=[""] * len(table), code_share=flags)


def _precedence(listing: _Listing) -> tuple[bool, bool, int]:
    """Sorts the operating flight first. Where the file does not say, code shares have the higher numbers."""
    number = re.sub(r"\D", "", listing.name[2:])
    return listing.is_marketed, not any(listing.details[: len(_SIZES)]), int(number[:9] or 0)


def _listings(table: Table, names: Sequence[str]) -> Callable[[int], _Listing]:
    """Returns a function that gives a record's listing. Only flights that share their time need one."""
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
    operating_flights = table.cells("operating_flight")
    airlines = keys("airline")
    operating_airlines = keys("operating_airline")
    destinations = keys("far_end")
    registrations = keys("registration")
    details = list(zip(*map(keys, _DETAILS), strict=True))
    plain = cache(plain_flight_name)

    def listing(record: int) -> _Listing:
        airline = airlines[record] or _airline_in(names[record])
        registration = registrations[record]
        return _Listing(
            record=record,
            name=plain(names[record]),
            airline=airline,
            operating_flight=plain(operating_flights[record]),
            operating_airline=operating_airlines[record] or airline,
            other_names=listed[shares[record]],
            is_flagged=flagged[record] == "yes",
            destination=destinations[record],
            registration=registration if _REGISTRATION.search(registration) else "",
            details=details[record],
        )

    return listing


def _airline_in(name: str) -> str:
    match = _FLIGHT.fullmatch(name)
    return match[1].casefold() if match else squeeze(name)[:2]


def _flights_in(cell: str) -> frozenset[str]:
    return frozenset(f"{airline}{number}".casefold() for airline, number in _FLIGHT.findall(cell))


def plain_flight_name(name: str) -> str:
    """Returns what XA 0101 and xa101 share."""
    match = _FLIGHT.fullmatch(name)
    if match:
        return f"{match[1]}{match[2]}".casefold()
    return "" if is_blank(name) else squeeze(name)


def _is_same_aircraft(listing: _Listing, other: _Listing) -> bool:
    """Returns whether the file says that two rows with one time are one aircraft."""
    if not listing.names.isdisjoint(other.names):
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
    for header, cells in table.others if groups else ():
        listed = {cell: _flights_in(cell) for cell in set(cells)}
        names_another = any(
            other.name != listing.name and other.name in listed[cells[listing.record]]
            for group in groups
            for listing in group
            if listed[cells[listing.record]]
            for other in group
        )
        if header and (names_another or ("codeshare" in squeeze(header) and sample(cells))):
            cause = f"'{header}' is not read, but seems to say which rows are code shares of one aircraft."
            table.ask_column(cause, "code_share", [header], proposed=header)
            return True
    return False
