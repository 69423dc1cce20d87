"""Where a scenario makes waits longer or shorter, how long they get, and when they are back to normal."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from terminal_sim.domain.capacity import capacities
from terminal_sim.domain.parts import GATE
from terminal_sim.domain.steps import at
from terminal_sim.planning.run import Run
from terminal_sim.planning.whatif import WhatIf
from terminal_sim.report.effects.effect import Effect
from terminal_sim.report.key_figures import wait_figure
from terminal_sim.report.places import area_name, facilities_in, wait_in
from terminal_sim.report.service import busy_hours, opening_advice
from terminal_sim.report.words import clock_of, in_minutes, minutes

NOTICEABLE_SHARE = 0.01
NOTICEABLE_MIN = 1.0
"""A change in a wait of less than this is not called a finding."""
NOTICEABLE_MEAN_MIN = 0.05
"""A mean over the whole period that changes by less would be written as unchanged."""
CALM_S = 3600
"""A wait is back to normal if it then stays so for this long."""
LEAST_NET_SHARE = 0.2
"""A longer wait keeps this share of its weight, even if shorter ones at other times make up for it."""


def queue_effects(whatif: WhatIf, name: str) -> Iterator[Effect]:
    """Yield an effect for each area whose waits grow or shrink by a minute or more, while many queue."""
    run = whatif.runs[name]
    after = run.mean
    before = whatif.baseline.mean.widened(after.areas)
    for area, changes in wait_changes_min(whatif, name).iterrows():
        row = after.areas.index(str(area))
        is_longer = changes.to_numpy() >= NOTICEABLE_MIN
        is_shorter = changes.to_numpy() <= -NOTICEABLE_MIN
        added_min = after.waiters[row] * changes.to_numpy()
        longer_min = added_min[is_longer].sum()
        shorter_min = -added_min[is_shorter].sum()
        net_min = after.wait[row] @ after.waiters[row] - before.wait[row] @ before.waiters[row]
        if longer_min > shorter_min:
            peak = int(np.where(is_longer, after.wait[row], 0).argmax())
            is_new = area not in whatif.baseline.mean.areas
            if not is_new or _hours_off_target(run, str(area)).size:
                yield _longer(whatif, name, row, peak, max(net_min, LEAST_NET_SHARE * longer_min))
        elif shorter_min:
            peak = int(np.where(is_shorter, before.wait[row], 0).argmax())
            yield _shorter(whatif, name, row, peak, max(-net_min, LEAST_NET_SHARE * shorter_min))


def wait_changes_min(whatif: WhatIf, name: str) -> pd.DataFrame:
    """Return by [area with a facility, interval] how much longer the scenario's waits are, where many wait.

    A queue that only moves to another time has not changed. A gate's moves with its flight, so a gate counts
    only if its mean wait changes. Any other counts if its mean wait or its peak does.
    """
    run = whatif.runs[name]
    facilities = run.study.terminal.facilities
    changes = _rises_min(whatif, name).where(run.mean.is_busy, 0)
    means = whatif.figures(name).xs("wait_min", level="measure").difference
    peaks = whatif.figures(name).xs("peak_wait_min", level="measure").difference
    has_not_grown = (means < NOTICEABLE_MEAN_MIN) & (peaks < NOTICEABLE_MIN)
    has_not_shrunk = (means > -NOTICEABLE_MEAN_MIN) & (peaks > -NOTICEABLE_MIN)
    changes.loc[has_not_grown] = changes.loc[has_not_grown].clip(upper=0)
    changes.loc[has_not_shrunk] = changes.loc[has_not_shrunk].clip(lower=0)
    for area in {f.area for f in facilities} - {f.area for f in facilities if f.kind != GATE}:
        if abs(means[area]) < NOTICEABLE_MIN:
            changes.loc[area] = 0.0
    return changes.loc[list(dict.fromkeys(facility.area for facility in facilities))]


def of_calm_queues(whatif: WhatIf, name: str) -> str:
    """Say that no queue grows to speak of, or nothing if one does."""
    changes = wait_changes_min(whatif, name)
    if (changes >= NOTICEABLE_MIN).any(axis=None):
        return ""
    if (_rises_min(whatif, name).loc[changes.index] < NOTICEABLE_MIN).all(axis=None):
        return "On an average day, no queue grows by as much as a minute."
    return (
        "On an average day, waits grow by a minute or more only at times when few passengers come, "
        "or where a queue moves to another time."
    )


def _longer(whatif: WhatIf, name: str, row: int, peak: int, weight: float) -> Effect:
    run = whatif.runs[name]
    mean = run.mean
    area = mean.areas[row]
    terminal = run.study.terminal
    when = f"{mean.bins.starts[peak]:{clock_of(mean.bins)}}"
    subject = f"{wait_in(terminal, area)} at {area_name(terminal, area)}"
    before = whatif.baseline.mean.widened(mean.areas)
    clause = f"the {subject} reaches {in_minutes(mean.wait[row, peak])} at {when}"
    otherwise = "otherwise nobody queues there then"
    if before.waiters[row, peak]:
        usual = minutes(before.wait[row, peak])
        clause += ", when there is otherwise none" if usual == "0" else f", when it is otherwise {usual}"
        otherwise = f"otherwise {usual}"
    figure = wait_figure(f"{subject} at {when}", _by_day(run, row, peak), mean.wait[row, peak], otherwise)
    is_longer = _rises_min(whatif, name).loc[area].to_numpy() >= NOTICEABLE_MIN
    recovery = _of_recovery(run, row, is_longer, peak)
    advice = _advice(run, whatif.baseline, area, when)
    return Effect("queue", weight, True, clause, figure, recovery, advice, area, "wait")


def _shorter(whatif: WhatIf, name: str, row: int, peak: int, weight: float) -> Effect:
    run = whatif.runs[name]
    mean = run.mean
    area = mean.areas[row]
    terminal = run.study.terminal
    when = f"{mean.bins.starts[peak]:{clock_of(mean.bins)}}"
    subject = f"{wait_in(terminal, area)} at {area_name(terminal, area)} at {when}"
    before_min = whatif.baseline.mean.wait[row, peak]
    after_min = mean.wait[row, peak]
    clause = f"the {subject} falls from {in_minutes(before_min)} to {minutes(after_min)}"
    figure = wait_figure(subject, _by_day(run, row, peak), after_min, f"otherwise {minutes(before_min)}")
    action = opening_advice(run, _hours_off_target(run, area))
    return Effect("queue", weight, False, clause, figure, action=action, area=area, measure="wait")


def _by_day(run: Run, row: int, interval: int) -> np.ndarray:
    return np.array([day.measures.where_known("wait")[row, interval] for day in run.replications])


def _busy_hours_in(run: Run, area: str) -> pd.DataFrame:
    hours = busy_hours(run)
    return hours[hours["facility"].isin([f.id for f in facilities_in(run.study.terminal, area)])]


def _hours_off_target(run: Run, area: str) -> pd.DataFrame:
    return _busy_hours_in(run, area).query("misses_target")


def _hours_made_worse(run: Run, baseline: Run, area: str) -> pd.DataFrame:
    """Returns the hours off target that the scenario has worsened or, if there are none, all of them."""
    hours = _hours_off_target(run, area)
    before = baseline.hourly.drop_duplicates(["facility", "time"]).set_index(["facility", "time"])
    served_before = hours.join(before["within_target"].rename("before"), on=["facility", "time"])["before"]
    worse = hours[hours["within_target"] < served_before.fillna(1) - NOTICEABLE_SHARE]
    return hours if worse.empty else worse


def _advice(run: Run, baseline: Run, area: str, when: str) -> str:
    place = area_name(run.study.terminal, area)
    if _busy_hours_in(run, area).empty:
        return f"Prepare for a longer queue at {place} around {when}."
    return opening_advice(run, _hours_made_worse(run, baseline, area)) or (
        f"Nothing more needs to open at {place}: on an average day it still meets its waiting target in "
        "every busy hour."
    )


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
        recovery = f"It is back to normal by {bins.starts[interval]:{clock}}."
        if len(later := interval + np.flatnonzero(is_longer[interval:])):
            recovery += f" It is longer than usual again at {bins.starts[later[0]]:{clock}}."
        return recovery
    return "It is not back to normal when the last passengers come."
