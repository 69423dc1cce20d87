"""Seats by type of aircraft, for schedules that give none."""

import re
from pathlib import Path

from calibration.errors import choices
from terminal_sim.domain.flights import MAX_SEATS
from terminal_sim.io.profiles.words import Words
from terminal_sim.io.tabular.cells import numbers
from terminal_sim.io.tabular.tables import read_table, squeeze

# Airbus A320, A-320 and 320 are one type.
_MAKER = re.compile(
    r"^(airbus(industrie)?a?|boeingb?|embraer(erj|emb|e)?|bombardier|canadair|[abe](?=\d{3}))"
)


class Aircraft:
    """A table with the columns `aircraft`, where | separates a type's names, and `seats`."""

    def __init__(self, path: Path) -> None:
        table = read_table(path, Words({"aircraft": ["aircraft", "type"], "seats": ["seats"]}))
        table.require("aircraft")
        table.require("seats")
        self.path = path
        self._names = [cell.split("|")[0].strip() for cell in table.cells("aircraft")]
        self._seats: dict[str, float] = {}
        for record, seats in enumerate(numbers(table, "seats", 0, MAX_SEATS)):
            if not seats.is_integer():
                raise table.error(record, "seats must be a whole number. Fill it in.")
            for name in table.cells("aircraft")[record].split("|"):
                if self._seats.setdefault(_key(name), seats) != seats:
                    raise table.error(record, f"'{name.strip()}' is in an earlier row too. Keep one.")

    def seats(self, name: str) -> float:
        if _key(name) not in self._seats:
            hint = choices(name, self._names)
            raise ValueError(
                f"the seats of the aircraft '{name}' are unknown. Add it to the study's aircraft.csv, "
                f"which `terminal-sim init` writes. {hint if hint.startswith('Did') else ''}".strip()
            )
        return self._seats[_key(name)]


def _key(name: str) -> str:
    return _MAKER.sub(
        "", squeeze(re.sub(r"\(?\b(winglets|sharklets|passenger|pax)\b\)?", "", name.casefold()))
    )
