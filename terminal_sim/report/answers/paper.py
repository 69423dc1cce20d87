"""The report of the paper's experiment: whether its ranking of the methods holds here."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import pandas as pd

from calibration.errors import some
from terminal_sim.domain.counts import long_table
from terminal_sim.domain.study import Study
from terminal_sim.experiments.comparison import PUBLISHED, Experiment
from terminal_sim.experiments.evaluator import SCENARIOS
from terminal_sim.metrics.intervals import mean_with_interval
from terminal_sim.report import basis, paper_report
from terminal_sim.report.basis import Row
from terminal_sim.report.document import Picture, Report, Section, Tables
from terminal_sim.report.executive_summary import ExecutiveSummary, KeyFigure
from terminal_sim.report.words import between, counted


class ExperimentReport(Report[Experiment]):
    title = "The DPARMG paper's experiment"

    @property
    def study(self) -> Study:
        return self.result.study

    def summarise(self) -> ExecutiveSummary:
        mornings = counted(self.result.settings["seeds"], "simulated morning")
        return ExecutiveSummary(
            question="Does the paper's method predict crowds better than its three rivals, as it reports?",
            answer=self._answer(),
            key_figures=tuple(map(self._error_figure, SCENARIOS)),
            confidence=(
                f"A perfect model scores 1. The counts are synthetic, from {mornings}, and each range holds "
                "the true mean nine times in ten."
            ),
            actions=(self._advice(),),
            caveats=(
                "The terminal is a reconstruction, so the order of the methods and their ratios can be "
                "compared with the paper's, and the errors themselves cannot.",
            ),
            findings=tuple(self._of_scenarios()),
        )

    def picture(self) -> Picture:
        return paper_report.most_changed_area(self.result)

    def details(self) -> list[Section]:
        return paper_report.sections(self.result)

    def basis(self) -> list[Row]:
        settings = self.result.settings
        how = (
            f"Each search had {settings['budget']:,} simulations a morning. M1 saw every choice of every "
            f"passenger instead. Each fit was scored on {settings['runs']} fresh runs of each scenario."
        )
        counts = ("Counts", basis.SYNTHETIC, f"{settings['seeds']} mornings, each from one run of R*.")
        return basis.with_common_rows(self.study, [counts, (basis.PREFERENCES, basis.FITTED, how)])

    def figures(self) -> dict[str, Any]:
        experiment = self.result
        delta_q = experiment.table_2.pivot(index="scenario", columns="model", values="delta_q").to_dict()
        figures = {"interval_min": experiment.bins.step_s / 60, "synthetic": True, "delta_q": delta_q}
        return experiment.settings | figures

    def tables(self) -> Tables:
        experiment = self.result
        areas = tuple(self.study.terminal.area_index)
        densities = {
            key: long_table(experiment.bins, areas, "occupancy", occupancy)
            for key, occupancy in experiment.occupancy.items()
        }
        return {
            "scores": experiment.scores,
            "table_2": experiment.table_2,
            "figure_4": experiment.figure_4,
            "figures_6_to_8": pd.concat(densities, names=["model", "scenario"]).reset_index(level=[0, 1]),
        }

    def sheets(self) -> Tables:
        return {}

    @cached_property
    def _errors(self) -> pd.DataFrame:
        """ΔQ by [scenario, model], as a multiple of the noise floor."""
        table = self.result.table_2.pivot(index="scenario", columns="model", values="delta_q")
        return table.div(table["M"], axis=0)

    def _answer(self) -> str:
        best = [own for own in SCENARIOS if self._errors.loc[own, list(PUBLISHED)].idxmin() == "M4"]
        clear = [scenario for scenario in best if not self._level_with_m4(scenario)]
        answer = (
            f"The paper's method beats its three rivals in {len(best) or 'none'} of the {len(SCENARIOS)} "
            "scenarios here, whereas the paper reports that it does in all"
        )
        if len(best) == len(SCENARIOS):
            answer = f"The paper's method beats its three rivals in all {len(best)} scenarios, as it reports"
        if not best:
            return f"{answer}."
        return f"{answer}, and its lead is more than chance in {len(clear) or 'none'}."

    def _error_figure(self, scenario: str) -> KeyFigure:
        scores = self.result.scores.query("scenario == @scenario").groupby("model")["delta_q"]
        mean, low, high = mean_with_interval(scores.get_group("M4") / scores.get_group("M").mean())
        return KeyFigure(
            label=f"Error of the paper's method with '{scenario}'",
            value=f"{mean:.2f}",
            range=between(f"{max(0, low):.2f}", f"{high:.2f}"),
            comparison=f"against {self._errors['default'][scenario]:.2f} for this tool's default",
        )

    def _advice(self) -> str:
        wins = int((self._errors["default"] < self._errors["M4"]).sum())
        score = f"has less error than the paper's in {wins or 'none'} of the {len(SCENARIOS)} scenarios"
        if wins > len(SCENARIOS) / 2:
            return f"Keep to the default method when you calibrate. It {score}."
        return f"Try the paper's method beside the default when you calibrate. The default {score}."

    def _of_scenarios(self) -> Iterator[str]:
        for number, scenario in enumerate(SCENARIOS, 1):
            ours = ", ".join(self._errors.loc[scenario, list(PUBLISHED)].sort_values().index)
            theirs = ", ".join(PUBLISHED.loc[scenario].sort_values().index)
            sentence = f"Scenario {number} ({scenario}), from best to worst: {ours}"
            sentence += ", as in the paper." if ours == theirs else f". The paper has {theirs}."
            if level := self._level_with_m4(scenario):
                sentence += f" These mornings cannot tell the paper's method, M4, from {some(level)}."
            yield sentence

    def _level_with_m4(self, scenario: str) -> list[str]:
        """Returns the paper's other models whose ΔQ does not clearly differ from M4's."""
        level = []
        for model in PUBLISHED:
            _, low, high = self.result.over_m4(model, scenario)
            if model != "M4" and low <= 1 <= high:
                level.append(model)
        return level


REPORT = ExperimentReport
