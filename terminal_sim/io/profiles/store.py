"""A study's profiles, and how a file finds its own by its headers.

Each is a file in the folder `profiles`, whose name starts with the kind of file that it is for. A profile
with `only_for` is one file's own, as the page makes them. Another file may borrow from it.
"""

import filecmp
import hashlib
import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from calibration.errors import InputError, Place, some
from terminal_sim.io.documents import MAX_BYTES, read_document
from terminal_sim.io.files import Fingerprint, read_bytes, split_sheet
from terminal_sim.io.profiles.profile import Key, Profile
from terminal_sim.io.profiles.words import KINDS, squeeze

FOLDER = "profiles"
LEAST_OVERLAP = 2 / 3
"""The share of all their headers that a file and a profile must have in common."""
NEAR_OVERLAP = 1 / 3
PER_FILE = ("measure", "area")
"""The lines in which files with the same headers often differ."""
IDENTITY = ("format", "file", "headers", "only_for")
"""The lines that say whose a profile is, and not how to read."""
MEASURE_COLUMNS = ("occupancy", "throughput", "wait", "wait_min", "wait_s")
OF_THE_MEASURE = ("measure", "missing", "interval_min", "shape", "wait_unit", "duration_format")

type TopRows = Callable[[Profile], Iterable[Sequence[str]]]
"""It gives the rows at the top of a file, as a profile would read them."""


class Stored(NamedTuple):
    """What a study has stored for a file."""

    profile: Profile
    path: Path | None = None
    """It is None if the file has no profile yet."""
    near_miss: Path | None = None
    """A profile that almost fits such a file, and that would change its rows or its times."""
    is_borrowed: bool = False
    """Whether the profile's lines were taken from that of another file."""


@dataclass(frozen=True)
class Profiles:
    """All that has been said about a study's files. Each of the fields overrides those before it."""

    in_terminal_file: Profile = field(default_factory=Profile)
    folder: Path | None = None
    by_kind: Mapping[str, Profile] = field(default_factory=dict)
    given: Profile = field(default_factory=Profile)
    """What the arguments say of every file."""
    study_folder: Path = field(default_factory=Path)
    """Where the paths of `only_for` start."""

    def completed(self, stored: Profile, kind: str, columns: Mapping[str, Sequence[str]]) -> Profile:
        """Returns the one profile that reading obeys, for a kind of file with these columns."""
        profile = Profile()
        for layer in (self.in_terminal_file, stored, self.by_kind.get(kind, Profile()), self.given):
            profile = profile.overridden_by(layer.with_names_of(columns))
        return profile

    def find(self, kind: str, path: Path, top_rows: TopRows) -> Stored:
        """Returns the file's own profile, or else the one whose headers are most like a row at its top.

        Failing those, it is one without headers, or else what the file can borrow from another's own.
        """
        if found := self.own(kind, path):
            return found
        stored = [own for own in self.stored(kind) if not own.profile.only_for]
        overlaps = [_overlap_at_top(own.profile, top_rows) for own in stored]
        if max(overlaps, default=0) >= LEAST_OVERLAP:
            best = [own for own, share in zip(stored, overlaps, strict=True) if share == max(overlaps)]
        else:
            best = [own for own in stored if not own.profile.headers]
        if best:
            return _by_file_name(best, path)
        if alike := self.alike(kind, path, top_rows):
            of_copies = [own for own in alike if self._is_for_a_copy(own.profile, path)]
            return borrowed(of_copies[0], is_whole=True) if len(of_copies) == 1 else borrowed(alike[0])
        near = [own for own, share in zip(stored, overlaps, strict=True) if share >= NEAR_OVERLAP]
        weighty = [own.path for own in near if own.profile.keep or own.profile.drop or own.profile.timezone]
        return Stored(Profile(), near_miss=weighty[0] if weighty else None)

    def own(self, kind: str, path: Path) -> Stored | None:
        """Returns the profile that is only for this file, or else for the workbook of this sheet."""
        owners = [(name, own) for own in self.stored(kind) for name in own.profile.only_for]
        for wanted in (path, split_sheet(path)[0]):
            for name, own in owners:
                if name.endswith(wanted.name) and (self.study_folder / name).resolve() == wanted.resolve():
                    return own
        return None

    def alike(self, kind: str, path: Path, top_rows: TopRows) -> list[Stored]:
        """Returns the profiles that fit a file's headers: the best first and, of equals, the newest."""

        def fits(profile: Profile) -> bool:
            is_for_all = not profile.headers and not profile.only_for
            return is_for_all or _overlap_at_top(profile, top_rows) >= LEAST_OVERLAP

        def rank(own: Stored) -> tuple[bool, float, bool, int]:
            is_same_series = series_of(own.profile.file or "") == series_of(path.name)
            changed_ns = own.path.stat().st_mtime_ns if own.path else 0
            has_answers = any(key[0] not in IDENTITY for key, _ in own.profile.lines())
            return has_answers, _overlap_at_top(own.profile, top_rows), is_same_series, changed_ns

        return sorted((own for own in self.stored(kind) if fits(own.profile)), key=rank, reverse=True)

    def stored(self, kind: str) -> list[Stored]:
        """Returns all profiles for a kind of file."""
        paths = sorted(self.folder.glob("[!.]*.y*ml")) if self.folder else []
        for path in paths:
            if not path.name.casefold().startswith(KINDS):
                cause = "the name of a profile must start with the kind of file that it is for."
                raise InputError(cause, f"Start it with one of: {some(KINDS)}.", Place(path))
        own = [path for path in paths if path.name.casefold().startswith(kind)]
        return [Stored(read_profile(path), path) for path in own]

    def _is_for_a_copy(self, profile: Profile, path: Path) -> bool:
        with suppress(OSError):
            return any(filecmp.cmp(self.study_folder / own, path, shallow=False) for own in profile.only_for)
        return False


