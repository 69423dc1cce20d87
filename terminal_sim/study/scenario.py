"""Changes to the terminal: scenario files and opening plans."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Self

from pydantic import ValidationInfo, model_validator

from terminal_sim.errors import InputError
from terminal_sim.files import fingerprint
from terminal_sim.study.cells import DateOrder, local_times, numbers
from terminal_sim.study.documents import Format, Frozen, plain_name, read_document
from terminal_sim.study.hours import MAX_SERVERS, Opening, Window
from terminal_sim.study.tables import read_table
from terminal_sim.study.terminal import Names, Terminal

OPENING_COLUMNS = {
    "facility": ["facility", "area", "checkpoint"],
    "date": ["date"],
    "start": ["start", "from"],
    "end": ["end", "to"],
    "servers": ["servers", "lanes", "desks"],
}


class Change(Window):
    """Close or open facilities, or resize them during their own hours: throughout, or for a while."""

    close: Names = ()
    open: Names = ()
    resize: Names = ()

    @property
    def names(self) -> tuple[str, ...]:
        return self.close + self.open + self.resize

    @model_validator(mode="after")
    def _names_facilities(self, info: ValidationInfo) -> Self:
        if sum(map(bool, (self.close, self.open, self.resize))) != 1:
            raise ValueError("a change needs exactly one of 'close', 'open' and 'resize'.")
        if (self.resize and self.servers is None) or (self.close and self.servers is not None):
            raise ValueError("'resize' needs 'servers', and 'close' takes none.")
        if isinstance(info.context, Terminal):
            for name in self.names:
                if len(found := info.context.facilities_named(name)) > 1 and self.servers:
                    raise ValueError(f"'{name}' holds {len(found)} facilities. List those that you mean.")
        return self


class ScenarioFile(Frozen):
    format: Format = 1
    description: str = ""
    changes: tuple[Change, ...]


@dataclass(frozen=True)
class Scenario:
    name: str = "baseline"
    description: str = ""
    changes: tuple[Change, ...] = ()
    sha256: str = ""

    def openings(self, terminal: Terminal, days: Sequence[date]) -> Iterator[Opening]:
        for change in self.changes:
            for start_s, end_s in change.spans_s(days, terminal.timezone):
                for facility in (f for name in change.names for f in terminal.facilities_named(name)):
                    servers = facility.servers if change.open and change.servers is None else change.servers
                    yield Opening(
                        facility.id, start_s, end_s, servers or 0, "open" if change.resize else None
                    )


def read_scenario(path: Path, terminal: Terminal) -> Scenario:
    document = read_document(path, ScenarioFile, context=terminal)
    try:
        name = plain_name(path.stem)
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None
    if name.casefold() == "baseline" and document.changes:
        raise InputError(f"{path}: the baseline is the terminal without changes. Rename the file.")
    return Scenario(name, document.description, document.changes, fingerprint(path))


def read_openings(path: Path, terminal: Terminal, order: DateOrder | None) -> tuple[list[Opening], list[str]]:
    """An opening plan, and notices about it. Outside its rows a facility keeps its own hours."""
    table = read_table(path, OPENING_COLUMNS, required=[["facility"], ["start"], ["end"], ["servers"]])
    records = zip(
        table.parse(table.cells("facility"), terminal.facilities_named),
        local_times(table, "start", terminal.timezone, order),
        local_times(table, "end", terminal.timezone, order),
        numbers(table, "servers", 0, MAX_SERVERS),
        strict=True,
    )
    openings = []
    for record, (facilities, start, end, servers) in enumerate(records):
        if end.timestamp() <= start.timestamp():
            raise table.error(record, "the end is not after the start. Past midnight, give the end its date.")
        if math.isnan(servers) or not servers.is_integer():
            raise table.error(record, "servers must be a whole number. Write 0 for closed.")
        if len(facilities) > 1 and servers:
            raise table.error(record, f"the area has {len(facilities)} facilities. Give each its own row.")
        openings += [Opening(f.id, start.timestamp(), end.timestamp(), int(servers)) for f in facilities]
    return openings, list(table.notices)
