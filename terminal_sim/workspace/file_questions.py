"""A file's open questions, each with the answers on offer and the one that is proposed."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from terminal_sim.domain.terminal import Terminal
from terminal_sim.io.profiles.profile import LOCAL, NO_COLUMN, SKIP_ROWS, Key, Profile
from terminal_sim.io.profiles.questions import Question
from terminal_sim.io.profiles.store import names_among
from terminal_sim.io.tabular.headers import numbered
from terminal_sim.report.words import capitalised
from terminal_sim.workspace.fields import with_fields
from terminal_sim.workspace.own_profiles import measure_in, others_like
from terminal_sim.workspace.previews import Preview
from terminal_sim.workspace.profile_words import column_in_words, options_for, value_in_words
from terminal_sim.workspace.uploads import StudyFile
from terminal_sim.workspace.workspace import Workspace

EACH_COLUMN = "If each column is another area's, say so for each under “Change how this file is read”."
NO_HEADER = "ITS HEADER"
"""What a remedy has in place of a header that it does not know."""


class Answer(NamedTuple):
    key: Key
    value: str
    label: str


class Asked(NamedTuple):
    key: Key
    words: str
    answers: list[Answer]
    """A question without any takes a typed answer."""
    proposed: Answer | None
    proposed_after: str
    """The earlier file from which the proposal comes, if it does."""


def open_questions(workspace: Workspace, file: StudyFile, preview: Preview) -> list[Asked]:
    if not preview.questions:
        return []
    others = others_like(workspace, file, preview.reading.header)
    headers = headers_of(preview)
    return [_asked(question, workspace.terminal(), headers, others) for question in preview.questions]


def headers_of(preview: Preview) -> list[str]:
    """Returns the headers by which a profile can name the file's columns."""
    return names_among(numbered(list(preview.reading.header)))


def _asked(question: Question, terminal: Terminal, headers: list[str], others: Sequence[Profile]) -> Asked:
    key = question.key
    values = _values(question, terminal, headers)
    earlier = [(value, other.file) for other in others if (value := _answer_in(other, key))]
    fitting = [
        (value, name) for value, name in earlier if value in values or key[0] in ("values", "defaults")
    ]
    proposed, after = fitting[0] if fitting else (question.proposed, "")
    if proposed and values:
        values = list(dict.fromkeys([proposed, *values]))
    answers = [Answer(key, value, value_in_words(key, value, terminal)) for value in values]
    if answers:
        answers += _alternatives(question)
    proposal = Answer(key, proposed, value_in_words(key, proposed, terminal)) if proposed else None
    cause = with_fields(question.cause)
    row = question.place.row if question.place else None
    is_about_a_row = row and key[0] in ("values", "defaults")
    words = f"Row {row}: {cause}" if is_about_a_row else capitalised(cause)
    if key == ("area",) and len(headers) > 2:
        words += f" {EACH_COLUMN}"
    return Asked(key, words, list(dict.fromkeys(answers)), proposal, after or "")


def _values(question: Question, terminal: Terminal, headers: list[str]) -> list[str]:
    """Returns the values that the question's own line can take, or none if any text may do."""
    key = question.key
    known = options_for(key, terminal)
    choices = list(question.choices)
    if key == ("timezone",):  # whose choices include a hint
        choices = [own for own in choices if own == LOCAL or " " not in own]
    if key[0] == "columns":
        return list(dict.fromkeys([*choices, *headers]))
    if key[0] in ("values", "timezone") or not choices:
        choices += known
    if key[:2] == ("values", "direction") and not choices:
        choices = ["in", "out", SKIP_ROWS]
    return [] if choices == [SKIP_ROWS] else list(dict.fromkeys(choices))


def _alternatives(question: Question) -> Iterator[Answer]:
    """Yields the answers in other lines that the question's remedy names."""
    for setting in question.settings:
        name = str(setting.value)
        if setting.name == "skip" and question.key[:2] != ("values", "area"):
            yield Answer(("skip", name), name, f"Leave “{name}” unread")
        elif setting.name == "columns" and name not in (NO_HEADER, NO_COLUMN):
            key = ("columns", setting.key)
            if key != question.key:
                yield Answer(key, name, f"Read “{name}” as “{column_in_words(setting.key)}”")


def _answer_in(profile: Profile, key: Key) -> str | None:
    if key == ("measure",):
        return measure_in(profile)
    value = dict(profile.lines()).get(key)
    if isinstance(value, tuple):
        return value[0] if len(value) == 1 else None
    if isinstance(value, float):
        return f"{value:g}"
    return str(value) if value else None
