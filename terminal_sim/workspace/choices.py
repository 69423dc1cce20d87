"""Which files and days a study is read with. Commands take these as options, and the page stores them."""

import os
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel

from calibration.storage.writing import PathLike
from terminal_sim.workspace.records import Record

FILE_OPTIONS = ("flights", "openings", "show_up", "profiles")
PERIOD_OPTIONS = ("first_day", "last_day")


class Choices(BaseModel, frozen=True, extra="forbid"):
    """The fields are arguments of `load_study` and of the questions. Paths start at the study's folder."""

    flights: str | None = None
    openings: str | None = None
    show_up: str | None = None
    profiles: str | None = None
    first_day: str | None = None
    last_day: str | None = None
    observed: tuple[str, ...] = ()
    fit: str | None = None

    def changed(self, **changes: Any) -> Self:
        return self.model_validate(self.model_dump() | changes)

    def study_options(self, folder: Path) -> dict[str, Any]:
        """Returns the keywords for `load_study` that are set, for a study that lies in this folder."""
        files = {name: folder / path for name in FILE_OPTIONS if (path := getattr(self, name))}
        days = {name: day for name in PERIOD_OPTIONS if (day := getattr(self, name))}
        return files | days

    def counts_files(self, folder: Path) -> list[Path]:
        return [folder / path for path in self.observed]

    def paths(self, folder: Path) -> list[Path]:
        """Returns every file and folder that is in use."""
        chosen = (self.fit, *(getattr(self, name) for name in FILE_OPTIONS), *self.observed)
        return [folder / path for path in chosen if path]


class StoredChoices(Record, frozen=True):
    choices: Choices = Choices()
    started_with: Choices = Choices()
    """What the command that last started the page was given."""

    def after_start_with(self, given: Choices) -> "StoredChoices":
        """Returns the choices once the page has been started with some options.

        An option acts when it is first given, so a restart by the same command keeps what was since chosen in
        the page. An option that is no longer given is taken back.
        """
        earlier = self.started_with
        changes: dict[str, Any] = {}
        for name in Choices.model_fields.keys() - {"observed"}:
            value = getattr(given, name)
            if value == getattr(earlier, name):
                continue
            if value is not None or getattr(self.choices, name) == getattr(earlier, name):
                changes[name] = value
        dropped = set(earlier.observed) - set(given.observed)
        kept = [path for path in self.choices.observed if path not in dropped]
        added = [path for path in given.observed if path not in (*earlier.observed, *kept)]
        choices = self.choices.changed(**changes, observed=(*kept, *added))
        return StoredChoices(choices=choices, started_with=given)


def path_from(folder: Path, path: PathLike) -> str:
    """Returns a path as choices store it: relative if it lies in the folder, which can then be moved."""
    whole = Path(os.path.abspath(path))  # noqa: PTH100 - which, unlike Path's, also drops each ".."
    return whole.relative_to(folder).as_posix() if whole.is_relative_to(folder) else str(whole)
