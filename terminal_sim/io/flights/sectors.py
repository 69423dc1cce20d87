"""The sector of each flight of a schedule, such as domestic or Schengen."""

import re
from collections import Counter

from calibration.errors import some
from terminal_sim.domain.layout import Layout
from terminal_sim.domain.passengers import USUAL_SECTORS
from terminal_sim.domain.routing import unused_by_first_sector
from terminal_sim.domain.terminal import Terminal
from terminal_sim.io.flights.airports import country_of
from terminal_sim.io.flights.columns import airports_column, has_word, sample
from terminal_sim.io.flights.directions import MOVEMENT, are_arrivals
from terminal_sim.io.flights.movements import far_ends
from terminal_sim.io.profiles.proposer import words_in
from terminal_sim.io.profiles.words import is_blank, squeeze
from terminal_sim.io.tabular.tables import MOST_VALUES_ASKED, Table

INTERNATIONAL = "international"
DOMESTIC = "domestic"
SCHENGEN = "schengen"
MOST_SECTORS = 4
"""An unread column with more values than this, and than the terminal has sectors, holds none."""

type Meanings = dict[str, str | None]
"""By cell, the id of its sector, or None if that is not known."""


def names_sectors(terminal: Terminal) -> bool:
    """Returns whether the terminal has other sectors than domestic and international."""
    return [sector.id for sector in terminal.sectors] != [sector.id for sector in USUAL_SECTORS]


def read_sectors(table: Table, layout: Layout) -> tuple[Table, list[str]]:
    """Returns the table with its notices, and each flight's sector.

    A cell names the sector, says whether the flight is international, or gives the other airport's code.
    """
    terminal = layout.terminal
    ids = [sector.id for sector in terminal.sectors]
    given = table.headers.keys() & {"sector", "international"} or table.columns.keys()  # or else by default
    column = "sector" if "sector" in given else "international"
    if len(ids) == 1 or not table.columns.keys() & {column, "arrival_sector"}:
        return table, [_only(terminal, DOMESTIC) or ids[0]] * len(table)
    header = table.headers.get(column, "")
    cells = _cells(table, column)
    meanings = _meanings(table, terminal, column, cells)
    table, by_country = _by_country(table, [cell for cell, own in meanings.items() if not own], layout)
    meanings |= by_country
    for cell in [cell for cell, own in meanings.items() if not own][:MOST_VALUES_ASKED]:
        if is_blank(cell):
            cause = f"'{header}' is empty in row {table.rows_of(map(is_blank, cells))}."
            table.ask(cause, ("defaults", column), ids, record=cells.index(cell))
        elif names_sectors(terminal):
            cause = f"'{cell}' under '{header}' does not say which sector the flight is of."
            table.with_columns(**{column: cells}).ask_value(column, cell, cause, ids)
        else:
            cause = f"'{cell}' under '{header}' does not say whether the flight is international."
            table.with_columns(**{column: cells}).ask_value(column, cell, cause, [INTERNATIONAL, DOMESTIC])
    return table, [meanings[cell] or ids[0] for cell in cells]


def _cells(table: Table, column: str) -> list[str]:
    """Where the destinations tell the sectors, an arrival goes by its origin."""
    if MOVEMENT not in table.columns:
        return table.cells(column)

    def mapped(cells: list[str]) -> list[str]:
        values = {cell: table.profile.value_of(column, cell) for cell in set(cells)}
        return [values[cell] for cell in cells]

    cells = table.cells(column)
    if airports_column(table, column):
        default = table.profile.defaults.get(column, "")
        cells = [default if is_blank(cell) else cell for cell in mapped(far_ends(table))]
    triples = zip(are_arrivals(table), mapped(table.cells("arrival_sector")), cells, strict=True)
    return [own if is_arrival and not is_blank(own) else cell for is_arrival, own, cell in triples]


def _meanings(table: Table, terminal: Terminal, column: str, cells: list[str]) -> Meanings:
    """Reads the cells that are no sector's name as initials or as usual words, whichever fits them all.

    So N is non-Schengen beside S, and no beside Y.
    """
    names = {squeeze(sector.id): sector.id for sector in terminal.sectors}
    meanings: Meanings = {cell: names.get(squeeze(cell)) for cell in dict.fromkeys(cells)}
    others = [cell for cell, own in meanings.items() if not own and not is_blank(cell)]
    readings = [
        {cell: _by_initials(terminal, cell) for cell in others},
        {cell: _by_usual_word(table, terminal, column, cell) for cell in others},
    ]
    readings = [reading for reading in readings if all(reading.values())] or readings
    for cell in others:
        found = {reading[cell] for reading in readings} - {None}
        meanings[cell] = found.pop() if len(found) == 1 else None
    if column == "international":
        meanings |= {cell: _only(terminal, DOMESTIC) for cell in meanings if is_blank(cell)}
    return meanings


