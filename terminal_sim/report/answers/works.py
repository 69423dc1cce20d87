"""The best weeks for some works, as sentences, tables and pictures."""

from collections.abc import Mapping
from datetime import date
from typing import Any

import pandas as pd

from terminal_sim.domain.parts import DESK_KINDS, GATE, RECLAIM
from terminal_sim.planning.works.relief import Relief
from terminal_sim.planning.works.works import CONTENDERS, CONTENDERS_TIMES, Works
from terminal_sim.report import works_plots
from terminal_sim.report.presentation import Picture, Presentation, Section
from terminal_sim.report.words import WHOLE_PERSON, ReportTable, counted, day_in_words, listed, signed

MOST_NAMED, MOST_ROWS = 4, 60
NOUNS = {"security": "lane", "transfer-security": "lane", GATE: "gate", RECLAIM: "belt", "kiosk": "kiosk"}


class WorksPresentation(Presentation[Works]):
    title = "The best weeks for the works"

    def findings(self) -> list[str]:
        return [text for text in (self._verdict(), self._other_starts(), self._worst_day()) if text]

    def sections(self) -> list[Section]:
        return [self._by_start(), *([self._relief()] if self.answer.reliefs else [])]

    def tables(self) -> Mapping[str, pd.DataFrame]:
        answer = self.answer
        tables = {
            "works": answer.ranking,
            "phases": answer.phases,
            "days": answer.days,
            "relief": answer.relief,
        }
        return {name: _with_dates_as_text(table) for name, table in tables.items()}

    def figures(self) -> dict[str, Any]:
        best = self.answer.ranking.iloc[0]
        return {
            "best_start": str(best["start"]),
            "passengers_over_target": float(best["passengers_over_target"]),
            "missed": float(best["missed"]),
            "as_good": list(map(str, self.answer.as_good)),
        }

    def _verdict(self) -> str:
        ranking = self.answer.ranking
        best = ranking.iloc[0]
        start = day_in_words(best["start"])
        if len(ranking) == 1:
            opening = f"The works can start only on {start}"
        elif ranking["passengers_over_target"].abs().max() < WHOLE_PERSON:
            opening = f"The works do no harm whenever they start, and the start that ranks first is {start}"
        else:
            opening = f"The works hurt least if they start on {start}"
        spans = [
            f"{f'{phase.scenario} ' if len(self.answer.scenarios) > 1 else ''}"
            f"from {_short(phase.start)} to {_short(phase.last_day)}"
            for phase in self._phases_of(1).itertuples()
        ]
        harm = _harm(best["passengers_over_target"], best["missed"])
        return f"{opening}. They then run {listed(spans)}. Compared with the same days without works, {harm}."

    def _other_starts(self) -> str:
        answer = self.answer
        ranking = answer.ranking
        if len(ranking) == 1 or ranking["passengers_over_target"].abs().max() < WHOLE_PERSON:
            return ""
        best, worst = ranking.iloc[0], ranking.iloc[-1]
        if len(answer.as_good) == len(ranking) - 1:
            return "The simulations cannot tell any other start from it, so choose on other grounds."
        harm = _harm(worst["passengers_over_target"], worst["missed"])
        sentences = [f"The worst of the {len(ranking):,} starts is {_short(worst['start'])}, when {harm}."]
        if answer.as_good:
            named = list(map(_short, answer.as_good[:MOST_NAMED]))
            if others := len(answer.as_good) - len(named):
                named.append(counted(others, "other day"))
            sentences.append(f"A start on {listed(named, 'or')} cannot be told from the best.")
        safest = ranking.loc[ranking["missed"].idxmin()]
        if best["missed"] - safest["missed"] >= max(5, 0.25 * abs(best["missed"])):
            saved = best["missed"] - safest["missed"]
            sentences.append(
                f"With a start on {_short(safest['start'])}, {saved:,.0f} fewer miss their flight."
            )
        return " ".join(sentences)

    def _worst_day(self) -> str:
        if not (reliefs := self.answer.reliefs):
            return ""
        day = reliefs[0].day
        row = self.answer.days.query("is_chosen").set_index("date").loc[day]
        where = f", above all at {row['worst_facility']}" if row["worst_facility"] else ""
        opening = (
            f"The worst day of the works is {day_in_words(day)}, with "
            f"{counted(round(row['passengers_over_target']), 'more passenger')} over the target{where}."
        )
        tried = [own for own in reliefs if own.day == day]
        if tried[0].over_target_before < 1:
            return f"{opening} That harm is rare, and did not recur when the day was simulated again."
        helping = [own for own in tried if own.over_target_before - max(0, own.over_target) >= 1]
        if not helping:
            return f"{opening} None of the measures that were tried relieves it."
        chosen = next(
            (own for own in helping if own.is_enough), min(helping, key=lambda own: own.over_target)
        )
        share = min(1, 1 - chosen.over_target / chosen.over_target_before)
        return f"{opening} {_measure(chosen)} {_hours(chosen)} takes away {share:.0%} of that day's harm."

    def _phases_of(self, rank: int) -> pd.DataFrame:
        return self.answer.phases[self.answer.phases["rank"] == rank]

    def _by_start(self) -> Section:
        answer = self.answer
        replications = answer.settings["replications"]
        paragraph = (
            f"Each day was simulated {replications} times with the works and without them, with the same "
            f"passengers in both, and the days of the {CONTENDERS} best starts "
            f"{CONTENDERS_TIMES * replications} times. The figures are the differences. A passenger is over "
            "the target if they wait longer than it at any desk, lane, gate or belt, or miss their flight."
        )
        if answer.barred:
            paragraph += f" No works fall on the {counted(len(answer.barred), 'blackout day')}."
        if len(answer.ranking) > MOST_ROWS:
            paragraph += f" The table has the {MOST_ROWS} best starts, and works.csv has all."
        rows = []
        for rank, own in enumerate(answer.ranking.head(MOST_ROWS).itertuples(), 1):
            spans = [f"{_short(p.start)} to {_short(p.last_day)}" for p in self._phases_of(rank).itertuples()]
            remark = (
                "The best"
                if rank == 1
                else "Not ruled out by its simulations"
                if own.start in answer.as_good
                else ""
            )
            rows.append(
                ["; ".join(spans), remark, signed(own.passengers_over_target, 0), signed(own.missed, 0)]
            )
        table = ReportTable(["Works", "", "Passengers over the target", "Missed flights"], rows, 2)
        picture = Picture(works_plots.harm_by_day(answer), "The harm that the works would do on each day")
        return Section("Every possible start", [paragraph], [picture], [table])

    def _relief(self) -> Section:
        paragraph = (
            "Each measure was simulated on its own, on the worst days of the best start. These simulations "
            "had new passengers, so the harm without a measure differs from that above. Further lanes or "
            "desks come on top of those that the works leave open, so they may have to be temporary ones."
        )
        headers = ["Day", "Measure", "Over the target without it", "With it", "Missed without it", "With it"]
        rows = [
            [
                _short(own.day),
                f"{_measure(own)} {_hours(own)}",
                *(
                    signed(n, 0)
                    for n in (own.over_target_before, own.over_target, own.missed_before, own.missed)
                ),
            ]
            for own in self.answer.reliefs
        ]
        return Section(
            "What would relieve the worst days", [paragraph], tables=[ReportTable(headers, rows, 2)]
        )


