"""Which flights of a schedule are international."""

import re
from collections import Counter

from calibration.errors import some
from terminal_sim.domain.layout import Layout, lay_out
from terminal_sim.domain.routing import unused_by_first_sector
from terminal_sim.domain.terminal import Terminal
from terminal_sim.io.flights.airports import country_of
from terminal_sim.io.flights.columns import has_word, sample
from terminal_sim.io.profiles.words import is_blank, squeeze
from terminal_sim.io.tabular.tables import MOST_VALUES_ASKED, Table

INTERNATIONAL = "international"
DOMESTIC = "domestic"
MOST_SECTORS = 4
"""An unread column with more values than this is not taken for one of sectors."""


def read_international(table: Table, terminal: Terminal) -> tuple[Table, list[bool]]:
    """Returns the table with its notices, and whether each flight is international.

    A cell says so in a word, or gives the destination's code.
    """
    header = table.headers.get("international", "")
    cells = table.cells("international")
    meanings = {cell: _meaning(table, header, cell) for cell in dict.fromkeys(cells)}
    table, by_country = _by_country(
        table, [cell for cell, meaning in meanings.items() if not meaning], terminal
    )
    meanings |= by_country
    for cell in [cell for cell, meaning in meanings.items() if not meaning][:MOST_VALUES_ASKED]:
        cause = f"'{cell}' under '{header}' does not say whether the flight is international."
        table.ask_value("international", cell, cause, [INTERNATIONAL, DOMESTIC])
    return table, [meanings[cell] == INTERNATIONAL for cell in cells]


def _meaning(table: Table, header: str, cell: str) -> str | None:
    """Under a header such as Schengen, yes and no change places, except in the profile's own answers."""
    if is_blank(cell):
        return DOMESTIC
    is_answer = cell in table.profile.values.get("international", {}).values()
    names_domestic = has_word(header, ["schengen", "domestic", "dom"]) and not has_word(
        header, ["non", "extra", "international", "int", "intl"]
    )
    return table.words.meaning("domestic" if names_domestic and not is_answer else "international", cell)


def _by_country(table: Table, cells: list[str], terminal: Terminal) -> tuple[Table, dict[str, str]]:
    """Compares the destinations' countries with ours.

    A stage that only international passengers take is a border, and the Schengen area has none inside.
    """
    destinations = {*table.cells("destination"), *table.cells("other_airport")}
    cells = [cell for cell in cells if cell in destinations]
    if not cells:
        return table, {}
    home = country_of(terminal.airport) or country_of(table.cells("origin")[0])
    countries = {cell: country_of(cell) if home else "" for cell in cells}
    schengen = table.words.lists["schengen_countries"]
    has_border = any(name.startswith("the stage") for name in unused_by_first_sector(lay_out(terminal)))
    is_schengen = home in schengen and has_border
    inland = schengen if is_schengen else [home]
    name = "the Schengen area" if is_schengen else "the country"
    meanings = {cell: DOMESTIC if own in inland else INTERNATIONAL for cell, own in countries.items() if own}
    if meanings:
        table = table.noting(
            f"where only its destination is given, a flight is international if it leaves {name}."
        )
    unknown = [cell for cell in cells if cell not in meanings]
    if unknown and not has_border:
        table = table.noting(
            f"the flights to {some(unknown)} are taken as domestic, since no country is known."
        )
        meanings |= dict.fromkeys(unknown, DOMESTIC)
    return table, meanings


def ask_about_unread_sectors(table: Table, layout: Layout) -> tuple[Table, bool]:
    """Asks for a column of sectors, if a stage or a pier has no passengers without it.

    Returns the table with the likeliest such column, so that its values are asked too, and whether it asked.
    """
    if "international" in table.columns or table.is_stated("international"):
        return table, False
    unused = unused_by_first_sector(layout)
    if not unused:
        return table, False
    cause = f"no column says which flights are international, so nobody would use {some(unused)}."
    likely = [header for header, cells in table.others if header and _holds_sectors(table, header, cells)]
    possible = [header for header, cells in table.others if header and _holds_few_words(cells)]
    abroad = _destinations_abroad(table, layout.terminal)
    headers = list(dict.fromkeys([*likely, *abroad, *possible]))
    if not headers:
        return table.noting(f"{cause} If some are, add a column 'international'."), False
    if not likely:
        table.ask_column(cause, "international", headers, proposed=abroad[0] if abroad else None)
        return table, True
    position = [header for header, _ in table.others].index(likely[0])
    table_with = table.adopting("international", position).mapped("international")
    table.ask_column(f"{cause} {_preview(table_with)}", "international", headers, proposed=likely[0])
    return table_with, True


def _preview(table: Table) -> str:
    header = table.headers["international"]
    counts = Counter(cell for cell in table.cells("international") if not is_blank(cell))
    readings = (
        f"'{cell}' ({count:,} flights) as {_meaning(table, header, cell) or 'you say'}"
        for cell, count in counts.most_common()
    )
    return f"'{header}' would be read with {some(readings)}."


def _holds_sectors(table: Table, header: str, cells: list[str]) -> bool:
    values = sample(cells)
    if not 0 < len(values) <= MOST_SECTORS:
        return False
    says_so = any(
        re.fullmatch(r".*schengen|int(l|ernational)?|dom(estic)?", squeeze(cell)) for cell in values
    )
    return says_so or set(values) == {"D", "I"} or has_word(header, table.words.lists["sector"])


def _holds_few_words(cells: list[str]) -> bool:
    values = sample(cells)
    is_repeated = len(cells) >= 3 * len(values)
    is_flag = set(values) == {"0", "1"}
    has_digits = any(re.search(r"\d", cell) for cell in values)
    return 2 <= len(values) <= MOST_SECTORS and is_repeated and (is_flag or not has_digits)


def _destinations_abroad(table: Table, terminal: Terminal) -> list[str]:
    """Returns the header of the destinations, if their codes show that some lie in another country."""
    home = country_of(terminal.airport) if terminal.airport else ""
    for column in ("destination", "other_airport"):
        if home and column in table.headers and {*map(country_of, set(table.cells(column)))} - {"", home}:
            return [table.headers[column]]
    return []
