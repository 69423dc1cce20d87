"""The sentences at the top of a report, which the commands print too."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from terminal_sim.errors import some
from terminal_sim.fitting.outcome import Calibration
from terminal_sim.planning.run import Run
from terminal_sim.planning.whatif import WHOLE, WhatIf
from terminal_sim.results.intervals import interval_90

if TYPE_CHECKING:
    from terminal_sim.paper.demo import Demo

NOTICEABLE_MIN = 1.0
"""A change in a wait of less than this is not called a finding."""

GOOD_FIT = 1.5
"""ΔQ over the noise floor."""

NARROWED = 0.6
"""The width of an interval after the counts over its width before."""

STOP_PHRASES = {"food": "stop to eat", "shop": "shop", "restroom": "use a restroom"}


def findings(result: "Run | Calibration | WhatIf | Demo") -> list[str]:
    if isinstance(result, Run):
        return _of_run(result)
    if isinstance(result, Calibration):
        return [_verdict(result), *_demand(result), *_behaviour(result)]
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
    """[area with a facility, interval]: how much longer the scenario's waits are, where anyone waits."""
    terminal, run = whatif.baseline.study.terminal, whatif.runs[name].mean
    changes = pd.DataFrame(
        np.where(run.waiters > 0, run.wait - whatif.baseline.mean.wait, 0), index=run.areas
    )
    return changes.loc[list(dict.fromkeys(facility.area for facility in terminal.facilities))]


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
    if not delta_q and not floor:
        return "These counts come out the same whatever passengers prefer, so they taught nothing."
    figures = f"ΔQ is {delta_q:,.0f}, against a noise floor of {floor:,.0f}"
    if delta_q <= GOOD_FIT * floor:
        return f"The fit reproduces the counts about as well as {limit}: {figures}."
    return (
        f"The fit does not reproduce the counts: {figures}. Check the terminal's capacities and the "
        "schedule, or raise the budget, before trusting a prediction."
    )


def _verdict(calibration: Calibration) -> str:
    if doubtful := next((one for one in calibration.demand_fits if one.is_doubtful), None):
        return (
            f"The schedule does not explain the counts at {some(doubtful.catchment.areas)}: it leaves an "
            f"error of {doubtful.demand.error.hour_sd:.0%} from hour to hour, with passengers coming "
            f"{doubtful.median_min:.0f} minutes early. Check the time zone, the zones, and whether flights "
            "are missing, before trusting a prediction."
        )
    limit = "the error left by the demand fit allows" if calibration.demand_fits else "chance allows"
    return _fit_quality(calibration.delta_q, calibration.noise_floor, limit)


def _demand(calibration: Calibration) -> list[str]:
    return [
        f"{one.catchment.name}: {one.per_seat:.2f} passengers a seat, who come a median of "
        f"{one.median_min:.0f} minutes before departure. On the fitted days, the expected counts are "
        f"{one.wape:.1%} off (WAPE)."
        + (f" No {_listed(one.unseen_weekdays, 'or')} was counted." if one.unseen_weekdays else "")
        for one in calibration.demand_fits
    ]


def _behaviour(calibration: Calibration) -> list[str]:
    """Only what was counted, and what the counts have narrowed, is stated as learned."""
    learned, unknown = [], []
    for row in calibration.behaviour[calibration.behaviour["facility"] == ""].itertuples():
        is_narrowed = row.high - row.low < NARROWED * (row.prior_high - row.prior_low)
        if is_narrowed and row.kind in calibration.counted_kinds:
            learned.append(f"{row.share:.0%} {STOP_PHRASES[row.kind]} ({row.low:.0%} to {row.high:.0%})")
        else:
            unknown.append(STOP_PHRASES[row.kind])
    sentences = [f"Of all passengers, {_listed(learned)}."] if learned else []
    return sentences + (
        [f"The counts say little about how many {_listed(unknown, 'or')}."] if unknown else []
    )


def _of_scenario(whatif: WhatIf, name: str) -> str:
    run = whatif.runs[name]
    rows = whatif.figures(name).loc[WHOLE]
    parts = [f"{run.scenario.description.rstrip('.') or f'Scenario {name}'}."]
    for stage in run.study.terminal.stages:
        wait = rows.loc[f"{stage.id}_wait_min"]
        if abs(wait.difference) >= NOTICEABLE_MIN / 2:
            parts.append(
                f"The mean {stage.id} wait goes from {wait.baseline:.1f} to {wait.value:.1f} minutes "
                f"(a change of {signed(wait.low, 1)} to {signed(wait.high, 1)})."
            )
    parts.append(_of_queues(whatif, name))
    missed = rows.loc["missed"]
    if abs(missed.difference) >= 0.5:
        parts.append(
            f"The number who miss their flight goes from {missed.baseline:,.0f} to {missed.value:,.0f} "
            f"(a change of {signed(missed.low, 0)} to {signed(missed.high, 0)})."
        )
    return " ".join(parts)


def _of_queues(whatif: WhatIf, name: str) -> str:
    """Where the queue moves, how bad it gets, and when it recovers."""
    run, changes = whatif.runs[name], wait_changes_min(whatif, name)
    worst = changes.max(axis=1).sort_values(ascending=False)
    if not (worse := worst.index[worst >= NOTICEABLE_MIN].tolist()):
        return "On an average day, no queue grows by as much as a minute."
    grid, row, rise = run.mean.grid, run.mean.areas.index(worse[0]), changes.loc[worse[0]].to_numpy()
    clock = "%H:%M" if grid.size * grid.step_s <= 90_000 else "%H:%M on %d %B"
    peak = int(rise.argmax())
    waits = np.array([one.measures.wait[row, peak] for one in run.replications])
    low, high = interval_90(waits)
    # An interval in which nobody joins the queue says nothing about it.
    is_in_use = np.mean([one.measures.waiters[row] > 0 for one in run.replications], axis=0) >= 0.9
    calm = peak + np.flatnonzero((is_in_use & (rise < NOTICEABLE_MIN))[peak:])
    where = f"Queues grow at {some(worse, 4)}. " if len(worse) > 1 else ""
    end = (
        f"is back to normal by {grid.starts[calm[0]]:{clock}}"
        if len(calm)
        else "is not back to normal when the last passengers come"
    )
    return (
        f"{where}At {worse[0]} the wait reaches {waits.mean():.1f} minutes ({low:.1f} to {high:.1f}) "
        f"at {grid.starts[peak]:{clock}}, and {end}."
    )


def _listed(items: list[str], word: str = "and") -> str:
    return f"{', '.join(items[:-1])} {word} {items[-1]}" if len(items) > 1 else items[0]
