"""The report of a validation: how well the model would have forecast some counts."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from terminal_sim.domain.study import Study
from terminal_sim.planning.validate import Validation
from terminal_sim.report import accuracy_findings, accuracy_summary, basis, prediction_basis
from terminal_sim.report.basis import Row
from terminal_sim.report.document import Picture, Report, Section, Tables
from terminal_sim.report.executive_summary import ExecutiveSummary, first_few
from terminal_sim.report.summary import rows_of
from terminal_sim.report.words import counted, percent

NOTICEABLE_BIAS = 0.1
WILD_SHARE = 0.01
LEAST_COVERAGE = 0.8
FEW_DAYS = 7


class ValidationReport(Report[Validation]):
    title = "Forecast against counts"

    @property
    def study(self) -> Study:
        return self.result.study

    def summarise(self) -> ExecutiveSummary:
        validation = self.result
        terminal = self.study.terminal
        forecasts = validation.forecasts
        fit = validation.preferences.fit
        of_fit = fit.verdict.sentences if fit and fit.verdict else ()
        return ExecutiveSummary(
            question="How well would the model have forecast these counts?",
            warnings=validation.warnings,
            answer=accuracy_summary.verdict(terminal, forecasts),
            key_figures=first_few(accuracy_summary.key_figures(terminal, forecasts)),
            confidence=self._confidence(),
            actions=tuple(self._actions()),
            caveats=(
                *(sentence for sentence in of_fit if sentence not in validation.warnings),
                *accuracy_findings.of_hindsight(validation.hindsight),
            ),
            findings=tuple(accuracy_findings.of_forecasts(terminal, forecasts)),
        )

    def picture(self) -> Picture | None:
        return accuracy_summary.picture(self.study.terminal, self.result.forecasts)

    def details(self) -> list[Section]:
        return [accuracy_summary.section(self.study.terminal, self.result.forecasts, self.result.accuracy)]

    def appendix(self) -> list[Section]:
        return [accuracy_summary.METHOD]

    def basis(self) -> list[Row]:
        validation = self.result
        counts = basis.of_counts(validation.observed)
        rows = prediction_basis.of_prediction(self.study, validation.preferences, counts)
        return [*rows, *basis.uncounted(self.study, validation.observed)]

    def figures(self) -> dict[str, Any]:
        validation = self.result
        made_by = prediction_basis.made_by(validation.preferences, observed=validation.observed)
        return validation.settings | made_by | {"accuracy": rows_of(validation.accuracy)}

    def tables(self) -> Tables:
        return {"accuracy": self.result.accuracy, "forecast": self.result.forecast}

    def _confidence(self) -> str:
        forecasts = self.result.forecasts
        days = len({day for own in forecasts for day in own.bins.days[own.counted > 0]})
        sentences = [f"This rests on the counts of {counted(days, 'day')}"]
        sentences[0] += ", so another period may well score differently." if days < FEW_DAYS else "."
        if self.result.preferences.fit is None:
            sentences.append("The model has not been fitted to any counts.")
        elif not self.result.warnings:
            sentences.append("The model was fitted without them.")
        return " ".join(sentences)

    def _actions(self) -> Iterator[str]:
        validation = self.result
        judged = accuracy_summary.judged(validation.forecasts)
        score = judged.score()
        if validation.warnings:
            yield "Deal with the warning above, and validate again, before you go by these scores."
        else:
            yield accuracy_summary.advice(validation.forecasts)
        if validation.preferences.fit is None:
            yield "Calibrate the model on earlier counts, which should bring the forecast nearer."
        elif abs(score.bias) >= NOTICEABLE_BIAS:
            yield advice_on_bias(judged.mean[judged.is_seen], judged.counted[judged.is_seen])
        if score.coverage < LEAST_COVERAGE:
            yield f"Allow more margin: the ranges hold only {percent(score.coverage)} of the counts."


def advice_on_bias(forecast: np.ndarray, readings: np.ndarray) -> str:
    """Says what to do about a total that is off. A few wild readings are no reason to calibrate again."""
    errors = forecast - readings
    off = f"{percent(abs(errors.sum()) / readings.sum())} too {'high' if errors.sum() > 0 else 'low'} in all"
    wild = int(WILD_SHARE * len(errors))
    usual = np.argsort(np.abs(errors))[: len(errors) - wild]
    if abs(errors[usual].sum()) >= NOTICEABLE_BIAS * readings[usual].sum():
        return f"Calibrate again on recent counts, since the forecast is {off}."
    return (
        f"Check the {counted(wild, 'reading')} furthest from the forecast, for a sensor's spike or a "
        f"disruption. The forecast is {off}, but within {percent(NOTICEABLE_BIAS)} without them."
    )


REPORT = ValidationReport
