"""What a report says before its details, as data. Each result stores it, for whoever gathers several."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from calibration.errors import InputError
from calibration.storage.writing import PathLike
from terminal_sim.report.folder import EXECUTIVE_SUMMARY_FILE

FEWEST_FIGURES, MOST_FIGURES = 3, 4


class KeyFigure(BaseModel):
    """One of the three or four figures beside the answer. Its parts are text, rounded as they are shown.

    Attributes:
        label: What is measured and where, such as "Longest wait at Security".
        value: The figure with its unit, such as "24 minutes".
        range: Where it is likely to fall, such as "18 to 31". It is empty if the figure has no range.
        comparison: What to set it beside, such as "against 4 in the baseline".
    """

    model_config = ConfigDict(frozen=True)

    label: str
    value: str
    range: str = ""
    comparison: str = ""

    def __str__(self) -> str:
        value = f"{self.value} ({self.range})" if self.range else self.value
        return f"{self.label}: {', '.join(filter(None, [value, self.comparison]))}."


def first_few(figures: Iterable[KeyFigure], spares: Iterable[KeyFigure] = ()) -> tuple[KeyFigure, ...]:
    """Return as many figures as a first screen has room for, and none twice. Spares make up for too few."""
    by_label = {figure.label: figure for figure in figures}
    for spare in spares if len(by_label) < FEWEST_FIGURES else ():
        by_label.setdefault(spare.label, spare)
    return tuple(by_label.values())[:MOST_FIGURES]


class ExecutiveSummary(BaseModel):
    """A result in a planner's words, in the order in which a report and a command give them.

    Attributes:
        question: What was asked.
        warnings: Why the figures may be wrong, such as a failed fit. They come before any figure.
        answer: One sentence that says what happens, where and when.
        key_figures: Three or four.
        confidence: How sure the answer is, in a sentence or two. It ends the first screen.
        actions: What to do.
        costs: What that costs, in money or staff hours, where the result knows it.
        caveats: How far to trust the answer.
        would_change: What would change the decision.
        findings: What else was found, a paragraph for each topic. These open the details.
    """

    model_config = ConfigDict(frozen=True)

    question: str
    warnings: tuple[str, ...] = ()
    answer: str
    key_figures: tuple[KeyFigure, ...] = ()
    confidence: str = ""
    actions: tuple[str, ...] = ()
    costs: tuple[str, ...] = ()
    caveats: tuple[str, ...] = ()
    would_change: tuple[str, ...] = ()
    findings: tuple[str, ...] = ()

    def lines(self) -> list[str]:
        """Returns all but the question, as a command prints it."""
        first_screen = [*self.warnings, self.answer, *map(str, self.key_figures), self.confidence]
        rest = [*self.actions, *self.costs, *self.caveats, *self.would_change, *self.findings]
        return list(filter(None, first_screen + rest))


class StoredSummary(BaseModel):
    """The file in a result's folder: its executive summary, and what that is about."""

    model_config = ConfigDict(frozen=True)

    format: Literal[1] = 1
    command: str
    title: str
    terminal: str
    period: str
    summary: ExecutiveSummary


def read_executive_summary(folder: PathLike) -> StoredSummary:
    """Return the executive summary that is stored in a result's folder."""
    path = Path(folder) / EXECUTIVE_SUMMARY_FILE
    try:
        return StoredSummary.model_validate_json(path.read_bytes())
    except OSError as error:
        raise InputError(
            f"{path} cannot be read: {error.strerror}.",
            "Name the folder of a result. If an earlier version made it, make the result again.",
        ) from error
    except ValidationError as error:
        raise InputError(
            f"{path} is damaged, or comes from a later version.", "Make the result again."
        ) from error