def _by_initials(terminal: Terminal, cell: str) -> str | None:
    """Returns the only sector that a cell such as N or NS abbreviates."""
    fitting = []
    for sector in terminal.sectors:
        initials = "".join(word[0] for word in words_in(sector.id))
        if squeeze(cell) in (initials, initials[:1]):
            fitting.append(sector.id)
    return fitting[0] if len(fitting) == 1 else None


def _by_usual_word(table: Table, terminal: Terminal, column: str, cell: str) -> str | None:
    """Under a header such as Schengen, yes and no change places, except in the profile's own answers."""
    header = table.headers.get(column, "")
    is_answer = cell in table.profile.values.get(column, {}).values()
    flag = table.words.meaning("flag", cell)
    if flag and not is_answer and names_sectors(terminal):
        named = [sector.id for sector in terminal.sectors if squeeze(sector.id) == squeeze(header)]
        others = [sector.id for sector in terminal.sectors if sector.id not in named]
        if named:
            meant = named if flag == "yes" else others
            return meant[0] if len(meant) == 1 else None
    if flag and not is_answer and squeeze(header) == "sector" and names_sectors(terminal):
        return None
    names_domestic = has_word(header, [SCHENGEN, "domestic", "dom"]) and not has_word(
        header, ["non", "extra", "international", "int", "intl"]
    )
    meaning = table.words.meaning("domestic" if names_domestic and not is_answer else "international", cell)
    return _only(terminal, meaning) if meaning else None


def _only(terminal: Terminal, meaning: str) -> str | None:
    """Returns the domestic sector or the international one, unless the terminal has several such."""
    fitting = [sector.id for sector in terminal.sectors if sector.international == (meaning == INTERNATIONAL)]
    return fitting[0] if len(fitting) == 1 else None


def _by_country(table: Table, cells: list[str], layout: Layout) -> tuple[Table, Meanings]:
    """Compares the other airports' countries with ours.

    A stage that only international passengers take is a border, and the Schengen area has none inside.
    """
    terminal = layout.terminal
    airports = {*far_ends(table), *table.cells("other_airport")}
    cells = [cell for cell in cells if cell in airports and not is_blank(cell)]
    if not cells:
        return table, {}
    home = country_of(terminal.airport)
    if not home and MOVEMENT not in table.columns:
        home = country_of(table.cells("origin")[0])
    schengen = table.words.lists["schengen_countries"]
    ids = {squeeze(sector.id): sector.id for sector in terminal.sectors}
    has_border = any(name.startswith("the stage") for name in unused_by_first_sector(layout))
    is_schengen = SCHENGEN in ids or (home in schengen and has_border)

    def sector_of(country: str) -> str | None:
        if not country or not (home or SCHENGEN in ids):
            return None
        if SCHENGEN not in ids:
            return _only(
                terminal, DOMESTIC if country in (schengen if is_schengen else [home]) else INTERNATIONAL
            )
        if country in schengen:
            return ids.get(DOMESTIC, ids[SCHENGEN]) if country == home else ids[SCHENGEN]
        others = [own for name, own in ids.items() if name not in (DOMESTIC, SCHENGEN)]
        return others[0] if len(others) == 1 else None

    meanings: Meanings = {cell: own for cell in cells if (own := sector_of(country_of(cell)))}
    if meanings and (names_sectors(terminal) or terminal.has_arrivals):
        by = "by whether that lies in the Schengen area" if is_schengen else "by that airport's country"
        table = table.noting(f"where only the other airport is given, a flight's sector goes {by}.")
    elif meanings:
        name = "the Schengen area" if is_schengen else "the country"
        table = table.noting(
            f"where only its destination is given, a flight is international if it leaves {name}."
        )
    unknown = [cell for cell in cells if cell not in meanings]
    if unknown and not has_border and not names_sectors(terminal):
        way = "to or from" if terminal.has_arrivals else "to"
        table = table.noting(
            f"the flights {way} {some(unknown)} are taken as domestic, since no country is known."
        )
        meanings |= dict.fromkeys(unknown, DOMESTIC)
    return table, meanings


