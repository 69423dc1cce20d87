"""From a folder to a study."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import pairwise
from pathlib import Path

from calibration.errors import InputError, choices
from calibration.storage.writing import PathLike
from terminal_sim.domain.clock import days_between, midnight_s
from terminal_sim.domain.layout import lay_out
from terminal_sim.domain.study import LONGEST_LULL_DAYS, MAX_DAYS
from terminal_sim.domain.terminal import Terminal
from terminal_sim.io import files
from terminal_sim.io.bundled import BUNDLED, folder_of
from terminal_sim.io.documents import read_document
from terminal_sim.io.flights.cancellations import read_cancellations
from terminal_sim.io.flights.reading import read_flights
from terminal_sim.io.loaded_study import LoadedStudy
from terminal_sim.io.profiles.importer import Importer, Profiles
from terminal_sim.io.profiles.profile import DateOrder, Profile
from terminal_sim.io.profiles.words import KINDS, squeeze, words_for
from terminal_sim.io.scenarios import read_scenario
from terminal_sim.io.tabular.dates import YEARS
from terminal_sim.io.tabular.sheets import WORKBOOKS
from terminal_sim.io.tabular.tables import Table
from terminal_sim.io.terminal.openings import read_openings
from terminal_sim.io.terminal.show_up import read_show_up
from terminal_sim.scenarios.scenario import Scenario

# A wheel holds the bundled studies inside the package; a checkout, beside it.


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
) -> LoadedStudy:
    """Read and validate a study.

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
    """
    folder, first, last = folder_of(study), _day(first_day, "--from"), _day(last_day, "--to")
    if first and last and not 0 <= (last - first).days < MAX_DAYS:
        raise InputError(
            f"--to {last} is before --from {first}. Swap them."
            if last < first
            else f"From {first} to {last} is over {MAX_DAYS} days. Narrow the period."
        )
    terminal = read_document(folder / "terminal.yaml", Terminal)
    with Importer(Profiles(_given(terminal, date_order, columns or {}, skip))) as importer:
        return _import_study(importer, folder, terminal, flights, openings, show_up, first, last)


def _import_study(
    importer: Importer,
    folder: Path,
    terminal: Terminal,
    flights: PathLike | None,
    openings: PathLike | None,
    show_up: PathLike | None,
    first: date | None,
    last: date | None,
) -> LoadedStudy:
    paths = {"terminal": folder / "terminal.yaml"}
    tables: list[Table] = []
    if curves := Path(show_up) if show_up else _own(folder, "show-up"):
        paths["show-up"] = curves
        demand, table = read_show_up(curves, terminal.demand, importer)
        terminal = terminal.model_copy(update={"demand": demand})
        tables.append(table)
    try:
        layout = lay_out(terminal)
    except ValueError as error:
        raise InputError(f"{paths['terminal']}: {error}") from None

    paths["flights"] = Path(flights or _own(folder, "flights") or folder / "flights.csv")
    aircraft = _own(folder, "aircraft") or BUNDLED / "aircraft.csv"
    days = days_between(first, last or first) if first else []
    schedule, table, listed = read_flights(paths["flights"], layout, importer, days, aircraft)
    importer.stop_if_open()
    tables.append(table)
    if "aircraft" in table.columns:
        paths["aircraft"] = aircraft
    scenarios, faults = _own_scenarios(folder, terminal)
    whole = LoadedStudy(
        layout=layout,
        flights=tuple(schedule),
        cancellations=read_cancellations(listed, layout, days, aircraft),
        scenarios={"baseline": Scenario()} | scenarios,
        faulty_scenarios=faults,
        openings=(),
        start_s=-float("inf"),
        end_s=float("inf"),
        is_fixed=(bool(first), bool(last)),
        profiles=importer.profiles,
        inputs={},
        headers={},
        notices=(),
        has_offsets=table.has_offsets,
    )
    loaded = _in_period(whole, first, last, paths["flights"])
    if openings:
        paths["openings"] = Path(openings)
        plan, table = read_openings(paths["openings"], loaded, importer)
        tables.append(table)
        loaded = replace(loaded, openings=tuple(plan), notices=loaded.idle_notice("The opening plan", plan))
    return replace(
        loaded,
        inputs={role: files.fingerprint(path) for role, path in paths.items()},
        headers={table.path.name: table.headers for table in tables},
        notices=(*(notice for table in tables for notice in table.notices), *loaded.notices),
    )


def _own(folder: Path, stem: str) -> Path | None:
    """One of the study's own tables, as CSV, as a workbook or in SSIM's format."""
    suffixes = (".csv", *WORKBOOKS, ".ssim")
    found = [path for suffix in suffixes if (path := folder / f"{stem}{suffix}").is_file()]
    if len(found) > 1:
        raise InputError(f"{folder} has both {found[0].name} and {found[1].name}. Remove one.")
    return found[0] if found else None


def _own_scenarios(folder: Path, terminal: Terminal) -> tuple[dict[str, Scenario], dict[str, str]]:
    """Return a study's scenarios, and the faults of those that cannot be read, both by name.

    A faulty one is often an example's, for a terminal that has since been replaced.
    """
    scenarios: dict[str, Scenario] = {}
    faults: dict[str, str] = {}
    paths: dict[str, Path] = {}
    for path in sorted(folder.glob("scenarios/*.y*ml")):
        name = path.stem
        try:
            if paths.setdefault(name, path) != path:
                raise InputError(f"{path.parent} has both {paths[name].name} and {path.name}. Rename one.")
            scenarios[name] = read_scenario(path, terminal)
        except InputError as error:
            scenarios.pop(name, None)
            faults["baseline" if name.casefold() == "baseline" else name] = str(error)
    return scenarios, faults


def _given(
    terminal: Terminal,
    date_order: DateOrder | None,
    columns: Mapping[str, str | Sequence[str]],
    skip: str | Sequence[str],
) -> Profile:
    """What the terminal file says of the user's tables, and before that what they have just said."""
    if date_order not in (None, "day-first", "month-first"):
        raise InputError(f"--date-order must be day-first or month-first, not '{date_order}'.")
    names = [column for kind in KINDS for column in words_for(kind).columns]
    known = {squeeze(name): name for name in (*names, *(stage.process for stage in terminal.stages))}
    mapped: dict[str, list[str]] = {}
    for name, headers in (*columns.items(), *terminal.columns.items()):
        if squeeze(name) not in known:
            raise InputError(
                f"'{name}' is no column that is read, so nothing can be mapped to it. Our name comes first, "
                f"as in std=Abflug. {choices(name, known.values())}"
            )
        mapped.setdefault(known[squeeze(name)], []).extend([headers] if isinstance(headers, str) else headers)
    return Profile(
        date_order=date_order,
        columns={name: tuple(own) for name, own in mapped.items()},
        skip=(*([skip] if isinstance(skip, str) else skip), *terminal.skip),
    )


