"""The records of a schedule in the format of IATA's Standard Schedules Information Manual (SSIM), chapter 7.

Each has 200 characters, of which the first gives its type: 1 the header, 2 a carrier, 3 a flight leg,
4 further data on the leg above, and 5 the end of a carrier's records. Records of zeros are padding.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from calibration.errors import InputError, Place
from terminal_sim.io.files import read_bytes, split_sheet

RECORD_LENGTH = 200

_HEADER = "1AIRLINE STANDARD SCHEDULE DATA SET"
_DATE = r"\d\d[A-Za-z]{3}\d\d"
_LEG_START = re.compile(
    rf"(?P<airline>3[A-Z ]\w\w[A-Z]?) *(?P<number>\d{{1,4}})(?=\d{{4}}[A-Z]{_DATE}{_DATE})"
)

_LEG_FIELDS = {
    "suffix": (2, 2, r"[A-Z]?"),
    "airline": (3, 5, r"[A-Z0-9]{2,3}"),
    "flight number": (6, 9, r"\d+"),
    "service type": (14, 14, r"[A-Z]"),
    "first day": (15, 21, _DATE),
    "last day": (22, 28, _DATE),
    "days of operation": (29, 35, r"[ .0]*[1-7][1-7 .0]*"),
    "frequency rate": (36, 36, r"[1-9]?"),
    "origin": (37, 39, r"[A-Z]{3}"),
    "passengers' departure": (40, 43, r"(([01]\d|2[0-3])[0-5]\d|2400)?"),
    "aircraft's departure": (44, 47, r"([01]\d|2[0-3])[0-5]\d|2400"),
    "UTC offset": (48, 52, r"[+-][01]\d[0-5]\d"),
    "terminal": (53, 54, r".*"),
    "destination": (55, 57, r"[A-Z]{3}"),
    "aircraft's arrival": (58, 61, r"([01]\d|2[0-3])[0-5]\d|2400"),
    "UTC offset on arrival": (66, 70, r"[+-][01]\d[0-5]\d"),
    "terminal of arrival": (71, 72, r".*"),
    "aircraft": (73, 75, r".*"),
    "booking classes": (76, 95, r".*"),
    "international status": (120, 120, r"[DI]?"),
    "international status on arrival": (121, 121, r"[DI]?"),
    "operator disclosure": (149, 149, r".*"),
    "configuration": (173, 192, r".*"),
    "date variation": (193, 193, r"[0-7A]?"),
}
"""By field, its first and last column as the manual counts them, and what it may hold."""
_ITINERARY = slice(1, 11)
_LEG_NUMBER = slice(11, 13)
_DAYS = slice(14, 35)


@dataclass(frozen=True)
class Carrier:
    """What a record of type 2 says of the legs below it."""

    is_utc: bool
    first_day: str
    last_day: str


@dataclass(frozen=True)
class Leg:
    """A record of type 3, with the records of type 4 that follow it."""

    place: Place
    record: str
    carrier: Carrier | None
    first_leg: str
    """The latest record of a flight's first leg, which may be this one."""
    elements: dict[str, str] = field(default_factory=dict)
    """The text of each further data element, by its identifier (DEI), such as 050."""

    def __getitem__(self, name: str) -> str:
        """Returns a field without its padding. Only a field that is used can be at fault."""
        first, last, pattern = _LEG_FIELDS[name]
        text = self.record[first - 1 : last].strip()
        if not re.fullmatch(pattern, text):
            columns = f"column {first}" if first == last else f"columns {first} to {last}"
            raise InputError(
                f"'{text}' in {columns} is no {name} of an SSIM flight leg.",
                "Correct it, and keep every field in its columns.",
                self.place,
            )
        return text

    @property
    def repeats_first_legs_days(self) -> bool:
        """Returns whether the period and the days of operation are those of the flight's first leg."""
        return self.record[_ITINERARY] == self.first_leg[_ITINERARY] and (
            self.record[_DAYS] == self.first_leg[_DAYS]
        )


def is_ssim(path: Path) -> bool:
    """Returns whether a file starts with SSIM's header, or has a flight leg among its first records."""
    first_bytes = read_bytes(split_sheet(path)[0])[: 50 * RECORD_LENGTH]
    start = re.sub(rb"[^ -~\n]", b"", first_bytes).decode().lstrip()  # SSIM has only these characters
    return start.startswith(_HEADER) or any(map(_LEG_START.match, start.splitlines()))


def read_legs(path: Path, text: str) -> Iterator[Leg]:
    """Yields each flight leg, once the records that belong to it are read."""
    carrier = None
    leg = None
    first_leg = ""
    for number, record in _records(text):
        place = Place(path, line=number)
        if record[0] == "4" and leg:
            identifier, data = record[30:33], record[39:194].strip()
            earlier = leg.elements.get(identifier)
            leg.elements[identifier] = f"{earlier}/{data}" if earlier else data
        elif record[0] == "3":
            if leg:
                yield leg
            if record[_LEG_NUMBER] == "01":
                first_leg = record
            leg = Leg(place, record, carrier, first_leg)
        elif record[0] == "2":
            carrier = _carrier(record, place)
        elif record[0] not in "0145":
            raise InputError(
                f"'{record[:40].rstrip()}' is no SSIM record, since those start with a digit from 0 to 5.",
                "Delete the line, or join it to the record from which it broke off.",
                place,
            )
    if leg:
        yield leg


def is_cut_short(text: str) -> bool:
    """Returns whether the last carrier's records lack their trailer."""
    kinds = "".join(record[0] for _, record in _records(text))
    return kinds.rfind("2") > kinds.rfind("5")


def _records(text: str) -> Iterator[tuple[int, str]]:
    """Yields each record at its full length, with its number. Some files have no line breaks."""
    number = 0
    for line in text.splitlines():
        filled = _aligned(line).rstrip(" \x1a")
        if not filled:
            number += 1
        for start in range(0, len(filled), RECORD_LENGTH):
            number += 1
            yield number, filled[start : start + RECORD_LENGTH].ljust(RECORD_LENGTH)


def _aligned(line: str) -> str:
    """Puts a leg's fields back in their columns, if its flight number has too many spaces or too few."""
    match = _LEG_START.match(line)
    if not match or match.end() == _LEG_FIELDS["flight number"][1]:
        return line
    aligned = f"{match['airline']:<5}{match['number']:>4}{line[match.end() :]}"
    if len(line) != RECORD_LENGTH:
        return aligned
    tail = _LEG_FIELDS["configuration"][0] - 1  # a record of the right length ends in the right columns
    return aligned[: _LEG_FIELDS["operator disclosure"][1]].ljust(tail) + line[tail:]


def _carrier(record: str, place: Place) -> Carrier:
    if record[1] not in "UL":
        raise InputError(
            f"'{record[1]}' in column 2 does not say whether this carrier's times are in UTC or local.",
            "Write U or L there.",
            place,
        )
    return Carrier(record[1] == "U", record[14:21].strip(), record[21:28].strip())
