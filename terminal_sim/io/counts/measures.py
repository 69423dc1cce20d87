"""What a counts file counted: which of its columns holds which measure."""

import re
from collections.abc import Sequence
from dataclasses import replace

from calibration.errors import InputError, Message, Place, Setting, separated
from terminal_sim.domain.counts import MEASURES, Measure
from terminal_sim.io.profiles.proposer import words_in
from terminal_sim.io.profiles.questions import column_setting
from terminal_sim.io.profiles.words import Words, is_blank
from terminal_sim.io.tabular.tables import Table

NAMED_COLUMNS: dict[str, Measure] = {
    "occupancy": "occupancy",
    "throughput": "throughput",
    "wait_s": "wait",
    "wait_min": "wait",
    "wait": "wait",
}
"""The columns that say what was counted. Of two for one measure, the first is read."""
VALUE_COLUMNS = (*NAMED_COLUMNS, "count", "in", "out")
IN_AND_OUT = ("in", "out")

type Sources = dict[Measure, tuple[str, ...]]
"""By measure, the column that it is read from, or else `IN_AND_OUT`."""

_AMOUNT = r"\d([\d.,:' ]|e[-+]\d|(?<=[\d ])(h|hrs?|m|mins?|minutes?|s|secs?|seconds?)(?![a-z]))*"
_NUMBER = re.compile(rf"[-+<>]? ?{_AMOUNT}(- ?{_AMOUNT})?|PT\d\w+", re.IGNORECASE)


def holds_numbers(cells: Sequence[str]) -> bool:
    """Returns whether most of a column's filled cells are numbers or durations."""
    filled = [cell for cell in set(cells) if not is_blank(cell)]
    return 2 * sum(bool(_NUMBER.fullmatch(cell)) for cell in filled) > len(filled)


def columns_of_numbers(table: Table) -> list[str]:
    """Returns the headers of the unread columns that could hold values."""
    return [header for header, cells in table.others if holds_numbers(cells)]


def says_measure(table: Table) -> bool:
    """Returns whether a header says what was counted, and no column such as Passengers may be meant."""
    described = table if "count" in table.columns else with_described_columns(table, None)
    return bool(_offered(described))


def holds_only_levels(table: Table) -> bool:
    """Returns whether a file is known to hold waits or occupancies, and no people who pass."""
    if table.profile.measure:
        return table.profile.measure == "wait"
    return says_measure(table) and "throughput" not in _offered(with_described_columns(table, None))


def says_running_totals(table: Table, column: str) -> bool:
    return not set(words_in(table.headers.get(column, ""))).isdisjoint(table.words.lists["running"])


def with_described_columns(table: Table, asked: Measure | None) -> Table:
    """Returns the table with the columns whose headers describe a measure, such as Avg Waiting Time (s).

    They are only looked for if no usual header gives what is asked for.
    """
    if asked is None:
        is_answered = bool(_named(table))
    else:
        is_answered = asked in _named(table) or (asked != "wait" and "count" in table.columns)
    if is_answered:
        return table
    for column in (*MEASURES, *IN_AND_OUT):
        positions = [
            position
            for position, (header, cells) in enumerate(table.others)
            if _describes(header, column, table.words) and (column == "wait" or holds_numbers(cells))
        ]
        if len(positions) == 1 and column not in table.columns and not table.is_stated(column):
            table = table.adopting(column, positions[0]).mapped(column)
    return table


def with_only_column_of_numbers(table: Table) -> Table:
    """Returns the table with a column of values, which it asks for if several could be it."""
    if table.columns.keys() & set(VALUE_COLUMNS):
        return table
    headers = columns_of_numbers(table)
    if len(headers) != 1:
        if table.profile.measure is None:
            table.ask("the header does not say what was counted.", ("measure",), MEASURES)
        table.require(table.profile.measure or "count")
    position = [header for header, _ in table.others].index(headers[0])
    return table.adopting("count", position).mapped("count")


def with_directions(table: Table) -> Table:
    """Returns the table with its people under `in` and `out`, if a sensor has rows for both directions."""
    sensors = list(zip(table.as_written("area"), table.cells("device"), strict=True))
    has_both = len(set(zip(sensors, table.cells("direction"), strict=True))) > len(set(sensors))
    column = next((column for column in ("throughput", "count") if column in table.columns), None)
    if not has_both or column is None:
        return table.ignoring("direction")
    directions = table.meanings("direction")
    if blanks := table.rows_of(map(is_blank, table.cells("direction"))):
        table.report(
            InputError(f"the direction is missing in row {blanks}.", "Fill it in.", Place(table.path))
        )
    table.stop_if_open()
    otherwise = "0" if table.profile.shape == "scans" else ""
    pairs = list(zip(table.cells(column), directions, strict=True))
    split = {way: [cell if own == way else otherwise for cell, own in pairs] for way in IN_AND_OUT}
    if column in table.headers:
        table = replace(table, headers=table.headers | dict.fromkeys(IN_AND_OUT, table.headers[column]))
    return _without_columns(table, [column]).with_columns(direction=directions, **split)


