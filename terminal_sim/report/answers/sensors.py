"""What to measure next, in sentences, tables and a picture."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from calibration.errors import some
from terminal_sim.domain.terminal import Terminal
from terminal_sim.planning.sensors.ranking import SensorRanking
from terminal_sim.report.drawing import BLUE, GREY, embedded, figure
from terminal_sim.report.presentation import Picture, Presentation, Section
from terminal_sim.report.words import ReportTable, listed, signed

MOST_BARS = 12
SETTLED_MIN = 0.05
"""An interval that is narrower than this leaves nothing worth measuring."""
DOUBTS = {
    "preferences": "passengers' preferences",
    "passengers": "the number of passengers",
    "show_up": "how early they come",
    "service": "the service times that are only assumed",
}


class SensorsPresentation(Presentation[SensorRanking]):
    title = "What to measure next"

    def findings(self) -> list[str]:
        return list(filter(None, [self._advice(), self._answer(), self._further()]))

    def sections(self) -> list[Section]:
        answer = self.answer
        method = Section(
            "How they were ranked",
            [
                f"{len(answer.answers_min):,} terminals that might be the real one were each simulated with "
                "and without the scenario, and on another day for the sensors. A sensor's gain is how much "
                "better the answer can be told from one day of its readings, in terminals that were kept "
                "out of that estimate. The width is a mean over what it might read.",
                "Every sensor is taken to err as such devices do. One that counts the people in an area "
                "sees an unknown share of them, one that counts those who pass is a few percent off, and "
                "one that times a queue adds some walking. All have noise.",
            ],
        )
        if answer.steps.empty:
            return [method]
        in_turn = Section(
            "The sensors in turn",
            [f"Each is added to those before it. Today the interval is {answer.width_min:.2f} minutes wide."],
            tables=[self._steps_table()],
        )
        alone = Section(
            "Each sensor alone",
            [
                f"These are the best of {len(answer.candidates)} possible sensors, if only one is added. "
                "Sensors that tell the same come close together here, so take the one that is easiest to "
                "install."
            ],
            [Picture(_gains(answer), "How much each sensor alone would narrow the interval")],
        )
        return [in_turn, alone, method]

    def tables(self) -> Mapping[str, pd.DataFrame]:
        answer = self.answer
        return {"sensors": answer.sensors, "sensor_steps": answer.steps, "candidates": answer.candidates}

    def figures(self) -> dict[str, Any]:
        answer = self.answer
        return {
            "scenario": answer.scenarios[0].name,
            "prior_width_min": answer.prior_width_min,
            "width_min": answer.width_min,
            "sensors": answer.sensors.to_dict("records"),
        }

    def _advice(self) -> str:
        answer = self.answer
        name = answer.scenarios[0].name
        if answer.steps.empty:
            return "There is nothing left to measure: every area has every kind of sensor."
        if answer.width_min < SETTLED_MIN:
            return (
                f"No further sensor is needed for '{name}': its effect on the mean wait is already known to "
                f"within {SETTLED_MIN:g} minutes."
            )
        first = answer.steps.iloc[0]
        what = _what(answer.study.terminal, first.area, first.measure)
        if not first.is_clear:
            return (
                f"No further sensor would clearly narrow the answer for '{name}'. The best is of {what}, and "
                f"its gain of {self._narrower(first.width_min)} may be chance."
            )
        return (
            f"Measure {what} next: that would narrow the answer for '{name}' by "
            f"{self._narrower(first.width_min)}, from an interval of {answer.width_min:.2f} minutes to one "
            f"of {first.width_min:.2f}. If you can measure for only an hour, begin at {first.start:%H:%M} on "
            f"a {first.start:%A}."
        )

    def _answer(self) -> str:
        answer = self.answer
        low, high = np.quantile(answer.answers_min, [0.05, 0.95])
        sources = [DOUBTS[name] for name in answer.in_doubt]
        if answer.preferences.source == "fit":
            sources.append("what the fit leaves open")
        sentences = [
            "The answer is how much the scenario changes a passenger's mean wait at all desks, lanes and "
            "belts.",
            f"Nine times in ten that is between {signed(low, 2)} and {signed(high, 2)} minutes, allowing for "
            f"{listed(['chance', *sources])}.",
        ]
        if answer.existing:
            existing = some(_what(answer.study.terminal, *device) for device in answer.existing)
            sentences.append(
                f"You already measure {existing}, which leaves an interval of {answer.width_min:.2f} minutes."
            )
        return " ".join(sentences)

    def _further(self) -> str:
        answer = self.answer
        steps = answer.steps
        if len(steps) < 2 or answer.width_min < SETTLED_MIN or not steps["is_clear"].iloc[0]:
            return ""
        clear = steps[steps["is_clear"].cummin()]
        if len(clear) == 1:
            return "A second sensor would add nothing that is clearly more than chance."
        later = [_what(answer.study.terminal, row.area, row.measure) for _, row in clear[1:].iterrows()]
        return (
            f"After that, measure {', then '.join(later)}. These {len(clear)} together would narrow the "
            f"answer by {self._narrower(clear['width_min'].iloc[-1])}."
        )

    def _narrower(self, width_min: float) -> str:
        return f"{1 - width_min / self.answer.width_min:.0%}" if self.answer.width_min else "0%"

    def _steps_table(self) -> ReportTable:
        rows = [
            [
                f"{row['rank']}. {_what(self.answer.study.terminal, row.area, row.measure)}",
                f"{row.start:%H:%M}",
                f"{row.width_min:.2f}",
                self._narrower(row.width_min),
                "Yes" if row.is_clear else "No",
            ]
            for _, row in self.answer.steps.iterrows()
        ]
        headers = [
            "Sensor of",
            "Best hour from",
            "Interval, minutes",
            "Narrower in all",
            "Adds more than chance",
        ]
        return ReportTable(headers, rows, 2)


def _what(terminal: Terminal, area: str, measure: str) -> str:
    name = terminal.areas[terminal.area_index[area]].name
    place = f"{name} ({area})" if name else area
    if measure == "wait":
        return f"the wait at {place}"
    if measure == "occupancy":
        return f"the number of people in {place}"
    has_facility = any(facility.area == area for facility in terminal.facilities)
    return f"the number served at {place}" if has_facility else f"the number who leave {place}"


@embedded
def _gains(answer: SensorRanking) -> Figure:
    best = answer.candidates.head(MOST_BARS)
    drawn = figure(0.8 + 0.28 * len(best))
    axes = drawn.subplots()
    bars = axes.barh(range(len(best)), best["gain"], color=[BLUE] + [GREY] * (len(best) - 1))
    axes.bar_label(bars, fmt="{:.0%}", padding=3)
    labels = [_what(answer.study.terminal, row.area, row.measure) for _, row in best.iterrows()]
    axes.set_yticks(range(len(best)), labels)
    axes.invert_yaxis()
    axes.set_xlim(0, max(0.1, 1.1 * best["gain"].max()))
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.set_xlabel("How much narrower the interval becomes")
    return drawn


PRESENTATION = SensorsPresentation