def _harm(over_target: float, missed: float) -> str:
    if not round(over_target) and not round(missed):
        return "no more passengers are over the target or miss their flight"
    one = abs(round(over_target)) == 1
    waiting = f"{_more(over_target)} {'passenger is' if one else 'passengers are'} over the target"
    return f"{waiting}, and {_more(missed)} {'misses' if abs(round(missed)) == 1 else 'miss'} their flight"


def _more(passengers: float) -> str:
    if not round(passengers):
        return "no more"
    return f"{abs(passengers):,.0f} {'more' if passengers > 0 else 'fewer'}"


def _measure(relief: Relief) -> str:
    if relief.measure == "pause" or not relief.facility:
        return "Pausing the works"
    kind = relief.facility.kind
    noun = NOUNS.get(kind, "desk" if kind in DESK_KINDS else "position")
    if relief.measure == "open all":
        return f"Opening every {kind} {noun} that the works leave".replace(f"{noun} {noun}", noun)
    return f"Opening {counted(relief.servers, f'more {noun}')} at {relief.facility.id}"


def _hours(relief: Relief) -> str:
    return f"from {relief.start:%H:%M} to {relief.end:%H:%M}".replace("to 00:00", "to 24:00")


def _short(day: date) -> str:
    return f"{day.day} {day:%B}"


def _with_dates_as_text(table: pd.DataFrame) -> pd.DataFrame:
    return table.astype({name: str for name in ("start", "last_day", "date") if name in table})


PRESENTATION = WorksPresentation
