"""From a folder to a study."""

import math
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property
from pathlib import Path

import numpy as np

from calibration.errors import InputError, Message, Place, Setting, some
from calibration.storage.writing import PathLike
from terminal_sim.domain.clock import DAY_S, days_between, midnight_s
from terminal_sim.domain.errors import choices, errors_at
from terminal_sim.domain.flights import Cancellations
from terminal_sim.domain.layout import lay_out
from terminal_sim.domain.study import LONGEST_LULL_DAYS, MAX_DAYS
from terminal_sim.domain.terminal import Terminal
from terminal_sim.io import files
from terminal_sim.io.bundled import folder_of
from terminal_sim.io.documents import read_document
from terminal_sim.io.flights.aircraft import BUNDLED_TYPES
from terminal_sim.io.flights.cancellations import read_cancellations
from terminal_sim.io.flights.connections import connection_notices, connections_of
from terminal_sim.io.flights.reading import read_flights
from terminal_sim.io.flights.usual_words import schedule_words
from terminal_sim.io.loaded_study import LoadedStudy
from terminal_sim.io.profiles.importer import Importer
from terminal_sim.io.profiles.profile import DateOrder, Profile
from terminal_sim.io.profiles.store import FOLDER, Profiles, fingerprint_of_profiles
from terminal_sim.io.profiles.words import KINDS, column_named, words_for
from terminal_sim.io.scenarios import read_scenario
from terminal_sim.io.tabular.dates import YEARS
from terminal_sim.io.tabular.sheets import WORKBOOKS
from terminal_sim.io.tabular.tables import Table
from terminal_sim.io.terminal.openings import read_openings
from terminal_sim.io.terminal.show_up import read_show_up
from terminal_sim.scenarios.scenario import Scenario

DAYS_BEFORE = 15
FIRST_DAY = Setting("first_day")
LAST_DAY = Setting("last_day")


@dataclass(frozen=True)
class StudySource:
    """Where a study's files are, and how to read them. The fields are the arguments of `load_study`."""

    study: PathLike
    flights: PathLike | None = None
    openings: PathLike | None = None
    show_up: PathLike | None = None
    first_day: date | str | None = None
    last_day: date | str | None = None
    date_order: DateOrder | None = None
    columns: Mapping[str, str | Sequence[str]] | None = None
    skip: str | Sequence[str] = ()
    profiles: PathLike | Mapping[str, Profile] | None = None

    @cached_property
    def folder(self) -> Path:
        return folder_of(self.study)

    @cached_property
    def terminal(self) -> Terminal:
        return read_document(self.folder / "terminal.yaml", Terminal)

    def importer(self) -> Importer:
        """Returns an importer with the study's profiles, and all that the arguments add to them."""
        terminal = self.terminal
        by_kind = self.profiles if isinstance(self.profiles, Mapping) else {}
        for kind, profile in by_kind.items():
            if kind not in KINDS or not isinstance(profile, Profile):
                raise InputError(
                    Message("{} takes a Profile for any of: {}.", Setting("profiles"), some(KINDS))
                )
        is_own = self.profiles is None or isinstance(self.profiles, Mapping)
        return Importer(
            Profiles(
                in_terminal_file=_as_profile(terminal, None, terminal.columns, terminal.skip),
                folder=self.folder / FOLDER if is_own else Path(str(self.profiles)),
                by_kind=by_kind,
                given=_as_profile(terminal, self.date_order, self.columns or {}, self.skip),
                study_folder=self.folder,
            )
        )


def load_study(
    study: PathLike,
    *,
    flights: PathLike | None = None,
    openings: PathLike | None = None,
    show_up: PathLike | None = None,
    first_day: date | str | None = None,
    last_day: date | str | None = None,
    date_order: DateOrder | None = None,
    columns: Mapping[str, str | Sequence[str]] | None = None,
    skip: str | Sequence[str] = (),
    profiles: PathLike | Mapping[str, Profile] | None = None,
) -> LoadedStudy:
    """Reads and validates a study.

    Args:
        study: A folder with `terminal.yaml`, `flights.csv` and `scenarios/`, or a bundled study's name.
        flights: A schedule to use in place of the folder's own.
        openings: An opening plan, which overrides the terminal's hours.
        show_up: A table of show-up curves, in place of the folder's own and the terminal file's.
        first_day: Start the period at this day's midnight, not when the first passenger may come.
            Flights without a date fly on this day, and on each until `last_day`.
        last_day: End the period with this day, not with the last departure.
        date_order: How to read dates such as 03/04/2026, here and in the study's counts.
        columns: By column, its header in your files, as in `{"std": "Abflug"}`.
        skip: Headers and sensors to leave out.
        profiles: A folder of import profiles to use in place of the study's. Or a `Profile` for any of
            "flights", "counts", "openings", "show-up" and "connections", which adds to the study's.

    Raises:
        OpenQuestions: It is an InputError that lists all that the tables leave open.
    """
    source = StudySource(
        study, flights, openings, show_up, first_day, last_day, date_order, columns, skip, profiles
    )
    if isinstance(profiles, str | os.PathLike) and not Path(profiles).is_dir():
        raise InputError(Message("{} is no folder.", Setting("profiles", str(profiles))), "Check the path.")
    with source.importer() as importer:
        return import_study(source, importer)


