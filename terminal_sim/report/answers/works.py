"""The report of the best weeks for some works."""

from collections.abc import Iterator
from datetime import date
from functools import cached_property
from typing import Any

import pandas as pd

from terminal_sim.domain.terminal import Terminal
from terminal_sim.planning.works.relief import COVERED_SHARE, Relief, shortest_span
from terminal_sim.planning.works.works import CONTENDERS, CONTENDERS_TIMES, Works
from terminal_sim.report import trust, works_plots
from terminal_sim.report.answer_report import AnswerReport
from terminal_sim.report.document import Illustration, Section, Tables
from terminal_sim.report.executive_summary import ExecutiveSummary, KeyFigure
from terminal_sim.report.key_figures import range_of
from terminal_sim.report.places import facility_name, unit_of
from terminal_sim.report.words import (
    WHOLE_PERSON,
    ReportTable,
    about,
    capitalised,
    counted,
    day_in_words,
    days_in_words,
    in_hours,
    listed,
    percent,
    with_unit,
)

MOST_NAMED, MOST_ROWS = 4, 60
FEWEST_MISSED_SAVED, LEAST_SHARE_SAVED = 5, 0.25
"""Another start is named for its missed flights only if it saves so many of them, and this share."""
HARMED = "wait too long or miss their flight"
HARM = (
    "A passenger is harmed if they wait longer than the target at any desk, lane, gate or belt, or miss "
    "their flight. Every figure is the difference from the same days without works."
)


