"""A study's profiles, and how a file finds its own by its headers.

Each is a file in the folder `profiles`, whose name starts with the kind of file that it is for.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from calibration.errors import InputError, Place, some
from terminal_sim.io.documents import read_document
from terminal_sim.io.profiles.profile import Profile
from terminal_sim.io.profiles.words import KINDS, squeeze

FOLDER = "profiles"
LEAST_OVERLAP = 2 / 3
"""The share of all their headers that a file and a profile must have in common."""
NEAR_OVERLAP = 1 / 3
PER_FILE = ("measure", "area")
"""The lines in which files with the same headers often differ."""


class Stored(NamedTuple):
    """What a study has stored for a file."""

    profile: Profile
    path: Path | None = None
    """It is None if the file has no profile yet."""
    near_miss: Path | None = None
    """A profile that almost fits such a file, and that would change its rows or its times."""


@dataclass(frozen=True)
class Profiles:
    """All that has been said about a study's files. Each of the fields overrides those before it."""

    in_terminal_file: Profile = field(default_factory=Profile)
    folder: Path | None = None
    by_kind: Mapping[str, Profile] = field(default_factory=dict)
    given: Profile = field(default_factory=Profile)
    """What the arguments say of every file."""

    def completed(self, stored: Profile, kind: str, columns: Mapping[str, Sequence[str]]) -> Profile:
        """Returns the one profile that reading obeys, for a kind of file with these columns."""
        profile = Profile()
        for layer in (self.in_terminal_file, stored, self.by_kind.get(kind, Profile()), self.given):
            profile = profile.overridden_by(layer.with_names_of(columns))
        return profile

    def find(self, kind: str, path: Path, top_rows: Callable[[Profile], Iterable[Sequence[str]]]) -> Stored:
        """Returns the profile whose headers are most like a row at the top of the file.

        Failing that, it is one without headers. `top_rows` gives the rows as a profile would read them.
        """
        stored = self._stored(kind)
        overlaps = [
            max((overlap(row, own.profile.headers) for row in top_rows(own.profile)), default=0)
            for own in stored
        ]
        if max(overlaps, default=0) >= LEAST_OVERLAP:
            best = [own for own, share in zip(stored, overlaps, strict=True) if share == max(overlaps)]
        else:
            best = [own for own in stored if not own.profile.headers]
        if best:
            return _by_file_name(best, path)
        near = [own for own, share in zip(stored, overlaps, strict=True) if share >= NEAR_OVERLAP]
        weighty = [own.path for own in near if own.profile.keep or own.profile.drop or own.profile.timezone]
        return Stored(Profile(), near_miss=weighty[0] if weighty else None)

    def _stored(self, kind: str) -> list[Stored]:
        paths = sorted(self.folder.glob("[!.]*.y*ml")) if self.folder else []
        for path in paths:
            if not path.name.casefold().startswith(KINDS):
                cause = "the name of a profile must start with the kind of file that it is for."
                raise InputError(cause, f"Start it with one of: {some(KINDS)}.", Place(path))
        own = [path for path in paths if path.name.casefold().startswith(kind)]
        return [Stored(read_document(path, Profile), path) for path in own]


def names_among(headers: Iterable[str]) -> list[str]:
    """Returns the headers that stay from one export to the next, as a matrix's dates and times do not."""
    return [header for header in headers if header and not re.match(r"\d+([-/.:]\d|$| ?[-~])", header)]


def overlap(headers: Iterable[str], others: Iterable[str]) -> float:
    first, second = ({squeeze(name) for name in names_among(row)} for row in (headers, others))
    return len(first & second) / max(1, len(first | second))


def series_of(name: str) -> str:
    """Returns what the names of one week's export and the next have in common."""
    return re.sub(r"[\W\d_]", "", name.casefold())


def _by_file_name(equals: list[Stored], path: Path) -> Stored:
    """Chooses among profiles that fit a file's headers equally well.

    If its name does not decide, the file gets what they agree on, so that it is asked for the rest.
    """
    same_name = [own for own in equals if own.profile.file == path.name]
    same_series = [own for own in equals if series_of(own.profile.file or "") == series_of(path.name)]
    first, *others = same_name or same_series or equals
    if not others:
        return first
    differing = {
        key
        for key in Profile.model_fields.keys() - {"file", "headers"}
        if any(getattr(other.profile, key) != getattr(first.profile, key) for other in others)
    }
    if not differing:
        return first
    if differing.isdisjoint(PER_FILE):
        names = some(own.path.name for own in (first, *others) if own.path)
        remedy = f"Write 'file: {path.name}' in the one that is meant, or delete the others."
        raise InputError(f"the profiles {names} all fit this file, and they differ.", remedy, Place(path))
    agreed = first.profile.model_dump(exclude_unset=True, exclude=differing - {"skip", "values", "columns"})
    return Stored(Profile.model_validate(agreed))