def with_sector_column(table: Table, layout: Layout) -> tuple[Table, bool]:
    """Finds an unread column of sectors, or asks for one if some part of the terminal would be unused.

    Returns the table with the likeliest such column, so that its values are asked too, and whether it asked.
    """
    terminal = layout.terminal
    is_stated = table.is_stated("sector") or table.is_stated("international")
    if len(terminal.sectors) == 1 or is_stated:
        return table, False
    for position, (header, cells) in enumerate(table.others):
        if _is_evident(table, terminal, header, cells):
            table = table.adopting("sector", position).mapped("sector")
            return table.ignoring("international") if "international" in table.headers else table, False
    if table.columns.keys() & {"sector", "international"}:
        return table, False
    if names_sectors(terminal):
        column = "sector"
        cause = f"no column gives the flights' sectors, so all would be {terminal.sectors[0].id}."
        advice = "If they are not, add a column 'sector'."
    elif unused := unused_by_first_sector(layout):
        column = "international"
        cause = f"no column says which flights are international, so nobody would use {some(unused)}."
        advice = "If some are, add a column 'international'."
    else:
        return table, False
    most = max(MOST_SECTORS, len(terminal.sectors))
    unread = [(header, cells) for header, cells in table.others if header and 0 < len(sample(cells)) <= most]
    likely = [header for header, cells in unread if _holds_sectors(table, terminal, header, cells)]
    possible = [header for header, cells in unread if _holds_few_words(cells)]
    abroad = _airports_abroad(table, terminal)
    headers = list(dict.fromkeys([*likely, *abroad, *possible]))
    if not headers:
        return table.noting(f"{cause} {advice}"), False
    if not likely:
        table.ask_column(cause, column, headers, proposed=abroad[0] if abroad else None)
        return table, True
    position = [header for header, _ in table.others].index(likely[0])
    table_with = table.adopting(column, position).mapped(column)
    table.ask_column(f"{cause} {_preview(table_with, terminal, column)}", column, headers, proposed=likely[0])
    return table_with, True


def _is_evident(table: Table, terminal: Terminal, header: str, cells: list[str]) -> bool:
    """Returns whether a column is called after a sector or called sector. The latter may also hold routes."""
    names = {squeeze(sector.id) for sector in terminal.sectors}
    if not sample(cells):
        return False
    if squeeze(header) == "sector":
        if "sector" in table.profile.values or names.issuperset(map(squeeze, sample(cells))):
            return True
        return (names_sectors(terminal) or terminal.has_arrivals) and len(sample(cells)) <= 2 * len(names)
    return names_sectors(terminal) and squeeze(header) in names


def _preview(table: Table, terminal: Terminal, column: str) -> str:
    counts = Counter(cell for cell in table.cells(column) if not is_blank(cell))
    meanings = _meanings(table, terminal, column, list(counts))
    readings = (
        f"'{cell}' ({count:,} flights) as {meanings[cell] or 'you say'}"
        for cell, count in counts.most_common()
    )
    return f"'{table.headers[column]}' would be read with {some(readings)}."


def _holds_sectors(table: Table, terminal: Terminal, header: str, cells: list[str]) -> bool:
    values = sample(cells)
    names = {squeeze(sector.id) for sector in terminal.sectors}
    says_so = any(
        own in names or re.fullmatch(r".*schengen|int(l|ernational)?|dom(estic)?", own)
        for own in map(squeeze, values)
    )
    has_initials = len(values) > 1 and all(_by_initials(terminal, cell) and cell.isupper() for cell in values)
    return says_so or has_initials or has_word(header, table.words.lists["sector"])


def _holds_few_words(cells: list[str]) -> bool:
    values = sample(cells)
    is_repeated = len(cells) >= 3 * len(values)
    is_flag = set(values) == {"0", "1"}
    has_digits = any(re.search(r"\d", cell) for cell in values)
    return len(values) >= 2 and is_repeated and (is_flag or not has_digits)


def _airports_abroad(table: Table, terminal: Terminal) -> list[str]:
    """Returns the header of the other airports, if their codes show that some lie in another country."""
    home = country_of(terminal.airport) if terminal.airport else ""
    if not home and SCHENGEN not in (squeeze(sector.id) for sector in terminal.sectors):
        return []
    for column in ("destination", "other_airport", *(["origin"] if terminal.has_arrivals else [])):
        if column in table.headers and {*map(country_of, set(table.cells(column)))} - {"", home}:
            return [table.headers[column]]
    return []
