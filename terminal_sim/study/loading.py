"""From a folder to a study."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from itertools import pairwise
from pathlib import Path

from _plumbing.errors import InputError, choices
from _plumbing.result_folder import EDITED, claimed
from _plumbing.swapping import Checksums
from _plumbing.writing import PathLike, sha256_of
from terminal_sim.study import count_files, files
from terminal_sim.study.cancellations import read_cancellations
from terminal_sim.study.clock import days_between, midnight_s
from terminal_sim.study.dates import YEARS
from terminal_sim.study.documents import read_document
from terminal_sim.study.flights import COLUMNS as FLIGHT_COLUMNS
from terminal_sim.study.flights import read_flights
from terminal_sim.study.layout import lay_out
from terminal_sim.study.openings import COLUMNS as OPENING_COLUMNS
from terminal_sim.study.openings import read_openings
from terminal_sim.study.scenario import Scenario, read_scenario
from terminal_sim.study.sheets import WORKBOOKS
from terminal_sim.study.show_up import COLUMNS as SHOW_UP_COLUMNS
from terminal_sim.study.show_up import read_show_up
from terminal_sim.study.study import LONGEST_LULL_DAYS, MAX_DAYS, Study
from terminal_sim.study.tables import DateOrder, Reading, Table, squeeze
from terminal_sim.study.terminal import Terminal

# A wheel holds the bundled studies inside the package; a checkout, beside it.
BUNDLED = next(folder / "data" for folder in Path(__file__).parents[1:3] if (folder / "data").is_dir())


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
) -> Study:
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
    paths = {"terminal": folder / "terminal.yaml"}
    terminal = read_document(paths["terminal"], Terminal)
    reading, tables = _reading(terminal, date_order, columns or {}, skip), list[Table]()
    if curves := Path(show_up) if show_up else _own(folder, "show-up"):
        paths["show-up"] = curves
        demand, table = read_show_up(curves, terminal.demand, reading)
        terminal = terminal.model_copy(update={"demand": demand})
        tables.append(table)
    try:
        layout = lay_out(terminal)
    except ValueError as error:
        raise InputError(f"{paths['terminal']}: {error}") from None

    paths["flights"] = Path(flights or _own(folder, "flights") or folder / "flights.csv")
    aircraft = _own(folder, "aircraft") or BUNDLED / "aircraft.csv"
    days = days_between(first, last or first) if first else []
    schedule, table, listed = read_flights(paths["flights"], layout, reading, days, aircraft)
    tables.append(table)
    if "aircraft" in table.columns:
        paths["aircraft"] = aircraft
    scenarios, faults = _own_scenarios(folder, terminal)
    whole = Study(
        layout=layout,
        flights=tuple(schedule),
        cancellations=read_cancellations(listed, layout, days, aircraft),
        scenarios={"baseline": Scenario()} | scenarios,
        faulty_scenarios=faults,
        openings=(),
        start_s=-float("inf"),
        end_s=float("inf"),
        is_fixed=(bool(first), bool(last)),
        reading=reading,
        inputs={},
        headers={},
        notices=(),
        has_offsets=table.has_offsets,
    )
    loaded = _in_period(whole, first, last, paths["flights"])
    if openings:
        paths["openings"] = Path(openings)
        plan, table = read_openings(paths["openings"], loaded)
        tables.append(table)
        loaded = replace(loaded, openings=tuple(plan), notices=loaded.idle_notice("The opening plan", plan))
    return replace(
        loaded,
        inputs={role: files.fingerprint(path) for role, path in paths.items()},
        headers={table.path.name: table.headers for table in tables},
        notices=(*(notice for table in tables for notice in table.notices), *loaded.notices),
    )


def init(folder: PathLike, *, example: str = "shuangliu", overwrite: bool = False) -> Path:
    """Copy a bundled study into a folder, to edit it into your own.

    With `overwrite` it replaces a study that is there, and keeps the files you edited in `edited-files/`.
    """
    if example not in bundled_names():
        raise InputError(f"'{example}' is not a bundled study. {choices(example, bundled_names())}")
    paths = _bundled_files(example)
    with claimed(Path(folder), paths, partial(_earlier_copy, example=example), overwrite=overwrite) as target:
        target.write_for_editing({name: files.read_bytes(path) for name, path in paths.items()})
    return Path(folder)


def _bundled_files(example: str) -> dict[str, Path]:
    """The terminal file comes last, because it is what makes a folder a study."""
    folder = BUNDLED / example
    paths = sorted(folder.rglob("*.*"), key=lambda path: (path.name == "terminal.yaml", path))
    own = {path.relative_to(folder).as_posix(): path for path in paths}
    return {"aircraft.csv": BUNDLED / "aircraft.csv"} | own


def _earlier_copy(folder: Path, example: str) -> Checksums:
    """Find the files of a study that an example replaces, and those that are unchanged from any example."""
    if not (folder / "terminal.yaml").is_file():
        return {}
    unchanged = {
        name: sha256_of(path)
        for other in bundled_names()
        for name, path in _bundled_files(other).items()
        if (folder / name).is_file() and sha256_of(folder / name) == sha256_of(path)
    }
    replaced = {name: unchanged.pop(name, EDITED) for name in _bundled_files(example)}
    return unchanged | replaced


def bundled_names() -> list[str]:
    return sorted(path.parent.name for path in BUNDLED.glob("*/terminal.yaml"))


def folder_of(study: PathLike) -> Path:
    if (Path(study) / "terminal.yaml").is_file():
        return Path(study)
    if str(study) in bundled_names():
        return BUNDLED / study
    raise InputError(
        f"'{study}' is neither a folder with a terminal.yaml nor a bundled study "
        f"({', '.join(bundled_names())}). `terminal-sim init` makes such a folder."
    )


def _own(folder: Path, stem: str) -> Path | None:
    """One of the study's own tables, as CSV or as a workbook."""
    found = [path for suffix in (".csv", *WORKBOOKS) if (path := folder / f"{stem}{suffix}").is_file()]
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


def _reading(
    terminal: Terminal,
    date_order: DateOrder | None,
    columns: Mapping[str, str | Sequence[str]],
    skip: str | Sequence[str],
) -> Reading:
    """What the terminal file says of the user's tables, and before that what they have just said."""
    if date_order not in (None, "day-first", "month-first"):
        raise InputError(f"--date-order must be day-first or month-first, not '{date_order}'.")
    names = [*FLIGHT_COLUMNS, *count_files.COLUMNS, *OPENING_COLUMNS, *SHOW_UP_COLUMNS]
    known = {squeeze(name): name for name in (*names, *(stage.process for stage in terminal.stages))}
    mapped: dict[str, list[str]] = {}
    for name, headers in (*columns.items(), *terminal.columns.items()):
        if squeeze(name) not in known:
            raise InputError(
                f"'{name}' is no column that is read, so nothing can be mapped to it. Our name comes first, "
                f"as in std=Abflug. {choices(name, known.values())}"
            )
        mapped.setdefault(known[squeeze(name)], []).extend([headers] if isinstance(headers, str) else headers)
    return Reading(date_order, mapped, (*([skip] if isinstance(skip, str) else skip), *terminal.skip))


def _day(value: date | str | None, option: str) -> date | None:
    try:
        day = date.fromisoformat(value) if isinstance(value, str) else value
        if day is None or day.year in YEARS:
            return day and date(day.year, day.month, day.day)
    except ValueError:
        pass
    raise InputError(f"{option} '{value}' is not a date. Write it like 2026-03-14.")


def _in_period(study: Study, first: date | None, last: date | None, source: Path) -> Study:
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
