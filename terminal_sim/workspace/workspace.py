"""One study's folder, as every tab of the page sees it. All that it knows is on disk."""

import os
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import Field

from calibration.errors import InputError
from calibration.storage.writing import write
from terminal_sim.behaviour.fit import Fit
from terminal_sim.domain.counts import Counts
from terminal_sim.domain.layout import lay_out
from terminal_sim.domain.terminal import Terminal
from terminal_sim.io.counts.reading import read_observed
from terminal_sim.io.documents import read_document
from terminal_sim.io.files import split_sheet
from terminal_sim.io.fits import INDEX_FILE, load_fit
from terminal_sim.io.loaded_study import LoadedStudy
from terminal_sim.io.profiles import store
from terminal_sim.io.studies import load_study, own_scenarios, own_table
from terminal_sim.workspace.choices import Choices, StoredChoices
from terminal_sim.workspace.fields import error_in_words
from terminal_sim.workspace.names import free_path
from terminal_sim.workspace.records import Record, read_or_new

CHOICES_FILE = "choices.json"
FORMS_FILE = "forms.json"
STARTED_FORM = "started"
"""It holds those options of the last start that are not among the choices."""
LIVE_FORM = "live"
"""The form of the live view, whose fields include `scenario` and `seed`."""
UPLOADS = "uploads"
REMOVED = "removed"
"""The folder to which a file, a scenario or a result is moved when the user removes it."""
MAX_UPLOAD_BYTES = 200_000_000
OWN_TABLES = ("flights", "aircraft", "show-up", "connections")
"""The names of the tables that a study reads from its own folder."""


class Forms(Record, frozen=True):
    entries: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """By form and field, what was last entered, whether it is valid or not."""


