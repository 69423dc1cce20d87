"""The report of the demo: what a model that has seen only counts predicts, beside the hidden truth."""

from collections.abc import Iterator, Mapping
from typing import Any

from terminal_sim.behaviour.verdict import is_near
from terminal_sim.domain.study import Study
from terminal_sim.experiments.demo_outcome import Demo
from terminal_sim.report import basis, fit_basis, fit_findings, fit_method, fit_verdict
from terminal_sim.report.answers.calibrate import CalibrationReport
from terminal_sim.report.answers.whatif import WhatIfReport
from terminal_sim.report.basis import Row
from terminal_sim.report.document import Illustration, Report, Result, Section, Tables
from terminal_sim.report.executive_summary import ExecutiveSummary, KeyFigure, first_few
from terminal_sim.report.words import ReportTable, between, percent

SYNTHETIC = (
    "The counts are synthetic: they come from one simulated morning with hidden preferences, which the model "
    "never saw."
)
NEXT_STEPS = (
    "Compare the predictions with the hidden truth, which is the dotted line of each plot.",
    "Then try your own terminal: describe it, check it, calibrate it on your counts, and ask a what-if.",
)


class DemoReport(Report[Demo]):
    title = "Demo"

    def __init__(self, result: Demo) -> None:
        super().__init__(result)
        self._whatif = WhatIfReport(result.prediction, result.truth)
        self._fit = CalibrationReport(result.calibration, result.true_behaviour)

    @property
    def study(self) -> Study:
        return self.result.calibration.study

    def summarise(self) -> ExecutiveSummary:
        demo = self.result
        calibration = demo.calibration
        predicted = self._whatif.summary
        answer = predicted.answer
        if leading := self._whatif.leading:
            name, effect = leading[0]
            answer = f"From one morning's counts, the model predicts that with '{name}' {effect.clause}."
        failure = (
            "The fit does not reproduce the counts, so do not rely on its predictions. Raise the budget."
        )
        is_good = is_near(demo.delta_q, demo.noise_floor)
        return ExecutiveSummary(
            question="Can a model that has seen only counts predict what two closures do?",
            warnings=tuple(fit_verdict.warnings(calibration)) or (() if is_good else (failure,)),
            answer=answer,
            key_figures=first_few(self._key_figures()),
            confidence=f"{SYNTHETIC} Nine simulations in ten fall within the range of each effect.",
            actions=NEXT_STEPS,
            caveats=(
                f"Against the hidden truth, these predictions have {percent(demo.error_ratio)} of the error "
                "of those made without the counts.",
                *self._of_match(),
                *fit_verdict.out_of_reach(calibration),
                fit_verdict.held_out(calibration),
                "The hidden truth is the same kind of model as the fitted one. Real passengers are not, so "
                "expect larger errors on real counts.",
            ),
            findings=(*predicted.findings, *fit_findings.behaviour(calibration)),
        )

    def picture(self) -> Illustration:
        return self._whatif.picture()

    def details(self) -> list[Section]:
        return [self._errors(), *self._whatif.details(), self._fit.beside_counts(), self._fit.learned()]

    def appendix(self) -> list[Section]:
        search = fit_method.section(self.result.calibration, self.result.noise_floor, has_truth=True)
        return [search, *self._whatif.appendix()]

    def basis(self) -> list[Row]:
        return fit_basis.rows(self.result.calibration, basis.SYNTHETIC, self._whatif.scenario_rows())

    def figures(self) -> dict[str, Any]:
        demo = self.result
        return {
            "seed": demo.seed,
            "budget": demo.calibration.settings["budget"],
            "interval_min": demo.calibration.observed[0].bins.step_s / 60,
            "synthetic": True,
            "delta_q": demo.delta_q,
            "noise_floor": demo.noise_floor,
            "whatif_error": demo.errors.to_dict("index"),
            "whatif_error_ratio": demo.error_ratio,
        }

    def tables(self) -> Tables:
        return {"observed": self.result.calibration.observed[0].to_frame()}

    def sheets(self) -> Tables:
        return {}

    def parts(self) -> Mapping[str, Result]:
        return {"fit": self.result.calibration, "whatif": self.result.prediction}

    def _key_figures(self) -> Iterator[KeyFigure]:
        demo = self.result
        yield from self._whatif.summary.key_figures[:2]
        ratios = demo.errors["ratio"]
        yield KeyFigure(
            label="Error left in the predictions, of what it is without counts",
            value=percent(demo.error_ratio),
            range=between(percent(ratios.min()), percent(ratios.max())),
        )
        ratio = fit_verdict.ratio_figure(demo.delta_q, demo.noise_floor)
        yield ratio.model_copy(update={"label": "Error on the counts, where the truth itself scores 1"})

    def _of_match(self) -> Iterator[str]:
        demo = self.result
        if not is_near(demo.delta_q, demo.noise_floor):
            return
        if demo.calibration.verdict.is_close:
            yield "The fitted model reproduces the counts as closely as can be expected."
        else:
            yield "The fitted model reproduces the counts only roughly. A larger budget may bring it nearer."

    def _errors(self) -> Section:
        paragraph = (
            "This is the distance between the predicted and the true number of people, over all areas and "
            "times. The search saw neither closure."
        )
        rows = [
            [str(name), f"{row['fit']:,.0f}", f"{row['prior']:,.0f}", percent(row["ratio"])]
            for name, row in self.result.errors.iterrows()
        ]
        table = ReportTable(["Scenario", "With the fit", "Without the counts", "Share left"], rows)
        return Section("How far the predictions are from the hidden truth", [paragraph], tables=[table])


REPORT = DemoReport
