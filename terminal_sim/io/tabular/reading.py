"""From a file to its table, as its import profile says."""

import shlex
import unicodedata
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path

from calibration.errors import InputError, some
from terminal_sim.domain.values import spelling
from terminal_sim.io.profiles.importer import Importer, Reading
from terminal_sim.io.profiles.profile import Profile
from terminal_sim.io.profiles.proposer import propose_columns, without_format
from terminal_sim.io.profiles.store import Profiles
from terminal_sim.io.profiles.words import Words, squeeze
from terminal_sim.io.tabular.fill_down import filled_down
from terminal_sim.io.tabular.headers import HEADER_WITHIN_ROWS, best_sheets, header_index, numbered
from terminal_sim.io.tabular.profile_lines import (
    as_the_headers_say,
    filtered,
    keep_arguments,
    report_unused_lines,
    with_values_by_column,
)
from terminal_sim.io.tabular.rows import rows_below, totals_and_notes
from terminal_sim.io.tabular.sheets import MergedNumber, Sheet, read_sheets
from terminal_sim.io.tabular.tables import Table

QUOTED_LETTERS = 60
FIRST_ROWS = 8


def read_table(
    path: Path,
    words: Words,
    importer: Importer | None = None,
    headings: Callable[[list[str]], int] = lambda line: 0,
    sheets: list[Sheet] | None = None,
    prepared: Callable[[Sheet], Sheet] = lambda sheet: sheet,
) -> Table:
    """Reads a file as its profile says. The header is the row with the most known names.

    Args:
        importer: It has the profiles, and gathers the questions. Without one, the first is raised.
        headings: It counts any other names in a row that make it a header.
        sheets: The file's rows, if it is neither CSV nor a workbook.
        prepared: It rearranges a sheet before its profile and its header are looked for.
    """
    reading = importer.begin(path, words.kind) if importer else Reading(path, gathers=False)
    profiles = importer.profiles if importer else Profiles()
    profile, sheets = _profile_and_sheets(reading, words, profiles, sheets, prepared)
    names = [*words.columns.values(), *profile.columns.values()]
    known = {squeeze(name) for group in names for name in group}

    def score(line: list[str]) -> int:
        own = {squeeze(cell) if squeeze(cell) in known else squeeze(without_format(cell)) for cell in line}
        return len(own & known) + headings(line)

    filled = [sheet for sheet in sheets if any(map(any, sheet.lines))]
    if not filled:
        raise InputError(f"{path} is empty.", "Check that it is the right file.")
    named = [sheet for sheet in filled if spelling(sheet.name) == spelling(profile.sheet or "")]
    sheet, *equals = named or best_sheets(filled, score)
    reading.sheets = [own.name for own in sorted(filled, key=lambda own: own is not sheet) if own.name]
    table = _table_in(sheet, header_index(sheet, score), words, profile, reading)
    if equals:
        titles = [own.name for own in (sheet, *equals)]
        remedy = f"Or name it with the file, as in {shlex.quote(f'{path}#{sheet.name}')}."
        table.ask(f"the sheets {some(titles)} would all do.", ("sheet",), titles, remedy=remedy)
    elif unread := [own.name for own in filled if own is not sheet]:
        table = table.noting(f"read the sheet {sheet.name}, and not {some(unread)}.")
    if near := reading.stored.near_miss:
        table = table.noting(f"read without the profile {near.name}, as too many of its headers differ.")
    keep_arguments(table, profiles.given.with_names_of(words.columns))
    report_unused_lines(table)
    table = as_the_headers_say(_noting_hidden(table, sheet))
    if table.columns and not len(table):
        table.stop_if_open()
        remedy = (
            "Add some, or see that its profile keeps some." if profile.keep or profile.drop else "Add some."
        )
        raise InputError(f"{path} has no rows below its header.", remedy)
    for column in words.columns:
        table = table.mapped(column)
    if table.columns and not len(table):
        raise InputError(f"{path}: its profile skips every row.", "Skip fewer values.")
    return table


def _profile_and_sheets(
    reading: Reading,
    words: Words,
    profiles: Profiles,
    sheets: list[Sheet] | None,
    prepared: Callable[[Sheet], Sheet],
) -> tuple[Profile, list[Sheet]]:
    """Finds the file's profile by its headers, which can only be read in the right encoding."""

    @cache
    def read(encoding: str | None, with_hidden_rows: bool) -> list[Sheet]:
        found = sheets or read_sheets(reading.path, encoding, with_hidden_rows=with_hidden_rows)
        return [prepared(sheet) for sheet in found]

    def top_rows(profile: Profile) -> Iterator[list[str]]:
        for encoding in {None, profile.encoding}:
            with suppress(InputError):  # the profile may be another file's
                for sheet in read(encoding, False):
                    yield from sheet.lines[:HEADER_WITHIN_ROWS]

    reading.stored = profiles.find(words.kind, reading.path, top_rows)
    profile = profiles.completed(reading.stored.profile, words.kind, words.columns)
    return profile, read(profile.encoding, profile.hidden_rows == "read")


