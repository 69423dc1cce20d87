"""The words that tables usually use. Those for each kind of file are in `data/`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import yaml

from terminal_sim.domain.values import NAMES_CACHED, spelling

KINDS = ("flights", "counts", "openings", "show-up", "connections", "shifts")
BLANKS = {"", "-", "--", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none"}

type ColumnNames = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Words:
    """The usual headers and values of one kind of file."""

    columns: ColumnNames
    """By column, the headers that it usually has. Of two in one file, the one listed first wins."""
    values: Mapping[str, Mapping[str, Sequence[str]]] = field(default_factory=dict)
    """By column and meaning, the patterns of the cells that mean it."""
    lists: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Other words that the reader needs."""
    kind: str = ""

    def with_columns(self, columns: ColumnNames) -> "Words":
        return replace(self, columns={**self.columns, **columns})

    def extended_by(self, other: "Words") -> "Words":
        """Returns these words with the other's further columns, headers, meanings and lists."""
        columns = {name: [*self.columns.get(name, ()), *usual] for name, usual in other.columns.items()}
        values = {name: {**self.values.get(name, {}), **own} for name, own in other.values.items()}
        return replace(
            self.with_columns(columns), values={**self.values, **values}, lists={**self.lists, **other.lists}
        )

    def meaning(self, column: str, cell: str) -> str | None:
        """Returns what a cell means, or None if the words do not say. Each meaning is a word for itself."""
        for meaning, patterns in self.values[column].items():
            if any(matches(cell, pattern) for pattern in (meaning, *patterns)):
                return meaning
        return None


@cache
def words_for(kind: str) -> Words:
    return Words(kind=kind, **_read(kind))


@cache
def common_pattern(name: str) -> re.Pattern[str]:
    """Returns a pattern for any of some words that all kinds of file use."""
    return re.compile("|".join(_read("headers")[name]), re.IGNORECASE)


def column_named(name: str, columns: ColumnNames) -> str | None:
    """Returns the column that a user means: the one of that name, or else one with that usual header."""
    own = {squeeze(column): column for column in columns}
    if squeeze(name) in own:
        return own[squeeze(name)]
    if any(squeeze(name) == squeeze(column) for kind in KINDS for column in words_for(kind).columns):
        return None  # it is for another kind of file
    return next((column for column, usual in columns.items() if squeeze(name) in map(squeeze, usual)), None)


@cache
def _read(name: str) -> dict[str, Any]:
    text = (Path(__file__).parent / "data" / f"{name}.yaml").read_text(encoding="utf-8")
    return yaml.load(text, yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader)


@lru_cache(NAMES_CACHED)
def squeeze(name: str) -> str:
    """Returns what two headers share if they differ only in letter case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", spelling(name)) or name


def matches(cell: str, pattern: str) -> bool:
    """Returns whether a cell fits a pattern, in which * is any text and ? is any one character."""
    return fnmatchcase(spelling(cell), spelling(pattern).replace("[", "[[]"))


def is_blank(cell: str) -> bool:
    return cell.casefold() in BLANKS