def import_study(source: StudySource, importer: Importer) -> LoadedStudy:
    """Reads a study, and leaves its questions with the importer.

    While the schedule has any, the study has no flights. It then serves only to ask about other files.
    """
    folder = source.folder
    first, last = _period(source)
    paths = {"terminal": folder / "terminal.yaml"}
    tables: list[Table] = []
    terminal = source.terminal
    if curves := Path(source.show_up) if source.show_up else own_table(folder, "show-up"):
        paths["show-up"] = curves
        with importer.going_on():
            demand, table = read_show_up(curves, terminal.demand, importer)
            terminal = terminal.model_copy(update={"demand": demand})
            tables.append(table)
    study = without_flights(terminal, folder, importer.profiles, (first, last))

    paths["flights"] = Path(source.flights or own_table(folder, "flights") or folder / "flights.csv")
    aircraft = own_table(folder, "aircraft") or BUNDLED_TYPES
    days = days_between(first, last or first) if first else []
    with importer.going_on():
        schedule = read_flights(paths["flights"], study.layout, importer, days, aircraft)
        table = schedule.table
        study = replace(study, has_offsets=table.has_offsets)
        table.stop_if_open()
        tables.append(table)
        if "aircraft" in table.columns:
            paths["aircraft"] = aircraft
        listed = own_table(folder, "connections")
        connections, listing = connections_of(schedule, listed, study.layout, importer)
        if listing:
            paths["connections"] = listing.path
            tables.append(listing)
        whole = replace(
            study,
            flights=tuple(schedule.flights),
            connections=connections,
            cancellations=read_cancellations(schedule.listed, study.layout, days, aircraft),
            start_s=-math.inf,
            end_s=math.inf,
        )
        study = _in_period(whole, first, last, paths["flights"])
        before = _days_before(whole, study.start_s) if first else None
        study = replace(study, notices=tuple(connection_notices(study, listed)), before=before)

    if source.openings:
        paths["openings"] = Path(source.openings)
        with importer.going_on():
            with_days_before = replace(study, start_s=(study.before or study).start_s)
            plan, table = read_openings(paths["openings"], with_days_before, importer)
            table.stop_if_open()
            tables.append(table)
            if study.flights:
                notices = (*study.notices, *study.idle_notice("The opening plan", plan))
                study = replace(study, openings=tuple(plan), notices=notices)
    if importer.questions:
        return study
    inputs = {role: files.fingerprint(path) for role, path in paths.items()}
    for table in tables:
        if sha256 := fingerprint_of_profiles(table.reading.stored):
            inputs[f"{table.words.kind} profile"] = sha256
    return replace(
        study,
        inputs=inputs,
        headers={table.path.name: table.headers for table in tables},
        notices=(*(notice for table in tables for notice in table.notices), *study.notices),
    )


def without_flights(
    terminal: Terminal, folder: Path, profiles: Profiles, chosen_days: tuple[date | None, date | None]
) -> LoadedStudy:
    """Returns the study's terminal and scenarios, with an arbitrary day as its period."""
    with errors_at(Place(folder / "terminal.yaml")):
        layout = lay_out(terminal)
    scenarios, faults = own_scenarios(folder, terminal)
    start_s = midnight_s(date(2000, 1, 1), terminal.timezone)
    return LoadedStudy(
        layout=layout,
        flights=(),
        cancellations=Cancellations(),
        scenarios=scenarios,
        faulty_scenarios=faults,
        openings=(),
        start_s=start_s,
        end_s=start_s + DAY_S,
        chosen_days=chosen_days,
        profiles=profiles,
        inputs={},
        headers={},
        notices=(),
    )


def own_table(folder: Path, stem: str) -> Path | None:
    """Returns one of the study's own tables, as CSV, as a workbook or in SSIM's format."""
    suffixes = (".csv", *WORKBOOKS, ".ssim")
    found = [path for suffix in suffixes if (path := folder / f"{stem}{suffix}").is_file()]
    if len(found) > 1:
        raise InputError(f"{folder} has both {found[0].name} and {found[1].name}.", "Remove one.")
    return found[0] if found else None


