"""One pass over some files, which gathers all their questions before it stops."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from types import TracebackType

from calibration.errors import InputError
from terminal_sim.io.profiles.profile import Key, Profile
from terminal_sim.io.profiles.questions import OpenQuestions, Question, needs_profile
from terminal_sim.io.profiles.store import Profiles, Stored

HOW_TO_GO_ON = "`terminal-sim check` writes the import profile, with a line for each answer."


@dataclass(eq=False)
class Reading:
    """What came up while one file was read."""

    path: Path
    kind: str = ""
    stored: Stored = field(default_factory=lambda: Stored(Profile()))
    header: Sequence[str] = ()
    first_rows: Mapping[int, Sequence[str]] = field(default_factory=dict)
    """By row, the first few lines below the header, as the file has them."""
    sheets: Sequence[str] = ()
    """The names of a workbook's filled sheets, starting with the one that was read."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """By column, the header that was taken for it."""
    gathers: bool = True
    """Whether a question waits for the others. If not, it is raised at once."""
    questions: list[InputError] = field(default_factory=list)
    proposals: dict[Key, object] = field(default_factory=dict)
    """The lines that were understood from the file."""
    answers: dict[Key, object] = field(default_factory=dict)
    """The lines that the user gave as arguments. Each name that they skip has a key of its own."""
    written_to: Path | None = None
    """The profile into which a check has put the questions."""

    @property
    def profile_questions(self) -> list[Question]:
        """The questions that a line of the profile answers."""
        return [question for question in self.questions if isinstance(question, Question)]

    def report(self, question: InputError) -> None:
        if not self.gathers:
            raise question
        if isinstance(question, Question) and any(own.key == question.key for own in self.profile_questions):
            return  # one line answers both
        self.questions.append(question)

    def propose(self, key: Key, value: object) -> None:
        self.proposals[key] = value


class Importer:
    """Reads files by their profiles. As a context, it ends by raising all the questions that are open."""

    def __init__(self, profiles: Profiles) -> None:
        self.profiles = profiles
        self.readings: list[Reading] = []
        self._other_faults: list[InputError] = []

    def __enter__(self) -> "Importer":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        if isinstance(error, InputError) and self.questions:
            self._record(error)
        elif error is not None or not self.questions:
            return
        raise OpenQuestions(self.questions, HOW_TO_GO_ON if needs_profile(self.questions) else "") from None

    @property
    def questions(self) -> list[InputError]:
        """Those of each file in turn, and each only once."""
        asked = [
            *(question for reading in self.readings for question in reading.questions),
            *self._other_faults,
        ]
        return list({str(question): question for question in asked}.values())

    def has_fault_in(self, path: Path) -> bool:
        """Returns whether a file, or the files together, have a fault that no line of a profile mends."""
        faults = [fault for fault in self.questions if not isinstance(fault, Question)]
        return any(fault.place is None or fault.place.path == path for fault in faults)

    def begin(self, path: Path, kind: str) -> Reading:
        self.readings.append(Reading(path, kind))
        return self.readings[-1]

    @contextmanager
    def going_on(self) -> Iterator[None]:
        """Keeps a fault that ends the block for later, so that the next file is still read."""
        try:
            yield
        except InputError as error:
            self._record(error)

    def stop_if_open(self) -> None:
        if self.questions:
            raise OpenQuestions(self.questions)

    def _record(self, error: InputError) -> None:
        self._other_faults += error.questions if isinstance(error, OpenQuestions) else [error]
