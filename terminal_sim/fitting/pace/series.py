"""The counted waits that can tell a facility's pace."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from terminal_sim.domain.clock import midnight_s
from terminal_sim.domain.counts import Counts
from terminal_sim.domain.parts import Facility
from terminal_sim.domain.study import Study
from terminal_sim.fitting.four_week_mean import split

LEAST_READINGS = 10
MOST_PASSENGERS = 1_500_000
"""The fit uses the latest days that together bring so many."""


class WaitSeries(NamedTuple):
    """One area's waits, and the facilities of unknown pace in it."""

    area: str
    counts: Counts
    facilities: tuple[Facility, ...]

    @property
    def values(self) -> np.ndarray:
        return self.counts.values[self.counts.areas.index(self.area)]


def wait_series(study: Study, observed: Sequence[Counts]) -> list[WaitSeries]:
    """Returns for each facility of unknown pace the waits of the innermost counted area around it."""
    terminal = study.terminal
    unknown = [facility for facility in terminal.facilities if facility.fit_pace]
    waits = [counts for counts in observed if counts.measure == "wait"] if unknown else []
    counted = {
        area: counts
        for counts in _latest(study, waits)
        for area, values in zip(counts.areas, counts.values, strict=True)
        if np.count_nonzero(~np.isnan(values)) >= LEAST_READINGS
    }
    by_area: dict[str, list[Facility]] = {}
    for facility in unknown:
        if area := next((area for area in terminal.enclosing(facility.area) if area in counted), None):
            by_area.setdefault(area, []).append(facility)
    return [WaitSeries(area, counted[area], tuple(facilities)) for area, facilities in by_area.items()]


def _latest(study: Study, waits: Sequence[Counts]) -> list[Counts]:
    if not waits:
        return []
    end_s = max(counts.bins.end_s for counts in waits)
    flights = [flight for flight in reversed(study.by_time) if flight.scheduled_s < end_s]
    so_far = np.cumsum([flight.booked(study.terminal.demand.load_factor) for flight in flights])
    if not len(flights) or so_far[-1] <= MOST_PASSENGERS:
        return list(waits)
    first_day = flights[np.searchsorted(so_far, MOST_PASSENGERS)].scheduled.date()
    parts = (split(counts, midnight_s(first_day, study.terminal.timezone))[1] for counts in waits)
    return [part for part in parts if part]
