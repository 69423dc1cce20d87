"""The parts of a report, and the class through which every kind of result gives them."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import pandas as pd

from calibration.storage.writing import Content
from terminal_sim.domain.study import Study
from terminal_sim.report.basis import Row
from terminal_sim.report.executive_summary import ExecutiveSummary
from terminal_sim.report.words import ReportTable


class Shade(NamedTuple):
    """A class of a map's legend. The worse classes are hatched too, so that colour never decides alone."""

    label: str
    colour: str
    hatching: int = 0
    """The number of directions in which it is hatched: 0, 1 or 2."""


class Picture(NamedTuple):
    """A plot or a floor plan.

    Attributes:
        address: The image, as a data address.
        description: What it shows, which is its caption.
        phone_address: The same, drawn for a narrow screen. A wide image without one scrolls there.
        is_panel: Whether it is as narrow as a phone. Panels that follow each other stand side by side.
        legend: The meaning of its shades.
        key: The meaning of its numbers, from 1.
    """

    address: str
    description: str
    phone_address: str = ""
    is_panel: bool = False
    legend: Sequence[Shade] = ()
    key: Sequence[str] = ()


class Cell(NamedTuple):
    text: str
    shade: Shade


class HeatMap(NamedTuple):
    """Short figures on shaded cells, by place and time. It is laid out as text, and so fits any screen."""

    description: str
    columns: Sequence[str]
    rows: Sequence[tuple[str, Sequence[Cell | None]]]
    legend: Sequence[Shade]


type Illustration = Picture | HeatMap
type Tables = Mapping[str, pd.DataFrame]


class Section(NamedTuple):
    """A heading and what follows it, in this order. What is empty is left out, and so is an empty section."""

    heading: str
    paragraphs: Sequence[str] = ()
    pictures: Sequence[Illustration | None] = ()
    tables: Sequence[ReportTable] = ()
    bullets: Sequence[str] = ()
    listing: Sequence[str] = ()
    """Lines whose indentation matters."""
    subsections: Sequence["Section"] = ()

    @property
    def is_empty(self) -> bool:
        has_rows = any(table.rows for table in self.tables)
        has_content = has_rows or any([*self.paragraphs, *self.pictures, *self.bullets, *self.listing])
        return not has_content and all(section.is_empty for section in self.subsections)


class Result(Protocol):
    """What a question returns. Its report is in the module of `answers/` that is named after its command."""

    @property
    def command(self) -> str: ...

    @property
    def notices(self) -> tuple[str, ...]: ...


class Report[R: Result](ABC):
    """Words and draws one kind of result, and says what goes into its files, which `folder.py` lists.

    The page has the first screen, "What to do" and "How far to trust it", which all come from the
    executive summary and the picture. The details and the appendix follow.
    """

    title: str

    def __init__(self, result: R) -> None:
        self.result = result

    @property
    @abstractmethod
    def study(self) -> Study:
        """The terminal and the period that the report is about."""

    @cached_property
    def summary(self) -> ExecutiveSummary:
        return self.summarise()

    @abstractmethod
    def summarise(self) -> ExecutiveSummary:
        """Returns the answer and what goes with it, without any jargon. It draws nothing."""

    @abstractmethod
    def picture(self) -> Illustration | None:
        """Returns the first screen's picture of where and when, or None if it would show nothing."""

    @abstractmethod
    def details(self) -> list[Section]:
        """Returns the sections for a planner who wants the whole result."""

    def appendix(self) -> list[Section]:
        """Returns the sections on the method, in which its own terms may stand."""
        return []

    @abstractmethod
    def basis(self) -> list[Row]:
        """Returns a row for each input, with its status and details, and then rows for what was left out."""

    @abstractmethod
    def figures(self) -> dict[str, Any]:
        """Returns for summary.json the settings, any further `inputs`, and the headline figures."""

    def tables(self) -> Tables:
        """Returns by name the tables that are written as CSV files."""
        return {}

    def sheets(self) -> Tables:
        """Returns the workbook's sheets. Without any there is no workbook."""
        return self.tables()

    def other_files(self) -> Mapping[str, Content]:
        """Returns by name the files that are neither tables nor reports."""
        return {}

    def parts(self) -> Mapping[str, Result]:
        """Returns by folder the results within this one. They get their files, but no report of their own."""
        return {}