def read_profile(path: Path) -> Profile:
    return _profile_in(path, read_bytes(path, MAX_BYTES))


@lru_cache(maxsize=2048)
def _profile_in(path: Path, content: bytes) -> Profile:
    """Parses a profile once for each content, since a study may have one for each of many files."""
    return read_document(path, Profile)


def fingerprint_of_profiles(*stored: Stored) -> str:
    """Returns the `Fingerprint` of how some profiles say to read, which is empty if they say nothing.

    It leaves out comments and which files they are for, since no number depends on those.
    """
    said = [
        [line for line in own.profile.lines() if line[1] and line[0][0] not in IDENTITY] for own in stored
    ]
    if not any(said):
        return ""
    found = Fingerprint(hashlib.sha256(json.dumps(said, default=str).encode()).hexdigest())
    found.paths = [own.path.absolute() for own in stored if own.path]
    return found


def borrowed(other: Stored, *, is_whole: bool = False) -> Stored:
    """Returns what a file may take over from the profile of another with its headers.

    The headers do not show where the other was counted, and may not show what, so it is asked for those.
    """
    withheld: set[Key] = {("only_for",)}
    if not is_whole:
        withheld |= {("area",), ("defaults", "area"), *measure_lines(other.profile)}
    profile = Profile()
    for key, value in other.profile.lines():
        if key not in withheld:
            profile = profile.with_line(key, value)
    return Stored(profile, other.path, is_borrowed=True)


def measure_lines(profile: Profile) -> dict[Key, object]:
    """Returns the lines that say what a file counted and, if there are any, those that depend on it."""
    lines = dict(profile.lines())
    columns: list[Key] = [("columns", column) for column in MEASURE_COLUMNS]
    if not lines.keys() & {("measure",), *columns}:
        return {}
    return {key: value for key, value in lines.items() if key in columns or key[0] in OF_THE_MEASURE}


def _overlap_at_top(profile: Profile, top_rows: TopRows) -> float:
    return max((overlap(row, profile.headers) for row in top_rows(profile)), default=0)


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