class WorksReport(AnswerReport[Works]):
    title = "Best weeks for works"

    def summarise(self) -> ExecutiveSummary:
        works = self.result
        preferences = works.preferences
        names = listed([f"'{scenario.name}'" for scenario in works.scenarios])
        weeks = counted(sum(works.settings["weeks"]), "week")
        return ExecutiveSummary(
            question=f"When is the best time for {weeks} of {names}?",
            warnings=preferences.warnings,
            answer=self._answer(),
            key_figures=tuple(self._key_figures()),
            confidence=trust.confidence(len(works.simulations), preferences),
            actions=tuple(filter(None, [self._schedule(), self._to_avoid(), self._for_worst_day()])),
            costs=tuple(self._costs()),
            caveats=(*trust.of_fit(preferences), HARM, trust.of_ranges(preferences, has_varied_days=True)),
            would_change=tuple(filter(None, [self._next_best(), self._fewest_missed()])),
        )

    def picture(self) -> Illustration | None:
        return self._by_day or self._by_hour

    def details(self) -> list[Section]:
        return [
            Section("Where the best start lengthens waits", pictures=[self._by_day and self._by_hour]),
            self._relief(),
            self._by_start(),
        ]

    def appendix(self) -> list[Section]:
        replications = self.result.settings["replications"]
        method = (
            f"Each day had {replications} replications with the works and without them, with the same "
            f"passengers in both, and the days of the {CONTENDERS} best starts had "
            f"{CONTENDERS_TIMES * replications}. A start's harm is the sum over its days. Another start is "
            "as good as the best if the 90% interval of their mean difference reaches zero. The hours that "
            f"the answer names hold {COVERED_SHARE:.0%} of the further long waits at that place."
        )
        return [Section("How the starts were compared", [method]), trust.TERMS]

    def tables(self) -> Tables:
        works = self.result
        tables = {"works": works.ranking, "phases": works.phases, "days": works.days, "relief": works.relief}
        return {name: _with_dates_as_text(table) for name, table in tables.items()}

    def headline_figures(self) -> dict[str, Any]:
        return {
            "best_start": str(self._best["start"]),
            "passengers_over_target": float(self._best["passengers_over_target"]),
            "missed": float(self._best["missed"]),
            "as_good": list(map(str, self.result.as_good)),
        }

    @property
    def _best(self) -> pd.Series:
        return self.result.ranking.iloc[0]

    @property
    def _worst(self) -> pd.Series:
        return self.result.ranking.iloc[-1]

    @property
    def _is_harmless(self) -> bool:
        return bool(self.result.ranking["passengers_over_target"].abs().max() < WHOLE_PERSON)

    @property
    def _has_worse_start(self) -> bool:
        return not self._is_harmless and len(self.result.as_good) < len(self.result.ranking) - 1

    @cached_property
    def _terminals(self) -> dict[str, Terminal]:
        """By facility, a terminal that has it, since some exist in only one phase."""
        terminals = [self.result.study_with(scenario).terminal for scenario in self.result.scenarios]
        return {name: terminal for terminal in terminals for name in terminal.facility_index}

    def _name(self, facility_id: str) -> str:
        return facility_name(self._terminals[facility_id], facility_id)

    @cached_property
    def _by_day(self) -> Illustration | None:
        return works_plots.harm_by_day(self.result)

    @cached_property
    def _by_hour(self) -> Illustration | None:
        return works_plots.long_waits(self.result.long_waits.rename(index=self._name))

    def _answer(self) -> str:
        start = day_in_words(self._best["start"])
        opening = f"The works hurt least if they start on {start}"
        if len(self.result.ranking) == 1:
            opening = f"The works can start only on {start}"
        elif self._is_harmless:
            return f"The works do no harm whenever they start, and the start that ranks first is {start}."
        harmed = self._best["passengers_over_target"]
        if not round(harmed):
            return f"{opening}, and then no more passengers than usual {HARMED}."
        who = f"{_more(harmed)} passengers {HARMED}"
        if abs(round(harmed)) == 1:
            who = f"{_more(harmed)} passenger waits too long or misses their flight"
        return f"{opening}, and then {who}{self._where() if harmed > 0 else ''}."

    def _where(self) -> str:
        long_waits = self.result.long_waits.clip(lower=0)
        by_facility = long_waits.sum(axis=1)
        if by_facility.max() < WHOLE_PERSON:
            return ""
        worst = str(by_facility.idxmax())
        first, end = shortest_span(long_waits.loc[worst].to_numpy())
        return f", above all at {self._name(worst)} from {first:02}:00 to {end:02}:00"

    def _key_figures(self) -> Iterator[KeyFigure]:
        works = self.result
        last_day = self._phases_of(1)["last_day"].max()
        start = self._best["start"]
        month = "" if (start.year, start.month) == (last_day.year, last_day.month) else f" {start:%b}"
        value = f"{start.day}{month} to {last_day.day} {last_day:%b}"
        parts = len(self._phases_of(1))
        label = f"The dates of the works, in {parts} parts" if parts > 1 else "The dates of the works"
        yield KeyFigure(label=label, value=value, comparison=self._rivals())
        yield self._total(f"Further passengers who {HARMED}", "passengers_over_target")
        if works.reliefs:
            day = self._worst_day
            label = f"The same on the worst day, {day['date']:%A} {_short(day['date'])}"
            of_all = f"of that day's {about(day['passengers'])} passengers"
            yield self._figure(label, "on_worst_day", day["passengers_over_target"], of_all)
        if self.study.terminal.has_departures or not works.reliefs:
            yield self._total("Further passengers who miss their flight", "missed")

    def _total(self, label: str, column: str) -> KeyFigure:
        comparison = f"against {about(self._worst[column])} with the worst start"
        differs = self._has_worse_start and about(self._worst[column]) != about(self._best[column])
        return self._figure(label, column, self._best[column], comparison if differs else "")

    def _figure(self, label: str, column: str, mean: float, comparison: str) -> KeyFigure:
        spread = range_of(self.result.simulations[column].to_numpy(), mean, about)
        return KeyFigure(label=label, value=about(mean), range=spread, comparison=comparison)

    def _rivals(self) -> str:
        starts = len(self.result.ranking)
        if starts == 1:
            return "no other start fits"
        if not self._has_worse_start:
            return "every other start is about as good"
        if rivals := len(self.result.as_good):
            return f"{with_unit(f'{rivals:,}', 'other start is', 'other starts are')} about as good"
        return f"clearly the best of {starts:,} possible starts"

    @property
    def _worst_day(self) -> pd.Series:
        days = self.result.days
        return days[days["is_chosen"] & (days["date"] == self.result.reliefs[0].day)].iloc[0]

    def _phases_of(self, rank: int) -> pd.DataFrame:
        return self.result.phases[self.result.phases["rank"] == rank]

    def _schedule(self) -> str:
        has_several = len(self.result.scenarios) > 1
        spans = []
        for _, phase in self._phases_of(1).iterrows():
            name = f"'{phase['scenario']}' " if has_several else ""
            spans.append(f"{name}from {days_in_words(phase['start'], phase['last_day'])}")
        return f"Do {'' if has_several else 'the works '}{listed(spans)}."

    def _to_avoid(self) -> str:
        if not self._has_worse_start:
            return ""
        worst = self._worst
        return (
            f"Avoid a start on {_short(worst['start'])}, the worst of the {len(self.result.ranking):,}, with "
            f"which {_more(worst['passengers_over_target'])} passengers than usual {HARMED}."
        )

    def _next_best(self) -> str:
        works = self.result
        if len(works.ranking) == 1:
            return ""
        if not self._has_worse_start:
            return "The simulations cannot tell any other start from this one, so choose on other grounds."
        if works.as_good:
            named = list(map(_short, sorted(works.as_good[:MOST_NAMED])))
            if others := len(works.as_good) - len(named):
                named.append(counted(others, "other day"))
            return f"A start on {listed(named, 'or')} cannot be told from the best, so it would do as well."
        second = works.ranking.iloc[1]
        return (
            f"If those dates are ruled out, the next best start is {_short(second['start'])}, with which "
            f"{_more(second['passengers_over_target'])} passengers than usual {HARMED}."
        )

    def _fewest_missed(self) -> str:
        ranking = self.result.ranking
        safest = ranking.iloc[ranking["missed"].argmin()]
        saved = self._best["missed"] - safest["missed"]
        if saved < max(FEWEST_MISSED_SAVED, LEAST_SHARE_SAVED * abs(self._best["missed"])):
            return ""
        return (
            f"If missed flights matter most, start on {_short(safest['start'])}, when {about(saved)} fewer "
            "passengers miss theirs."
        )

    @cached_property
    def _tried_on_worst_day(self) -> list[Relief]:
        return [own for own in self.result.reliefs if own.day == self.result.reliefs[0].day]

    @cached_property
    def _chosen_relief(self) -> Relief | None:
        """The first measure that is enough on the worst day, or else the one that helps most, if any does."""
        tried = self._tried_on_worst_day
        helping = [own for own in tried if own.over_target_before - max(0, own.over_target) >= 1]
        enough = [own for own in helping if own.is_enough]
        return enough[0] if enough else min(helping, key=lambda own: own.over_target, default=None)

    def _for_worst_day(self) -> str:
        if not self._tried_on_worst_day:
            return ""
        first = self._tried_on_worst_day[0]
        day = f"the worst day, {first.day:%A} {_short(first.day)}"
        if first.over_target_before < 1:
            return f"The harm on {day}, is rare, and did not recur when that day was simulated again."
        if not (chosen := self._chosen_relief):
            return f"None of the measures that were tried relieves {day}."
        share = min(1, 1 - chosen.over_target / chosen.over_target_before)
        return f"On {day}, {self._measure(chosen)}. That takes away {percent(share)} of the day's harm."

    def _costs(self) -> Iterator[str]:
        chosen = self._chosen_relief
        if chosen and chosen.facility and chosen.measure == "add":
            hours = chosen.servers * (chosen.end - chosen.start).total_seconds() / 3600
            unit = unit_of(self._terminals[chosen.facility.id], chosen.facility.kind)
            yield (
                f"Relief on the worst day takes {with_unit(in_hours(hours), f'{unit}-hour')}, beyond the "
                f"{unit}s that the works leave open. It may need temporary ones."
            )

    def _measure(self, relief: Relief) -> str:
        hours = f"from {relief.start:%H:%M} to {relief.end:%H:%M}".replace("to 00:00", "to 24:00")
        if relief.measure == "pause" or not relief.facility:
            return f"pause the works {hours}"
        kind = relief.facility.kind
        unit = unit_of(self._terminals[relief.facility.id], kind)
        if relief.measure == "open all":
            return f"open every {unit if kind == unit else f'{kind} {unit}'} that the works leave {hours}"
        return f"open {counted(relief.servers, f'more {unit}')} at {self._name(relief.facility.id)} {hours}"

    def _by_start(self) -> Section:
        works = self.result
        sentences = ["The figures are the passengers beyond those of the same days without works."]
        if works.barred:
            sentences.append(f"No works fall on the {counted(len(works.barred), 'blackout day')}.")
        if len(works.ranking) > MOST_ROWS:
            sentences.append(f"The table has the {MOST_ROWS} best starts, and works.csv has all.")
        rows = []
        for rank, (_, own) in enumerate(works.ranking.head(MOST_ROWS).iterrows(), 1):
            phases = self._phases_of(rank)[["start", "last_day"]].itertuples(index=False)
            spans = "; ".join(f"{_short(start)} to {_short(last_day)}" for start, last_day in phases)
            remark = "About as good" if own["start"] in works.as_good else ""
            harms = (_signed(own[column]) for column in ("passengers_over_target", "missed"))
            rows.append([spans, "The best" if rank == 1 else remark, *harms])
        table = ReportTable(["Works", "Verdict", "Passengers harmed", "Miss their flight"], rows, 2)
        return Section("Every possible start", [" ".join(sentences)], tables=[table])

    def _relief(self) -> Section:
        if not self.result.reliefs:
            return Section("")
        paragraph = (
            "Each measure was simulated on its own, on the worst days of the best start. These simulations "
            "had new passengers, so the harm without a measure differs a little from that above."
        )
        headers = ["Day", "Measure", "Harmed without it", "With it", "Missed without it", "With it"]
        rows = []
        for own in self.result.reliefs:
            figures = own.over_target_before, own.over_target, own.missed_before, own.missed
            rows.append([_short(own.day), capitalised(self._measure(own)), *map(_signed, figures)])
        table = ReportTable(headers, rows, 2)
        return Section("What would relieve the worst days", [paragraph], tables=[table])


def _more(passengers: float) -> str:
    if not round(passengers):
        return "no more"
    return f"{about(abs(passengers))} {'more' if passengers > 0 else 'fewer'}"


def _signed(passengers: float) -> str:
    return f"+{about(passengers)}" if round(passengers) > 0 else about(passengers)


def _short(day: date) -> str:
    return f"{day.day} {day:%B}"


def _with_dates_as_text(table: pd.DataFrame) -> pd.DataFrame:
    return table.astype({name: str for name in ("start", "last_day", "date") if name in table})


REPORT = WorksReport
