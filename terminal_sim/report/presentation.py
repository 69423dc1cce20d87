"""The reports that give their answer as paragraphs, without key figures or a first picture."""

from abc import abstractmethod

from terminal_sim.planning.answer import Answer
from terminal_sim.report.document import AnswerReport, Picture, Section
from terminal_sim.report.executive_summary import ExecutiveSummary

__all__ = ["Picture", "Presentation", "Section"]


class Presentation[A: Answer](AnswerReport[A]):
    """Makes a report of an answer's paragraphs and sections."""

    @property
    def answer(self) -> A:
        return self.result

    @abstractmethod
    def findings(self) -> list[str]:
        """Returns the paragraphs at the top of the report, with the answer first."""

    @abstractmethod
    def sections(self) -> list[Section]:
        """Returns the rest of the report."""

    def summarise(self) -> ExecutiveSummary:
        answer, *others = self.findings()
        warnings = self.result.preferences.warnings
        return ExecutiveSummary(question=self.title, warnings=warnings, answer=answer, findings=tuple(others))

    def picture(self) -> None:
        return None

    def details(self) -> list[Section]:
        return self.sections()
