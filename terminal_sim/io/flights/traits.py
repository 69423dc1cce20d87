"""The shares of the traits' values on each flight, from columns such as share_visitor."""

import math
import re
from difflib import get_close_matches

from calibration.errors import InputError, some
from terminal_sim.domain.classes import GivenShares
from terminal_sim.domain.passengers import SHARE_TOLERANCE
from terminal_sim.domain.terminal import Terminal
from terminal_sim.io.flights.usual_words import share_column
from terminal_sim.io.profiles.words import is_blank
from terminal_sim.io.tabular.cells import shares
from terminal_sim.io.tabular.tables import Table


def read_trait_shares(table: Table, terminal: Terminal) -> tuple[Table, list[GivenShares]]:
    """Returns the table with its notices, and the shares that each flight's row gives."""
    values = [value for trait in terminal.traits.values() for value in trait]
    table = _noting_unknown_values(table, values)
    given = {
        value: _shares(table, share_column(value)) for value in values if share_column(value) in table.columns
    }
    if not given:
        return table, [()] * len(table)
    by_flight = [
        tuple((value, share) for value, share in zip(given, row, strict=True) if not math.isnan(share))
        for row in zip(*given.values(), strict=True)
    ]

    def adding_up(own: GivenShares) -> GivenShares:
        for name, trait in terminal.traits.items():
            parts = [share for value, share in own if value in trait]
            is_short = len(parts) == len(trait) and sum(parts) < 1 - SHARE_TOLERANCE
            if is_short or sum(parts) > 1 + SHARE_TOLERANCE:
                cause = f"the shares of '{name}' add up to {sum(parts):g}."
                raise InputError(cause, "Make it 1, or leave a cell empty for the value that takes the rest.")
        return own

    return table, table.parse(by_flight, adding_up, ())


def _shares(table: Table, column: str) -> list[float]:
    """Under a header with a percent sign, 0.5 is half a percent."""
    cells = table.cells(column)
    if "%" in table.headers.get(column, ""):
        cells = [cell if is_blank(cell) or "%" in cell else f"{cell}%" for cell in cells]
    return shares(table.with_columns(**{column: cells}), column)


def _noting_unknown_values(table: Table, values: list[str]) -> Table:
    """Asks about a header that almost names a value, and notes any other that starts with share."""
    unread = [value for value in values if share_column(value) not in table.columns]
    for header, cells in table.others if values else ():
        match = re.fullmatch(r"(?i)share[\W_]+(.+)", header)
        if not match or not any(cells):
            continue
        cause = f"'{header}' names no value of a trait in terminal.yaml"
        close = get_close_matches(match[1].casefold(), unread, n=1, cutoff=0.75)
        if close and not table.is_stated(share_column(close[0])):
            table.ask_column(f"{cause}.", share_column(close[0]), [header], proposed=header)
        else:
            table = table.noting(f"{cause}, so it is not read. The values are {some(values, 25)}.")
    return table
