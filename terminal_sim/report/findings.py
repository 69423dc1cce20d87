"""The sentences at the top of a report, which the commands print too."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from terminal_sim.errors import some
from terminal_sim.fitting.outcome import Calibration
from terminal_sim.planning.run import Run
from terminal_sim.planning.whatif import WHOLE, WhatIf
from terminal_sim.results.intervals import interval_90
from terminal_sim.study.clock import local_time

if TYPE_CHECKING:
    from terminal_sim.paper.demo import Demo

NOTICEABLE_MIN = 1.0
"""A change in a wait of less than this is not called a finding."""

GOOD_FIT = 1.5
"""ΔQ over the noise floor."""

STOP_PHRASES = {"food": "stop to eat", "shop": "shop", "restroom": "use a restroom"}


def findings(result: "Run | Calibration | WhatIf | Demo") -> list[str]:
    if isinstance(result, Run):
        return _of_run(result)
    if isinstance(result, Calibration):
        limit = "chance and the variation between real days allow" if result.demand_fits else "chance allows"
        return [
            _fit_quality(result.delta_q, result.noise_floor, limit),
            *_demand(result),
            *_behaviour(result),
        ]
    if isinstance(result, WhatIf):
        return [_of_scenario(result, name) for name in result.scenarios]
    return [
        "The counts are synthetic: they come from one simulated morning with hidden preferences, "
        "which the search never saw.",
        _fit_quality(result.delta_q, result.noise_floor, "chance allows"),
        *_behaviour(result.calibration),
        *findings(result.prediction),
        f"Against the hidden truth, these predictions have {result.error_ratio:.0%} of the error "
        "of those made without the counts.",
    ]


def wait_changes_min(whatif: WhatIf, name: str) -> pd.DataFrame:
    """[area with a process, interval]: how much longer the scenario's waits are, where anyone waits."""
    terminal, run = whatif.baseline.study.terminal, whatif.runs[name].mean
    changes = pd.DataFrame(
        np.where(run.waiters > 0, run.wait - whatif.baseline.mean.wait, 0), index=run.areas
    )
    processes = [stage.process for stage in terminal.stages[:-1]] or ["gate"]
    return changes.loc[list(dict.fromkeys(f.area for f in terminal.facilities if f.kind in processes))]


def signed(value: float, digits: int) -> str:
    return f"{value:+,.{digits}f}".replace("-", "−") if round(value, digits) else "0"


def _of_run(run: Run) -> list[str]:
    totals = run.totals
    waits = (f"{stage.id} {totals[f'{stage.id}_wait_min']:.1f} min" for stage in run.study.terminal.stages)
    return [
        f"Of {totals['passengers']:,.0f} passengers, {totals['boarded']:,.0f} boarded, "
        f"{totals['missed']:,.0f} missed their flight and {totals['inside']:,.0f} were still inside.",
        f"Mean waits: {', '.join(waits)}.",
    ]


def _fit_quality(delta_q: float, floor: float, limit: str) -> str:
    ratio = delta_q / floor if floor else float("inf") if delta_q else 1.0
    figures = f"ΔQ is {delta_q:,.0f}, {ratio:.2f} times the noise floor of {floor:,.0f}"
    if ratio <= GOOD_FIT:
        return f"The fit reproduces the counts about as well as {limit}: {figures}."
    return (
        f"The fit does not reproduce the counts: {figures}. Check the terminal's capacities and the "
        "schedule, or raise the budget, before trusting a prediction."
    )


def _demand(calibration: Calibration) -> list[str]:
    return [
        f"{one.catchment.name}: {one.per_seat:.2f} passengers a seat, who come a median of "
        f"{one.median_min:.0f} minutes before departure. On the fitted days, the expected counts are "
        f"{one.wape:.1%} off (WAPE)."
        for one in calibration.demand_fits
    ]


def _behaviour(calibration: Calibration) -> list[str]:
    """Only what the counts have narrowed is stated as learned."""
    stops = calibration.behaviour[calibration.behaviour["facility"] == ""]
    counted = calibration.counted_kinds
    learned = [
        f"{row.share:.0%} {STOP_PHRASES[row.kind]} ({row.low:.0%} to {row.high:.0%})"
        for row in stops.itertuples()
        if row.kind in counted
    ]
    unknown = [kind for kind in stops["kind"] if kind not in counted]
    sentences = [f"Of all passengers, {_listed(learned)}."] if learned else []
    if unknown:
        sentences.append(
            f"No {_listed(unknown, 'or')} area was counted, so those stops stay largely assumed."
        )
    return sentences


def _of_scenario(whatif: WhatIf, name: str) -> str:
    run = whatif.runs[name]
    terminal, grid = run.study.terminal, run.mean.grid
    rows = whatif.figures(name).loc[WHOLE]
    parts = [f"{(run.scenario.description or name).rstrip('.')}."]
    for stage in terminal.stages[:-1]:
        wait = rows.loc[f"{stage.id}_wait_min"]
        if abs(wait.difference) >= 0.25 * NOTICEABLE_MIN:
            parts.append(
                f"The mean {stage.id} wait goes from {wait.baseline:.1f} to {wait.value:.1f} minutes "
                f"(a change of {signed(wait.low, 1)} to {signed(wait.high, 1)})."
            )

    def clock(interval: int) -> str:
        time = local_time(grid.start_s + interval * grid.step_s, grid.zone)
        return f"{time:%H:%M}" if grid.size * grid.step_s <= 90_000 else f"{time:%H:%M on %d %B}"

    changes = wait_changes_min(whatif, name)
    if (
        worse := changes.max(axis=1)
        .sort_values(ascending=False)
        .loc[lambda most: most >= NOTICEABLE_MIN]
        .index.tolist()
    ):
        rise = changes.loc[worse[0]].to_numpy()
        peak = int(rise.argmax())
        waits = np.array(
            [one.measures.wait[run.mean.areas.index(worse[0]), peak] for one in run.replications]
        )
        low, high = interval_90(waits)
        calm = peak + np.flatnonzero(rise[peak:] < NOTICEABLE_MIN)
        parts.append(
            (f"Queues grow at {some(worse, 4)}. " if len(worse) > 1 else "")
            + f"At {worse[0]} the wait reaches "
            f"{waits.mean():.1f} minutes ({low:.1f} to {high:.1f}) at {clock(peak)}"
            + (f", and is back to normal by {clock(calm[0])}." if len(calm) else ", and stays high.")
        )
    else:
        parts.append("On an average day, no queue grows by as much as a minute.")
    missed = rows.loc["missed"]
    if abs(missed.difference) >= 0.5:
        parts.append(
            f"The number who miss their flight goes from {missed.baseline:,.0f} to {missed.value:,.0f} "
            f"(a change of {signed(missed.low, 0)} to {signed(missed.high, 0)})."
        )
    return " ".join(parts)


def _listed(items: list[str], word: str = "and") -> str:
    return f"{', '.join(items[:-1])} {word} {items[-1]}" if len(items) > 1 else items[0]
