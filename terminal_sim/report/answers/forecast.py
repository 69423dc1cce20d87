"""The report of the next hours, whose first screen a duty manager reads on a phone."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from terminal_sim.metrics.intervals import interval_90
from terminal_sim.planning.forecast.outcome import Forecast
from terminal_sim.planning.forecast.readings import last_count_s
from terminal_sim.planning.forecast.remedy import PROBABLE
from terminal_sim.report import forecast_plots, trust
from terminal_sim.report.answer_report import AnswerReport
from terminal_sim.report.document import Picture, Section, Tables
from terminal_sim.report.executive_summary import ExecutiveSummary, KeyFigure
from terminal_sim.report.forecast_risks import Risks
from terminal_sim.report.places import area_name
from terminal_sim.report.words import (
    ReportTable,
    about,
    between,
    counted,
    in_hours,
    in_minutes,
    listed,
    minutes,
    percent,
    shown,
    with_unit,
)

MOST_PANELS = 4
LEAST_REMARKED = 0.08
"""Today's demand or pace is mentioned if it surely differs from the usual, and by at least this share."""
NOTICEABLE_MIN = 0.5
SURPRISE = "The ranges allow for no new surprise. If a lane closes or a flight is late, forecast again."
METHOD = (
    "Many versions of today were simulated, and adjusted by an ensemble Kalman smoother until they agreed "
    "with today's counts. Each figure is their median, and its range is their 90% interval. A chance is the "
    "share of them that miss the target, and from one half on the target is probably missed."
)


