"""Which flights of a schedule were cancelled or, if they were to arrive here, diverted."""

import re
from collections.abc import Sequence
from datetime import datetime

from terminal_sim.io.flights.columns import has_word, sample
from terminal_sim.io.flights.directions import ARRIVAL, MOVEMENT, are_arrivals
from terminal_sim.io.profiles.words import Words, is_blank, matches
from terminal_sim.io.tabular.tables import MOST_VALUES_ASKED, Table

OPERATES = "operates"
CANCELLED = "cancelled"


def read_statuses(table: Table) -> list[str]:
    """Returns whether each row operates, is cancelled or is an arrival, by its flag, status and remark."""
    flags = table.meanings("cancelled", unknown="yes")
    if "diverted" in table.columns:
        diverted = table.meanings("diverted", unknown="yes")
        triples = zip(flags, diverted, are_arrivals(table), strict=True)
        flags = ["yes" if is_arrival and own == "yes" else flag for flag, own, is_arrival in triples]
    said = zip(flags, _read_column(table, "status"), _read_column(table, "remarks"), strict=True)
    statuses = []
    for flag, *meanings in said:
        if ARRIVAL in meanings:
            statuses.append(ARRIVAL)
        elif flag == "yes" or CANCELLED in meanings:
            statuses.append(CANCELLED)
        else:
            statuses.append(OPERATES)
    operating = table.take([record for record, status in enumerate(statuses) if status == OPERATES])
    _ask_about_unread(operating)
    return statuses


def _ask_about_unread(table: Table) -> None:
    """Asks about an unread column that says Cancelled, or is called a status and is not understood."""
    table.ask_about_unread(lambda cell: _says_cancelled(cell, table.words), "status")
    if arrivals := [record for record, is_arrival in enumerate(are_arrivals(table)) if is_arrival]:
        table.take(arrivals).ask_about_unread(re.compile(r"(?i)diverted( to .*)?").fullmatch, "status")
    if table.columns.keys() & {"status", "cancelled"}:
        return
    for header, cells in table.others:
        if has_word(header, ["status", "cancelled", "canceled", "cancellation"]) and sample(cells):
            meanings = {_meaning(cell, "status", table.words, is_departure=True) for cell in sample(cells)}
            is_asked = any(_says_cancelled(cell, table.words) for cell in set(cells))
            if meanings != {OPERATES} and len(set(cells)) > 1 and not is_asked:
                cause = f"'{header}' is not read, but may say which flights are cancelled."
                table.ask_column(cause, "status", [header])


def _read_column(table: Table, column: str) -> list[str]:
    """Asks about each status that is not understood. Those that differ only in digits are asked once."""
    cells = list(zip(table.cells(column), are_arrivals(table), strict=True))
    is_departure = bool(table.columns.keys() & {"direction", "origin", "sta"})
    meanings = {
        (cell, is_arrival): (
            _meaning_for_arrival(cell, column, table.words)
            if is_arrival
            else _meaning(cell, column, table.words, is_departure)
        )
        for cell, is_arrival in dict.fromkeys(cells)
    }
    unknown = {re.sub(r"\d.*", "*", own[0]): own for own, meaning in meanings.items() if meaning is None}
    for pattern, (cell, is_arrival) in list(unknown.items())[:MOST_VALUES_ASKED]:
        way = "arrives" if is_arrival else "departs from"
        cause = f"'{cell}' under '{table.headers[column]}' leaves open whether the flight {way} here."
        is_general = pattern != "*" and not _mentions_cancelling(cell, table.words)
        choices = [OPERATES, CANCELLED] if is_arrival else [OPERATES, CANCELLED, ARRIVAL]
        table.ask_value(column, pattern if is_general else cell, cause, choices)
    return [meanings[cell] or CANCELLED for cell in cells]


def _meaning_for_arrival(cell: str, column: str, words: Words) -> str | None:
    """A flight that was diverted brings nobody here, just as a cancelled one."""
    text = cell.casefold().strip(" *.!")
    own = None if _mentions_cancelling(text, words) else words.meaning("arrival_status", text)
    if own is None and "divert" in text:
        return None
    if own is None and column == "status":
        parts = {words.meaning("arrival_status", part) for part in re.findall(r"\w+", text)}  # ['LND', 'FIB']
        own = OPERATES if parts == {OPERATES} else None
    return own or _meaning(cell, column, words, is_departure=True)


