"""What is understood of one file: its columns, its first records, its notices and its open questions."""

import re
import threading
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

from calibration.errors import InputError, Setting, some
from terminal_sim.behaviour.rewards import actions_of
from terminal_sim.domain.clock import days_between, local_time, span_in_words
from terminal_sim.io.bundled import BUNDLED
from terminal_sim.io.counts.areas import with_given_areas
from terminal_sim.io.counts.layouts import read_count_table
from terminal_sim.io.counts.reading import series_in
from terminal_sim.io.counts.records import NoOverlap
from terminal_sim.io.flights.aircraft import AircraftTypes
from terminal_sim.io.flights.connection_table import read_connections
from terminal_sim.io.flights.reading import Schedule, read_flights
from terminal_sim.io.loaded_study import LoadedStudy
from terminal_sim.io.profiles.importer import Importer, Reading
from terminal_sim.io.profiles.questions import Question
from terminal_sim.io.rewards import read_rewards
from terminal_sim.io.shifts import read_shifts
from terminal_sim.io.studies import own_table, without_flights
from terminal_sim.io.tabular.reading import FIRST_ROWS
from terminal_sim.io.tabular.sheets import read_sheets
from terminal_sim.io.tabular.tables import Table
from terminal_sim.io.terminal.openings import read_openings
from terminal_sim.io.terminal.show_up import CURVES, read_show_up
from terminal_sim.report.places import area_names, facility_names
from terminal_sim.report.words import counted, listed
from terminal_sim.workspace.own_profiles import has_profile, importer_for, own_profile
from terminal_sim.workspace.profile_words import MEASURES, column_in_words
from terminal_sim.workspace.uploads import StudyFile, own_tables, study_files
from terminal_sim.workspace.workspace import Workspace, stamp_of

MOMENT = "%a %d %b %Y, %H:%M"
ON_THE_SCHEDULE = ("counts", "openings", "connections")
"""The kinds whose reading depends on the flights."""


class Understood(NamedTuple):
    """A file as it was read to its end."""

    summary: str
    headers: Sequence[str] = ()
    rows: Sequence[Sequence[object]] = ()
    """The first records."""
    columns: Mapping[str, str] = {}
    """By column, the header that was taken for it."""
    notices: Sequence[str] = ()
    value_headers: Collection[str] = ()
    """The headers of a wide file or a matrix, which name the areas, facilities or times of its values."""


@dataclass(frozen=True)
class Preview:
    reading: Reading
    understood: Understood | None = None
    """It is None while anything is open."""
    questions: list[Question] = field(default_factory=list)
    faults: list[InputError] = field(default_factory=list)
    """What no answer mends."""
    waits_for: str = ""
    """What the study needs before this file can be read."""

    @property
    def columns(self) -> Mapping[str, str]:
        return self.understood.columns if self.understood else self.reading.columns

    def read_as(self, header: str) -> str:
        """Returns in words what a header's column was taken for, or nothing if it is not read."""
        if self.understood and header in self.understood.value_headers:
            return "values"
        return ", ".join(column_in_words(column) for column, own in self.columns.items() if own == header)

    @property
    def is_faulty(self) -> bool:
        """Whether it has a fault that no answer, no other days and no other schedule can mend."""
        return not self.questions and any(Setting("first_day") not in own.settings for own in self.faults)


@dataclass
class _Slot:
    lock: threading.Lock = field(default_factory=threading.Lock)
    stamp: Hashable = None
    preview: Preview | None = None


_slots: WeakKeyDictionary[Workspace, dict[str, _Slot]] = WeakKeyDictionary()


def preview_of(workspace: Workspace, file: StudyFile) -> Preview:
    """Reads a file as the commands would. It is read again only once any of its inputs has changed."""
    slot = _slots.setdefault(workspace, {}).setdefault(file.path, _Slot())
    with slot.lock:
        stamp = _stamp(workspace, file)
        if slot.preview is None or slot.stamp != stamp:
            slot.preview = _read(workspace, file)
            slot.stamp = stamp
        return slot.preview


def _stamp(workspace: Workspace, file: StudyFile) -> Hashable:
    paths = [workspace.terminal_file, workspace.folder / file.path, *own_tables(workspace, "aircraft")]
    profiles: Hashable = stamp_of(sorted(workspace.profiles_folder.glob("*.y*ml")))
    with suppress(InputError):
        if own := own_profile(workspace, file):
            profiles = repr(own.profile.model_dump(exclude={"only_for"}))
    schedule = workspace.tables_stamp() if file.kind in ON_THE_SCHEDULE else tuple(_days(workspace))
    return file.kind, stamp_of(paths), profiles, schedule