class ForecastReport(AnswerReport[Forecast]):
    title = "The next hours"

    def __init__(self, result: Forecast) -> None:
        super().__init__(result)
        self._risks = Risks(result)

    def summarise(self) -> ExecutiveSummary:
        forecast = self.result
        preferences = forecast.preferences
        findings = [self._risks.in_full(), self._longest_wait_elsewhere(), self._of_today()]
        return ExecutiveSummary(
            question="Will the queues stay within their targets?",
            warnings=preferences.warnings,
            answer=self._answer(),
            key_figures=tuple(self._key_figures()),
            confidence=self._confidence(),
            actions=tuple(self._actions()),
            costs=tuple(self._costs()),
            caveats=(*trust.of_fit(preferences), self._rests_on()),
            would_change=(SURPRISE,),
            findings=tuple(filter(None, findings)),
        )

    def picture(self) -> Picture | None:
        if self._focus is None:
            return None
        name = self._risks.name(self._focus)
        waits = forecast_plots.waits(self.result, self._focus, name, is_panel=False)
        return waits or forecast_plots.queue(self.result, self._focus, name)

    def details(self) -> list[Section]:
        forecast = self.result
        others = [index for index in self._worst_first if index != self._focus][: MOST_PANELS - 1]
        panels = [forecast_plots.waits(forecast, index, self._risks.name(index)) for index in others]
        nearest = "These are the other queues nearest to their targets, and queues.csv has them all."
        judged = (
            "An hour is judged by everyone who stands in the queue during it, with their whole wait. The "
            "chance is the share of the simulations in which the target is missed."
        )
        sensors = [forecast_plots.readings(forecast.study.start_s, *own) for own in self._busiest_sensors()]
        errors = (
            "A sensor's forecast includes its own errors, and how its latest counts differed from the "
            "simulation. It can therefore differ from the queue above. forecast.csv has every sensor."
        )
        targets = self._targets_table()
        return [
            Section("The change of lanes", tables=[self._changes_table()]),
            Section("The other queues", [nearest] if any(panels) else [], panels),
            Section("The targets, hour by hour", [judged] if targets.rows else [], tables=[targets]),
            Section("What the sensors will read", [errors] if any(sensors) else [], sensors),
        ]

    def appendix(self) -> list[Section]:
        return [Section("How the forecast was made", [METHOD])]

    def tables(self) -> Tables:
        return {
            name: getattr(self.result, name) for name in ("forecast", "queues", "targets", "changes", "today")
        }

    def headline_figures(self) -> dict[str, Any]:
        facilities = self.study.terminal.facilities
        return {
            "probably_broken": [facilities[index].id for index in self._risks.at_risk],
            "highest_chance_broken": float(self._risks.chances.max()),
            "further_server_hours": self._risks.further_hours(),
        }

    @cached_property
    def _focus(self) -> int | None:
        """The first facility at risk, or else the one that is nearest to missing its target."""
        return next(iter(self._risks.at_risk or self._worst_first), None)

    @property
    def _is_empty(self) -> bool:
        return bool(np.isnan(self.result.members.within_target).all())

    def _peak(self, index: int, column: str) -> pd.Series:
        """Returns the row of the queues in which a facility has the most of something."""
        queues = self.result.queues
        own = queues[queues["facility"] == self.study.terminal.facilities[index].id]
        return own.iloc[own[column].argmax()]

    def _answer(self) -> str:
        risks = self._risks
        span = f"from {risks.clock(risks.edges_s[0])} to {risks.clock(risks.edges_s[-1])}"
        if self._is_empty or self._focus is None:
            return f"Nobody is expected at a desk, lane or booth {span}."
        place = risks.name(self._focus)
        chances = risks.chances[self._focus]
        if not chances.any():
            return f"Every waiting target holds {span}, in all of the simulations."
        if not risks.at_risk:
            return (
                f"Every waiting target will probably hold {span}, and the greatest risk is at {place} from "
                f"{risks.clock(risks.edges_s[chances.argmax()])}."
            )
        trouble = f"{place} will probably miss its waiting target {risks.hours(chances >= PROBABLE)}"
        said = trouble + risks.first_step(self._focus)
        match risks.at_risk[1:]:
            case []:
                return f"{said}."
            case [other]:
                return f"{said}; {risks.name(other)} is at risk too."
            case others:
                return f"{said}; {len(others)} other places are at risk too."

    def _key_figures(self) -> Iterator[KeyFigure]:
        risks = self._risks
        index = self._focus
        if self._is_empty or index is None:
            yield KeyFigure(label="The longest wait", value=in_minutes(0))
            yield KeyFigure(label="People in the longest queue", value="0")
            yield KeyFigure(label="Chance of missing a target", value=percent(0))
            return
        wait = self._peak(index, "wait_min")
        unchanged = " if nothing changes" if self.result.remedy else ""
        yield KeyFigure(
            label=f"Longest mean wait at {risks.name(index)}{unchanged}, at {risks.time(wait['time'])}",
            value=in_minutes(wait["wait_min"]),
            range=between(minutes(wait["wait_min_low"]), minutes(wait["wait_min_high"])),
            comparison="while it is shut" if wait["open"] == 0 else "",
        )
        queue = self._peak(index, "queue")
        yield KeyFigure(
            label=f"Most people in that queue, at {risks.time(queue['time'])}",
            value=about(queue["queue"]),
            range=between(about(queue["queue_low"]), about(queue["queue_high"])),
        )
        label = f"Chance of missing the target of {risks.target(index)}"
        yield KeyFigure(label=label, value=percent(risks.chances[index].max()))
        if (remedy := self.result.remedy) and remedy.reliefs:
            waits_min = remedy.queues.wait_min[:, index]
            by_run = waits_min[:, np.median(waits_min, axis=0).argmax()]
            low, high = interval_90(by_run, np.median(by_run))
            change = "it would need" if any(remedy.lacking.values()) else "you open"
            yield KeyFigure(
                label=f"Longest mean wait with the {risks.unit(index)}s that {change}",
                value=in_minutes(float(np.median(by_run))),
                range=between(minutes(float(low)), minutes(float(high))),
            )

    def _confidence(self) -> str:
        forecast = self.result
        said = trust.confidence(len(forecast.members.people), forecast.preferences)
        last_s = last_count_s(forecast.observed)
        if last_s is None or forecast.preferences.fit:
            return said
        unfitted = f"It follows the counts until {self._risks.clock(last_s)}, but its model was not fitted."
        return said.replace(trust.of_model(forecast.preferences), unfitted)

    def _actions(self) -> list[str]:
        risks = self._risks
        if not risks.at_risk:
            if self._focus is None or not risks.chances.any():
                return ["Keep to the opening plan."]
            return [f"Keep to the opening plan, and watch {risks.name(self._focus)}."]
        if not self.result.settings["remedy"]:
            return [f"Prepare for long waits at {listed(list(map(risks.name, risks.at_risk)))}."]
        return risks.advice()

    def _costs(self) -> Iterator[str]:
        terminal = self.study.terminal
        names_by_unit: dict[str, list[str]] = {}
        for name in self.result.changes["facility"]:
            names_by_unit.setdefault(self._risks.unit(terminal.facility_index[name]), []).append(name)
        parts = [
            with_unit(in_hours(self._risks.further_hours(names)), f"more {unit}-hour")
            for unit, names in names_by_unit.items()
        ]
        if parts:
            yield f"The change takes {listed(parts)}."

    def _longest_wait_elsewhere(self) -> str:
        queues = self.result.queues
        if queues.empty or queues["wait_min"].max() < NOTICEABLE_MIN:
            return ""
        top = queues.iloc[queues["wait_min"].argmax()]
        index = self.study.terminal.facility_index[top["facility"]]
        if index == self._focus:
            return ""
        spread = between(minutes(top["wait_min_low"]), minutes(top["wait_min_high"]))
        said = (
            f"{'Without a change, the' if self.result.remedy else 'The'} longest mean wait is at "
            f"{self._risks.name(index)}: {in_minutes(top['wait_min'])}{f' ({spread})' if spread else ''} for "
            f"those who come at {self._risks.time(top['time'])}."
        )
        return f"{said} It is shut at that time." if top["open"] == 0 else said

    def _of_today(self) -> str:
        parts = []
        for unknown, place, factor, low, high in self.result.today.itertuples(index=False):
            if low <= 1 <= high or abs(factor - 1) < LEAST_REMARKED:
                continue
            share = f"about {abs(factor - 1):.0%}"
            if unknown == "passengers":
                whose = f" for zone {place}" if place else ""
                parts.append(f"{share} {'more' if factor > 1 else 'fewer'} passengers{whose} are coming")
            else:
                name = self._risks.name(self.study.terminal.facility_index[place])
                parts.append(
                    f"{name} takes {share} {'longer' if factor > 1 else 'less time'} for each passenger"
                )
        if not parts:
            return ""
        return f"The counts suggest that, compared with a usual day, {listed(parts)}."

    def _rests_on(self) -> str:
        forecast = self.result
        last_s = last_count_s(forecast.observed)
        parts = [] if last_s is None else [f"the counts until {self._risks.clock(last_s)}"]
        parts += [
            f"your queue of {n:,} at {self._risks.name(index)}" for index, n in forecast.typed_queues.items()
        ]
        for index, lanes in forecast.typed_lanes.items():
            parts.append(f"{counted(lanes, self._risks.unit(index))} open at {self._risks.name(index)}")
        parts += [f"the scenario '{scenario.name}'" for scenario in forecast.scenarios]
        said = f"The forecast rests on {listed(['the schedule', *parts])}."
        return (
            said if last_s is not None else f"{said} It has no counts, so it takes the day for a usual one."
        )

    def _changes_table(self) -> ReportTable:
        rows = [
            [
                self._risks.name(self.study.terminal.facility_index[name]),
                self._risks.time(start),
                self._risks.time(end),
                f"{was}",
                f"{n}",
            ]
            for name, start, end, n, was in self.result.changes.itertuples(index=False)
        ]
        return ReportTable(["Where", "From", "To", "Open without the change", "Open with it"], rows, 3)

    def _targets_table(self) -> ReportTable:
        """Returns the hours with any risk or, if there are none, each facility's worst."""
        targets = self.result.targets
        chosen = targets[(targets["chance_broken"] > 0) | (targets["chance_broken_with_changes"] > 0)]
        if chosen.empty:
            chosen = (
                targets.sort_values("within_target", kind="stable").drop_duplicates("facility").sort_index()
            )
        columns = {
            "within_target": "Typically served in time",
            "chance_broken": "Chance that the target is missed",
        }
        if self.result.remedy:
            columns["chance_broken_with_changes"] = "The same with the change"
        rows = []
        for row in chosen.to_dict("records"):
            index = self.study.terminal.facility_index[row["facility"]]
            rows.append(
                [
                    self._risks.name(index),
                    f"{self._risks.time(row['start'])} to {self._risks.time(row['end'])}",
                    self._risks.target(index),
                    *(shown(row[column], ".0%") for column in columns),
                ]
            )
        return ReportTable(["Where", "When", "Target", *columns.values()], rows, 3)

    @cached_property
    def _worst_first(self) -> list[int]:
        waits_min = np.median(self.result.members.wait_min, axis=0).max(axis=1)
        facilities = self.study.terminal.facilities

        def nearness(index: int) -> tuple[float, float]:
            target_min = self.study.terminal.standard(facilities[index].kind).target_min
            return self._risks.chances[index].max(), waits_min[index] / target_min

        return sorted(self.study.terminal.desks_and_lanes, key=nearness, reverse=True)

    def _busiest_sensors(self) -> list[Any]:
        """Returns the title, forecast and row of a few sensors, first those at the worst queues."""
        terminal = self.study.terminal
        worst = [terminal.facilities[index].area for index in self._worst_first]
        sensors = [
            (worst.index(area) if area in worst else len(worst), area, sensor, row)
            for sensor in (self.result.sensors if self.result.observed else ())
            for row, area in enumerate(sensor.counts.areas)
        ]
        sensors.sort(key=lambda own: own[0])
        return [(area_name(terminal, area), sensor, row) for _, area, sensor, row in sensors[:MOST_PANELS]]


REPORT = ForecastReport