class Workspace:
    """Reads and changes a study's folder. Each input is read again only once its files have changed.

    The methods that read tables can take seconds, so the page calls them on another thread.
    """

    def __init__(self, folder: Path, name: str = "") -> None:
        self.folder = Path(os.path.abspath(folder))  # noqa: PTH100 - which, unlike Path's, drops each ".."
        self.name = name or self.folder.name
        self.terminal_file = self.folder / "terminal.yaml"
        self.changing = threading.RLock()
        """Whoever reads a file in order to change it holds this, so that no other tab's change is lost.

        Every tab waits for it at each keystroke, so no table is read while it is held.
        """
        self.changing_tables = threading.RLock()
        """Whoever changes the tables or their profiles takes this first. It may be held for long."""
        self._caches = {name: _Cache() for name in ("terminal", "tables", "study", "observed", "fit")}

    @property
    def choices(self) -> Choices:
        return self._stored_choices().choices

    def choose(self, **changes: Any) -> None:
        """Changes some fields of the choices."""
        with self.changing:
            stored = self._stored_choices()
            changed = stored.model_copy(update={"choices": stored.choices.changed(**changes)})
            changed.write_to(self.folder / CHOICES_FILE)

    def start_with(self, given: Choices) -> None:
        """Takes in the options of the command that starts the page."""
        with self.changing:
            if given != self.started_with:
                self._stored_choices().after_start_with(given).write_to(self.folder / CHOICES_FILE)

    def forget_start(self) -> None:
        """Keeps what the options of the last start have chosen, as if it had been chosen in the page."""
        with self.changing:
            StoredChoices(choices=self.choices).write_to(self.folder / CHOICES_FILE)
            self.forget(STARTED_FORM)

    @property
    def started_with(self) -> Choices:
        return self._stored_choices().started_with

    def entries(self, form: str) -> dict[str, Any]:
        """Returns what was last entered in each field of a form."""
        return self._forms().entries.get(form, {})

    def enter(self, form: str, entries: Mapping[str, Any]) -> None:
        """Stores what has been entered in some fields of a form."""
        with self.changing:
            forms = self._forms().entries
            changed = forms | {form: {**forms.get(form, {}), **entries}}
            if changed != forms:
                Forms(entries=changed).write_to(self.folder / FORMS_FILE)

    def forget(self, form: str) -> None:
        """Drops a form's entries, once what they said has been stored."""
        with self.changing:
            forms = self._forms().entries
            if forms.pop(form, None) is not None:
                Forms(entries=forms).write_to(self.folder / FORMS_FILE)

    def rename_forms(self, old_start: str, new_start: str) -> None:
        """Gives the forms whose names start in one way another start."""
        with self.changing:
            forms = self._forms().entries
            for name in [name for name in forms if name.startswith(old_start)]:
                forms[new_start + name.removeprefix(old_start)] = forms.pop(name)
            Forms(entries=forms).write_to(self.folder / FORMS_FILE)

    def keep_upload(self, name: str, content: bytes) -> Path:
        """Stores a file among the uploads, under a name that no other has."""
        with self.changing:
            path = free_path(self.folder / UPLOADS, name)
            write(path, content)
        return path

    def terminal(self) -> Terminal:
        """Returns the terminal as its file describes it. This reads no table."""
        stamp = stamp_of([self.terminal_file])
        with _as_unfinished_terminal():
            return self._caches["terminal"].get(stamp, lambda: read_document(self.terminal_file, Terminal))

    def require_whole_terminal(self) -> None:
        """Refuses a terminal in which passengers cannot yet make their journeys."""
        terminal = self.terminal()
        with _as_unfinished_terminal():
            lay_out(terminal)

    @property
    def has_schedule(self) -> bool:
        return bool(self.choices.flights or own_table(self.folder, "flights"))

    def study(self) -> LoadedStudy:
        """Returns the study with the chosen schedule and period, and with its scenarios."""

        def read() -> LoadedStudy:
            study = self._study_with_tables()
            scenarios, faults = own_scenarios(self.folder, study.terminal)
            return replace(study, scenarios=scenarios, faulty_scenarios=faults)

        return self._caches["study"].get(self.study_stamp(), read)

    def observed(self) -> list[Counts]:
        """Returns the counts of the chosen files."""
        paths = self.choices.counts_files(self.folder)
        if not paths:
            return []
        stamp = (self.tables_stamp(), self._counts_stamp())
        return self._caches["observed"].get(stamp, lambda: read_observed(paths, self._study_with_tables()))

    def fit(self) -> Fit | None:
        """Returns the fit in use."""
        if not (chosen := self.choices.fit):
            return None
        return self._caches["fit"].get(self.fit_stamp(), lambda: load_fit(self.folder / chosen))

    @property
    def profiles_folder(self) -> Path:
        return self.folder / (self.choices.profiles or store.FOLDER)

    def stamp(self) -> Hashable:
        """Returns a value that changes whenever any input does. It reads no input, so it is quick."""
        return self.study_stamp(), self._counts_stamp(), self.fit_stamp()

    def study_stamp(self) -> Hashable:
        return self.tables_stamp(), stamp_of(sorted(self.folder.glob("scenarios/*.y*ml")))

    def fit_stamp(self) -> Hashable:
        chosen = self.choices.fit
        return stamp_of([self.folder / chosen / INDEX_FILE] if chosen else [])

    def shown(self, text: str) -> str:
        """Returns a text in which the study's files go by their short names."""
        return text.replace(f"{self.folder}{os.sep}", "")

    def in_words(self, error: InputError) -> str:
        """Returns an error's message, with its settings as the page's fields."""
        return self.shown(error_in_words(error))

    def _study_with_tables(self) -> LoadedStudy:
        """Returns the study as it was last read. Its scenarios may be old, since they change more often."""
        stamp = self.tables_stamp()
        options = self.choices.study_options(self.folder)

        def read() -> LoadedStudy:
            self.require_whole_terminal()
            if not self.has_schedule:
                raise InputError(
                    "The study has no schedule in use.", "Add or choose one on the screen Files."
                )
            return load_study(self.folder, **options)

        return self._caches["tables"].get(stamp, read)

    def tables_stamp(self) -> Hashable:
        options = self.choices.study_options(self.folder)
        own = [path for stem in OWN_TABLES for path in sorted(self.folder.glob(f"{stem}.*"))]
        chosen = [path for path in options.values() if isinstance(path, Path)]
        profiles = [path for path in self._profiles() if not path.name.casefold().startswith("counts")]
        return tuple(options.items()), stamp_of([self.terminal_file, *own, *chosen, *profiles])

    def _counts_stamp(self) -> Hashable:
        return stamp_of([*self.choices.counts_files(self.folder), *self._profiles()])

    def _profiles(self) -> list[Path]:
        return sorted(self.profiles_folder.glob("*.y*ml"))

    def _stored_choices(self) -> StoredChoices:
        return read_or_new(self.folder / CHOICES_FILE, StoredChoices)

    def _forms(self) -> Forms:
        return read_or_new(self.folder / FORMS_FILE, Forms)


def stamp_of(paths: Iterable[Path]) -> Hashable:
    """Returns a value that changes when any of some files is written, made or removed."""

    def of_file(path: Path) -> tuple[int, ...]:
        with suppress(OSError):
            status = split_sheet(path)[0].stat()
            return status.st_mtime_ns, status.st_size, status.st_ino
        return ()

    return tuple((path, of_file(path)) for path in paths)


@contextmanager
def _as_unfinished_terminal() -> Iterator[None]:
    """Points to the screen that shows each fault at its field, and not as a line of a file."""
    try:
        yield
    except InputError:
        raise InputError("The terminal is not complete yet.", "The screen Terminal says why.") from None


class _Cache:
    """The last outcome of reading something, which may be an error. Two tabs that ask at once share it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._stamp: Hashable = None
        self._outcome: Any = None

    def get[T](self, stamp: Hashable, read: Callable[[], T]) -> T:
        with self._lock:
            if stamp != self._stamp:
                try:
                    self._outcome = read()
                except InputError as error:
                    self._outcome = error
                self._stamp = stamp
            if isinstance(self._outcome, InputError):
                raise self._outcome.with_traceback(None)
            return self._outcome