def _read(workspace: Workspace, file: StudyFile) -> Preview:
    path = workspace.folder / file.path
    try:
        importer = importer_for(workspace)
        study = without_flights(workspace.terminal(), workspace.folder, importer.profiles, (None, None))
    except InputError:
        return Preview(_as_it_stands(path), waits_for="It is read once the terminal is complete.")
    if file.kind in ON_THE_SCHEDULE:
        with suppress(InputError):
            study = workspace.study()
    understood = None
    with importer.going_on():
        understood = _READERS[file.kind](_Source(path, workspace, study, importer))
    if understood is None and not importer.questions:
        return Preview(_as_it_stands(path), waits_for="It is read once the study has a readable schedule.")
    reading = importer.readings[0] if importer.readings else _as_it_stands(path)
    asked = [own for own in importer.questions if isinstance(own, Question)]
    faults = [own for own in importer.questions if not isinstance(own, Question)]
    if not has_profile(file):
        remedy = "Mend that in the file, and add it again."
        faults += [InputError(own.cause, remedy, own.place) for own in asked]
        asked = []
    return Preview(reading, None if asked or faults else understood, asked, faults)


def _as_it_stands(path: Path) -> Reading:
    """Returns a file's first rows, with the first of them as its header."""
    with suppress(InputError):
        lines = read_sheets(path)[0].lines
        filled = [(row, line) for row, line in enumerate(lines[: 10 * FIRST_ROWS], 1) if any(line)]
        if filled:
            return Reading(path, header=filled[0][1], first_rows=dict(filled[1 : FIRST_ROWS + 1]))
    return Reading(path)


class _Source(NamedTuple):
    path: Path
    workspace: Workspace
    study: LoadedStudy
    """It has no flights if the file's reading needs none, or if they cannot be read."""
    importer: Importer


def _days(workspace: Workspace) -> list[date]:
    first, last = workspace.choices.first_day, workspace.choices.last_day
    return days_between(date.fromisoformat(first), date.fromisoformat(last or first)) if first else []


def _schedule(source: _Source) -> Schedule:
    aircraft = own_table(source.workspace.folder, "aircraft") or BUNDLED / "aircraft.csv"
    return read_flights(source.path, source.study.layout, source.importer, _days(source.workspace), aircraft)


def _first[T](records: Iterable[T], rows: Iterable[int]) -> list[tuple[int, T]]:
    """Returns the records that stand first in the file, each with its row."""
    return sorted(zip(rows, records, strict=True), key=lambda pair: pair[0])[:FIRST_ROWS]


def _flights(source: _Source) -> Understood:
    terminal = source.study.terminal
    flights, table, _ = _schedule(source)
    names = facility_names(terminal)
    records = [
        {
            "Row": row,
            "Flight": flight.name,
            "Direction": flight.direction,
            "Local time": f"{flight.scheduled:{MOMENT}}",
            "Seats": flight.seats,
            "Passengers": round(flight.booked(terminal.demand.load_factor)),
            "Sector": flight.sector,
            "Delay": f"{flight.delay_s / 60:g} min" if flight.delay_s else "",
            "Connecting": flight.connecting or "",
            "Zone": flight.zone,
            "Gate": flight.gate,
            "Limited to": some(names[own] for own in sorted(flight.allowed)),
        }
        for row, flight in _first(flights, table.rows)
    ]
    headers = [header for header in records[0] if any(record[header] != "" for record in records)]
    span = span_in_words(flights[0].scheduled_s, flights[-1].scheduled_s, terminal.timezone)
    rows = [[record[header] for header in headers] for record in records]
    return Understood(
        f"It has {counted(len(flights), 'flight')}, {span}.", headers, rows, table.headers, table.notices
    )