def _day(value: date | str | None, option: str) -> date | None:
    try:
        day = date.fromisoformat(value) if isinstance(value, str) else value
        if day is None or day.year in YEARS:
            return day and date(day.year, day.month, day.day)
    except ValueError:
        pass
    raise InputError(f"{option} '{value}' is not a date. Write it like 2026-03-14.")


def _in_period(study: LoadedStudy, first: date | None, last: date | None, source: Path) -> LoadedStudy:
    zone, flown_s = study.terminal.timezone, study.flown_span_s
    start_s = midnight_s(first, zone) if first else flown_s[0]
    end_s = midnight_s(last + timedelta(1), zone) if last else flown_s[1]
    study_in_period = study.during([(start_s, end_s)])
    dates = f"{study.flights[0].scheduled:%Y-%m-%d} to {study.flights[-1].scheduled:%Y-%m-%d}"
    if not any(map(study_in_period.departs_in_period, study_in_period.flights)):
        raise InputError(
            f"{source}: no flight leaves in the period. They run from {dates}: change --from and --to."
        )
    for one, other in pairwise(study_in_period.flights if not (first and last) else ()):
        if other.scheduled_s - one.scheduled_s > LONGEST_LULL_DAYS * 86_400:
            raise InputError(
                f"{source}: nothing flies between {one.name} on {one.scheduled:%Y-%m-%d} and {other.name} on "
                f"{other.scheduled:%Y-%m-%d}. Look for a mistyped year, or pass --from and --to."
            )
    if end_s - start_s > MAX_DAYS * 86_400:
        raise InputError(
            f"{source}: the period is over {MAX_DAYS} days, with flights from {dates}. "
            "Look for a mistyped year, or narrow it with --from and --to."
        )
    return study_in_period
