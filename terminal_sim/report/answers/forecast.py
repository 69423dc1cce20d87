"""The forecast of the next hours, as a duty manager reads it."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

from terminal_sim.domain.clock import local_time
from terminal_sim.domain.parts import Facility
from terminal_sim.planning.forecast.outcome import Forecast
from terminal_sim.planning.forecast.readings import last_count_s
from terminal_sim.planning.forecast.relief import Stretch
from terminal_sim.planning.forecast.remedy import ACCEPTED, PROBABLE
from terminal_sim.report.plan_findings import SERVER_NAMES
from terminal_sim.report.presentation import Picture, Presentation, Section
from terminal_sim.report.words import ReportTable, counted, listed, shown

MOST_PANELS = 4
MOST_NAMED = 3
LEAST_REMARKED = 0.08
"""Today's demand or pace is mentioned if it surely differs from the usual, and by at least this share."""


class ForecastPresentation(Presentation[Forecast]):
    title = "The next hours"

    def __init__(self, answer: Forecast) -> None:
        super().__init__(answer)
        self._terminal = answer.study.terminal
        self._edges_s = answer.gauge.hour_edges_s
        self._chances = answer.members.misses_target.mean(axis=0)
        """[facility, hour]"""
        is_broken = self._chances >= PROBABLE
        at_risk = np.flatnonzero(is_broken.any(axis=1)).tolist()
        self._at_risk: list[int] = sorted(at_risk, key=lambda index: is_broken[index].argmax())

    def findings(self) -> list[str]:
        said = [self._verdict(), *self._remedy(), self._longest_wait(), self._of_today(), self._rests_on()]
        return [sentence for sentence in said if sentence]

    def sections(self) -> list[Section]:
        from terminal_sim.report import forecast_plots  # matplotlib is slow to import

        answer = self.answer
        sections = []
        if len(answer.changes):
            sections.append(Section("The change of lanes", tables=[self._changes_table()]))
        if worst := self._worst_first()[:MOST_PANELS]:
            picture = forecast_plots.waits(answer, {index: self._name(index) for index in worst})
            text = (
                "The pictures show the wait that each target is about. For a target of 90%, that is the "
                "wait which nine in ten do not exceed, of all who stand in the queue in a quarter of an hour."
            )
            if len(worst) < len(self._terminal.desks_and_lanes):
                text += " These are the queues nearest to their targets, and queues.csv has them all."
            sections.append(Section("The queues", [text], [Picture(picture, "The waits from now on")]))
            text = (
                "An hour is judged by everyone who stands in the queue during it, with their whole wait. "
                "The chance is the share of the simulated days on which the target is broken."
            )
            sections.append(Section("The targets, hour by hour", [text], tables=[self._targets_table()]))
        if sensors := self._busiest_sensors():
            picture = forecast_plots.readings(answer.study.start_s, sensors)
            text = (
                "A sensor's forecast includes its own errors, and how its latest counts differed from the "
                "simulation. It can therefore differ from the queue above. forecast.csv has every sensor."
            )
            pictures = [Picture(picture, "The counts so far, and their forecast")]
            sections.append(Section("What the sensors will read", [text], pictures))
        return sections

    def tables(self) -> Mapping[str, pd.DataFrame]:
        return {
            name: getattr(self.answer, name) for name in ("forecast", "queues", "targets", "changes", "today")
        }

    def figures(self) -> dict[str, Any]:
        facilities = self._terminal.facilities
        return {
            "probably_broken": [facilities[index].id for index in self._at_risk],
            "highest_chance_broken": float(self._chances.max()),
            "further_server_hours": self._further_hours(),
        }

    def _verdict(self) -> str:
        span = f"from {self._clock(self._edges_s[0])} to {self._clock(self._edges_s[-1])}"
        if np.isnan(self.answer.members.within_target).all():
            return f"Nobody is expected at a desk, lane or booth {span}."
        if not self._at_risk:
            index, hour = np.unravel_index(self._chances.argmax(), self._chances.shape)
            if not self._chances.any():
                return f"Every waiting target holds {span}, on all of the simulated days."
            return (
                f"Each waiting target will probably hold in every hour {span}. The greatest risk is at "
                f"{self._name(int(index))} from {self._clock(self._edges_s[hour])}, with a chance of "
                f"{self._chances[index, hour]:.0%} that its target is broken."
            )
        first, *others = self._at_risk
        standard = self._terminal.standard(self._terminal.facilities[first].kind)
        is_broken = self._chances[first] >= PROBABLE
        said = (
            f"At {self._name(first)}, the target of {standard.target_share:.0%} within "
            f"{standard.target_min:g} minute{'' if standard.target_min == 1 else 's'} will probably be "
            f"broken {self._hours(is_broken)} (a chance of {_range(self._chances[first, is_broken])})."
        )
        parts = [
            f"at {self._name(i)} {self._hours(self._chances[i] >= PROBABLE)}" for i in others[:MOST_NAMED]
        ]
        if len(others) > MOST_NAMED:
            parts.append(f"at {len(others) - MOST_NAMED} more")
        return f"{said} A target will probably also be broken {listed(parts)}." if parts else said

    def _remedy(self) -> list[str]:
        remedy = self.answer.remedy
        if not self._at_risk or not self.answer.settings["remedy"]:
            return []
        reliefs = remedy.reliefs if remedy else {}
        said = [self._relief(index) for index in self._at_risk if index in reliefs]
        after = remedy.queues.misses_target.mean(axis=0) if remedy else self._chances
        is_left = (after >= PROBABLE).any(axis=1)
        if beyond := [self._name(i) for i in self._at_risk if i not in reliefs and is_left[i]]:
            said.append(
                f"No opening of further lanes or desks keeps the target at {listed(beyond)}: they would "
                "come too late or be too few, or the scenario allows none."
            )
        if eased := [self._name(i) for i in self._at_risk if i not in reliefs and not is_left[i]]:
            said.append(f"With that change, the target at {listed(eased)} will probably hold too.")
        if moved := [self._name(i) for i in np.flatnonzero(is_left).tolist() if i not in self._at_risk]:
            said.append(f"With that change, the target at {listed(moved)} will probably be broken instead.")
        return said

    def _relief(self, index: int) -> str:
        remedy = self.answer.remedy
        assert remedy is not None
        parts = [self._stretch(stretch) for stretch in remedy.reliefs[index] if stretch.lanes]
        openings = ", then ".join(parts)
        said = f"Open {openings}."
        if lacking := remedy.lacking.get(index):
            said = (
                f"The terminal has too few to open: it would take {openings}. "
                f"{'At the most' if len(parts) > 1 else 'Of those'}, {lacking:,} would be beyond all that "
                f"{self._name(index)} has."
            )
        elif self._is_capped(index):
            said = f"{said[:-1]}, or as many as are left."
        before, after = self._chances[index], remedy.queues.misses_target.mean(axis=0)[index]
        is_kept = (before >= PROBABLE) & (after < PROBABLE)
        if is_kept.any():
            verb = "keeps" if after[is_kept].max() <= ACCEPTED else "probably keeps"
            said += (
                f" Simulated again, that {verb} the target at {self._name(index)} {self._hours(is_kept)}: "
                f"the chance of breaking it falls from {_range(before[is_kept])} to {_range(after[is_kept])}."
            )
        if (after >= PROBABLE).any():
            said += f" The target there will probably still be broken {self._hours(after >= PROBABLE)}."
        return said

    def _stretch(self, stretch: Stretch) -> str:
        lanes, start_s, end_s = stretch
        parts = []
        for own in dict.fromkeys(lanes):
            noun = self._noun(self._terminal.facilities[own])
            parts.append(f"{counted(lanes.count(own), f'more {noun}')} at {self._name(own)}")
        return f"{listed(parts)} from {self._clock(start_s)} to {self._clock(end_s)}"

    def _is_capped(self, index: int) -> bool:
        """Returns whether, for a part of its time, a relief opens fewer than it asks for."""
        assert self.answer.remedy is not None
        relief = self.answer.remedy.reliefs[index]
        names = [self._terminal.facilities[own].id for stretch in relief for own in stretch.lanes]
        asked_hours = sum(len(lanes) * (end_s - start_s) for lanes, start_s, end_s in relief) / 3600
        return self._further_hours(names) < asked_hours - 1e-6

    def _further_hours(self, names: list[str] | None = None) -> float:
        changes = self.answer.changes
        overrides = self.answer.remedy.overrides if self.answer.remedy else []
        return float(
            sum(
                (own.servers - planned) * (own.end_s - own.start_s) / 3600
                for own, planned in zip(overrides, changes["planned"], strict=True)
                if names is None or own.facilities[0] in names
            )
        )

    def _longest_wait(self) -> str:
        queues = self.answer.queues
        if queues.empty or queues["wait_min"].max() < 0.5:
            return ""
        top = queues.loc[queues["wait_min"].idxmax()]
        index = self._terminal.facility_index[str(top["facility"])]
        subject = "Without a change, the" if self.answer.remedy else "The"
        said = (
            f"{subject} longest mean wait is at {self._name(index)}: "
            f"{counted(round(top['wait_min']), 'minute')} for those who come at {self._time(top['time'])}, "
            f"and {top['wait_min_low']:.0f} to {top['wait_min_high']:.0f} on nine days in ten."
        )
        return f"{said} It is shut at that time." if top["open"] == 0 else said

    def _of_today(self) -> str:
        parts = []
        for unknown, place, factor, low, high in self.answer.today.itertuples(index=False):
            if low <= 1 <= high or abs(factor - 1) < LEAST_REMARKED:
                continue
            share = f"about {abs(factor - 1):.0%}"
            if unknown == "passengers":
                whose = f" for zone {place}" if place else ""
                parts.append(f"{share} {'more' if factor > 1 else 'fewer'} passengers{whose} are coming")
            else:
                name = self._name(self._terminal.facility_index[place])
                parts.append(
                    f"{name} takes {share} {'longer' if factor > 1 else 'less time'} for each passenger"
                )
        if not parts:
            return ""
        return f"The counts suggest that, compared with a usual day, {listed(parts)}."

    def _rests_on(self) -> str:
        answer = self.answer
        last_s = last_count_s(answer.observed)
        parts = [] if last_s is None else [f"the counts until {self._clock(last_s)}"]
        parts += [f"your queue of {n:,} at {self._name(index)}" for index, n in answer.typed_queues.items()]
        for index, lanes in answer.typed_lanes.items():
            noun = self._noun(self._terminal.facilities[index])
            parts.append(f"{counted(lanes, noun)} open at {self._name(index)}")
        parts += [f"the scenario {scenario.name}" for scenario in answer.scenarios]
        said = f"The forecast rests on {listed(['the schedule', *parts])}."
        return (
            said if last_s is not None else f"{said} It has no counts, so it takes the day for a usual one."
        )

    def _changes_table(self) -> ReportTable:
        rows = [
            [
                self._name(self._terminal.facility_index[name]),
                self._time(start),
                self._time(end),
                f"{was}",
                f"{n}",
            ]
            for name, start, end, n, was in self.answer.changes.itertuples(index=False)
        ]
        return ReportTable(["Where", "From", "To", "Open without the change", "Open with it"], rows, 3)

    def _targets_table(self) -> ReportTable:
        """Returns the hours with any risk or, if there are none, each facility's worst."""
        targets = self.answer.targets
        chosen = targets[(targets["chance_broken"] > 0) | (targets["chance_broken_with_changes"] > 0)]
        if chosen.empty:
            chosen = (
                targets.sort_values("within_target", kind="stable").drop_duplicates("facility").sort_index()
            )
        columns = {
            "within_target": "Typically served in time",
            "chance_broken": "Chance that the target is broken",
        }
        if self.answer.remedy:
            columns["chance_broken_with_changes"] = "The same with the change"
        rows = []
        for row in chosen.to_dict("records"):
            index = self._terminal.facility_index[row["facility"]]
            standard = self._terminal.standard(self._terminal.facilities[index].kind)
            rows.append(
                [
                    self._name(index),
                    f"{self._time(row['start'])} to {self._time(row['end'])}",
                    f"{standard.target_share:.0%} within {standard.target_min:g} min",
                    *(shown(row[column], ".0%") for column in columns),
                ]
            )
        return ReportTable(["Where", "When", "Target", *columns.values()], rows, 3)

    def _worst_first(self) -> list[int]:
        waits_min = np.median(self.answer.members.wait_min, axis=0).max(axis=1)
        facilities = self._terminal.facilities

        def nearness(index: int) -> tuple[float, float]:
            target_min = self._terminal.standard(facilities[index].kind).target_min
            return self._chances[index].max(), waits_min[index] / target_min

        return sorted(self._terminal.desks_and_lanes, key=nearness, reverse=True)

    def _busiest_sensors(self) -> list[Any]:
        """Returns the title, forecast and row of a few sensors, first those at the worst queues."""
        terminal = self._terminal
        worst = [terminal.facilities[index].area for index in self._worst_first()]
        sensors = [
            (worst.index(area) if area in worst else len(worst), area, sensor, row)
            for sensor in (self.answer.sensors if self.answer.observed else ())
            for row, area in enumerate(sensor.counts.areas)
        ]
        sensors.sort(key=lambda own: own[0])
        return [
            (terminal.areas[terminal.area_index[area]].name or area, sensor, row)
            for _, area, sensor, row in sensors[:MOST_PANELS]
        ]

    def _name(self, index: int) -> str:
        facility = self._terminal.facilities[index]
        name = self._terminal.areas[self._terminal.area_index[facility.area]].name
        return f"{name} ({facility.id})" if name and facility.id == facility.area else facility.id

    def _noun(self, facility: Facility) -> str:
        is_one_way = any(stage.one_way for stage in self._terminal.stages if stage.process == facility.kind)
        is_lane = is_one_way or facility.kind == "security"
        return SERVER_NAMES.get(facility.kind, "lane" if is_lane else "desk")

    def _hours(self, is_chosen: np.ndarray) -> str:
        """Returns the chosen hours, with neighbours joined."""
        edges_s = self._edges_s[np.flatnonzero(np.diff(is_chosen, prepend=False, append=False))]
        return listed(
            [f"from {self._clock(start)} to {self._clock(end)}" for start, end in edges_s.reshape(-1, 2)]
        )

    def _clock(self, moment_s: float) -> str:
        return self._time(local_time(moment_s, self._terminal.timezone))

    def _time(self, time: Any) -> str:
        """Returns a time, with its date unless that is today's."""
        local: datetime = time
        return (
            f"{local:%H:%M}"
            if local.date() == self.answer.now.date()
            else f"{local:%H:%M} on {local.day} {local:%B}"
        )


def _range(chances: np.ndarray) -> str:
    least, most = f"{chances.min():.0%}", f"{chances.max():.0%}"
    return most if least == most else f"{least[:-1]}–{most}"


PRESENTATION = ForecastPresentation