def choose_sources(table: Table) -> Sources:
    """Returns what is read from the table. The profile's measure picks a column, or explains `count`."""
    asked = table.profile.measure
    offered = _offered(table)
    if asked is None and offered:
        return offered
    if asked is None:
        where = "" if "count" in table.headers else " in the columns of its areas or times"
        table.ask(f"the header does not say what was counted{where}.", ("measure",), MEASURES)
        return {"throughput": ("count",)}  # to find the other questions
    if asked in offered:
        return {asked: offered[asked]}
    if "count" not in table.columns:
        cause = Message("the header says {}, and {} says {}.", next(iter(offered)), Setting("measure"), asked)
        others = [column_setting(asked, header) for header in columns_of_numbers(table)]
        remedy = Message("Drop one, or pass {}.", separated(others, " or ")) if others else "Drop one."
        raise InputError(cause, remedy, Place(table.path))
    if asked == "wait" and _holds_people(table):
        header = table.headers["count"]
        doubt = f"'{header}' seems to count people, and no column is called 'wait'."
        table.ask(doubt, ("columns", "wait"), columns_of_numbers(table) or [header])
        table.stop_if_open()
    return {asked: ("count",)}


def noting_unread_values(table: Table, sources: Sources) -> Table:
    """Returns the table with a notice for each column of values that is not read."""
    read = {column for columns in sources.values() for column in columns}
    unread = [column for column in VALUE_COLUMNS if column in table.columns and column not in read]
    for column in unread:
        if column in table.headers:
            table = table.noting(
                f"left out '{table.headers[column]}', as {_why_unread(table, column, sources)}."
            )
    return table


def with_values_of(table: Table, columns: Sequence[str]) -> Table:
    """Returns the table with no other columns of values than these."""
    return _without_columns(table, [column for column in VALUE_COLUMNS if column not in columns])


def _without_columns(table: Table, columns: Sequence[str]) -> Table:
    return replace(
        table,
        columns={name: cells for name, cells in table.columns.items() if name not in columns},
        headers={name: header for name, header in table.headers.items() if name not in columns},
    )


def _describes(header: str, column: str, words: Words) -> bool:
    own = words_in(header)
    if column == "wait":
        if own[:1] == ["min"]:  # It is the shortest wait, not a unit.
            return False
        names = words.lists["wait"]
        beside = words.lists["beside_wait"]
    else:
        names = [*words.lists[column], *(words.lists["running"] if column == "throughput" else ())]
        beside = [*words.lists["beside_people"], *words.lists["running"]]
    return any(set(name.split()) <= set(own) <= {*name.split(), *beside} for name in names)


def _named(table: Table) -> dict[Measure, str]:
    """Returns the column of each measure that a header names. One that the user chose comes first."""
    named: dict[Measure, str] = {}
    for column, measure in NAMED_COLUMNS.items():
        if column in table.columns and (measure not in named or table.is_stated(column)):
            named[measure] = column
    return named


def _offered(table: Table) -> Sources:
    """Returns the measures that the headers give. An area's throughput is the people who leave it."""
    offered: Sources = {measure: (column,) for measure, column in _named(table).items()}
    if ways := tuple(way for way in IN_AND_OUT if way in table.columns):
        if ways == IN_AND_OUT:
            offered.setdefault("occupancy", ways)
        offered.setdefault("throughput", ways)
    return offered


def _holds_people(table: Table) -> bool:
    own = set(words_in(table.headers.get("count", "")))
    lists = table.words.lists
    return (
        not table.is_stated("count") and not own.isdisjoint(lists["people"]) and own.isdisjoint(lists["wait"])
    )


def _why_unread(table: Table, column: str, sources: Sources) -> str:
    if column == "count":
        return "it does not say what was counted. To use it, name it as the column throughput or occupancy"
    measure = NAMED_COLUMNS.get(column, "throughput")
    if measure in sources:
        return f"'{table.headers[sources[measure][-1]]}' holds the {measure} too"
    return f"only {next(iter(sources))} was asked for"
