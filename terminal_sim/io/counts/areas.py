"""The area of a file's counts, where no usual header names it."""

import re

from calibration.errors import InputError, Message, Place, Setting, separated, some
from terminal_sim.domain.errors import choices
from terminal_sim.domain.terminal import Terminal
from terminal_sim.domain.values import spelling
from terminal_sim.io.counts.devices import known_devices, names_an_area
from terminal_sim.io.counts.measures import VALUE_COLUMNS, columns_of_numbers, holds_numbers
from terminal_sim.io.profiles.questions import column_setting
from terminal_sim.io.tabular.tables import Table


def with_given_areas(tables: dict[int, Table], areas: list[str], terminal: Terminal) -> dict[int, Table]:
    """Hands out the areas to the files that name none, in their order.

    If the areas are fewer, they pass over the files whose profile has one or whose cells show theirs.
    """
    nameless = [number for number, table in tables.items() if "area" not in table.columns]
    if len(areas) < len(nameless):
        unstored = [number for number in nameless if not tables[number].profile.area]
        tables = tables | {number: _with_column_of_areas(tables[number], terminal) for number in unstored}
        nameless = [number for number in unstored if "area" not in tables[number].columns]
    if len(areas) > len(nameless):
        spare = Setting("area", areas[len(nameless)])
        raise InputError(Message("{} is for a file that names no area, and none is left.", spare), "Drop it.")
    pairs = zip(nameless, areas, strict=False)
    return tables | {number: tables[number].answered(("area",), area) for number, area in pairs}


def with_area(table: Table, terminal: Terminal) -> Table:
    """Returns the table with an area for each record, and without the sensors that are to be skipped."""
    if "area" not in table.columns:
        if table.profile.area:
            table = _of_one_area(table, table.profile.area, terminal)
        elif "device" in table.columns:
            table = _devices_as_areas(table)
        else:
            _ask_for_area(table, terminal)
            any_area = terminal.areas[0].id  # to find the other questions
            table = table.with_columns(area=[any_area] * len(table))
    names = list(zip(table.as_written("area"), table.cells("device"), strict=True))
    skipped = {pair for pair in set(names) if any(map(table.profile.skips, pair))}
    table = table.skipping((pair in skipped for pair in names), "as asked")
    if not len(table):
        raise InputError("every sensor in it is skipped.", "Skip fewer.", Place(table.path))
    return table


def _with_column_of_areas(table: Table, terminal: Terminal) -> Table:
    """Takes the column whose cells name the terminal's areas or sensors, whatever its header."""
    known = known_devices(terminal)

    def name_areas(cells: list[str]) -> bool:
        return any(names_an_area(table, cell, known) for cell in set(cells))

    if name_areas(table.cells("device")):
        return _devices_as_areas(table)
    for position, (_, cells) in enumerate(table.others):
        if not holds_numbers(cells) and name_areas(cells):
            return table.adopting("area", position).mapped("area")
    return table


def _devices_as_areas(table: Table) -> Table:
    return table.renaming("device", "area").mapped("area")


def _of_one_area(table: Table, area: str, terminal: Terminal) -> Table:
    """Returns the table with one area. A stored area is doubted if the file is named after another."""
    known = known_devices(terminal)
    if spelling(area) not in known:
        remedy = Message("{} Correct {}.", choices(area, terminal.area_index), Setting("area"))
        raise InputError(f"unknown area '{area}'.", remedy, Place(table.path))
    table = table.with_columns(area=[area] * len(table))
    if ("area",) in table.reading.answers or table.profile.file == table.path.name:
        return table
    named = {name: device for name, device in known.items() if _is_named_after(table.path.stem, name)}
    if named and known[spelling(area)] not in named.values():
        other = max(named, key=len)
        cause = f"its profile is for the counts of {area}, but its name says '{other}'."
        table.report(InputError(cause, Message("Pass {} for it.", Setting("area")), Place(table.path)))
    return table.noting(f"all its counts are taken for those of {area}, as its profile says.")


def _is_named_after(file: str, name: str) -> bool:
    words = re.findall(r"[^\W_]+", name)
    return bool(words and re.search(rf"(?<![^\W_]){r'[\W_]*'.join(words)}(?![^\W_])", spelling(file)))


def _ask_for_area(table: Table, terminal: Terminal) -> None:
    remedies: list[str | Message] = [f"The areas are: {some(terminal.area_index, 25)}."]
    if texts := [
        header for header, cells in table.others if header and any(cells) and not holds_numbers(cells)
    ]:
        settings = separated([column_setting("area", header) for header in texts], " or ")
        remedies.append(Message("If a column names the areas or sensors, pass {}.", settings))
    if len(columns_of_numbers(table)) > 1 and table.columns.keys().isdisjoint(VALUE_COLUMNS):
        remedies.append(
            "If each column is a sensor's, list the headers as the areas' 'sensors' in terminal.yaml."
        )
    cause = (
        "no column is called 'area' or is named after one. If the file is one sensor's, its area is needed."
    )
    table.ask(cause, ("area",), remedy=separated(remedies, " "))
