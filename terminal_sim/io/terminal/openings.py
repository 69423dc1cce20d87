"""Opening plans: how many servers a facility has, from when to when."""

import math
from collections.abc import Iterable
from datetime import timedelta
from itertools import pairwise, product
from pathlib import Path

from calibration.errors import some
from terminal_sim.domain.hours import MAX_SERVERS, Opening
from terminal_sim.domain.terminal import Terminal
from terminal_sim.io.loaded_study import LoadedStudy
from terminal_sim.io.profiles.importer import Importer
from terminal_sim.io.profiles.words import words_for
from terminal_sim.io.tabular.cells import numbers
from terminal_sim.io.tabular.dates import with_date
from terminal_sim.io.tabular.foreign_times import refuse_foreign_times
from terminal_sim.io.tabular.tables import Table, is_blank, read_table
from terminal_sim.io.tabular.times import Written, dates_of, length_between, localised, read_times


def read_openings(path: Path, study: LoadedStudy, importer: Importer) -> tuple[list[Opening], Table]:
    """A plan without dates holds on each day. Outside its rows a facility keeps its own hours."""
    terminal = study.terminal
    table = with_date(read_table(path, words_for("openings"), importer))
    table.require("start")
    if "facility" not in table.columns and any(terminal.has_facility(header) for header, _ in table.others):
        table = table.melted(terminal.has_facility, "facility", "servers")
        table = table.skipping(
            map(is_blank, table.cells("servers")), "empty cells, where the usual hours hold"
        )
    table.require("facility")
    table.require("servers")
    table = table.with_columns(
        servers=["0" if c.casefold() == "closed" else c for c in table.cells("servers")]
    )
    scenarios = table.cells("for_scenario")

    def facilities_of(cells: tuple[str, str]) -> list[str]:
        name, scenario = cells
        if scenario and not terminal.has_facility(name):  # the scenario adds it
            return [name]
        return [facility.id for facility in terminal.facilities_named(name)]

    records = zip(
        table.parse(list(zip(table.cells("facility"), scenarios, strict=True)), facilities_of),
        scenarios,
        _spans_s(table, study),
        numbers(table, "servers", 0, MAX_SERVERS),
        strict=True,
    )
    found: dict[Opening, int] = {}
    for record, (facilities, scenario, spans_s, servers) in enumerate(records):
        if math.isnan(servers) or not servers.is_integer():
            raise table.error(record, "servers must be a whole number. Write 0 for closed.")
        if len(facilities) > 1 and servers:
            raise table.error(
                record,
                f"'{table.cells('facility')[record]}' names {len(facilities)} facilities: "
                f"{some(facilities, 25)}. Give each its own row.",
            )
        for facility, (start_s, end_s) in product(facilities, spans_s):
            if start_s < end_s:
                found[Opening(facility, start_s, end_s, int(servers), for_scenario=scenario)] = record
    for earlier, later in pairwise(sorted(found)):
        if earlier.facility == later.facility and later.start_s < earlier.end_s:
            raise table.error(
                found[later],
                f"this overlaps row {table.rows[found[earlier]]}, which is for '{earlier.facility}' too. "
                "Give one row for each stretch of time, with all the servers that are open in it.",
            )
    table = _noting_added_facilities(table, found, terminal)
    return list(found), _noting_extra_servers(table, found, terminal).noting_ignored()


def _noting_added_facilities(table: Table, openings: Iterable[Opening], terminal: Terminal) -> Table:
    added = {
        row.facility: row.for_scenario for row in openings if row.facility not in terminal.facility_index
    }
    if not added:
        return table
    scenarios = some(f"'{scenario}'" for scenario in dict.fromkeys(added.values()))
    return table.noting(
        f"the rows for {some(added)} hold only with the scenario {scenarios}, as terminal.yaml lacks them."
    )


def _noting_extra_servers(table: Table, records: dict[Opening, int], terminal: Terminal) -> Table:
    """A plan may try out more servers than there are, but a slip of the finger looks the same."""
    most = {f.id: max([f.servers, *(w.servers or 0 for w in f.open or ())]) for f in terminal.facilities}
    extra = {
        row.facility: f"{row.servers:,} at {row.facility}, which has {most[row.facility]:,} "
        f"(row {table.rows[records[row]]})"
        for row in sorted(records, key=lambda opening: opening.servers)
        if not row.for_scenario and row.servers > most[row.facility]
    }
    if not extra:
        return table
    return table.noting(f"opens more servers than terminal.yaml gives: {some(extra.values())}.")


def _spans_s(table: Table, study: LoadedStudy) -> list[list[tuple[float, float]]]:
    """By record. An end without a date of its own is the next such time."""
    zone, starts = study.terminal.timezone, read_times(table, "start", bare_hours=True)
    refuse_foreign_times(table, starts, study.terminal, flights_have_offsets=study.has_offsets)
    if not all(start.length for start in starts):
        table.require("end")
    if "end" in table.columns:
        ends = read_times(table.with_columns(date=[""] * len(table)), "end", bare_hours=True)
    else:
        ends = [Written("", start.clock + (start.length or timedelta())) for start in starts]
    is_dated = any(time.date for time in starts + ends)
    written = starts + [end if end.date else start for start, end in zip(starts, ends, strict=True)]
    dates = dates_of(table.take([*range(len(table))] * 2), written) if is_dated else []

    spans = []
    for record, (start, end) in enumerate(zip(starts, ends, strict=True)):
        if end.date:
            pairs = [
                (localised(dates[record], start, zone), localised(dates[len(table) + record], end, zone))
            ]
            if pairs[0][1].timestamp() <= pairs[0][0].timestamp():
                raise table.error(record, "the end is not after the start. Correct one of them.")
        elif end.clock == start.clock != timedelta():
            raise table.error(
                record, "the start and the end are the same. For all day, write 00:00 to 24:00."
            )
        else:
            until = start._replace(clock=start.clock + length_between(start, end))
            pairs = [
                (localised(day, start, zone), localised(day, until, zone))
                for day in ([dates[record]] if is_dated else study.days)
            ]
        spans.append([(first.timestamp(), last.timestamp()) for first, last in pairs])
    return spans