def _table_in(sheet: Sheet, start: int, words: Words, profile: Profile, reading: Reading) -> Table:
    """Returns the records below a sheet's line `start`, as far as the profile's filters keep them."""
    path = reading.path
    reading.header = sheet.lines[start]
    unseen = _unseen_columns(sheet, reading.header, profile)
    header = ["" if position in unseen else cell for position, cell in enumerate(reading.header)]
    position_of = {name: position for position, name in (*enumerate(header), *enumerate(numbered(header)))}
    reading.columns = propose_columns(list(position_of), words, profile)
    positions = {column: position_of[name] for column, name in reading.columns.items()}
    rows = rows_below(path, sheet, start, reading.report)
    reading.first_rows = dict(islice(rows.items(), FIRST_ROWS))
    notes = totals_and_notes(rows, positions, words.lists.get("figures", ()))
    filled = _with_labels_from_above(sheet, rows, notes, positions, words, profile)
    rows = {row: filled.get(row, line) for row, line in rows.items() if row not in notes}
    asides = dict(enumerate(sheet.lines[:start], 1)) | notes
    last = max(rows, default=0)

    def cells(position: int) -> list[str]:
        return _plain_cells([line[position] for line in rows.values()])

    table = Table(
        path=path,
        header_row=start + 1,
        rows=list(rows),
        columns={column: cells(position) for column, position in positions.items()},
        headers=dict(reading.columns),
        others=[
            (name, cells(position))
            for position, name in enumerate(header)
            if position not in (*positions.values(), *unseen)
            and not profile.skips(name)
            and (name or any(cells(position)))
        ],
        skipped=[(name, cells(position)) for position, name in enumerate(header) if profile.skips(name)],
        headings={n: _text(line) for n, line in asides.items() if n < last and sum(map(bool, line)) == 1},
        asides={row: _text(line) for row, line in asides.items() if any(line)},
        separator=sheet.separator,
        words=words,
        profile=with_values_by_column(profile, reading.columns),
        reading=reading,
        notices=(),
    )
    if notes:
        quoted = (f"{row} ('{_text(line)[:QUOTED_LETTERS]}')" for row, line in notes.items())
        table = table.noting(f"skipped as a total or a note: row {some(quoted)}.")
    if filled:
        table = table.noting(
            f"the empty cells at the start of row {some(map(str, filled))} repeat those above."
        )
        if "date" in positions:
            written = [sheet.lines[row - 1][positions["date"]] for row in rows]
            table = table.with_columns(**{"date as written": written})
    _ask_about_twins(table, header)
    by_name = {squeeze(name): position for name, position in (*positions.items(), *position_of.items())}
    names = [name for name in (*profile.keep, *profile.drop) if squeeze(name) in by_name]
    return filtered(table, {name: cells(by_name[squeeze(name)]) for name in names})


def _with_labels_from_above(
    sheet: Sheet,
    rows: dict[int, list[str]],
    notes: Collection[int],
    positions: dict[str, int],
    words: Words,
    profile: Profile,
) -> dict[int, list[str]]:
    """Returns the records that leave their first labels to the rows above, if no row is hidden."""
    labels = [column for column in words.lists.get("labels", ()) if column in positions]
    if not labels or (sheet.hidden_rows and not profile.hidden_rows):
        return {}
    fillable = [column for column in labels if column in words.lists["filled_down"]]
    without_default = [positions[column] for column in fillable if column not in profile.defaults]
    return filled_down(rows, notes, sorted(positions[column] for column in labels), without_default)


def _ask_about_twins(table: Table, header: list[str]) -> None:
    """Asks which is meant where several columns have the header that is to be read."""
    for column, name in table.headers.items():
        twins = [
            own for cell, own in zip(header, numbered(header), strict=True) if squeeze(cell) == squeeze(name)
        ]
        if len(twins) > 1:
            cause = f"two columns are called '{name}'. They are numbered from the left."
            table.ask(cause, ("columns", column), twins)


def _unseen_columns(sheet: Sheet, header: list[str], profile: Profile) -> Sequence[int]:
    """Returns the hidden columns that are left out. One gives way to a visible column of its name."""
    if profile.hidden_columns == "skip":
        return sheet.hidden_columns
    visible = {squeeze(name) for position, name in enumerate(header) if position not in sheet.hidden_columns}
    return [
        position
        for position, name in enumerate(header)
        if position in sheet.hidden_columns and (not name or squeeze(name) in visible)
    ]


def _noting_hidden(table: Table, sheet: Sheet) -> Table:
    """Returns the table with a notice on hidden rows, and asks about hidden columns that would be read."""
    header = table.reading.header
    visible = [name for position, name in enumerate(header) if position not in sheet.hidden_columns]
    read = [name for name in table.headers.values() if name in header and name not in visible]
    if read and not table.profile.hidden_columns:
        cause = f"these columns would be read, but are hidden: {some(read)}."
        table.ask(cause, ("hidden_columns",), ["read", "skip"], proposed="read")
    if sheet.hidden_rows is None:
        table = table.noting("any hidden rows are read too, as they cannot be told in such a file.")
    if sheet.hidden_rows and not table.profile.hidden_rows:
        table = table.noting(
            f"left out the hidden rows, of which there are {len(sheet.hidden_rows):,}: "
            f"row {some(map(str, sheet.hidden_rows))}. "
            "To read them, show them again or write 'hidden_rows: read' in the file's profile."
        )
    return table


def _text(line: list[str]) -> str:
    return _plain(" ".join(line))


def _plain_cells(cells: list[str]) -> list[str]:
    plain = {cell: _plain(cell) for cell in set(cells)}
    return [cell if isinstance(cell, MergedNumber) else plain[cell] for cell in cells]


def _plain(cell: str) -> str:
    """Returns a cell with ordinary digits, spaces and dashes."""
    return " ".join(unicodedata.normalize("NFKC", cell).replace("–", "-").split())
