"""Where a scenario makes an area fuller or emptier at its peak."""

from collections.abc import Collection, Iterator

from terminal_sim.planning.run import Run
from terminal_sim.planning.whatif import WhatIf
from terminal_sim.report.effects.effect import CROWD_MIN, Effect, is_beyond_chance
from terminal_sim.report.key_figures import crowd_figure, daily_peaks, peak_time
from terminal_sim.report.places import area_name
from terminal_sim.report.service import room_in, space_advice
from terminal_sim.report.words import about

NOTICEABLE_PEOPLE = 10
NOTICEABLE_SHARE = 0.1
BUSY_SHARE = 0.5
"""An area that fills less of its room than this calls for no measures."""
EXPLAINING_SHARE = 0.5
"""A hall's crowd is not told again if the places inside it have this share of the change."""


def crowd_effects(whatif: WhatIf, name: str, queues: Collection[str]) -> Iterator[Effect]:
    """Yield an effect for each area whose peak changes by a tenth and by ten people.

    `queues` are the areas in which the crowd is a queue that has its own effect.
    """
    run = whatif.runs[name]
    terminal = run.study.terminal
    changes = whatif.figures(name).xs("peak_occupancy", level="measure").difference
    for area in terminal.area_index:
        before = daily_peaks(whatif.baseline, area)
        after = daily_peaks(run, area)
        change = changes[area]
        if abs(change) < max(NOTICEABLE_PEOPLE, NOTICEABLE_SHARE * before.mean()):
            continue
        inner = changes[[own.id for own in terminal.areas if own.inside == area]]
        shares = inner[inner.abs() >= NOTICEABLE_PEOPLE] / change
        is_explained = shares.clip(lower=0).sum() >= EXPLAINING_SHARE
        fullness = max(before.mean(), after.mean()) / room_in(terminal, area)
        is_new_and_roomy = area not in whatif.baseline.mean.areas and fullness <= 1
        if area in queues or is_explained or is_new_and_roomy or not is_beyond_chance(after - before):
            continue
        effect = _effect(run, whatif.baseline, area, CROWD_MIN * abs(change) * min(1, fullness))
        needs_advice = effect.is_worse and fullness >= BUSY_SHARE
        yield effect._replace(action=space_advice(run, area)) if needs_advice else effect


def _effect(run: Run, baseline: Run, area: str, weight: float) -> Effect:
    before = daily_peaks(baseline, area)
    after = daily_peaks(run, area)
    place = area_name(run.study.terminal, area)
    figure = crowd_figure(run, area, baseline)
    if after.mean() < before.mean():
        clause = (
            f"the largest crowd at {place} falls from about {about(before.mean())} people, at "
            f"{peak_time(baseline, area)}, to {about(after.mean())}"
        )
        return Effect("crowd", weight, False, clause, figure, area=area)
    clause = (
        f"the crowd at {place} peaks at about {about(after.mean())} people at {peak_time(run, area)}, "
        f"against {about(before.mean())} otherwise"
    )
    return Effect("crowd", weight, True, clause, figure, area=area)
