"""Where a scenario makes waits longer, how long they get, and when they are back to normal."""

import numpy as np
import pandas as pd

from calibration.errors import some
from terminal_sim.domain.capacity import capacities
from terminal_sim.domain.parts import GATE
from terminal_sim.domain.steps import at
from terminal_sim.domain.terminal import Terminal
from terminal_sim.metrics.intervals import interval_90
from terminal_sim.planning.run import Run
from terminal_sim.planning.whatif import WhatIf
from terminal_sim.report.words import clock_of, listed

NOTICEABLE_MIN = 1.0
"""A change in a wait of less than this is not called a finding."""
NOTICEABLE_MEAN_MIN = 0.05
"""A mean over the whole period that rises by less would be written as unchanged."""
CALM_S = 3600
"""A wait is back to normal if it then stays so for this long."""
FILED_UNDER = {"leaving": "leaving the queue", "flight": "the flight"}


def wait_changes_min(whatif: WhatIf, name: str) -> pd.DataFrame:
    """Returns by [area with a facility, interval] how much longer the scenario's waits are, where many wait.

    A queue that only moves to another time has not grown. A gate's moves with its flight, so a gate counts
    only if its mean wait changes. Any other counts if its mean wait or its peak does.
    """
    run = whatif.runs[name]
    facilities = run.study.terminal.facilities
    changes = _rises_min(whatif, name).where(run.mean.is_busy, 0)
    means = whatif.figures(name).xs("wait_min", level="measure")
    peaks = whatif.figures(name).xs("peak_wait_min", level="measure")
    has_only_moved = (means.difference < NOTICEABLE_MEAN_MIN) & (peaks.difference < NOTICEABLE_MIN)
    changes.loc[has_only_moved] = changes.loc[has_only_moved].clip(upper=0)
    for area in {f.area for f in facilities} - {f.area for f in facilities if f.kind != GATE}:
        if abs(means.difference[area]) < NOTICEABLE_MIN:
            changes.loc[area] = 0.0
    return changes.loc[list(dict.fromkeys(facility.area for facility in facilities))]


def of_queues(whatif: WhatIf, name: str) -> str:
    """Says where the queues grow, how long the worst one gets, and when it recovers."""
    run = whatif.runs[name]
    changes = wait_changes_min(whatif, name)
    rises = _rises_min(whatif, name)
    worst = changes.max(axis=1).sort_values(ascending=False, kind="stable")
    if not (worse := worst.index[worst >= NOTICEABLE_MIN].tolist()):
        if (rises.loc[changes.index] < NOTICEABLE_MIN).all(axis=None):
            return "On an average day, no queue grows by as much as a minute."
        return (
            "On an average day, waits grow by a minute or more only at times when few passengers come, "
            "or where a queue moves to another time."
        )
    area = worse[0]
    mean = run.mean
    row = mean.areas.index(area)
    peak = int(np.where(changes.loc[area] >= NOTICEABLE_MIN, mean.wait[row], 0).argmax())
    waits = np.array([day.measures.where_known("wait")[row, peak] for day in run.replications])
    low, high = interval_90(waits, mean.wait[row, peak])
    is_longer = rises.loc[area].to_numpy() >= NOTICEABLE_MIN
    where = f"Queues grow at {some(worse, 4)}. " if len(worse) > 1 else ""
    return (
        f"{where}At {area} the {wait_in(run.study.terminal, area)} reaches "
        f"{mean.wait[row, peak]:.1f} minutes ({low:.1f} to {high:.1f}) "
        f"at {mean.bins.starts[peak]:{clock_of(mean.bins)}}, and {_of_recovery(run, row, is_longer, peak)}"
    )


def wait_in(terminal: Terminal, area: str) -> str:
    """Returns the name of an area's wait, which differs from its facilities' if it is reported otherwise."""
    return "reported wait" if _ways_of_reporting(terminal, area) else "wait"


def of_reported_waits(terminal: Terminal) -> str:
    """Says what a reported wait is, in each area with a facility where that is not simply the queue's own."""
    areas_by_ways: dict[str, list[str]] = {}
    for area in dict.fromkeys(facility.area for facility in terminal.facilities):
        if ways := _ways_of_reporting(terminal, area):
            areas_by_ways.setdefault(listed(ways), []).append(area)
    sentences = [f"The reported wait at {some(areas)} {ways}." for ways, areas in areas_by_ways.items()]
    if sentences:
        sentences.append("The waits over time are the reported ones, and all others are the queue's own.")
    return " ".join(sentences)


def _ways_of_reporting(terminal: Terminal, area: str) -> list[str]:
    ways = []
    if terminal.area_setting(area, "waits_include_deboarding"):
        ways.append("includes the time to get off the aircraft")
    if moment := FILED_UNDER.get(terminal.area_setting(area, "waits_filed_under")):
        ways.append(f"is filed under the time of {moment}")
    return ways


def _rises_min(whatif: WhatIf, name: str) -> pd.DataFrame:
    """Returns by [area, interval] the scenario's wait less the baseline's, and 0 where nobody comes."""
    mean = whatif.runs[name].mean
    before = whatif.baseline.mean.widened(mean.areas)
    return pd.DataFrame(np.where(mean.waiters > 0, mean.wait - before.wait, 0), index=mean.areas)


def _is_open(run: Run, area: str) -> np.ndarray:
    """Returns by interval whether any of the area's facilities is open at its start."""
    by_facility = zip(run.study.terminal.facilities, capacities(run.study), strict=True)
    starts_s = run.mean.bins.starts_s
    return np.any(
        [at(servers, starts_s) > 0 for facility, servers in by_facility if facility.area == area], axis=0
    )


def _of_recovery(run: Run, row: int, is_longer: np.ndarray, peak: int) -> str:
    """Says when the wait is back to normal.

    A short wait shows a recovery only if passengers are being served, and do not just give up soon.
    """
    mean = run.mean
    bins = mean.bins
    served = mean.throughput[row]
    clock = clock_of(bins)
    calm_intervals = max(1, round(CALM_S / bins.step_s))
    is_serving = served + np.append(served[1:], 0) > 0
    shows_the_wait = (mean.waiters[row] > 0) & is_serving & _is_open(run, mean.areas[row])
    for interval in peak + np.flatnonzero(shows_the_wait[peak:]):
        if is_longer[interval : interval + calm_intervals].any():
            continue
        recovery = f"is back to normal by {bins.starts[interval]:{clock}}."
        if len(later := interval + np.flatnonzero(is_longer[interval:])):
            recovery += f" It is longer than usual again at {bins.starts[later[0]]:{clock}}."
        return recovery
    return "is not back to normal when the last passengers come."
