"""A terminal's capacity, as sentences, tables and pictures."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from terminal_sim.domain.clock import local_time
from terminal_sim.planning.capacity.capacity import Capacity, FacilityCapacity
from terminal_sim.planning.capacity.growth import LEAST_GROWTH, MOST_FOR_BOTTLENECK
from terminal_sim.planning.capacity.loads import places_at, target_wait_s
from terminal_sim.planning.capacity.strain import Shortage
from terminal_sim.report import capacity_plots
from terminal_sim.report.presentation import Picture, Presentation, Section
from terminal_sim.report.words import ReportTable, counted, day_in_words, listed, shown

MOST_NAMED, MOST_PANELS, MOST_BARS = 5, 6, 40


class CapacityPresentation(Presentation[Capacity]):
    title = "Capacity"

    def findings(self) -> list[str]:
        next_to_fill = " ".join(filter(None, [self._next_to_fill(), self._shielded()]))
        return [text for text in (self._verdict(), next_to_fill, self._doubt(), self._basis()) if text]

    def sections(self) -> list[Section]:
        return [self._when_full(), self._limits(), self._design_day()]

    def tables(self) -> Mapping[str, pd.DataFrame]:
        by_day = self.answer.design_day.by_day
        days = pd.DataFrame({"date": map(str, by_day), "passengers": map(round, by_day.values())})
        return {"capacity": self.answer.limits, "until_full": self.answer.until_full, "days": days}

    def figures(self) -> dict[str, Any]:
        answer = self.answer
        first = answer.bottleneck
        zone = answer.study.terminal.timezone
        return {
            "design_day": str(answer.design_day.day),
            "design_day_passengers": round(answer.design_day.passengers),
            "design_hour_start": f"{local_time(answer.design_day.hour_start_s, zone):%H:%M}",
            "design_hour_passengers": round(answer.design_day.hour_passengers),
            "bottleneck": [own.facility.id for own in first],
            "factor_until_full": first[0].factor if first else None,
            "full_in_year": answer.full_in_year(first[0].factor) if first and answer.growth else None,
        }

    def _verdict(self) -> str:
        answer = self.answer
        name = answer.study.terminal.name
        if not any(own.peak_60_min for own in answer.facilities):
            return f"No passenger comes to {name} on the design day, so nothing is full."
        if not (first := answer.bottleneck):
            return f"Nothing at {name} is full, even with {MOST_FOR_BOTTLENECK:g} times today's passengers."
        factor = first[0].factor
        groups = _by_choice(first)
        where = f"the first bottleneck is {_names(first)}"
        if len(groups) > 1:
            where = f"the first bottlenecks are {_names(first)}"
        if not factor:
            opening = f"{name} is full already, even with {LEAST_GROWTH:.0%} of today's passengers"
        elif factor < 1:
            opening = f"{name} is full already, and can take only {_share(factor)} of today's passengers"
        elif answer.growth is None:
            opening = f"{name} has room for {_share(factor - 1)} more passengers"
        else:
            year = answer.full_in_year(factor)
            when = f"has room beyond {self._year(answer.years)}"
            if year is not None:
                when = f"is full in {self._year(year)}"
            opening = f"At {100 * answer.growth:g}% growth a year, {name} {when}"
            where += f", which can take {_share(factor - 1)} more passengers than today"
        causes = [self._cause(group, is_alone=len(groups) == 1) for group in groups[:MOST_NAMED]]
        return " ".join([f"{opening}: {where}.", *causes])

    def _cause(self, group: Sequence[FacilityCapacity], *, is_alone: bool) -> str:
        """Says what runs out at one bottleneck, which it names unless it is the only one."""
        own = group[0]
        names = _some([own.facility.id, *own.shares_with])
        if not any(other.servers for other in group):
            pronoun = "them" if len(group) > 1 else "it"
            return f"Passengers who need {pronoun if is_alone else _names(group)} find {pronoun} closed."
        if own.shares_with:
            choice = f"Passengers choose between {'them' if is_alone else names}, so they fill together."
            return f"{choice} Once they do, {self._shortage(own)}."
        return f"Once {'it' if is_alone else names} is full, {self._shortage(own)}."

    def _shortage(self, own: FacilityCapacity) -> str:
        terminal = self.answer.study.terminal
        standard = terminal.standard(own.facility.kind)
        if own.runs_out_of_space and standard.m2_per_person:
            return f"each person there has less than {standard.m2_per_person[0]:g} m² at {own.full_at:%H:%M}"
        target_min = target_wait_s(terminal, own.facility.kind) / 60
        when = f"in the hour from {own.full_at:%H:%M}"
        if own.shortage is Shortage.WAITS_OVER_THE_DAY:
            when = "over the whole day"
        return f"fewer than {100 * standard.target_share:g}% wait at most {target_min:g} minutes {when}"

    def _next_to_fill(self) -> str:
        answer = self.answer
        later = [own for own in answer.facilities if own.full_at and not own.is_bottleneck]
        groups: dict[str, list[FacilityCapacity]] = {}
        for own in later:
            groups.setdefault(self._when(own.factor), []).append(own)
        if not groups:
            has_others = answer.bottleneck and len(answer.facilities) > len(answer.bottleneck)
            most = f"{_share(answer.most_growth - 1)} more passengers"
            return f"Everything else has room for at least {most}." if has_others else ""
        named = [f"{_names(group)} {when}" for when, group in groups.items()][:MOST_NAMED]
        return f"The next to fill {'is' if len(later) == 1 else 'are'} {'; '.join(named)}."

    def _doubt(self) -> str:
        """Says how far chance could move the first bottleneck, and what could then fill before it."""
        answer = self.answer
        if not answer.bottleneck:
            return ""
        first = answer.bottleneck[0]
        low, high = first.factor_range
        sentences = []
        if _share(low) != _share(high):
            years = f", which is {self._years_between(low, high)}" if answer.growth else ""
            sentences.append(
                "Queues differ from day to day by chance, so the terminal is probably full somewhere from "
                f"{_share(low)} to {_share(high)} of today's traffic{years}. More simulated days would "
                "narrow that range."
            )
        others = [own for own in answer.facilities if not own.is_bottleneck and not own.is_shielded]
        if close := [own for own in others if own.factor_range[0] < high]:
            sentences.append(
                f"The simulated days cannot tell whether {_names(close)} would fill before "
                f"{_names(answer.bottleneck)}."
            )
        return " ".join(sentences)

    def _years_between(self, low: float, high: float) -> str:
        first, last = self._calendar_year(low), self._calendar_year(high)
        if first != last:
            return f"from {first} to {last}"
        return first if self.answer.full_in_year(low) is None else f"in {first}"

    def _calendar_year(self, factor: float) -> str:
        first_year = self.answer.design_day.day.year
        year = self.answer.full_in_year(factor)
        return f"after {first_year + self.answer.years}" if year is None else str(first_year + year)

    def _shielded(self) -> str:
        """Says why a facility is listed at the same traffic as the one before it, and yet after that one."""
        shielded = [own for own in self.answer.facilities if own.is_shielded and own.factor]
        if not shielded:
            return ""
        return (
            f"An earlier bottleneck holds passengers back from {_names(shielded)}, which would be full as "
            "soon as that bottleneck is removed."
        )

    def _basis(self) -> str:
        day = self.answer.design_day
        start = local_time(day.hour_start_s, self.answer.study.terminal.timezone)
        return (
            f"The design day is {day_in_words(day.day)}, with {day.passengers:,.0f} passengers and every "
            f"desk and lane open{' that the scenario leaves' if self.answer.scenarios else ''}. "
            f"Its design hour, the busiest 60 minutes of flights, begins at {start:%H:%M} and has "
            f"{day.hour_passengers:,.0f} passengers."
        )

    def _when(self, factor: float) -> str:
        if factor < 1:
            return "(full already)"
        year = self.answer.full_in_year(factor)
        return f"at {_share(factor - 1)} more passengers" if year is None else f"in {self._year(year)}"

    def _year(self, year: int) -> str:
        return f"{self.answer.design_day.day.year + year} (year {year})"

    def _when_full(self) -> Section:
        answer = self.answer
        filling = [own for own in answer.facilities if own.full_at][:MOST_BARS]
        headers = ["Facility", "What runs out", "Full at this share of today's traffic", "Worst time"]
        headers += ["Full in"] if answer.growth is not None else []
        paragraphs = [
            "The design day was simulated with more and more passengers on the same flights. A facility is "
            "full when it misses its waiting target in some hour or over the day, or when a gate room or "
            "reclaim hall has too little floor for each person. Whatever is full was then enlarged, so that "
            "its queue does not hide the demand on the facilities behind it. Brackets give the "
            "likely range, for the chance in the simulated days."
        ]
        pictures = []
        if filling:
            drawn = capacity_plots.growth_until_full(answer, filling)
            pictures.append(Picture(drawn, "The traffic at which each facility is full"))
        rows = [self._row_when_full(own)[: len(headers)] for own in answer.facilities]
        return Section("When each facility is full", paragraphs, pictures, [ReportTable(headers, rows, 2)])

    def _row_when_full(self, own: FacilityCapacity) -> list[str]:
        answer = self.answer
        full_in = self._calendar_year(own.factor)
        if not own.full_at:
            return [own.facility.id, "–", f"over {_share(answer.most_growth)}", "–", full_in]
        shortage = "Floor space" if own.runs_out_of_space else "Waiting time"
        if own.shares_with:
            shortage += f", shared with {_some(own.shares_with)}"
        share = _share(own.factor) if own.factor else f"under {LEAST_GROWTH:.0%}"
        share += _interval(*map(_share, own.factor_range))
        full_in += _interval(*map(self._calendar_year, own.factor_range))
        return [own.facility.id, shortage, share, f"{own.full_at:%H:%M}", full_in]

    def _limits(self) -> Section:
        answer = self.answer
        headers = ["Facility", "Open", "Limit, 15 min", "Peak, 15 min", "Limit, 60 min", "Peak, 60 min"]
        rows = []
        for own in answer.facilities:
            figures = own.servers, own.limit_15_min, own.peak_15_min, own.limit_60_min, own.peak_60_min
            rows.append([own.facility.id, *(shown(figure, ",") for figure in (*figures, own.headroom))])
        paragraphs = [
            "The limit for 60 minutes is what a facility can take hour after hour within its target. Where "
            "passengers come in bursts that fill it sooner, the limit is its busiest hour when it is just "
            "full. The limit for 15 minutes is one burst into an empty queue. The headroom is the limit for "
            "60 minutes less today's busiest 60 minutes there. All are in passengers.",
            *self._remarks_on_limits(),
        ]
        used = [own for own in answer.facilities if own.peak_60_min][:MOST_PANELS]
        pictures = []
        if used:
            drawn = capacity_plots.demand_and_limit(answer, used)
            pictures.append(Picture(drawn, "Passengers through the design day, beside each limit"))
        table = ReportTable([*headers, "Headroom"], rows)
        return Section("What each facility can take", paragraphs, pictures, [table])

    def _remarks_on_limits(self) -> list[str]:
        """Returns why a headroom and the simulated day may seem to disagree, where they do."""
        facilities, terminal = self.answer.facilities, self.answer.study.terminal
        remarks = []
        if rooms := [own for own in facilities if math.isfinite(places_at(terminal, own.facility))]:
            remarks.append(f"The limits of {_names(rooms)} also allow for floor space.")
        if belts := [own for own in rooms if terminal.is_belt(own.facility.kind)]:
            remarks.append(
                f"The limit of {_names(belts)} is for flights of today's size. Growth by further flights "
                "would fill the belts when their headroom is used up, which may be sooner than shown above."
            )
        if short := [own for own in facilities if own.headroom < 0 and own.factor >= 1]:
            remarks.append(
                f"The headroom is negative at {_names(short)}, and yet the target is met: the peak is short "
                "enough for the queue to absorb it, or passengers turn to a neighbour."
            )
        if bursts := [own for own in facilities if own.headroom > 0 and own.factor < 1 and own.servers]:
            remarks.append(
                f"The target is missed at {_names(bursts)} in spite of the headroom. An hour's total does "
                "not show a closure, a wait for bags, or the overflow from a neighbour."
            )
        return remarks

    def _design_day(self) -> Section:
        day = self.answer.design_day
        if len(day.by_day) == 1:
            return Section("The design day", ["The period has only one day, so that is the design day."])
        rule = "the period's busiest day, because the period has less than a week of flights"
        if day.is_of_average_week:
            rule = "the second busiest day of an average week in the peak month"
        paragraph = (
            f"The design day, {day_in_words(day.day)}, is {rule}. Of the {len(day.by_day):,} days, it is "
            f"exceeded on {counted(day.busier_days, 'day')}, and its design hour on "
            f"{counted(day.days_with_busier_hour, 'day')}. The busiest day has "
            f"{max(day.by_day.values()):,.0f} passengers, against its {day.passengers:,.0f}."
        )
        picture = Picture(capacity_plots.passengers_by_day(day), "Passengers on each day of the schedule")
        return Section("The design day", [paragraph], [picture])


def _by_choice(facilities: Sequence[FacilityCapacity]) -> list[list[FacilityCapacity]]:
    """Returns the facilities in groups, each of which fills together because passengers choose within it."""
    groups: dict[frozenset[str], list[FacilityCapacity]] = {}
    for own in facilities:
        groups.setdefault(frozenset([own.facility.id, *own.shares_with]), []).append(own)
    return list(groups.values())


def _names(facilities: Sequence[FacilityCapacity]) -> str:
    return _some([own.facility.id for own in facilities])


def _some(names: Sequence[str]) -> str:
    if len(names) > MOST_NAMED + 1:
        names = [*names[:MOST_NAMED], f"{len(names) - MOST_NAMED} more"]
    return listed(names)


def _interval(low: str, high: str) -> str:
    return "" if low == high else f" ({low} to {high})"


def _share(share: float) -> str:
    """Returns a share as a percentage, rounded down so that it never promises too much."""
    return f"{math.floor(round(100 * share, 6)):,}%"


PRESENTATION = CapacityPresentation
