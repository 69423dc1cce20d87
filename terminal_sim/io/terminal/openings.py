"""Opening plans: how many servers a facility has, from when to when."""

import re
from collections.abc import Iterable
from datetime import timedelta
from itertools import pairwise, product
from pathlib import Path

from calibration.errors import InputError, some
from terminal_sim.domain.clock import moment_s
from terminal_sim.domain.hours import MAX_SERVERS, Opening
from terminal_sim.domain.terminal import Terminal
from terminal_sim.io.loaded_study import LoadedStudy
from terminal_sim.io.profiles.importer import Importer
from terminal_sim.io.profiles.words import is_blank, words_for
from terminal_sim.io.tabular.cells import numbers
from terminal_sim.io.tabular.clocks import Written, length_between
from terminal_sim.io.tabular.dates import with_date
from terminal_sim.io.tabular.reading import read_table
from terminal_sim.io.tabular.tables import Table
from terminal_sim.io.tabular.time_zones import require_known_zone
from terminal_sim.io.tabular.times import dates_of, localised, read_times

_DATE_ALONE = re.compile(r"\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2\d{4}|\d\d?/\d\d?/\d\d")

type Span = tuple[float, float]


def read_openings(path: Path, study: LoadedStudy, importer: Importer) -> tuple[list[Opening], Table]:
    """Returns an opening plan and its table. A plan without dates holds on each day."""
    terminal = study.terminal
    table = _by_facility(with_date(read_table(path, words_for("openings"), importer)), terminal)
    table.require_all(["facility"], ["start"], ["servers"])
    facilities = _facilities(table, terminal)
    with table.going_on():
        servers = _servers(table)
    with table.going_on():
        spans_s = _spans_s(table, study)
    table.stop_if_open()

    records: dict[Opening, int] = {}
    for record, scenario in enumerate(table.cells("for_scenario")):
        named = facilities[record]
        if len(named) > 1 and servers[record]:
            cause = f"'{table.cells('facility')[record]}' names {len(named)} facilities: {some(named, 25)}."
            table.report(table.error(record, cause, "Give each its own row."))
            continue
        for facility, (start_s, end_s) in product(named, spans_s[record]):
            if start_s < end_s:
                records[Opening(facility, start_s, end_s, servers[record], for_scenario=scenario)] = record
    _report_overlaps(table, records)
    table = _noting_added_facilities(table, records, terminal)
    return list(records), _noting_extra_servers(table, records, terminal).noting_ignored()


def _by_facility(table: Table, terminal: Terminal) -> Table:
    """Returns a record for each facility and stretch, also of a plan with a column for each facility."""

    def is_facility(header: str) -> bool:
        return terminal.has_facility(table.profile.value_of("facility", header))

    if "facility" in table.headers or not any(is_facility(header) for header, _ in table.others):
        return table
    melted = table.melted(is_facility, "facility", "servers").mapped("facility").mapped("servers")
    return melted.skipping(map(is_blank, melted.cells("servers")), "empty cells, where the usual hours hold")


def _facilities(table: Table, terminal: Terminal) -> list[list[str]]:
    """Returns the facilities that each record names, and asks about the names that are unknown."""

    def named(cells: tuple[str, str]) -> list[str]:
        name, scenario = cells
        if scenario and not terminal.has_facility(name):  # the scenario adds it
            return [name]
        try:
            return [facility.id for facility in terminal.facilities_named(name)]
        except ValueError as error:
            table.ask_value("facility", name, str(error), list(terminal.facility_index))
            return []

    return table.parse(list(zip(table.cells("facility"), table.cells("for_scenario"), strict=True)), named)


def _servers(table: Table) -> list[int]:
    def whole(number: float) -> int:
        if not number.is_integer():
            raise InputError("servers must be a whole number.", "Write 0 for closed.")
        return int(number)

    cells = [
        "0" if table.words.meaning("servers", cell) == "closed" else cell for cell in table.cells("servers")
    ]
    return table.parse(numbers(table.with_columns(servers=cells), "servers", 0, MAX_SERVERS), whole)


def _report_overlaps(table: Table, records: dict[Opening, int]) -> None:
    for earlier, later in pairwise(sorted(records)):
        if earlier.facility == later.facility and later.start_s < earlier.end_s:
            cause = (
                f"this overlaps row {table.rows[records[earlier]]}, which is for '{earlier.facility}' too."
            )
            remedy = "Give one row for each stretch of time, with all the servers that are open in it."
            table.report(table.error(records[later], cause, remedy))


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
    most = {
        facility.id: max([facility.servers, *(window.servers or 0 for window in facility.open or ())])
        for facility in terminal.facilities
    }
    extra = {
        row.facility: f"{row.servers:,} at {row.facility}, which has {most[row.facility]:,} "
        f"(row {table.rows[records[row]]})"
        for row in sorted(records, key=lambda opening: opening.servers)
        if not row.for_scenario and row.servers > most[row.facility]
    }
    if not extra:
        return table
    return table.noting(f"opens more servers than terminal.yaml gives: {some(extra.values())}.")


def _with_midnights(table: Table) -> Table:
    """A date without a time is its midnight, as pandas and spreadsheets write it."""
    for column in table.columns.keys() & {"start", "end"}:
        cells = [f"{cell} 00:00" if _DATE_ALONE.fullmatch(cell) else cell for cell in table.cells(column)]
        table = table.with_columns(**{column: cells})
    return table


def _spans_s(table: Table, study: LoadedStudy) -> list[list[Span]]:
    """Returns each record's stretches of time. An end without a date of its own is the next such time."""
    table = _with_midnights(table)
    zone = study.terminal.timezone
    starts = read_times(table, "start", bare_hours=True)
    require_known_zone(table, starts, study.terminal, flights_have_offsets=study.has_offsets)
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
                table.report(table.error(record, "the end is not after the start.", "Correct one of them."))
        elif end.clock == start.clock != timedelta():
            remedy = "For all day, write 00:00 to 24:00."
            table.report(table.error(record, "the start and the end are the same.", remedy))
            pairs = []
        else:
            until = start._replace(clock=start.clock + length_between(start, end))
            pairs = [
                (localised(day, start, zone), localised(day, until, zone))
                for day in ([dates[record]] if is_dated else study.days)
            ]
        spans.append([(moment_s(first, zone), moment_s(last, zone)) for first, last in pairs])
    return spans
