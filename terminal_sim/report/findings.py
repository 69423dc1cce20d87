"""The sentences at the top of a report, which the commands print too."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from terminal_sim.errors import some
from terminal_sim.fitting.outcome import Calibration
from terminal_sim.paper.comparison import PUBLISHED, Experiment
from terminal_sim.paper.referee import SCENARIOS
from terminal_sim.planning.run import Run
from terminal_sim.planning.whatif import WHOLE, WhatIf
from terminal_sim.report import fit_findings
from terminal_sim.results.intervals import interval_90

if TYPE_CHECKING:
    from terminal_sim.paper.demo import Demo

NOTICEABLE_MIN = 1.0
"""A change in a wait of less than this is not called a finding."""

type Result = Run | Calibration | WhatIf | Experiment | Demo


def findings(result: Result) -> list[str]:
    if isinstance(result, Run):
        return _of_run(result)
    if isinstance(result, Calibration):
        return fit_findings.of_calibration(result)
    if isinstance(result, Experiment):
        return _of_experiment(result)
    if isinstance(result, WhatIf):
        return [_of_scenario(result, name) for name in result.scenarios]
    return [
        "The counts are synthetic: they come from one simulated morning with hidden preferences, "
        "which the search never saw.",
        fit_findings.fit_quality(result.delta_q, result.noise_floor, "chance allows"),
        *fit_findings.out_of_reach(result.calibration),
        fit_findings.held_out(result.calibration),
        *fit_findings.behaviour(result.calibration),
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


def _of_experiment(experiment: Experiment) -> list[str]:
    table = experiment.table_2.pivot(index="scenario", columns="model", values="delta_q")
    sentences = []
    for number, scenario in enumerate(SCENARIOS, 1):
        ours, theirs = (
            ", ".join(one.loc[scenario, list(PUBLISHED)].sort_values().index) for one in (table, PUBLISHED)
        )
        level = [
            model
            for model in PUBLISHED
            if model != "M4"
            and experiment.over_m4(model, scenario)[1] <= 1 <= experiment.over_m4(model, scenario)[2]
        ]
        over_floor = table.loc[scenario] / table.loc[scenario, "M"]
        sentences.append(
            f"Scenario {number} ({scenario}), from best to worst: {ours}"
            + (", as in the paper." if ours == theirs else f". The paper has {theirs}.")
            + (f" These seeds cannot tell M4 from {some(level)}." if level else "")
            + f" M4's ΔQ is {over_floor['M4']:.2f} times the noise floor,"
            + f" and our default's {over_floor['default']:.2f}."
        )
    return sentences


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
