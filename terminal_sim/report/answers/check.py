"""The report of a check: what was understood of a study's files."""

from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import cached_property
from typing import Any

import numpy as np

from calibration.storage.writing import Content
from terminal_sim.domain.clock import local_time
from terminal_sim.domain.flights import Flight
from terminal_sim.domain.study import Study
from terminal_sim.planning.check import Checked
from terminal_sim.report import basis
from terminal_sim.report.basis import Row
from terminal_sim.report.document import Picture, Report, Section, Shade
from terminal_sim.report.executive_summary import ExecutiveSummary, KeyFigure, first_few
from terminal_sim.report.floor_plan.drawing import ROLES, floor_plan, role_of
from terminal_sim.report.floor_plan.shaded import shaded_plan
from terminal_sim.report.markup import data_address
from terminal_sim.report.places import facilities_in, unit_of
from terminal_sim.report.summary import fingerprints_of
from terminal_sim.report.words import about, clock_of, counted, days_in_words, listed, percent


class CheckReport(Report[Checked]):
    title = "What was understood"

    @property
    def study(self) -> Study:
        return self.result.study

    def summarise(self) -> ExecutiveSummary:
        study = self.study
        notes = len(self.result.notices)
        times = [local_time(flight.scheduled_s, study.terminal.timezone) for flight in self._flights]
        days = days_in_words(min(times).date(), max(times).date())
        return ExecutiveSummary(
            question="Were the files read as they were meant?",
            answer=(
                f"The files describe {counted(len(study.terminal.areas), 'area')} and "
                f"{counted(len(times), 'flight')} for {days}, and were read "
                f"{f'with {counted(notes, "note")} to look at' if notes else 'with nothing to remark'}."
            ),
            key_figures=first_few(self._key_figures()),
            confidence="Nothing is simulated yet. The passengers follow from the seats and load factors.",
            actions=tuple(self._actions()),
            caveats=(
                "A check finds what cannot be read or does not fit together. It cannot tell whether a figure "
                "in the files is true. The appendix marks each input as measured or assumed.",
            ),
        )

    def picture(self) -> Picture:
        terminal = self.study.terminal
        legend = {name: Shade(name, role.shade) for name, role in ROLES.items()}
        shades = []
        remarks = []
        for area in terminal.area_index:
            own = facilities_in(terminal, area)
            shades.append(legend[role_of(terminal, own)])
            sizes = [counted(facility.servers, unit_of(terminal, facility.kind)) for facility in own]
            remarks.append(listed(sizes) if sizes else "")
        return shaded_plan(terminal, shades, remarks, list(legend.values()), "The areas, by their use.")

    def details(self) -> list[Section]:
        terminal = self.study.terminal
        links = None
        if any(area.outline for area in terminal.areas):  # a plan to scale has no room for them
            links = Picture(data_address(self._floor_plan), "The links on which passengers can walk.")
        return [
            Section("The links", pictures=[links]),
            Section("All that was read", listing=self.result.lines),
        ]

    def basis(self) -> list[Row]:
        return basis.with_common_rows(self.study, basis.of_counts(self.result.observed))

    def figures(self) -> dict[str, Any]:
        return {"inputs": fingerprints_of(self.result.observed)}

    def other_files(self) -> Mapping[str, Content]:
        return {"plan.svg": self._floor_plan}

    @cached_property
    def _floor_plan(self) -> bytes:
        return floor_plan(self.study.terminal)

    @cached_property
    def _flights(self) -> list[Flight]:
        return [flight for flight in self.study.flights if self.study.is_in_period(flight)]

    def _key_figures(self) -> Iterator[KeyFigure]:
        study = self.study
        flights = self._flights
        arrivals = sum(flight.is_arrival for flight in flights)
        directions = f"{counted(len(flights) - arrivals, 'departure')} and {counted(arrivals, 'arrival')}"
        yield KeyFigure(label="Flights", value=f"{len(flights):,}", comparison=directions if arrivals else "")
        seats = f"on {counted(sum(flight.seats for flight in flights), 'seat')}"
        yield KeyFigure(
            label="Passengers expected", value=about(study.assumed_passengers(flights)), comparison=seats
        )
        by_hour = Counter[datetime]()
        for flight in flights:
            hour = local_time(flight.scheduled_s, study.terminal.timezone).replace(minute=0, second=0)
            by_hour[hour] += flight.seats
        [(busiest, most)] = by_hour.most_common(1)
        label = f"Seats in the busiest hour, from {busiest:{clock_of(study.time_bins(60))}}"
        yield KeyFigure(label=label, value=f"{most:,}")
        if observed := self.result.observed:
            values = np.concatenate([counts.values[~counts.closed] for counts in observed])
            areas = {area for counts in observed for area in counts.areas}
            gaps = f"with {percent(np.isnan(values).mean())} of the readings missing"
            yield KeyFigure(label="Areas with counts", value=f"{len(areas):,}", comparison=gaps)

    def _actions(self) -> Iterator[str]:
        yield "Compare the plan and these figures with what you know, and correct the files if they differ."
        if self.result.notices:
            yield "Read each note below. It says what was skipped or assumed."
        yield (
            "Then calibrate on these counts."
            if self.result.observed
            else "Then run the study, or ask a what-if."
        )


REPORT = CheckReport
