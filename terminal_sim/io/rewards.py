"""rewards.csv, in both directions."""

from pathlib import Path

import numpy as np
import pandas as pd

from calibration.errors import InputError, Place, some
from terminal_sim.behaviour.rewards import (
    FREE_LEVELS,
    QUEUE_LEVELS,
    STATE_COLUMNS,
    Action,
    Actions,
    RewardTable,
    rows_of,
)
from terminal_sim.domain.errors import choices
from terminal_sim.domain.values import spelling
from terminal_sim.io.profiles.words import Words, is_blank
from terminal_sim.io.tabular.cells import numbers
from terminal_sim.io.tabular.reading import read_table
from terminal_sim.io.tabular.tables import Table

LEVELS = dict(zip(STATE_COLUMNS, (FREE_LEVELS, QUEUE_LEVELS) * 3, strict=True))
COLUMNS = ("stage", "action", *STATE_COLUMNS, "mu", "sigma2")


def rewards_frame(table: RewardTable) -> pd.DataFrame:
    """Returns a table as in rewards.csv. Its rows share their words, which would else take most memory."""
    actions = table.actions
    names = np.repeat(np.array(actions, object), [len(action.states) for action in actions], axis=0)
    columns = dict(zip(("stage", "action", "kind"), names.T, strict=True))
    for number, (name, words) in enumerate(LEVELS.items()):
        levels = np.concatenate([_levels_in(action.states, number) for action in actions])
        columns[name] = np.array([*words, ""], object)[levels]
    return pd.DataFrame(columns | {"mu": table.mu.astype(float), "sigma2": table.sigma.astype(float) ** 2})


def _levels_in(states: np.ndarray, column: int) -> np.ndarray:
    """Returns a column of an action's states, or -1 in each row if the action lacks it."""
    return states[:, column] if column < states.shape[1] else np.full(len(states), -1)


def read_rewards(path: Path, actions: Actions) -> tuple[RewardTable, list[str]]:
    """Returns the file's table for those of `actions` that it has, and notices about the others in it."""
    table = read_table(path, Words({name: [name] for name in COLUMNS}))
    for name in COLUMNS:
        table.require(name)
    known = {(spelling(action.stage), spelling(action.facility)): action for action in actions}
    names = list(zip(table.cells("stage"), table.cells("action"), strict=True))
    by_record = [known.get((spelling(stage), spelling(facility))) for stage, facility in names]
    listed = set(by_record)
    found = tuple(action for action in actions if action in listed)
    if not found:
        raise InputError(
            f"{path} shares no stage and facility with the terminal.", "Start from a run's rewards.csv."
        )

    rows = rows_of(found)
    values = np.full((rows[found[-1]].stop, 2), np.nan)
    given = np.column_stack([numbers(table, "mu", -1e6, 1e6), numbers(table, "sigma2", 0, 1e12)])
    levels = np.column_stack([_levels(table, column) for column in STATE_COLUMNS])
    for record, action in enumerate(by_record):
        if action is not None:
            row = rows[action].start + _state(table, record, action, levels[record])
            if np.isnan(given[record]).any():
                raise table.error(record, "mu or sigma2 is empty. Fill it in.")
            if not np.isnan(values[row]).all():
                raise table.error(record, "this stage, action and state stand twice. Keep one.")
            values[row] = given[record]
    for action in found:
        if lacking := np.isnan(values[rows[action], 0]).sum():
            raise InputError(
                f"'{action.facility}' in stage '{action.stage}' lacks {lacking} of its "
                f"{len(action.states)} states.",
                "Give them all, or none for its kind's average.",
                Place(path),
            )
    unknown = dict.fromkeys(
        f"{name[1]} in {name[0]}" for name, a in zip(names, by_record, strict=True) if not a
    )
    notices = [f"{path.name}: ignored, as the terminal lacks them: {some(unknown)}."] if unknown else []
    mu = values[:, 0].astype(np.float32)
    sigma = np.sqrt(values[:, 1]).astype(np.float32)
    return RewardTable(found, mu, sigma), [*table.notices, *notices]


def _levels(table: Table, column: str) -> list[int]:
    def read(cell: str) -> int:
        if cell.casefold() in LEVELS[column]:
            return LEVELS[column].index(cell.casefold())
        if is_blank(cell):
            return -1
        raise InputError(f"{column} cannot be '{cell}'.", choices("", LEVELS[column]))

    return table.parse(table.cells(column), read)


def _state(table: Table, record: int, action: Action, levels: np.ndarray) -> int:
    width = action.states.shape[1]
    if levels[:width].min() < 0:
        raise table.error(record, f"{STATE_COLUMNS[levels[:width].argmin()]} is empty. Fill it in.")
    return int(np.ravel_multi_index(tuple(levels[:width]), (3,) * width))
