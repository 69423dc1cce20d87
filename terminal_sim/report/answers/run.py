"""The report of a run: where and when the terminal falls short of its standards."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import pandas as pd

from calibration.errors import some
from terminal_sim.domain.counts import MEASURES
from terminal_sim.domain.study import Study
from terminal_sim.planning.run import Run
from terminal_sim.report import connections, maps, prediction_basis, run_findings, run_tables, service, trust
from terminal_sim.report.basis import Row
from terminal_sim.report.document import Illustration, Report, Section, Tables
from terminal_sim.report.executive_summary import ExecutiveSummary, first_few
from terminal_sim.report.key_figures import hourly_wait_figure, usual_figures
from terminal_sim.report.places import area_name, facility_name, of_reported_waits
from terminal_sim.report.words import WHOLE_PERSON, about, in_minutes, with_unit

MOST_PLACES = 3
NOTICEABLE_MIN = 0.5
MANY_MISSED_SHARE = 0.01
"""A few always come too late. From this share on, missed flights are part of the answer."""


class RunReport(Report[Run]):
    title = "Simulation"

    @property
    def study(self) -> Study:
        return self.result.study

    def summarise(self) -> ExecutiveSummary:
        run = self.result
        scenario = f" with '{run.scenario.name}'" if run.scenario.changes else ""
        caveats = [
            *trust.caveats(run, has_varied_days=False),
            of_reported_waits(self.study.terminal),
            *run_findings.left_out(run),
        ]
        clauses = [self._of_waits(), *list(self._other_troubles())[:1]]
        joint = ", and " if len(self._off_target) or self._busy.empty else ", but "
        longest = [hourly_wait_figure(run, self._worst_hour, "mean wait")] if len(self._busy) else []
        return ExecutiveSummary(
            question=f"Where and when do passengers wait or crowd{scenario}?",
            warnings=run.preferences.warnings,
            answer=f"{joint.join(clauses)}.",
            key_figures=first_few([*longest, *usual_figures(run)]),
            confidence=trust.confidence(len(run.replications), run.preferences),
            actions=(*(list(self._actions()) or [self._all_is_well()]), *self._of_opening_earlier()),
            caveats=tuple(filter(None, caveats)),
            findings=tuple(run_findings.of_run(run)),
        )

    def picture(self) -> Illustration:
        return self._wait_map or maps.level_of_service_plan(self.result)

    def details(self) -> list[Section]:
        run = self.result
        plan = maps.level_of_service_plan(run) if self._wait_map else None
        return [
            Section("Waits", tables=[run_tables.queues(run), *run_tables.of_arrivals(run)]),
            Section("Level of Service", pictures=[plan], tables=[run_tables.crowding(run)]),
            Section("Missed flights", tables=[connections.table(run), run_tables.missed(run)]),
        ]

    def appendix(self) -> list[Section]:
        return [trust.TERMS]

    def basis(self) -> list[Row]:
        run = self.result
        scenario = prediction_basis.of_scenario(run.scenario, run.study)
        return prediction_basis.of_prediction(run.study, run.preferences, [scenario])

    def figures(self) -> dict[str, Any]:
        run = self.result
        made_by = prediction_basis.made_by(run.preferences, [run.scenario])
        return run.settings | made_by | {"scenario": run.scenario.name} | run.totals

    def tables(self) -> Tables:
        run = self.result
        series: Tables = {measure: run.mean.to_frame(measure) for measure in MEASURES}
        intervals = {} if run.intervals is None else {"intervals": run.intervals}
        return {**series, **run_tables.for_planners(run), **intervals, "rewards": run.rewards}

    def sheets(self) -> Tables:
        """Returns the planner's tables, and each series with a column for each area, as a chart wants it."""
        mean = self.result.mean
        times = pd.Index(mean.bins.starts, name="time")
        sheets = dict(run_tables.for_planners(self.result))
        for measure in MEASURES:
            by_area = pd.DataFrame(mean.of(measure).T, times, list(mean.areas))
            sheets[measure] = by_area.reset_index(allow_duplicates=True)
        return sheets

    @cached_property
    def _wait_map(self) -> Illustration | None:
        return maps.wait_map(self.result)

    @cached_property
    def _busy(self) -> pd.DataFrame:
        """The busy hours. One in which only early comers wait counts only for want of any other."""
        hours = service.busy_hours(self.result)
        return hours if hours["too_early"].all() else hours.query("too_early == 0")

    @cached_property
    def _too_early(self) -> pd.Series:
        """By facility, those few, where they are enough to put an hour off target. The most come first."""
        hours = service.busy_hours(self.result).query("is_off_target and too_early > 0")
        return hours.groupby("facility")["too_early"].sum().sort_values(ascending=False)

    @cached_property
    def _off_target(self) -> list[pd.DataFrame]:
        return service.worst_first(self._busy[self._busy["misses_target"]])

    @cached_property
    def _overcrowded(self) -> dict[str, pd.DataFrame]:
        """The hours of each area that lacks room, starting with the one that lacks most."""
        terminal = self.study.terminal
        hours = {area: service.overcrowded_hours(self.result, area) for area in terminal.area_index}
        areas = [area for area in hours if len(hours[area])]
        areas.sort(key=lambda area: service.room_in(terminal, area) - hours[area]["people"].max())
        return {area: hours[area] for area in areas}

    @property
    def _worst_hour(self) -> pd.Series:
        """The longest wait where the target is missed most, or else in a queue. Bags always take time."""
        terminal = self.study.terminal
        desks = [terminal.facilities[row].id for row in terminal.desks_and_lanes]
        hours = self._busy[self._busy["facility"].isin(desks)]
        if self._off_target:
            hours = self._off_target[0]
        elif hours.empty:
            hours = self._busy
        return hours.iloc[hours["mean_wait_min"].argmax()]

    @property
    def _do_many_miss_flights(self) -> bool:
        totals = self.result.totals
        return totals["missed"] > max(WHOLE_PERSON, MANY_MISSED_SHARE * totals["passengers"])

    def _of_waits(self) -> str:
        if self._busy.empty:
            return "Hardly anyone queues in this period"
        worst = self._worst_hour
        place = facility_name(self.study.terminal, worst["facility"])
        wait = in_minutes(worst["mean_wait_min"])
        if not self._off_target:
            when = service.hours_in_words(self.result, [worst["time"]])
            met = "Every waiting target is met in every busy hour"
            if len(self._too_early):
                return f"{met}, except for {self._who_come_too_early()}"
            if worst["mean_wait_min"] < NOTICEABLE_MIN:
                return met
            return f"{met}, even at {place} {when}, when the mean wait reaches {wait}"
        when = service.hours_in_words(self.result, self._off_target[0]["time"].tolist())
        subject = f"{place} misses its waiting target"
        if len(self._off_target) > 1:
            subject = f"Waiting targets are missed at {len(self._off_target)} places, above all at {place}"
        return f"{subject} {when}, with a mean wait of up to {wait}"

    def _who_come_too_early(self) -> str:
        number = about(max(1, self._too_early.sum()))
        terminal = self.study.terminal
        places = some((facility_name(terminal, name) for name in self._too_early.index), MOST_PLACES)
        who = with_unit(number, "passenger who comes", "passengers who come")
        return f"{who} to {places} before opening time"

    def _other_troubles(self) -> Iterator[str]:
        run = self.result
        if self._do_many_miss_flights:
            number = about(run.totals["missed"])
            yield f"{with_unit(number, 'passenger misses', 'passengers miss')} their flight"
        for area, hours in self._overcrowded.items():
            when = service.hours_in_words(run, hours["time"].tolist())
            yield f"{area_name(self.study.terminal, area)} is overcrowded {when}"

    def _all_is_well(self) -> str:
        poor = service.worst_levels(self.result).query("poor_hours > 0").index
        if poor.empty:
            return "The waits and the crowds call for no measures."
        places = some(area_name(self.study.terminal, area) for area in poor)
        return f"No target calls for measures, but look at the hours of poor Level of Service at {places}."

    def _actions(self) -> Iterator[str]:
        run = self.result
        yield from (service.opening_advice(run, hours) for hours in self._off_target[:MOST_PLACES])
        yield from (service.space_advice(run, area) for area in list(self._overcrowded)[:MOST_PLACES])
        if self._do_many_miss_flights:
            yield service.rebooking_advice(run, service.missed_by_flight(run))

    def _of_opening_earlier(self) -> Iterator[str]:
        if len(self._too_early):
            yield (
                f"For the {self._who_come_too_early()}, only opening earlier would shorten the wait. The "
                "first hour is off its target only because of them."
            )


REPORT = RunReport
