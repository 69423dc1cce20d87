"""How an answer becomes sentences, tables and pictures, from which its report and its files are made."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any, NamedTuple

import pandas as pd

from terminal_sim.planning.answer import Answer
from terminal_sim.report.words import ReportTable


class Picture(NamedTuple):
    address: str
    """As `drawing.embedded` makes it."""
    description: str
    """For those who cannot see it."""


class Section(NamedTuple):
    heading: str
    paragraphs: Sequence[str] = ()
    pictures: Sequence[Picture] = ()
    tables: Sequence[ReportTable] = ()


class Presentation[A: Answer](ABC):
    """Shows one kind of answer."""

    title: str

    def __init__(self, answer: A) -> None:
        self.answer = answer

    @abstractmethod
    def findings(self) -> list[str]:
        """Returns the paragraphs at the top of the report, with the answer first. The command prints them."""

    @abstractmethod
    def sections(self) -> list[Section]:
        """Returns the rest of the report."""

    @abstractmethod
    def tables(self) -> Mapping[str, pd.DataFrame]:
        """Returns the tables by name. Each is a CSV file, which `folder.py` lists, and a workbook's sheet."""

    @abstractmethod
    def figures(self) -> dict[str, Any]:
        """Returns the headline figures, for summary.json."""


def presentation_of(answer: Answer) -> Presentation[Any]:
    """Returns the `PRESENTATION` of the module in `answers/` that has the name of the answer's command."""
    return import_module(f"terminal_sim.report.answers.{answer.command}").PRESENTATION(answer)
