"""Waits in minutes, whatever unit a file has them in."""

import re

import numpy as np

from calibration.errors import Message, separated, some
from terminal_sim.domain.values import spelling
from terminal_sim.io.profiles.questions import column_setting
from terminal_sim.io.profiles.words import squeeze
from terminal_sim.io.tabular.cells import durations
from terminal_sim.io.tabular.tables import MOST_VALUES_ASKED, Table

MAX_WAIT = 1e10
LONGEST_USUAL_WAIT_MIN = 45
"""If most waits would be longer and nothing gives their unit, they are probably not minutes."""

PER_MINUTE = {"minutes": 1, "seconds": 60, "milliseconds": 60_000, "hours": 1 / 60}
_UNIT_OF_COLUMN = {"wait_min": "minutes", "wait_s": "seconds"}

# A short form before another word is no unit: Sec wait is at security, and Min wait is the shortest.
# Nor is a letter after a name, as in Checkpoint S.
_AS_UNIT = r"((?<=wait |time )|(?<= in )|(?<=[(\[]))"
_UNIT_PATTERNS = {
    "minutes": r"minut(es?|en|os)|mins?(?! [a-z])",
    "seconds": rf"se[ckg][ou]nd(s|es|en|os)|(second|se[ck]s?|{_AS_UNIT}s)(?! [a-z])",
    "milliseconds": r"milliseconds|ms|msec",
    "hours": rf"hours|(hrs?|{_AS_UNIT}h)(?! [a-z])",
}
_BAND = re.compile(
    r"(?:(?P<low>\d+) ?(?:-|to) ?|(?:<=?|less than|under|up to) ?)(?P<high>\d+) ?(?P<unit>min[a-z]*\.?)?",
    re.IGNORECASE,
)


def with_bands_asked_about(table: Table, column: str) -> Table:
    """Asks which wait a band such as 10-20 min stands for, and returns the table with its middle."""
    middles = {}
    for cell in dict.fromkeys(table.cells(column)):
        if band := _BAND.fullmatch(cell):
            middle = (int(band["low"] or 0) + int(band["high"])) / 2
            middles[cell] = f"{middle:g} min" if band["unit"] else f"{middle:g}"
    for cell, middle_in_words in list(middles.items())[:MOST_VALUES_ASKED]:
        cause = f"the wait '{cell}' is a band. Which wait does it stand for?"
        table.ask_value(column, cell, cause, [middle_in_words], middle_in_words)
    return table.with_columns(**{column: [middles.get(cell, cell) for cell in table.cells(column)]})


def without_zeros_while_closed(table: Table, column: str) -> Table:
    """Returns the table without the waits of zero that a feed goes on sending while its area is closed."""
    lists = table.words.lists
    is_closed = np.zeros(len(table), bool)
    for header, cells in table.others:
        asks_if_open = squeeze(header) in map(squeeze, lists["asks_if_open"])
        words = {*lists["closed"], *(lists["not_open"] if asks_if_open else ())}
        if closed := {cell for cell in set(cells) if spelling(cell) in words}:
            is_closed |= [cell in closed for cell in cells]
    waits = list(table.cells(column))
    zeros = [
        record for record in np.flatnonzero(is_closed) if re.fullmatch(r"0[0:.,]*( ?min)?", waits[record])
    ]
    if not zeros:
        return table
    for record in zeros:
        waits[record] = ""
    rows = some(str(table.rows[record]) for record in zeros)
    return table.with_columns(**{column: waits}).noting(
        f"a wait of 0 while closed is no reading: row {rows}."
    )


def read_waits(table: Table, column: str) -> tuple[Table, np.ndarray]:
    """Returns a column's waits in minutes, and the table with a notice if their unit was assumed.

    The unit is that of the cells if they are durations, and else that of the profile or of the header.
    """
    written = durations(table, column, 0, MAX_WAIT)
    values = np.array(written.values)
    if written.unit_is_certain or np.isnan(values).all():
        return table, values
    if table.profile.wait_unit:
        return table, values / PER_MINUTE[table.profile.wait_unit]
    header = table.headers.get(column)
    name = f"'{header}'" if header else "each wait"
    units = _units_in(header or "")
    if column in _UNIT_OF_COLUMN:
        units.add(_UNIT_OF_COLUMN[column])
    if len(units) > 1:
        cause = f"{name} as {column} could be in {' or '.join(sorted(units))}."
        table.ask(cause, ("wait_unit",), sorted(units))
    elif not units and (usual := np.nanmedian(values)) > LONGEST_USUAL_WAIT_MIN:
        cause = f"nothing gives the waits' unit, and in minutes the usual wait would be {usual:,.0f}."
        settings = separated(
            [column_setting(own, header) for own in ("wait_s", "wait_min") if header], " or "
        )
        remedy = Message("Or pass {}.", settings) if header else ""
        table.ask(cause, ("wait_unit",), ["seconds", "minutes", "milliseconds"], remedy=remedy)
    unit = min(units, default="minutes")
    if column not in _UNIT_OF_COLUMN and units != {"minutes"}:
        table = table.noting(f"{name} is taken to be in {unit}.")
    return table, values / PER_MINUTE[unit]


def _units_in(header: str) -> set[str]:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", header).casefold()
    words = re.sub(r"(\d+[ -]?|\bper |['\u2019])[a-z]+", "", words)  # 15 min, per hour and traveller's
    return {unit for unit, pattern in _UNIT_PATTERNS.items() if re.search(rf"\b({pattern})\b", words)}
