"""One pass over the visits, which adds up the time spent at each facility in each interval."""

from typing import NamedTuple

import numpy as np

from terminal_sim.engine.state import NEVER, NOBODY
from terminal_sim.jit import Records, entry, rule, unsigned
from terminal_sim.metrics.binning import Bins, interval_at
from terminal_sim.metrics.packing import NONE


class QueueSums(NamedTuple):
    """Matrices by [hour, facility]."""

    stays: np.ndarray
    stayed_s: np.ndarray
    """These two count in the hour in which the service began, and the others in each that they touch."""
    queued_s: np.ndarray
    serving_s: np.ndarray
    spilled_s: np.ndarray
    """By quarter of an hour: queued outside the facility's own area, because that was full or shut."""


@entry
def tally_queues(
    visits: Records, facilities: Records, hours: Bins, quarters: Bins, now_s: float, sums: QueueSums
) -> None:
    for visit in visits:
        facility = visit.facility
        if visit.served_s < NEVER and visit.left_s < NEVER and visit.started_s >= hours.start_s:
            hour = unsigned(interval_at(hours, visit.started_s))
            sums.stays[hour, unsigned(facility)] += visit.size
            sums.stayed_s[hour, unsigned(facility)] += visit.size * (visit.left_s - visit.started_s)
        left_s = min(visit.left_s, now_s)
        servers = 1 if facilities[unsigned(facility)].stop_kind == NONE else visit.size
        _spread(sums.queued_s, hours, facility, visit.size, visit.joined_s, min(visit.started_s, left_s))
        _spread(sums.serving_s, hours, facility, servers, visit.started_s, min(visit.served_s, left_s))
        if visit.joined_s < visit.entered_s:
            spilled_until_s = min(visit.entered_s, left_s)
            _spread(sums.spilled_s, quarters, facility, visit.size, visit.joined_s, spilled_until_s)


@entry
def tally_belts(flights: Records, hours: Bins, now_s: float, serving_s: np.ndarray) -> None:
    """Adds the time for which belts deliver bags."""
    for flight in flights:
        if flight.belt != NOBODY:
            end_s = min(flight.last_bag_s, now_s)
            _spread(serving_s, hours, flight.belt, 1, flight.first_bag_s, end_s)


@rule
def _spread(sums_s: np.ndarray, bins: Bins, facility: int, times: int, start_s: float, end_s: float) -> None:
    """Adds a span of time, so many times, to the intervals that it lies in."""
    start_s = max(start_s, bins.start_s)
    end_s = min(end_s, bins.start_s + bins.size * bins.step_s)
    if start_s >= end_s:
        return
    for interval in range(interval_at(bins, start_s), bins.size):
        until_s = min(end_s, bins.start_s + (interval + 1) * bins.step_s)
        sums_s[unsigned(interval), unsigned(facility)] += times * (until_s - start_s)
        if until_s == end_s:
            return
        start_s = until_s
