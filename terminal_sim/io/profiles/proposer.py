"""What a new file's headers probably mean, judged by the usual words."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from terminal_sim.io.profiles.profile import NO_COLUMN, Profile
from terminal_sim.io.profiles.words import Words, squeeze


def propose_columns(header: Sequence[str], words: Words, profile: Profile) -> dict[str, str]:
    """Returns each column's header: the one that the profile names, or else the first of its usual ones."""
    own = {squeeze(cell): cell for cell in header if cell and not profile.skips(cell)}
    found = {}
    for column in words.columns:
        if stated := [own[name] for name in map(squeeze, profile.columns.get(column, ())) if name in own]:
            found[column] = stated[0]
    free = {name: cell for name, cell in own.items() if cell not in found.values()}
    for column, usual in words.columns.items():
        if column in found or profile.columns.get(column) == (NO_COLUMN,):
            continue
        if name := next((name for name in map(squeeze, usual) if name in free), None):
            found[column] = free.pop(name)
    return {column: found[column] for column in words.columns if column in found}


def likeness(header: str, usual: Sequence[str]) -> float:
    """Returns how near a header comes to one of a column's usual ones, from 0 to 2."""
    own = set(words_in(header))

    def to(name: str) -> float:
        shared = own.intersection(words_in(name))
        return (
            len(shared) / len(words_in(name)) + SequenceMatcher(None, squeeze(header), squeeze(name)).ratio()
        )

    return max((to(name) for name in usual if words_in(name)), default=0)


def words_in(text: str) -> list[str]:
    """Splits a header into its words, also those of scheduleDate and TimeUTC."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", text)
    return re.findall(r"[^\W_]+", spaced.casefold())