def _meaning(cell: str, column: str, words: Words, is_departure: bool) -> str | None:
    """Returns None for a cell that is not understood. A remark is free text, so most of it means nothing."""
    text = cell.casefold().strip(" *.!")
    if is_blank(text):
        return OPERATES
    if _says_cancelled(text, words):
        return CANCELLED
    if _mentions_cancelling(text, words):
        return None
    if any(matches(text, pattern) for pattern in words.lists["arriving"]):
        return OPERATES if is_departure else None
    if column == "remarks":
        return ARRIVAL if text == ARRIVAL else OPERATES
    if whole := words.meaning("status", text):
        return whole
    parts = [words.meaning("status", part) for part in re.findall(r"\w+", text)]  # as in ['DEL', 'CNX']
    if CANCELLED in parts:
        return CANCELLED
    return OPERATES if set(parts) == {OPERATES} else None


def _says_cancelled(cell: str, words: Words) -> bool:
    """A reason may follow the word, but no date: that may be one day of a season."""
    pattern = rf"(flight )?({'|'.join(words.lists['cancelled'])})( ?[-:(,/]\D*| (due|by|because) .*)?"
    return bool(re.fullmatch(pattern, cell.casefold()))


def _mentions_cancelling(cell: str, words: Words) -> bool:
    return bool(re.search(rf"(?<!\bnot )\b({'|'.join(words.lists['cancelled'])})\b", cell.casefold()))


def never_operated(table: Table, times: Sequence[datetime]) -> list[bool]:
    """Returns the cancelled flights of an on-time table that has no other mark for them."""
    if MOVEMENT not in table.columns:
        return _without_record(table, times, "actual_departure")
    if sample(table.cells("ata")):  # an arrival with an estimate may still be on its way
        known = [
            ata if not is_blank(ata) else eta or ata
            for ata, eta in zip(table.cells("ata"), table.cells("eta"), strict=True)
        ]
        table = table.with_columns(ata=known)
    flags = [False] * len(table)
    for direction in dict.fromkeys(table.cells(MOVEMENT)):
        records = [record for record, own in enumerate(table.cells(MOVEMENT)) if own == direction]
        actual = "ata" if direction == ARRIVAL else "actual_departure"
        missing = _without_record(table.take(records), [times[record] for record in records], actual)
        for record, flag in zip(records, missing, strict=True):
            flags[record] = flag
    return flags


def _without_record(table: Table, times: Sequence[datetime], actual: str) -> list[bool]:
    """Returns which of one direction's flights never operated.

    They have neither an actual time nor a delay, while most flights have. If the file has only one of these
    two columns, an empty cell may also be a gap in the record, so the user is asked.
    """
    columns = [column for column in (actual, "delay_min") if sample(table.cells(column))]
    if not columns or table.columns.keys() & {"cancelled", "status"}:
        return [False] * len(table)
    cells = list(zip(*map(table.cells, columns), strict=True))
    if len(columns) == 2:
        cells = [
            ("NA", "NA") if _are_fillers(own, time) else own for time, own in zip(times, cells, strict=True)
        ]
    recorded = [time for time, own in zip(times, cells, strict=True) if not all(map(is_blank, own))]
    latest = max(recorded, default=max(times))
    # An export that was made during the day has nothing yet on the flights after the latest departure.
    missing = [
        all(map(is_blank, own)) and (time <= latest or any(map(_marks_missing_number, own)))
        for time, own in zip(times, cells, strict=True)
    ]
    if table.profile.never_departed or not any(missing):
        return [flag and table.profile.never_departed == CANCELLED for flag in missing]
    if 2 * sum(missing) > len(table):
        return [False] * len(table)
    if len(columns) == 2:
        return missing
    if columns == [actual] or _records_every_delay(table):
        own = f"arrival_{columns[0]}" if actual == "ata" else columns[0]
        header = table.headers.get(own) or table.headers[columns[0]]
        cause = (
            f"'{header}' is empty in row {table.rows_of(missing)}, but filled in most. "
            "These flights may have been cancelled."
        )
        table.ask(cause, ("never_departed",), [CANCELLED, OPERATES], record=missing.index(True))
    return [False] * len(table)


def _are_fillers(cells: Sequence[str], scheduled: datetime) -> bool:
    """Returns whether a flight that was not due at midnight is said to have left then, without a delay."""
    is_due_at_midnight = scheduled.hour == 0 and scheduled.minute == 0
    return not is_due_at_midnight and all(re.fullmatch(r"0[0:.]*", cell) for cell in cells)


def _marks_missing_number(cell: str) -> bool:
    return cell.casefold() in ("na", "nan", "null")


def _records_every_delay(table: Table) -> bool:
    """Returns whether the delays were measured. In a typed schedule, an empty delay means none."""
    return any(
        _marks_missing_number(cell) or re.match(r"-\d", cell) for cell in set(table.cells("delay_min"))
    )
