"""The report of a terminal's capacity: when it is full, and what fills first."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import pandas as pd

from terminal_sim.domain.clock import local_time
from terminal_sim.domain.parts import GATE
from terminal_sim.planning.capacity.capacity import Capacity, FacilityCapacity
from terminal_sim.planning.capacity.growth import LEAST_GROWTH, MOST_FOR_BOTTLENECK
from terminal_sim.planning.capacity.strain import Shortage
from terminal_sim.planning.targets import target_wait_s
from terminal_sim.report import capacity_plots, capacity_tables, trust
from terminal_sim.report.answer_report import AnswerReport
from terminal_sim.report.capacity_tables import MOST_NAMED, calendar_year, named, share, years_between
from terminal_sim.report.document import Picture, Section, Tables
from terminal_sim.report.executive_summary import ExecutiveSummary, KeyFigure, first_few
from terminal_sim.report.places import unit_of
from terminal_sim.report.words import about, between, counted, in_minutes, listed

MOST_BARS = 6
GROWTH_STEP = 0.01
"""The report says what a yearly growth that is so much lower or higher would change."""
METHOD = (
    "The design day was simulated with more and more passengers on the same flights. A facility is full when "
    "it misses its waiting target in some hour or over the day, or when a gate room or reclaim hall has too "
    "little floor for each person. Whatever is full was then enlarged, so that its queue does not hide the "
    "demand on the facilities behind it. More replications would narrow the ranges."
)


class CapacityReport(AnswerReport[Capacity]):
    title = "Capacity"

    def summarise(self) -> ExecutiveSummary:
        capacity = self.result
        preferences = capacity.preferences
        scenario = "".join(f" with '{own.name}'" for own in capacity.scenarios)
        question = f"How much more traffic can the terminal take{scenario}, and what fills first?"
        if capacity.growth:
            question = f"In which year is the terminal full{scenario}, and what fills first?"
        causes = " ".join(map(self._cause, self._groups[:MOST_NAMED]))
        return ExecutiveSummary(
            question=question,
            warnings=preferences.warnings,
            answer=self._answer(),
            key_figures=first_few(self._key_figures(), self._design_figures()),
            confidence=f"{self._simulated()} {trust.of_model(preferences)}",
            actions=tuple(self._actions()),
            caveats=(*trust.of_fit(preferences), *self._caveats()),
            would_change=tuple(filter(None, [self._other_growth(), self._close_rivals()])),
            findings=tuple(filter(None, [causes, self._next_to_fill(), self._shielded()])),
        )

    def picture(self) -> Picture | None:
        filling = [own for own in self.result.facilities if own.full_at][:MOST_BARS]
        if not any(own.factor for own in filling):
            return None
        names = [f"{self._names([own])}, at {own.full_at:%H:%M}" for own in filling]
        labels = [self._label(own.factor) for own in filling]
        return capacity_plots.growth_until_full(filling, names, labels)

    def details(self) -> list[Section]:
        parts = capacity_tables.when_full, capacity_tables.limits, capacity_tables.design_day
        return [part(self.result) for part in parts]

    def appendix(self) -> list[Section]:
        return [Section("How the capacity was found", [METHOD])]

    def tables(self) -> Tables:
        by_day = self.result.design_day.by_day
        days = pd.DataFrame({"date": map(str, by_day), "passengers": map(round, by_day.values())})
        return {"capacity": self.result.limits, "until_full": self.result.until_full, "days": days}

    def headline_figures(self) -> dict[str, Any]:
        capacity = self.result
        first = capacity.bottleneck
        zone = capacity.study.terminal.timezone
        return {
            "design_day": str(capacity.design_day.day),
            "design_day_passengers": round(capacity.design_day.passengers),
            "design_hour_start": f"{local_time(capacity.design_day.hour_start_s, zone):%H:%M}",
            "design_hour_passengers": round(capacity.design_day.hour_passengers),
            "bottleneck": [own.facility.id for own in first],
            "factor_until_full": first[0].factor if first else None,
            "full_in_year": capacity.full_in_year(first[0].factor) if first and capacity.growth else None,
        }

    @cached_property
    def _groups(self) -> list[list[FacilityCapacity]]:
        """The first bottlenecks in groups, each of which fills together because passengers choose in it."""
        groups: dict[frozenset[str], list[FacilityCapacity]] = {}
        for own in self.result.bottleneck:
            groups.setdefault(frozenset([own.facility.id, *own.shares_with]), []).append(own)
        return list(groups.values())

    @cached_property
    def _later(self) -> list[list[FacilityCapacity]]:
        """The other facilities that fill, in groups of those that do so at the same time."""
        groups: dict[str, list[FacilityCapacity]] = {}
        for own in self.result.facilities:
            if own.full_at and not own.is_bottleneck:
                groups.setdefault(self._when(own.factor), []).append(own)
        return list(groups.values())

    @property
    def _last_year(self) -> int:
        return self.result.design_day.day.year + self.result.years

    def _names(self, facilities: Sequence[FacilityCapacity]) -> str:
        return capacity_tables.names(self.result, facilities)

    def _answer(self) -> str:
        capacity = self.result
        name = self.study.terminal.name
        if not any(own.peak_60_min for own in capacity.facilities):
            return f"No passenger comes to {name} on the day that was simulated, so nothing is full."
        if not (first := capacity.bottleneck):
            return f"Nothing at {name} is full, even with {MOST_FOR_BOTTLENECK:g} times today's passengers."
        factor = first[0].factor
        if not factor:
            opening = f"{name} is full already, even with {LEAST_GROWTH:.0%} of today's passengers"
        elif factor < 1:
            opening = f"{name} is full already, and can take only {share(factor)} of today's passengers"
        elif capacity.growth is None:
            opening = f"{name} has room for {share(factor - 1)} more passengers"
        else:
            when = f"is full in {calendar_year(capacity, factor)}"
            if capacity.full_in_year(factor) is None:
                when = f"has room beyond {self._last_year}"
            opening = f"At {100 * capacity.growth:g}% growth a year, {name} {when}"
        if len(self._groups) > 1:
            return f"{opening}: the first bottlenecks are {self._names(first)}."
        place = f"{'at ' if len(first) > 1 else ''}{self._names(first)}"
        return f"{opening}: the first bottleneck is {place}, {_trouble(first)}."

    def _key_figures(self) -> Iterator[KeyFigure]:
        capacity = self.result
        first = capacity.bottleneck[:1]
        for own in first:
            if capacity.growth and own.factor >= 1:
                yield self._year_figure("The year in which the terminal is full", own)
            yield _room("the terminal", own)
        shown = max(self._groups[0] if first else capacity.facilities, key=lambda own: own.peak_60_min)
        busiest = f", from {shown.peak_start:%H:%M}" if shown.peak_60_min else ""
        yield KeyFigure(
            label=f"Passengers an hour that {self._names([shown])} can take",
            value=about(shown.limit_60_min),
            comparison=f"against {about(shown.peak_60_min)} in today's busiest hour{busiest}",
        )
        for own, *_ in self._later[:1]:
            place = f"the next bottleneck, {self._names([own])},"
            has_year = capacity.growth and own.factor >= 1
            yield (
                self._year_figure(f"The year in which {place} is full", own)
                if has_year
                else _room(place, own)
            )

    def _year_figure(self, label: str, own: FacilityCapacity) -> KeyFigure:
        year = calendar_year(self.result, own.factor).capitalize()
        return KeyFigure(label=label, value=year, range=years_between(self.result, own))

    def _design_figures(self) -> Iterator[KeyFigure]:
        day = self.result.design_day
        yield KeyFigure(label="Passengers on the day that was simulated", value=about(day.passengers))
        yield KeyFigure(label="Passengers on its busiest hour's flights", value=about(day.hour_passengers))

    def _label(self, factor: float) -> str:
        has_year = factor >= 1 and self.result.full_in_year(factor) is not None
        return calendar_year(self.result, factor) if has_year else _traffic(factor)

    def _simulated(self) -> str:
        times = counted(self.result.settings["replications"], "time")
        opening = f"A busy day was simulated up to {times} at each level of traffic"
        if any(low < high for low, high in (own.factor_range for own in self.result.facilities)):
            return f"{opening}, and a range shows how far chance is likely to move a figure."
        return f"{opening}, which gave no range, so other simulations may differ."

    def _actions(self) -> Iterator[str]:
        capacity = self.result
        if not capacity.bottleneck:
            yield "Nothing needs to be enlarged."
            return
        if capacity.growth is not None and capacity.full_in_year(capacity.bottleneck[0].factor) is None:
            yield f"Nothing needs to be enlarged up to {self._last_year}, if traffic grows at that rate."
            return
        for group in self._groups[:MOST_NAMED]:
            yield f"{self._remedy(group)} {self._deadline(group[0].factor)}."
        for group in self._later[:1]:
            yield f"Also enlarge {self._names(group)} {self._deadline(group[0].factor)}."

    def _remedy(self, group: Sequence[FacilityCapacity]) -> str:
        terminal = self.study.terminal
        own = group[0]
        place = self._names(group)
        if _is_closed(group):
            return f"Open {place}"
        if own.runs_out_of_space:
            return f"Find more floor space at {place}"
        if terminal.is_belt(own.facility.kind):
            return f"Add belts or deliver bags sooner at {place}"
        if own.facility.kind == GATE:
            return f"Board faster or for longer at {place}"
        return f"Add {unit_of(terminal, own.facility.kind)}s or speed up the service at {place}"

    def _deadline(self, factor: float) -> str:
        if factor < 1:
            return "now"
        if self.result.full_in_year(factor) is None:
            return f"before traffic has grown by {share(factor - 1)}"
        return f"before {calendar_year(self.result, factor)}"

    def _caveats(self) -> Iterator[str]:
        day = self.result.design_day
        yield (
            "Growth is taken to be more passengers on the same flights, with every desk and lane open. New "
            "flights in quiet hours would fill the terminal later."
        )
        if day.busier_days:
            yield (
                f"Of the schedule's {len(day.by_day):,} days, {day.busier_days:,} "
                f"{'is' if day.busier_days == 1 else 'are'} busier than the one that was simulated, and on "
                "such days the targets may be missed sooner."
            )
        yield trust.of_ranges(self.result.preferences, has_varied_days=False)

    def _other_growth(self) -> str:
        """Says in which year a slower or a faster growth would reach the traffic that fills the terminal."""
        capacity = self.result
        if not capacity.growth or not capacity.bottleneck or capacity.bottleneck[0].factor < 1:
            return ""
        parts = []
        for growth in (capacity.growth - GROWTH_STEP, capacity.growth + GROWTH_STEP):
            if growth > GROWTH_STEP / 10:
                years = math.floor(math.log(capacity.bottleneck[0].factor) / math.log1p(growth)) + 1
                parts.append(f"in {capacity.design_day.day.year + years} at {100 * growth:g}% growth a year")
        return f"The terminal would be full {listed(parts)}."

    def _close_rivals(self) -> str:
        if not (first := self.result.bottleneck):
            return ""
        others = [own for own in self.result.facilities if not own.is_bottleneck and not own.is_shielded]
        if not (close := [own for own in others if own.factor_range[0] < first[0].factor_range[1]]):
            return ""
        rivals = self._names(close)
        return f"The simulations cannot tell whether {rivals} would fill before {self._names(first)}."

    def _cause(self, group: Sequence[FacilityCapacity]) -> str:
        """Says what runs out at one bottleneck."""
        own = group[0]
        if _is_closed(group):
            pronoun = "them" if len(group) > 1 else "it"
            return f"Passengers who need {self._names(group)} find {pronoun} closed."
        names = named(self.result, [own.facility.id, *own.shares_with])
        if own.shares_with:
            choice = f"Passengers choose between {names}, so they fill together."
            return f"{choice} Once they do, {self._shortage(own)}."
        return f"Once {names} is full, {self._shortage(own)}."

    def _shortage(self, own: FacilityCapacity) -> str:
        terminal = self.study.terminal
        standard = terminal.standard(own.facility.kind)
        if own.runs_out_of_space and standard.m2_per_person:
            return f"each person there has less than {standard.m2_per_person[0]:g} m² {_moment(own)}"
        target = in_minutes(target_wait_s(terminal, own.facility.kind) / 60)
        return f"fewer than {100 * standard.target_share:g}% wait at most {target} {_moment(own)}"

    def _next_to_fill(self) -> str:
        capacity = self.result
        if not self._later:
            has_others = capacity.bottleneck and len(capacity.facilities) > len(capacity.bottleneck)
            most = f"{share(capacity.most_growth - 1)} more passengers"
            return f"Everything else has room for at least {most}." if has_others else ""
        parts = [f"{self._names(group)} {self._when(group[0].factor)}" for group in self._later[:MOST_NAMED]]
        return f"The next to fill {'is' if sum(map(len, self._later)) == 1 else 'are'} {'; '.join(parts)}."

    def _shielded(self) -> str:
        """Says why a facility is listed at the same traffic as the one before it, and yet after that one."""
        shielded = [own for own in self.result.facilities if own.is_shielded and own.factor]
        if not shielded:
            return ""
        return (
            f"An earlier bottleneck holds passengers back from {self._names(shielded)}, which would be full "
            "as soon as that bottleneck is removed."
        )

    def _when(self, factor: float) -> str:
        if factor < 1:
            return "(full already)"
        if self.result.full_in_year(factor) is None:
            return f"at {share(factor - 1)} more passengers"
        return f"in {calendar_year(self.result, factor)}"


def _room(place: str, own: FacilityCapacity) -> KeyFigure:
    if own.factor < 1:
        label = f"The share of today's passengers that {place} can take"
        return KeyFigure(
            label=label, value=_traffic(own.factor), range=between(*map(share, own.factor_range))
        )
    spread = between(*(share(factor - 1) for factor in own.factor_range))
    return KeyFigure(label=f"The growth that {place} has room for", value=share(own.factor - 1), range=spread)


def _traffic(factor: float) -> str:
    return share(factor) if factor else f"Under {LEAST_GROWTH:.0%}"


def _is_closed(group: Sequence[FacilityCapacity]) -> bool:
    return not any(own.servers for own in group)


def _trouble(group: Sequence[FacilityCapacity]) -> str:
    if _is_closed(group):
        return "which passengers find closed"
    trouble = "the floor space runs out" if group[0].runs_out_of_space else "the waits get too long"
    return f"where {trouble} {_moment(group[0])}"


def _moment(own: FacilityCapacity) -> str:
    if own.shortage is Shortage.WAITS_OVER_THE_DAY:
        return "over the whole day"
    return f"at {own.full_at:%H:%M}" if own.runs_out_of_space else f"in the hour from {own.full_at:%H:%M}"


REPORT = CapacityReport
