"""The report of a calibration: how well the fitted model matches its counts, and what it learned."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from calibration.errors import some
from calibration.storage.writing import Content
from terminal_sim.domain.study import Study
from terminal_sim.fitting.outcome import Calibration
from terminal_sim.io.fits import fit_files
from terminal_sim.io.rewards import rewards_frame
from terminal_sim.report import (
    accuracy_summary,
    basis,
    fit_basis,
    fit_errors,
    fit_findings,
    fit_method,
    fit_plots,
    fit_verdict,
    sensor_findings,
)
from terminal_sim.report.basis import Row
from terminal_sim.report.document import Picture, Report, Section, Tables
from terminal_sim.report.executive_summary import ExecutiveSummary, KeyFigure, first_few
from terminal_sim.report.places import area_name, facility_name
from terminal_sim.report.words import MEASURE_NAMES, ReportTable, amount, between, percent

MOST_PANELS = 3
MOST_HEAT_MAPS = 3
FEWEST_MAPPED_AREAS = 5
MOST_STRETCHES = 25


class CalibrationReport(Report[Calibration]):
    """`truth` has the shares of the demo's hidden preferences, by row of the table of behaviour."""

    title = "Calibration"

    def __init__(self, result: Calibration, truth: pd.Series | None = None) -> None:
        super().__init__(result)
        self.truth = truth

    @property
    def study(self) -> Study:
        return self.result.study

    def summarise(self) -> ExecutiveSummary:
        calibration = self.result
        return ExecutiveSummary(
            question="How well does the fitted model match the counts?",
            warnings=tuple(fit_verdict.warnings(calibration)),
            answer=fit_verdict.answer(calibration),
            key_figures=first_few(self._key_figures()),
            confidence=fit_verdict.confidence(calibration),
            actions=tuple(fit_verdict.actions(calibration)),
            caveats=tuple(fit_verdict.caveats(calibration)),
            findings=tuple(fit_findings.learned(calibration)),
        )

    def picture(self) -> Picture | None:
        if self._opens_with_test:
            return accuracy_summary.picture(self.study.terminal, self.result.forecasts)
        pictures = (fit_plots.one_place(self.result, stretch) for stretch in self._stretches)
        return next(filter(None, pictures), None)

    def details(self) -> list[Section]:
        return [self._out_of_reach(), *self._test_weeks(), self.beside_counts(), self.learned()]

    def appendix(self) -> list[Section]:
        calibration = self.result
        scoring = [accuracy_summary.METHOD] if calibration.forecasts else []
        return [fit_method.section(calibration, calibration.noise_floor), *scoring]

    def basis(self) -> list[Row]:
        return fit_basis.rows(self.result, basis.MEASURED)

    def figures(self) -> dict[str, Any]:
        return self.result.settings | fit_basis.figures(self.result)

    def tables(self) -> Tables:
        return {**self.sheets(), "rewards": rewards_frame(self.result.fit.central)}

    def sheets(self) -> Tables:
        calibration = self.result
        names = ("accuracy", "behaviour", "service_times", "out_of_reach", "history")
        sensors = {"sensor_errors": calibration.sensors} if calibration.fit.sensors else {}
        return {name: getattr(calibration, name) for name in names} | sensors

    def other_files(self) -> Mapping[str, Content]:
        return fit_files(self.result.fit)

    def beside_counts(self) -> Section:
        """Returns the counts beside the fitted model, for a few places and then for all."""
        calibration = self.result
        hours = "These are a few of the fitted days."
        if calibration.settings["searched"]:
            hours = (
                "These are the hours that the search simulated, chosen for their queues, closures and peaks."
            )
        others = self._stretches if self._opens_with_test else self._stretches[1:]
        panels = [fit_plots.one_place(calibration, own, is_panel=True) for own in others[:MOST_PANELS]]
        mapped = [pair for pair in calibration.compared if len(pair[0].areas) >= FEWEST_MAPPED_AREAS]
        maps = [fit_plots.heat_maps(self.study.terminal, *pair) for pair in mapped[:MOST_HEAT_MAPS]]
        paragraph = f"{hours} The simulated side is a mean of several runs, and so is smoother."
        pictures = [*filter(None, panels), *maps]
        return Section("Counted beside simulated", [paragraph] if pictures else [], pictures)

    def learned(self) -> Section:
        """Returns what the counts taught about behaviour, demand and the sensors."""
        calibration = self.result
        behaviour = fit_plots.behaviour(calibration, self.truth) if calibration.settings["searched"] else None
        demand = [picture for fit in calibration.demand_fits for picture in fit_plots.demand(fit)]
        parts = [Section("Behaviour", pictures=[behaviour]), Section("Demand", pictures=demand)]
        if sensors := sensor_findings.table(calibration):
            paragraph = (
                "A sensor reads a share of the passengers, plus what it would read without any. Brackets "
                "hold the likely ranges. Sensors that are not listed were taken to be exact."
            )
            parts.append(Section("The sensors", [paragraph], tables=[sensors]))
        return Section("What the counts taught", subsections=parts)

    @property
    def _opens_with_test(self) -> bool:
        return bool(self.result.forecasts) and not self.result.verdict.has_failed

    @cached_property
    def _stretches(self) -> list[fit_errors.Stretch]:
        return fit_errors.stretches_by_error(self.result)

    def _key_figures(self) -> Iterator[KeyFigure]:
        calibration = self.result
        if calibration.forecasts:
            yield from accuracy_summary.error_figures(
                calibration.forecasts, "Typical error on the test weeks"
            )
        yield from list(fit_errors.typical_errors(calibration))[:2]
        if fit_verdict.has_error_ratio(calibration):
            defaults = calibration.history["delta_q"].iloc[0] if calibration.settings["searched"] else None
            yield fit_verdict.ratio_figure(calibration.delta_q, calibration.noise_floor, defaults)
        yield from self._determined()
        known = sum(np.count_nonzero(~np.isnan(counts.values)) for counts in calibration.observed)
        areas = {area for counts in calibration.observed for area in counts.areas}
        everywhere = f"of {len(self.study.terminal.areas)} in the terminal"
        yield KeyFigure(label="Places with counts", value=f"{len(areas):,}", comparison=everywhere)
        measures = some(dict.fromkeys(MEASURE_NAMES[counts.measure] for counts in calibration.observed))
        yield KeyFigure(label=f"Readings of the {measures}", value=f"{known:,}")

    def _determined(self) -> Iterator[KeyFigure]:
        """Yields the service times and the shares that the counts determined."""
        calibration = self.result
        verdict = calibration.verdict
        terminal = self.study.terminal
        if verdict.beats_defaults and not verdict.has_failed:
            for _, row in calibration.service_times.iterrows():
                yield KeyFigure(
                    label=f"Service time at {facility_name(terminal, row['facility'])}",
                    value=f"{amount(row['service_s'])} seconds",
                    range=between(amount(row["low"]), amount(row["high"])),
                    comparison=f"from a guess of {row['first_guess_s']:g}",
                )
        shares = calibration.behaviour
        for _, row in shares[shares["determined"] & calibration.is_a_choice].iterrows():
            what = (
                fit_findings.STOP_PHRASES.get(row["kind"])
                or f"use {facility_name(terminal, row['facility'])}"
            )
            yield KeyFigure(
                label=f"Passengers who {what}",
                value=percent(row["share"]),
                range=between(percent(row["low"]), percent(row["high"])),
                comparison=f"where {percent(row['prior_share'])} was assumed",
            )

    def _test_weeks(self) -> list[Section]:
        calibration = self.result
        if not calibration.forecasts:
            return []
        remark = "This test was made without these counts. The stored fit has since learned from them too."
        terminal = self.study.terminal
        return [accuracy_summary.section(terminal, calibration.forecasts, calibration.accuracy, remark)]

    def _out_of_reach(self) -> Section:
        stretches = self.result.out_of_reach
        paragraph = (
            "No preferences that the search tried came near these, so the cause probably lies in the sensors "
            "or in the terminal file. Only the hours that it simulated were checked."
        )
        if len(stretches) > MOST_STRETCHES:
            paragraph += f" These are the worst of {len(stretches)}, and out_of_reach.csv has them all."
        rows = [
            [
                area_name(self.study.terminal, row["area"]),
                row["measure"],
                f"{row['start']:%Y-%m-%d %H:%M} to {row['end']:%H:%M}",
                amount(row["counted"]),
                amount(row["nearest"]),
            ]
            for _, row in stretches.head(MOST_STRETCHES).iterrows()
        ]
        table = ReportTable(["Place", "Measure", "When", "Counted, on average", "Nearest simulated"], rows, 3)
        return Section("Counts that the model cannot produce", [paragraph] if rows else [], tables=[table])


REPORT = CalibrationReport
