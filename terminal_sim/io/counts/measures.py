"""What a counts file counted: which column holds which measure, and in what unit."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from calibration.errors import InputError
from terminal_sim.domain.counts import Measure
from terminal_sim.io.tabular.cells import numbers
from terminal_sim.io.tabular.tables import Table, column_option, skip_option

MAX_COUNT = 10_000_000

VALUE_COLUMNS: dict[str, Measure | None] = {
    "occupancy": "occupancy",
    "throughput": "throughput",
    "wait": "wait",
    "wait_s": "wait",
    "count": None,
}
"""What each says was counted. Of two for one measure, the later is read."""

# A short form before another word is none: Sec wait is at security, and Min wait the shortest.
# Nor is a letter after a name, as in Checkpoint S.
_AS_UNIT = r"((?<=wait |time )|(?<= in )|(?<=[(\[]))"
_UNITS = {
    "minutes": r"minut(es?|en|os)|mins?(?! [a-z])",
    "seconds": rf"se[ckg][ou]nd(s|es|en|os)|(second|se[ck]s?|{_AS_UNIT}s)(?! [a-z])",
    "milliseconds": r"milliseconds|ms|msec",
    "hours": rf"hours|(hrs?|{_AS_UNIT}h)(?! [a-z])",
}


def by_measure(tables: list[Table], asked: list[Measure]) -> Iterator[tuple[Table, Measure]]:
    """Each table once for each measure that is read from it, with only that column of values."""
    if len(asked) > 1 and len(asked) != len(tables):
        raise InputError("Pass --measure once, or once for each --observed file in their order.")
    is_for_silent_files = len(asked) == 1 and not all(map(_named, tables))
    for number, table in enumerate(tables):
        own = asked[number % len(asked)] if asked else None
        chosen = _chosen(table, None if is_for_silent_files and _named(table) else own)
        for column in VALUE_COLUMNS:
            if column in table.columns and column not in chosen.values():
                table = table.noting(
                    f"left out '{table.headers[column]}', as {_why_not(table, column, chosen)}"
                )
        for measure, column in chosen.items():
            yield without_columns(table, VALUE_COLUMNS.keys() - {column}), measure


def read_values(table: Table, measure: Measure) -> tuple[Table, np.ndarray]:
    """Those of the table's one column of values, with waits in minutes. The table gains any notice."""
    [column] = table.columns.keys() & VALUE_COLUMNS.keys()
    values = np.array(numbers(table, column, 0, MAX_COUNT))
    if np.isnan(values).all():
        skip = f", or pass {skip_option(table.headers[column])}" if column in table.headers else ""
        raise InputError(
            f"{table.path}: every {'wait' if measure == 'wait' else 'count'} is empty. Fill some in{skip}."
        )
    if measure != "wait":
        return table, values
    unit = _unit(table, column)
    if unit is None:
        what = f"'{table.headers[column]}'" if column in table.headers else "each wait"
        table = table.noting(f"{what} is taken to be in minutes.")
    elif unit == "seconds" and column != "wait_s":
        table = table.noting(f"'{table.headers[column]}' is taken to be in seconds.")
    return table, values / (60 if unit == "seconds" else 1)


def without_columns(table: Table, columns: Collection[str]) -> Table:
    return replace(
        table,
        columns={name: cells for name, cells in table.columns.items() if name not in columns},
        headers={name: header for name, header in table.headers.items() if name not in columns},
    )


def _named(table: Table) -> dict[Measure, str]:
    """By measure, the column whose header says that it was counted."""
    return {
        measure: column for column, measure in VALUE_COLUMNS.items() if measure and column in table.columns
    }


def _chosen(table: Table, asked: Measure | None) -> dict[Measure, str]:
    """What is asked for picks one of the named columns or, failing that, tells what `count` holds."""
    named = _named(table)
    if not named:
        table.require("count")
    if asked is None and not named:
        where = "" if "count" in table.headers else " in the columns of its areas or times"
        raise InputError(
            f"{table.path}: the header does not say what was counted{where}. "
            "Pass --measure occupancy, throughput or wait."
        )
    if asked is None:
        return named
    if asked in named:
        return {asked: named[asked]}
    if "count" in table.columns:
        return {asked: "count"}
    raise InputError(
        f"{table.path}: the header says {next(iter(named))}, and --measure says {asked}. Drop one."
    )


def _why_not(table: Table, column: str, chosen: dict[Measure, str]) -> str:
    measure = VALUE_COLUMNS[column]
    if measure is None:
        option = column_option("throughput", table.headers[column])
        return f"it does not say what was counted. To use it, pass {option} or the like."
    if measure in chosen:
        return f"'{table.headers[chosen[measure]]}' holds the {measure} too."
    return f"only {next(iter(chosen))} was asked for."


def _unit(table: Table, column: str) -> str | None:
    """Of waits: minutes or seconds, if the column or its header says."""
    header = table.headers.get(column, "")
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", header).casefold()
    words = re.sub(r"(\d+[ -]?|\bper |['\u2019])[a-z]+", "", words)  # 15 min, per hour and traveller's
    units = {unit for unit, pattern in _UNITS.items() if re.search(rf"\b({pattern})\b", words)}
    units |= {"seconds"} if column == "wait_s" else set()
    if len(units) > 1 or units - {"minutes", "seconds"}:
        raise table.header_error(
            f"'{header}' as {column} would be in {' or '.join(sorted(units))}",
            "Give the waits in minutes or seconds, under the header wait_min or wait_s.",
        )
    return next(iter(units), None)
