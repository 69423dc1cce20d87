"""The lines of a profile that act on a whole table, and those that the table adds to it."""

from collections.abc import Mapping
from dataclasses import replace

from calibration.errors import InputError, Message, Place
from terminal_sim.domain.errors import choices
from terminal_sim.io.files import split_sheet
from terminal_sim.io.profiles.profile import NO_COLUMN, Profile
from terminal_sim.io.profiles.proposer import DATE_COLUMNS, TIME_COLUMNS, date_order_in, says_utc
from terminal_sim.io.profiles.questions import column_setting
from terminal_sim.io.profiles.words import column_named, matches, squeeze
from terminal_sim.io.tabular.tables import Table


def with_values_by_column(profile: Profile, headers: Mapping[str, str]) -> Profile:
    """Returns the profile with each map of values under its column, also if it stood under the header."""
    columns = {squeeze(header): column for column, header in headers.items()}
    values: dict[str, dict[str, str]] = {}
    for name, meanings in profile.values.items():
        column = name if name in headers else columns.get(squeeze(name), name)
        values[column] = values.get(column, {}) | meanings
    return profile.model_copy(update={"values": values})


def filtered(table: Table, cells_by_name: Mapping[str, list[str]]) -> Table:
    """Returns the records that the profile's `keep` and `drop` leave."""
    left_out: set[int] = set()
    for filters, must_fit in ((table.profile.keep, True), (table.profile.drop, False)):
        for name, patterns in filters.items():
            if name not in cells_by_name:
                cause = f"the profile chooses rows by '{name}', but there is no such column"
                table.report(table.header_error(cause, "Correct its 'keep' or 'drop'."))
                continue
            cells = cells_by_name[name]
            fits = {cell: any(matches(cell, pattern) for pattern in patterns) for cell in set(cells)}
            left_out.update(record for record, cell in enumerate(cells) if fits[cell] != must_fit)
    return table.skipping((record in left_out for record in range(len(table))), "by the profile's filters")


def keep_arguments(table: Table, given: Profile) -> None:
    """Records the arguments that concern this file, so that a check can store them."""
    answers = table.reading.answers
    if sheet := split_sheet(table.path)[1]:
        answers["sheet",] = sheet
    if given.date_order and table.words.kind != "show-up":
        answers["date_order",] = given.date_order
    for column, headers in given.columns.items():
        if column in table.words.columns and table.is_stated(column):
            answers["columns", column] = table.headers.get(column, headers[0])
    first_other = table.others[0][1] if table.others else []  # which has the sensors of a matrix
    sensors = table.columns.get("area", first_other)
    names = {squeeze(name) for name in {*table.reading.header, *sensors}} if given.skip else set()
    for name in given.skip:
        if squeeze(name) in names:
            answers["skip", name] = name


def report_unused_lines(table: Table) -> None:
    """Reports each line of the stored profile that has no effect: it is a slip, or the export has changed."""
    stored = table.reading.stored.profile
    path = table.reading.stored.path
    columns = table.words.columns
    headers = {squeeze(header) for header in table.headers.values()}
    mapped = [name for name in stored.values if squeeze(name) not in headers]
    for name in (*stored.columns, *stored.defaults, *mapped):
        if path and not column_named(name, columns):
            cause = f"'{name}' is no column that is read."
            table.report(InputError(cause, choices(name, columns), Place(path)))
    own = {squeeze(cell) for cell in table.reading.header}
    for column, wanted in stored.with_names_of(columns).columns.items():
        is_gone = wanted != (NO_COLUMN,) and own.isdisjoint(map(squeeze, wanted))
        if stored.headers and column in columns and is_gone and not table.is_stated(column):
            cause = f"the profile reads '{wanted[0]}' as {column}, but this file has no such column."
            new = [cell for cell in table.reading.header if cell and cell not in stored.headers]
            remedy = Message("If it has none, pass {}.", column_setting(column, NO_COLUMN))
            table.ask(cause, ("columns", column), [*new, NO_COLUMN], remedy=remedy)


def as_the_headers_say(table: Table) -> Table:
    """Returns the table with the date order and the time zone that its headers state, if they do."""
    profile = table.profile
    if order := date_order_in([table.headers.get(column, "") for column in DATE_COLUMNS]):
        profile = profile.with_line(("date_order",), order)
    if profile.timezone is None and says_utc([table.headers.get(column, "") for column in TIME_COLUMNS]):
        profile = profile.with_line(("timezone",), "UTC")
    for column, found in table.headers.items():
        if (asked := profile.columns.get(column)) and not table.is_stated(column):
            table = table.noting(f"no column is called '{asked[0]}', so '{found}' is taken for {column}.")
    return replace(table, profile=profile)
