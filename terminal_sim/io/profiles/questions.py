"""What cannot be read without the user's word."""

from collections.abc import Sequence

from calibration.errors import InputError, Message, Place, Setting, separated, some
from terminal_sim.io.profiles.profile import NO_COLUMN, Key

MOST_CHOICES_LISTED = 25
PROPOSED = "The proposed answer is"
SETTINGS = ("date_order", "measure", "area", "missing", "interval_min", "shape")
"""The lines of a profile that can also be given as arguments of the same name."""


class Question(InputError):
    """A fault that one line of a profile mends. The first of its choices is the most likely."""

    def __init__(
        self,
        cause: str | Message,
        remedy: str | Message = "",
        place: Place | None = None,
        key: Key = (),
        choices: Sequence[str] = (),
        proposed: str | None = None,
    ) -> None:
        super().__init__(cause, remedy, place)
        self.key = key
        self.choices = tuple(choices)
        self.proposed = proposed


class OpenQuestions(InputError):
    """All that stands in the way of reading some files. Each of `questions` is an InputError."""

    def __init__(self, questions: Sequence[InputError], closing: str | Message = "") -> None:
        self.questions = tuple(questions)
        self.closing = closing
        if len(questions) == 1:
            first = questions[0]
            remedy = separated([first.remedy, closing], "\n") if closing else first.remedy
            super().__init__(first.cause, remedy, first.place)
            return
        items = [Message("{}. {}", n, question.message) for n, question in enumerate(questions, 1)]
        lines = [f"The files leave {len(questions):,} questions open.", *items, closing]
        super().__init__(separated(lines, "\n"))

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return OpenQuestions, (self.questions, self.closing)


def needs_profile(questions: Sequence[InputError]) -> bool:
    """Returns whether some question can only be answered in a profile."""
    return any(isinstance(own, Question) and own.key[0] not in ("columns", *SETTINGS) for own in questions)


def skip_setting(name: str) -> Setting:
    """Returns the setting that leaves out a column or a sensor."""
    return Setting("skip", " ".join(name.split()))


def column_setting(column: str, header: str) -> Setting:
    """Returns the setting that reads a header as a column."""
    return Setting("columns", " ".join(header.split()), key=column)


def how_to_answer(key: Key, choices: Sequence[str], proposed: str | None) -> Message:
    """Returns a question's remedy: the settings that answer it, or else its line in the profile."""
    offered = list(dict.fromkeys([proposed, *choices] if proposed else choices))
    proposal = f"{PROPOSED} {proposed}." if proposed else ""
    if key[0] == "columns":
        headers = [header for header in offered if header != NO_COLUMN][:MOST_CHOICES_LISTED]
        settings = [column_setting(key[1], header) for header in headers or ["ITS HEADER"]]
    elif key[0] in SETTINGS:
        settings = [Setting(key[0], value) for value in offered[:MOST_CHOICES_LISTED]] or [Setting(key[0])]
    else:
        among = f", with one of: {some(offered, MOST_CHOICES_LISTED)}" if offered else ""
        return separated([f"Answer in the import profile, at '{' > '.join(key)}'{among}.", proposal], " ")
    return separated([Message("Pass {}.", separated(settings, " or ")), proposal], " ")
