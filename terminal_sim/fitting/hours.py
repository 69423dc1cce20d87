"""Which hours a search simulates: those that can teach it the most.

One run with the default assumptions shows which situations each hour holds: how many passengers meet each
length of queue at each desk, lane and gate, and how many find one shut. A situation teaches less each time
that it comes again. So a closure or a long queue counts for more than another ordinary hour.

Quiet hours are cheap, and full of closures, so they could win every time. But planners ask about the peaks.
So if the first stretch has no peak, the second must have one.

The counts themselves have no say. Choosing by them would favour the hours in which chance made queues long.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from terminal_sim.behaviour.prior import prior_mean
from terminal_sim.domain.clock import TimeBins
from terminal_sim.domain.counts import Counts
from terminal_sim.domain.demand import ZoneDemand
from terminal_sim.domain.parts import STOP_KINDS
from terminal_sim.domain.study import Study
from terminal_sim.engine.simulator import Simulator
from terminal_sim.engine.state import World
from terminal_sim.metrics.measures import Measures, Meter, measure_run

WAIT_LEVELS_MIN = (0.5, 2, 5, 10, 20)
FAMILIAR = 100
"""After so many passengers in one situation, further ones teach less and less."""
UNCOUNTED_WEIGHT = 0.2
"""Of a situation at a kind of facility that no sensor watches. It shows only further on."""
PEAK_SHARE = 2 / 3
"""An hour is a peak if it brings at least this share of the passengers of the busiest."""
MOST_PASSENGERS, LEAST_HOURS = 4000, 3
"""A stretch has at most so many passengers, unless it would then have fewer hours."""

type Span = tuple[float, float]


def choose_hours(
    study: Study, observed: Sequence[Counts], demand: Mapping[str, ZoneDemand], days: int, seed: int
) -> list[Span]:
    """Returns at most one stretch of time on each of so many days, in the order of time."""
    counted = study.during((counts.bins.start_s, counts.bins.end_s) for counts in observed)
    hours = counted.time_bins(60)
    simulator = Simulator(counted, fitted_demand=demand)
    arrivals = np.zeros(hours.size)

    def chunks() -> Iterator[World]:
        for chunk in simulator.in_chunks(prior_mean(simulator.actions), seed):
            edges_s = np.append(hours.starts_s, hours.end_s)
            arrivals[:] += np.histogram(chunk.passengers["arrival_s"], edges_s)[0]
            yield chunk

    (measures,) = measure_run([Meter(counted, hours)], chunks())
    situations, weights = _situations(counted, measures, observed)
    counted_share = _counted_share(hours, observed)
    situations *= counted_share[:, None]
    stretches = _stretches(hours, arrivals, counted_share > 0)
    chosen: list[Span] = []
    met = np.zeros(len(weights))
    counted_arrivals = arrivals * counted_share
    is_peak = counted_arrivals >= PEAK_SHARE * counted_arrivals.max()
    lacks_peak = True
    while stretches and len(chosen) < days:
        totals = met + np.array([situations[stretch].sum(axis=0) for stretch in stretches])
        teaching = (np.log1p(totals / FAMILIAR) @ weights).round(6)
        has_peak = np.array([is_peak[stretch].any() for stretch in stretches])
        if chosen and lacks_peak and has_peak.any():
            teaching[~has_peak] = -np.inf
        best = int(teaching.argmax())  # of equals the earlier
        if chosen and (totals[best] == met).all():
            break
        met = totals[best]
        lacks_peak = lacks_peak and not has_peak[best]
        first, end = stretches[best].start, stretches[best].stop
        chosen.append((hours.start_s + 3600 * first, hours.start_s + 3600 * end))
        stretches = [stretch for stretch in stretches if hours.days[stretch.start] != hours.days[first]]
    return sorted(chosen)


def _situations(
    study: Study, measures: Measures, observed: Sequence[Counts]
) -> tuple[np.ndarray, np.ndarray]:
    """Returns the passengers by [hour, situation], and each situation's weight."""
    terminal = study.terminal
    counted_areas = {area for counts in observed for area in counts.areas}
    columns = []
    weights: list[float] = []
    for kind in dict.fromkeys(facility.kind for facility in terminal.facilities):
        areas = {facility.area for facility in terminal.facilities if facility.kind == kind}
        rows = sorted(terminal.area_index[area] for area in areas)
        of_kind = measures.waiters[rows].sum(axis=0)
        for row in rows:
            waiters = measures.waiters[row]
            levels = np.digitize(measures.wait[row], WAIT_LEVELS_MIN)
            columns += [np.where(levels == level, waiters, 0) for level in range(len(WAIT_LEVELS_MIN) + 1)]
            if kind not in STOP_KINDS:
                columns.append(np.where(waiters == 0, of_kind, 0))
        weights += [1 if areas & counted_areas else UNCOUNTED_WEIGHT] * (len(columns) - len(weights))
    return np.array(columns).T, np.array(weights)


def _counted_share(hours: TimeBins, observed: Sequence[Counts]) -> np.ndarray:
    """Returns by hour the share of the sensors that have a reading. One whose facility is shut has one."""
    shares = []
    for counts in observed:
        is_known = ~np.isnan(counts.known)
        before = np.pad(is_known.cumsum(axis=1), ((0, 0), (1, 0)))
        starts_s = counts.bins.starts_s
        first = np.searchsorted(starts_s + counts.bins.step_s, hours.starts_s, side="right")
        end = np.searchsorted(starts_s, hours.starts_s + 3600)
        shares.append((before[:, end] > before[:, first]).mean(axis=0))
    return np.mean(shares, axis=0)


def _stretches(hours: TimeBins, arrivals: np.ndarray, is_counted: np.ndarray) -> list[slice]:
    """Returns from each hour the longest stretch that is cheap enough, within one day's counts."""
    found = []
    for day in np.unique(hours.days[is_counted]):
        own = np.flatnonzero((hours.days == day) & is_counted)
        for first in own:
            so_far = arrivals[first : own[-1] + 1].cumsum()
            affordable = int(np.count_nonzero(so_far <= MOST_PASSENGERS))
            end = min(first + max(LEAST_HOURS, affordable), own[-1] + 1)
            found.append(slice(int(first), int(end)))
            if end == own[-1] + 1:
                break
    return found
