"""The passengers who go to another place of the same kind in a scenario, or who take another way."""

from collections.abc import Iterator

import numpy as np

from terminal_sim.domain.clock import TimeBins
from terminal_sim.planning.run import Run
from terminal_sim.planning.whatif import WhatIf
from terminal_sim.report.effects.effect import MOVE_MIN, Effect, is_beyond_chance
from terminal_sim.report.key_figures import people_figure
from terminal_sim.report.places import area_name, facility_name
from terminal_sim.report.words import about, clock_of, listed

NOTICEABLE_PEOPLE = 10
NOTICEABLE_SHARE = 0.03
"""Of all who use that kind of facility."""
NAMED_SHARE = 0.25
"""A place is named if it wins or loses this share of those who move."""
HALF_A_DAY_S = 43_200
DETOUR_FACTOR = 1.5
"""A corridor takes a detour if so many times its usual share of the passengers pass through it."""


def move_effects(whatif: WhatIf, name: str) -> Iterator[Effect]:
    """Yield an effect for each kind of facility whose shares change, and for each corridor of a detour."""
    run = whatif.runs[name]
    terminal = run.study.terminal
    for kind in dict.fromkeys(facility.kind for facility in terminal.facilities):
        if effect := _between_facilities(run, whatif.baseline, terminal.of_kind(kind)):
            yield effect
    used = {area for facility in terminal.facilities for area in terminal.enclosing(facility.area)}
    for area in terminal.area_index:
        if area not in used and (effect := _through_corridor(run, whatif.baseline, area)):
            yield effect


def _served(run: Run, facilities: int) -> np.ndarray:
    """Returns by [day, facility, hour] those who came and were served. A scenario may add facilities."""
    hours = np.array([day.hourly.passengers for day in run.replications])
    never_served = np.array([day.whole.never_served for day in run.replications])
    served_share = 1 - np.nan_to_num(never_served) / hours.sum(axis=2, keepdims=True).clip(min=1)
    return np.pad(hours * served_share, ((0, 0), (0, facilities - hours.shape[1]), (0, 0)))


def _between_facilities(run: Run, baseline: Run, rows: list[int]) -> Effect | None:
    """Returns who moves among facilities of one kind. More or less traffic at all of them moves nobody."""
    terminal = run.study.terminal
    after, before = (_served(side, len(terminal.facilities))[:, rows] for side in (run, baseline))
    if not before.any():
        return None
    changes = (after - before).sum(axis=2).mean(axis=0)
    winners = changes > 0
    won = (after - before)[:, winners].sum(axis=(1, 2))
    lost = (before - after)[:, ~winners].sum(axis=(1, 2))
    by_day = won if won.mean() < lost.mean() else lost
    moved = by_day.mean()
    everyone = after.sum() / len(after)
    if moved < max(NOTICEABLE_PEOPLE, NOTICEABLE_SHARE * everyone) or not is_beyond_chance(by_day):
        return None

    def named(sizes: np.ndarray) -> str:
        order = np.argsort(-sizes, kind="stable")
        least = min(sizes.max(), NAMED_SHARE * sizes.clip(min=0).sum())
        names = [facility_name(terminal, terminal.facilities[rows[n]].id) for n in order if sizes[n] >= least]
        return listed(names)

    gains = (after - before)[:, winners].sum(axis=1).mean(axis=0)
    when = _when(gains, run.study.time_bins(60))
    return Effect(
        "move",
        MOVE_MIN * moved,
        True,
        f"about {about(moved)} passengers move from {named(-changes)} to {named(changes)}, {when}",
        people_figure(f"Passengers who move to {named(changes)}", by_day),
        action=f"Signpost the way to {named(changes)}, {when}.",
        area=terminal.facilities[rows[changes.argmax()]].area,
        measure="throughput",
    )


def _through_corridor(run: Run, baseline: Run, area: str) -> Effect | None:
    after, before = _exits(run, area), _exits(baseline, area)
    growth = max(1, run.totals["passengers"] / max(1, baseline.totals["passengers"]))
    by_day = (after - before).sum(axis=1)
    is_detour = after.sum() >= DETOUR_FACTOR * growth * before.sum()
    if by_day.mean() < NOTICEABLE_PEOPLE or not is_detour or not is_beyond_chance(by_day):
        return None
    place = area_name(run.study.terminal, area)
    when = _when((after - before).mean(axis=0), run.mean.bins)
    return Effect(
        "move",
        MOVE_MIN * by_day.mean(),
        True,
        f"about {about(by_day.mean())} more passengers walk through {place}, {when}",
        people_figure(f"More passengers through {place}", by_day),
        action=f"Signpost the way through {place}, {when}.",
        area=area,
        measure="throughput",
    )


def _exits(run: Run, area: str) -> np.ndarray:
    """Returns by [day, interval] those who leave an area. One that only a scenario adds has none."""
    if area not in run.mean.areas:
        return np.zeros((len(run.replications), run.mean.bins.size))
    row = run.mean.areas.index(area)
    return np.array([day.measures.throughput[row] for day in run.replications])


def _when(gains: np.ndarray, bins: TimeBins) -> str:
    """Returns when nine tenths of the gains fall, or their hours if they recur on several days."""
    first, last = _middle_of(gains)
    if (last - first) * bins.step_s >= HALF_A_DAY_S and bins.days[first] != bins.days[last]:
        first, last = _middle_of(np.bincount(bins.hours, gains))
        return f"mostly between {first:02}:00 and {last + 1:02}:00 on several days"
    clock = clock_of(bins)
    end = bins.starts[min(last + 1, bins.size - 1)]
    return f"mostly between {bins.starts[first]:{clock}} and {end:{clock}}"


def _middle_of(gains: np.ndarray) -> tuple[int, int]:
    so_far = gains.clip(min=0).cumsum()
    first, last = np.searchsorted(so_far, np.array([0.05, 0.95]) * so_far[-1])
    return int(first), int(last)
