"""The report of what to measure next."""

from collections.abc import Iterator, Mapping
from datetime import timedelta
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from calibration.errors import some
from terminal_sim.planning.sensors.ranking import SensorRanking
from terminal_sim.report import trust
from terminal_sim.report.answer_report import AnswerReport
from terminal_sim.report.document import Picture, Section, Tables
from terminal_sim.report.drawing import BLUE, GREY, named_bars, plot
from terminal_sim.report.executive_summary import ExecutiveSummary, KeyFigure
from terminal_sim.report.places import area_name, facilities_in
from terminal_sim.report.words import (
    ReportTable,
    between,
    capitalised,
    counted,
    listed,
    minutes,
    percent,
    with_unit,
)

MOST_BARS, MOST_ROWS = 6, 15
SETTLED_MIN = 0.05
"""A range that is narrower than this leaves nothing worth measuring."""
SECONDS_BELOW_MIN = 2
"""Below this width, tenths of a minute would hide what a sensor gains."""
LEAST_SHOWN_GAIN = 0.005
DOUBTS = {
    "preferences": "passengers' preferences",
    "passengers": "the number of passengers",
    "show_up": "how early they come",
    "service": "the service times that are only assumed",
}


class SensorsReport(AnswerReport[SensorRanking]):
    title = "What to measure next"

    def summarise(self) -> ExecutiveSummary:
        ranking = self.result
        preferences = ranking.preferences
        simulated = (
            f"This rests on {len(ranking.answers_min):,} simulated versions of the terminal, and nine in ten "
            "fall within the range."
        )
        return ExecutiveSummary(
            question=f"Which further sensor would tell most about the effect of {self._scenario}?",
            warnings=preferences.warnings,
            answer=self._answer(),
            key_figures=tuple(self._key_figures()),
            confidence=f"{simulated} {trust.of_model(preferences)}",
            actions=tuple(self._actions()),
            caveats=(*trust.of_fit(preferences), *self._caveats()),
            would_change=tuple(self._runner_up()),
            findings=tuple(self._existing()),
        )

    def picture(self) -> Picture | None:
        best = self.result.candidates.head(MOST_BARS)
        best = best[best["gain"] >= LEAST_SHOWN_GAIN]
        if best.empty or self._is_settled:
            return None
        names = [capitalised(self._what(row)) for _, row in best.iterrows()]

        def draw(figure: Figure) -> None:
            axes = figure.add_subplot(xlabel="How much narrower the range becomes")
            bars = named_bars(axes, names, best["gain"], [BLUE] + [GREY] * (len(best) - 1))
            axes.bar_label(bars, list(map(percent, best["gain"])), padding=3)
            axes.set_xlim(0, max(0.1, 1.15 * best["gain"].max()))
            axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))

        description = "Where a sensor would tell most, if it is the only one that is added."
        if self._worthwhile.empty:
            description += " Even the largest of these gains may be chance."
        return plot(draw, description, 0.7 + 0.4 * len(best))

    def details(self) -> list[Section]:
        ranking = self.result
        if ranking.steps.empty:
            return []
        today = f"Each is added to those before it. Today the range is {self._time(ranking.width_min)} wide."
        alone = (
            f"These are the best of {counted(len(ranking.candidates), 'possible sensor')}, if only one is "
            "added. Sensors that tell the same come close together, so take the one that is easiest to "
            "install."
        )
        best = ranking.candidates.head(MOST_ROWS)
        rows = [[capitalised(self._what(row)), percent(row["gain"])] for _, row in best.iterrows()]
        return [
            Section("The sensors in turn", [today], tables=[self._steps_table()]),
            Section("Each sensor alone", [alone], tables=[ReportTable(["Sensor of", "Narrower by"], rows)]),
        ]

    def appendix(self) -> list[Section]:
        paragraphs = [
            f"{len(self.result.answers_min):,} terminals that might be the real one were each simulated with "
            "and without the scenario, and on another day for the sensors. A sensor's gain is how much "
            "better the effect can be told from one day of its readings, in terminals that were kept "
            "out of that estimate. A range is a 90% interval, and its width is a mean over what the sensors "
            "might read.",
            "Every sensor is taken to err as such devices do. One that counts the people in an area "
            "sees an unknown share of them, one that counts those who pass is a few percent off, and "
            "one that times a queue adds some walking. All have noise.",
        ]
        return [Section("How the sensors were ranked", paragraphs)]

    def tables(self) -> Tables:
        ranking = self.result
        return {"sensors": ranking.sensors, "sensor_steps": ranking.steps, "candidates": ranking.candidates}

    def headline_figures(self) -> dict[str, Any]:
        ranking = self.result
        return {
            "scenario": ranking.scenarios[0].name,
            "prior_width_min": ranking.prior_width_min,
            "width_min": ranking.width_min,
            "sensors": ranking.sensors.to_dict("records"),
        }

    @property
    def _scenario(self) -> str:
        return f"'{self.result.scenarios[0].name}'"

    @property
    def _is_settled(self) -> bool:
        return self.result.width_min < SETTLED_MIN

    @cached_property
    def _worthwhile(self) -> pd.DataFrame:
        """The steps up to the first whose gain may be chance."""
        steps = self.result.steps
        return steps.head(0) if self._is_settled else steps[steps["is_clear"].astype(bool).cummin()]

    def _answer(self) -> str:
        steps = self.result.steps
        if steps.empty:
            return "There is nothing left to measure, since every area has every kind of sensor."
        if self._is_settled:
            return (
                f"No further sensor is needed, since the effect of {self._scenario} on waiting is already "
                f"known to within {60 * SETTLED_MIN:g} seconds."
            )
        first = steps.iloc[0]
        if self._worthwhile.empty:
            return (
                f"No further sensor would clearly tell more about the effect of {self._scenario} on waiting, "
                f"not even the best, which would measure {self._what(first)}."
            )
        return (
            f"Measure {self._what(first)} next, above all {_hour(first)}: that would take away "
            f"{self._narrower(first['width_min'])} of the doubt about how {self._scenario} changes waiting."
        )

    def _key_figures(self) -> Iterator[KeyFigure]:
        ranking = self.result
        low, middle, high = np.quantile(ranking.answers_min, [0.05, 0.5, 0.95])
        yield KeyFigure(
            label=f"What {self._scenario} typically adds to a passenger's mean wait in all queues",
            value=self._time(middle),
            range=between(self._number(low), self._number(high)),
        )
        without = f"against {self._number(ranking.prior_width_min)} without any" if ranking.existing else ""
        label = "Width of that range with your sensors" if ranking.existing else "Width of that range today"
        yield KeyFigure(label=label, value=self._time(ranking.width_min), comparison=without)
        if len(ranking.steps) and not self._is_settled:
            width_min = ranking.steps["width_min"].iloc[0]
            doubt = ", which may be chance" if self._worthwhile.empty else ""
            yield KeyFigure(
                label="Its width with the best further sensor",
                value=self._time(width_min),
                comparison=f"narrower by {self._narrower(width_min)}{doubt}",
            )
        worthwhile = len(self._worthwhile)
        together = f"of {len(ranking.candidates):,} possible ones"
        if worthwhile > 1:
            together = f"together they narrow it by {self._narrower(self._worthwhile['width_min'].iloc[-1])}"
        is_cut_short = 0 < worthwhile == len(ranking.steps) < len(ranking.candidates)
        value = f"At least {worthwhile}" if is_cut_short else str(worthwhile)
        yield KeyFigure(label="Further sensors that clearly help", value=value, comparison=together)

    def _actions(self) -> Iterator[str]:
        if self._worthwhile.empty:
            yield f"Add no sensor for the sake of {self._scenario}."
            return
        first, *later = (row for _, row in self._worthwhile.iterrows())
        yield (
            f"Measure {self._what(first)} for a day. If you can count for only an hour, do so {_hour(first)} "
            f"on a {first['start']:%A}."
        )
        if later:
            yield f"After that, measure {', then '.join(map(self._what, later))}."
        elif len(self.result.steps) > 1:
            yield "Add no second sensor, since its gain is not clearly more than chance."
        yield f"Fit the model to the new counts, and then ask again what {self._scenario} changes."

    def _caveats(self) -> Iterator[str]:
        ranking = self.result
        sources = [DOUBTS[name] for name in ranking.in_doubt]
        if ranking.preferences.source == "fit":
            sources.append("what the fit leaves open")
        yield f"The range allows for {listed(['chance', *sources])}. No sensor takes away the chance."
        yield "A gain is that of one ordinary day's readings. The ranking knows no prices."

    def _runner_up(self) -> Iterator[str]:
        candidates = self.result.candidates
        if len(self._worthwhile) and len(candidates) > 1 and candidates["gain"].iloc[1] >= LEAST_SHOWN_GAIN:
            second = candidates.iloc[1]
            yield (
                f"If that sensor is hard to install, measure {self._what(second)} instead, which would "
                f"take away {percent(second['gain'])} of the doubt."
            )

    def _existing(self) -> Iterator[str]:
        if existing := self.result.existing:
            yield f"You already measure {some(self._what(device._asdict()) for device in existing)}."

    def _narrower(self, width_min: float) -> str:
        return percent(1 - width_min / self.result.width_min if self.result.width_min else 0)

    @property
    def _is_in_seconds(self) -> bool:
        return self.result.width_min < SECONDS_BELOW_MIN

    def _number(self, wait_min: float) -> str:
        text = f"{60 * wait_min:z,.0f}" if self._is_in_seconds else minutes(wait_min)
        return text.replace("-", "−")

    def _time(self, wait_min: float) -> str:
        return with_unit(self._number(wait_min), "second" if self._is_in_seconds else "minute")

    def _what(self, sensor: pd.Series | Mapping[str, str]) -> str:
        terminal = self.study.terminal
        place = area_name(terminal, sensor["area"])
        if sensor["measure"] == "wait":
            return f"the wait at {place}"
        if sensor["measure"] == "occupancy":
            return f"the number of people in {place}"
        if facilities_in(terminal, sensor["area"]):
            return f"the number served at {place}"
        return f"the number who leave {place}"

    def _steps_table(self) -> ReportTable:
        rows = [
            [
                f"{row['rank']}. {capitalised(self._what(row))}",
                f"{row['start']:%H:%M}",
                self._time(row["width_min"]),
                self._narrower(row["width_min"]),
                "Yes" if row["is_clear"] else "No",
            ]
            for _, row in self.result.steps.iterrows()
        ]
        headers = ["Sensor of", "Best hour from", "Width of the range", "Narrower in all", "More than chance"]
        return ReportTable(headers, rows, 2)


def _hour(step: pd.Series) -> str:
    return f"from {step['start']:%H:%M} to {step['start'] + timedelta(hours=1):%H:%M}"


REPORT = SensorsReport
