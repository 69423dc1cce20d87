"""Show-up curves from a table: the share of passengers in each band of minutes before departure."""

import re
from pathlib import Path

import numpy as np

from calibration.errors import InputError, some
from terminal_sim.domain.demand import AssumedDemand, ShowUp
from terminal_sim.io.profiles.importer import Importer
from terminal_sim.io.profiles.words import words_for
from terminal_sim.io.tabular.cells import numbers
from terminal_sim.io.tabular.reading import read_table
from terminal_sim.io.tabular.tables import Table

OPEN_BAND_MIN = 60
"""How long a last band such as >240 is taken to be."""

CURVES = {"domestic": "show_up", "early": "show_up_early", "international": "show_up_international"}


def read_show_up(path: Path, demand: AssumedDemand, importer: Importer) -> tuple[AssumedDemand, Table]:
    """Returns the demand with the file's curves in place of its own, and the table with its notices."""
    table = read_table(path, words_for("show-up"), importer)
    table.require_all(["minutes"], list(CURVES))
    if table.others:
        unread = some(header for header, _ in table.others)
        table = table.noting(f"left out the columns that name no curve: {unread}.")
    ends = np.array(table.parse(table.cells("minutes"), _band_end))
    for record, end in enumerate(ends):
        if end in ends[:record]:
            table.report(table.error(record, "this band stands twice.", "Keep one."))
    curves = {}
    for column in filter(table.columns.__contains__, CURVES):
        with table.going_on():
            shares = np.nan_to_num(numbers(table, column, 0, 100))[ends.argsort()]
            curves[CURVES[column]] = _curve(table, column, np.sort(ends), shares)
    table.stop_if_open()
    return demand.model_copy(update=curves), table


def _band_end(cell: str) -> float:
    """Returns the minutes before departure at which a band ends: 40 for 40, -40, 30-40, 0:40 and <40."""
    text = re.sub(r"\s|min(ute)?s?\.?", "", cell.casefold())
    if clock := re.fullmatch(r"-?(\d\d?):(\d\d)(:00)?", text):
        text = str(60 * int(clock[1]) + int(clock[2]))
    number = r"(\d+(?:\.\d+)?)"
    if above := re.fullmatch(rf"(?:>=?|≥|over){number}|{number}\+", text):
        end = float(above[1] or above[2]) + OPEN_BAND_MIN
    elif band := re.fullmatch(rf"(?:<=?|≤|-)?{number}(?:(?:[-–]|to)-?{number})?", text):
        end = max(float(band[1]), float(band[2] or 0))
    else:
        raise InputError(f"'{cell}' is no number of minutes.", "Write it like 40, 30-40 or >240.")
    if end > 1440:
        raise InputError(f"'{cell}' is over a day before departure.", "Correct it.")
    return end


def _curve(table: Table, column: str, ends: np.ndarray, shares: np.ndarray) -> ShowUp:
    """Returns the curve of shares of one or of a hundred, each band's or added up from either end."""
    for whole in (100, 1):
        if abs(shares.sum() - whole) <= 0.02 * whole:
            break
        if abs(shares[-1] - whole) <= 0.02 * whole and (np.diff(shares) >= 0).all():
            shares = np.diff(shares, prepend=0)
            break
        if abs(shares[0] - whole) <= 0.02 * whole and (np.diff(shares) <= 0).all():  # those who have come
            ends = np.append(ends, ends[-1] + OPEN_BAND_MIN)
            shares = -np.diff([shares[0], *shares, 0])
            break
    else:
        header = table.headers.get(column, column)
        raise InputError(
            f"{table.path}: the shares under '{header}' add up to {shares.sum():g}.",
            "Make them add up to 100, or rise to 100 if they are cumulative.",
        )
    if ends[0] == 0 and shares[0]:  # the rows are the bands' starts
        ends = np.append(ends[1:], 2 * ends[-1] - ends[-2] if len(ends) > 1 else 1)
    percent = {float(end): float(100 * share / shares.sum()) for end, share in zip(ends, shares, strict=True)}
    if max(percent) > 1440 or max(percent) < 15:
        raise InputError(
            f"{table.path}: the last band ends at {max(percent):g}.", "Give minutes, up to 1440."
        )
    return ShowUp(percent_by_min={end: share for end, share in percent.items() if end})
