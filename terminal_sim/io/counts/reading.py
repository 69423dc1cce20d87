"""From counts files to the counts of a study's period."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from calibration.errors import InputError, Message, Place, Setting, some
from calibration.storage.writing import PathLike
from terminal_sim.domain.counts import MEASURES, SHAPES, Counts, CountsFile, Measure, Missing, Shape
from terminal_sim.domain.errors import choices
from terminal_sim.domain.study import require_interval, require_study
from terminal_sim.io.counts import measures
from terminal_sim.io.counts.areas import with_area, with_given_areas
from terminal_sim.io.counts.joining import joined
from terminal_sim.io.counts.layouts import read_count_table
from terminal_sim.io.counts.records import NoOverlap, no_overlap, read_records
from terminal_sim.io.counts.series import Series, read_series
from terminal_sim.io.files import fingerprint
from terminal_sim.io.loaded_study import LoadedStudy
from terminal_sim.io.profiles.importer import Importer
from terminal_sim.io.profiles.store import fingerprint_of_profiles, series_of
from terminal_sim.io.tabular.tables import Table
from terminal_sim.io.typed_times import typed_moment_s


def read_counts(
    path: PathLike,
    study: LoadedStudy,
    *,
    measure: Measure | None = None,
    missing: Missing | None = None,
    interval_min: float | None = None,
    area: str | None = None,
    shape: Shape | None = None,
) -> Counts:
    """Returns what `read_observed` makes of a file with one measure, or of the measure that is named.

    Args:
        path: A CSV file or a workbook: long, wide, a matrix, or one sensor's. A time is its interval's start.
        study: The study whose areas were counted. Its import profile gives the arguments that are left out.
        measure: What was counted. It is needed only if the header does not say.
        missing: Whether a missing count is a `gap`, as by default, or means that the facility was `closed`.
        interval_min: The intervals' length. By default, it is the usual distance between two times.
        area: The area of a file that names none.
        shape: Whether a row of people is one of `intervals`, of `scans` or of `running-totals`.
    """
    observed = read_observed(
        path, study, measure=measure, missing=missing, interval_min=interval_min, area=area, shape=shape
    )
    counts, *others = [own for own in observed if own.measure == measure] or observed
    if others:
        remedy = Message("Name one with {}, or use read_observed.", Setting("measure"))
        raise InputError("the header has several measures.", remedy, Place(path))
    return counts


def read_observed(
    paths: PathLike | Sequence[PathLike],
    study: LoadedStudy,
    *,
    measure: Measure | Sequence[Measure] | None = None,
    missing: Missing | None = None,
    interval_min: float | None = None,
    area: str | Sequence[str] | None = None,
    shape: Shape | Sequence[Shape] | None = None,
    now: datetime | str | None = None,
) -> list[Counts]:
    """Reads every measure in several files, and keeps what falls in the study's period on days with flights.

    Files of one measure and interval are joined. A file with no counts in the period adds none, as long as
    another has some. `measure` holds for the files whose header does not say, or there is one for each file.
    `shape` holds for the files of people, or there is one for each. `area` has one for each file that names
    none. With `now`, the files are read as they stood at that time: only the last four weeks, and no interval
    that ends later. The other arguments are those of `read_counts`.
    """
    require_study(study)
    with Importer(study.profiles) as importer:
        return import_counts(
            importer,
            paths,
            study,
            measure=measure,
            missing=missing,
            interval_min=interval_min,
            area=area,
            shape=shape,
            until_s=None if now is None else typed_moment_s(now, Setting("now"), study),
        )


def import_counts(
    importer: Importer,
    paths: PathLike | Sequence[PathLike],
    study: LoadedStudy,
    *,
    measure: Measure | Sequence[Measure] | None = None,
    missing: Missing | None = None,
    interval_min: float | None = None,
    area: str | Sequence[str] | None = None,
    shape: Shape | Sequence[Shape] | None = None,
    until_s: float | None = None,
) -> list[Counts]:
    """Does the work of `read_observed`, and leaves its questions with the importer."""
    files = [Path(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    asked_measures = _for_each_file("measure", measure, MEASURES, len(files))
    asked_shapes = _for_each_file("shape", shape, SHAPES, len(files))
    _for_each_file("missing", missing, ("gap", "closed"), len(files))
    if interval_min is not None:
        require_interval(interval_min)

    tables = {}
    for number, path in enumerate(files):
        with importer.going_on():
            table = read_count_table(path, study.terminal, importer)
            tables[number] = table.answered(("missing",), missing).answered(("interval_min",), interval_min)
    if len(tables) < len(files) and area:
        importer.stop_if_open()  # It is not known which files the areas are for.
    tables = with_given_areas(tables, _listed(area), study.terminal)
    is_for_silent_files = len(_listed(measure)) == 1 and not all(map(measures.says_measure, tables.values()))

    groups: dict[tuple[Measure, float], list[Series]] = {}
    outside: list[NoOverlap] = []
    for number, table in tables.items():
        if not (is_for_silent_files and measures.says_measure(table)):
            table = table.answered(("measure",), asked_measures[number])
        table = _noting_stored_measure(table)
        if len(_listed(shape)) == len(files) or not measures.holds_only_levels(table):
            table = table.answered(("shape",), asked_shapes[number])
        with importer.going_on(), _gathering(outside):
            for series in series_in(table, study, importer, until_s):
                groups.setdefault((series.measure, series.step_s), []).append(series)
    importer.stop_if_open()

    found: dict[tuple[Measure, float], Counts] = {}
    for key in sorted(groups, key=lambda key: key[0] != "throughput"):
        with importer.going_on(), _gathering(outside):
            # Where throughput tells what was closed, a missing wait or occupancy is only missing.
            tells_closures = key[0] == "throughput" or all(own != "throughput" for own, _ in found)
            meaning = _missing(groups[key]) if tells_closures else "gap"
            found[key] = joined(groups[key], study, meaning, until_s)
    importer.stop_if_open()
    if outside and not found:
        raise outside[0]
    return _with_files([found[key] for key in groups if key in found], list(tables.values()))


@contextmanager
def _gathering(outside: list[NoOverlap]) -> Iterator[None]:
    try:
        yield
    except NoOverlap as error:
        outside.append(error)


def _with_files(observed: list[Counts], tables: Sequence[Table]) -> list[Counts]:
    """Returns the counts with the checksums of all the files, and with a notice of those that add nothing."""
    files = tuple(
        CountsFile(fingerprint(table.path), fingerprint_of_profiles(table.reading.stored)) for table in tables
    )
    observed = [replace(counts, files=files) for counts in observed]
    used = {name for counts in observed for name in counts.headers}
    if unused := [table.path.name for table in tables if table.path.name not in used]:
        notice = f"{some(unused)}: left out, for lack of counts in the period."
        observed[0] = replace(observed[0], notices=(*observed[0].notices, notice))
    return observed


def series_in(table: Table, study: LoadedStudy, importer: Importer, until_s: float | None) -> list[Series]:
    """Returns the series of each measure in a file."""
    table = measures.with_described_columns(table, table.profile.measure)
    records = read_records(with_area(table, study.terminal), study, until_s)
    if not len(records.table):
        table.stop_if_open()
        raise no_overlap([records], study)
    table = measures.with_directions(measures.with_only_column_of_numbers(records.table))
    sources = measures.choose_sources(table)
    table = measures.noting_unread_values(table, sources)
    found = []
    for measure, columns in sources.items():
        with importer.going_on():
            own = measures.with_values_of(table, columns)
            found.append(read_series(replace(records, table=own), measure, columns, study, until_s))
    return found


def _noting_stored_measure(table: Table) -> Table:
    """Returns the table with a notice if only another file's profile says what it counted."""
    stored = table.reading.stored.profile
    if not stored.measure or ("measure",) in table.reading.answers or measures.says_measure(table):
        return table
    if stored.file is None or series_of(stored.file) == series_of(table.path.name):
        return table
    return table.noting(f"its values are taken for {stored.measure}, as were those of {stored.file}.")


def _missing(group: list[Series]) -> Missing:
    """Returns what a missing count means in some files that are joined."""
    said = {series.records.table.profile.missing: series.records.table.path for series in group}
    if "gap" in said and "closed" in said:
        cause = f"a missing count means closed here, but is a gap in {said['gap']}, which it is joined to."
        raise InputError(cause, Message("Pass {} for both.", Setting("missing")), Place(said["closed"]))
    return "closed" if "closed" in said else "gap"


def _listed(given: str | Sequence[str] | None) -> list[str]:
    return [given] if isinstance(given, str) else list(given or ())


def _for_each_file(
    name: str, given: str | Sequence[str] | None, allowed: Sequence[str], files: int
) -> Sequence[str | None]:
    """Returns each file's value of an argument that is given once, or once for each file."""
    values = _listed(given)
    for value in values:
        if value not in allowed:
            raise InputError(Message("{} cannot be '{}'.", Setting(name), value), choices("", allowed))
    if len(values) == files:
        return values
    if len(values) > 1:
        raise InputError(
            Message("Pass {} once, or once for each file of counts in their order.", Setting(name))
        )
    return [values[0] if values else None] * files