def own_scenarios(folder: Path, terminal: Terminal) -> tuple[dict[str, Scenario], dict[str, InputError]]:
    """Return a study's scenarios, and the faults of those that cannot be read, both by name.

    A faulty one is often an example's, for a terminal that has since been replaced.
    """
    scenarios: dict[str, Scenario] = {}
    faults: dict[str, InputError] = {}
    paths: dict[str, Path] = {}
    for path in sorted(folder.glob("scenarios/*.y*ml")):
        name = path.stem
        try:
            if paths.setdefault(name, path) != path:
                raise InputError(f"{path.parent} has both {paths[name].name} and {path.name}.", "Rename one.")
            scenarios[name] = read_scenario(path, terminal)
        except InputError as error:
            scenarios.pop(name, None)
            faults["baseline" if name.casefold() == "baseline" else name] = error.with_traceback(None)
    return {"baseline": Scenario()} | scenarios, faults


def _as_profile(
    terminal: Terminal,
    date_order: DateOrder | None,
    columns: Mapping[str, str | Sequence[str]],
    skip: str | Sequence[str],
) -> Profile:
    """Returns what the arguments or the terminal file say of all tables."""
    if date_order not in (None, "day-first", "month-first"):
        raise InputError(
            Message("{} must be day-first or month-first, not '{}'.", Setting("date_order"), date_order)
        )
    by_kind = {kind: dict(words_for(kind).columns) for kind in KINDS}
    by_kind["flights"] = dict(schedule_words(terminal).columns)
    for name in columns:
        if not any(column_named(name, own) for own in by_kind.values()):
            known = [column for own in by_kind.values() for column in own]
            hint = choices(name, known)
            lists = (f"For {kind}, use one of: {', '.join(own)}." for kind, own in by_kind.items())
            remedy = hint if hint.startswith("Did") else " ".join(lists)
            raise InputError(
                f"'{name}' is no column that is read, so nothing can be mapped to it.",
                f"Our name comes first, as in std=Abflug. {remedy}",
            )
    return Profile.model_validate({"date_order": date_order, "columns": dict(columns), "skip": skip})


def _period(source: StudySource) -> tuple[date | None, date | None]:
    first = _day(source.first_day, FIRST_DAY)
    last = _day(source.last_day, LAST_DAY)
    if first and last and last < first:
        cause = Message("{} is before {}.", Setting("last_day", str(last)), Setting("first_day", str(first)))
        raise InputError(cause, "Swap them.")
    if first and last and (last - first).days >= MAX_DAYS:
        raise InputError(f"From {first} to {last} is over {MAX_DAYS} days.", "Narrow the period.")
    return first, last


def _day(value: date | str | None, setting: Setting) -> date | None:
    with suppress(ValueError):
        day = date.fromisoformat(value) if isinstance(value, str) else value
        if day is None or day.year in YEARS:
            return day and date(day.year, day.month, day.day)
    raise InputError(Message("{} '{}' is not a date.", setting, value), "Write it like 2026-03-14.")


def _days_before(whole: LoadedStudy, start_s: float) -> LoadedStudy | None:
    """Returns the study of the days before the period, or None if no flight is listed on them."""
    before = whole.during([(start_s - DAYS_BEFORE * DAY_S, start_s)])
    if not any(map(before.is_in_period, before.flights)):
        return None
    return replace(before, start_s=max(before.start_s, before.flown_span_s[0]))


def _in_period(whole: LoadedStudy, first: date | None, last: date | None, source: Path) -> LoadedStudy:
    zone = whole.terminal.timezone
    start_s = midnight_s(first, zone) if first else whole.flown_span_s[0]
    end_s = midnight_s(last + timedelta(1), zone) if last else whole.flown_span_s[1]
    study = whole.during([(start_s, end_s)])
    dates = f"{whole.flights[0].scheduled:%Y-%m-%d} to {whole.flights[-1].scheduled:%Y-%m-%d}"
    look_for_typo = Message("Look for a mistyped year, or pass {} and {}.", FIRST_DAY, LAST_DAY)
    if not any(map(study.is_in_period, study.flights)):
        remedy = Message("They run from {}: change {} and {}.", dates, FIRST_DAY, LAST_DAY)
        verb = "arrives or leaves" if whole.terminal.has_arrivals else "leaves"
        raise InputError(f"no flight {verb} in the period.", remedy, Place(source))
    is_lull = np.diff(study.flight_times.scheduled_s) > LONGEST_LULL_DAYS * DAY_S
    if is_lull.any() and not (first and last):
        earlier, later = study.flights[is_lull.argmax() :][:2]
        cause = (
            f"nothing flies between {earlier.name} on {earlier.scheduled:%Y-%m-%d} "
            f"and {later.name} on {later.scheduled:%Y-%m-%d}."
        )
        raise InputError(cause, look_for_typo, Place(source))
    if end_s - start_s > MAX_DAYS * DAY_S:
        cause = f"the period is over {MAX_DAYS} days, with flights from {dates}."
        raise InputError(cause, look_for_typo, Place(source))
    return study