def _counts(source: _Source) -> Understood | None:
    terminal = source.study.terminal
    table = read_count_table(source.path, terminal, source.importer)
    try:
        found = series_in(with_given_areas({0: table}, [], terminal)[0], source.study, source.importer, None)
    except NoOverlap as outside:
        return Understood(f"It adds nothing at present, since {outside.cause}", columns=table.headers)
    if source.importer.questions:
        return None
    names = list(area_names(terminal).values())
    sentences = []
    rows = []
    for series in found:
        frame = series.frame.dropna(subset="value")
        words = MEASURES[series.measure]
        if frame.empty:
            sentences.append(f"It has no value of {words.lower()}.")
            continue
        areas = [names[area] for area in frame["area"].unique()]
        span = span_in_words(frame["moment_s"].min(), frame["moment_s"].max(), terminal.timezone)
        sentences.append(
            f"It has {words.lower()} at {some(areas)}, every {series.step_s / 60:g} minutes, {span}."
        )
        first = frame.sort_values("row", kind="stable").head(FIRST_ROWS // len(found))
        unit = " min" if series.measure == "wait" else ""
        for record in first.to_dict("records"):
            time = local_time(record["moment_s"], terminal.timezone)
            value = f"{round(record['value'], 2):g}{unit}"
            rows.append([names[record["area"]], record["device"], f"{time:{MOMENT}}", value, words])
    tables = [series.records.table for series in found]
    columns = {column: header for own in tables for column, header in own.headers.items()}
    notices = list(dict.fromkeys(notice for own in tables for notice in own.notices))
    headers = ["Area", "Sensor", "From", "Value", "Counted"]
    return Understood(" ".join(sentences), headers, rows, columns, notices, _value_headers(table))


def _value_headers(table: Table) -> list[str]:
    """Returns the headers whose columns were turned into records."""
    times = {*table.cells("time"), *table.cells("date")} - {""}
    melted = [column for column in ("area", "facility") if column not in table.headers]
    places = {name for column in melted for name in table.as_written(column) if name}
    return [
        header
        for header in table.reading.header
        if header in times or any(re.match(rf"{re.escape(place)}(\W|_|$)", header) for place in places)
    ]


def _openings(source: _Source) -> Understood:
    study = source.study
    plan, table = read_openings(source.path, study, source.importer)
    names = facility_names(study.terminal)

    def in_words(moment_s: float) -> str:
        is_arbitrary_day = not study.flights and moment_s < 2 * study.end_s - study.start_s
        return f"{local_time(moment_s, study.terminal.timezone):{'%H:%M' if is_arbitrary_day else MOMENT}}"

    rows = [
        [names.get(own.facility, own.facility), in_words(own.start_s), in_words(own.end_s), own.servers]
        for own in sorted(plan, key=lambda own: own.start_s)[:FIRST_ROWS]
    ]
    planned = dict.fromkeys(names.get(own.facility, own.facility) for own in plan)
    headers = ["Facility", "From", "Until", "Lanes or desks open"]
    return Understood(
        f"It says what is open at {some(planned)}.",
        headers,
        rows,
        table.headers,
        table.notices,
        _value_headers(table),
    )


def _show_up(source: _Source) -> Understood:
    demand, table = read_show_up(source.path, source.study.terminal.demand, source.importer)
    curves = {
        name: getattr(demand, own).percent_by_min for name, own in CURVES.items() if name in table.columns
    }
    ends = sorted({end for curve in curves.values() for end in curve})
    rows = [[f"{end:g}", *(f"{curve.get(end, 0):.1f}%" for curve in curves.values())] for end in ends]
    headers = ["Up to minutes before departure", *(name.capitalize() for name in curves)]
    summary = f"It gives the curve of {listed(list(curves))} flights."
    return Understood(summary, headers, rows[:FIRST_ROWS], table.headers, table.notices)


def _connections(source: _Source) -> Understood | None:
    workspace = source.workspace
    used = next((own for own in study_files(workspace, "flights") if own.is_in_use), None)
    if used is None or not preview_of(workspace, used).understood:
        return None
    flights = _schedule(
        source._replace(path=workspace.folder / used.path, importer=importer_for(workspace))
    ).flights
    connections, table = read_connections(source.path, flights, source.study.terminal, source.importer)
    names = {flight.id: f"{flight.name}, {flight.scheduled:{MOMENT}}" for flight in flights}
    rows = [
        [names[inbound] if inbound else "", names[outbound], count]
        for inbound, outbound, count in connections[:FIRST_ROWS]
    ]
    summary = f"It has {counted(sum(count for *_, count in connections), 'connecting passenger')}."
    return Understood(summary, ["Arrival", "Departure", "Passengers"], rows, table.headers, table.notices)


def _shifts(source: _Source) -> Understood:
    shifts, table = read_shifts(source.path, source.importer)
    rows = [[f"{length_min / 60:g}", break_min, f"{cost:g}"] for length_min, break_min, cost in shifts]
    headers = ["Hours", "Break in minutes", "Cost of an hour"]
    return Understood(
        f"It has {counted(len(shifts), 'kind')} of shift.", headers, rows, table.headers, table.notices
    )


def _aircraft(source: _Source) -> Understood:
    AircraftTypes(source.path)
    return Understood("It gives the seats of each type of aircraft.")


def _rewards(source: _Source) -> Understood:
    table, notices = read_rewards(source.path, actions_of(source.study.layout))
    return Understood(
        f"It has rewards for {counted(len(table.actions), 'choice')} of a facility.", notices=notices
    )


_READERS: dict[str, Callable[[_Source], Understood | None]] = {
    "flights": _flights,
    "counts": _counts,
    "openings": _openings,
    "show-up": _show_up,
    "connections": _connections,
    "aircraft": _aircraft,
    "shifts": _shifts,
    "rewards": _rewards,
}
