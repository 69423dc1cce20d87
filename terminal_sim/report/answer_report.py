"""What the reports of all that subclasses `Answer` have in common."""

from abc import abstractmethod
from typing import Any

from terminal_sim.domain.study import Study
from terminal_sim.planning.answer import Answer
from terminal_sim.report.basis import Row, of_counts
from terminal_sim.report.document import Report
from terminal_sim.report.prediction_basis import allowed_for, made_by, of_prediction, of_scenario


class AnswerReport[A: Answer](Report[A]):
    """An answer says itself what it rests on, so its report adds only its own words, tables and figures."""

    @property
    def study(self) -> Study:
        return self.result.study

    def basis(self) -> list[Row]:
        answer = self.result
        scenarios = [of_scenario(own, answer.study_with(own)) for own in answer.scenarios]
        rows = of_prediction(answer.study, answer.preferences, [*scenarios, *of_counts(answer.observed)])
        return [allowed_for(row) if row[0] in answer.varied_inputs else row for row in rows]

    def figures(self) -> dict[str, Any]:
        answer = self.result
        inputs = made_by(answer.preferences, answer.scenarios, answer.observed)
        return answer.settings | inputs | self.headline_figures()

    @abstractmethod
    def headline_figures(self) -> dict[str, Any]:
        """Returns the answer's own figures, for summary.json."""
