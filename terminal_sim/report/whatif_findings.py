"""What a scenario changes, in sentences and as a table."""

import numpy as np
import pandas as pd

from _plumbing.errors import some
from terminal_sim.planning.whatif import WHOLE, WhatIf
from terminal_sim.report.run_tables import capacity_in_words
from terminal_sim.report.words import Table, clock_of, signed
from terminal_sim.results.intervals import interval_90
from terminal_sim.study.parts import STOP_KINDS

NOTICEABLE_MIN = 1.0
"""A change in a wait of less than this is not called a finding."""
MOST_AREAS = 5
STOP_NAMES = dict(zip(STOP_KINDS, ("restaurants", "shops", "restrooms"), strict=True))


def wait_changes_min(whatif: WhatIf, name: str) -> pd.DataFrame:
    """[area with a facility, interval]: how much longer the scenario's waits are, where many wait.

    A gate's queue moves with its flight, so a gate counts only if its mean wait changes.
    """
    terminal, run = whatif.runs[name].study.terminal, whatif.runs[name].mean
    before, means = (
        whatif.baseline.mean.widened(run.areas),
        whatif.figures(name).xs("wait_min", level="measure"),
    )
    changes = pd.DataFrame(
        np.where(run.is_busy & (run.waiters > 0), run.wait - before.wait, 0), index=run.areas
    )
    for area in {f.area for f in terminal.facilities} - {
        f.area for f in terminal.facilities if f.kind != "gate"
    }:
        changes.loc[area] *= abs(means.difference[area]) >= NOTICEABLE_MIN
    return changes.loc[list(dict.fromkeys(facility.area for facility in terminal.facilities))]


def sensitivity_of(whatif: WhatIf, name: str) -> pd.DataFrame:
    return whatif.sensitivity[whatif.sensitivity["scenario"] == name]


def of_scenario(whatif: WhatIf, name: str) -> str:
    run, rows = whatif.runs[name], whatif.figures(name).loc[WHOLE]
    stages, parts = [stage.id for stage in run.study.terminal.stages], []
    changed = [
        stage for stage in stages if abs(rows.loc[f"{stage}_wait_min"].difference) >= NOTICEABLE_MIN / 2
    ]
    for stage in changed:
        wait = rows.loc[f"{stage}_wait_min"]
        parts.append(
            f"The mean {stage} wait goes from {wait.baseline:.1f} to {wait.value:.1f} minutes "
            f"(a change of {signed(wait.low, 1)} to {signed(wait.high, 1)})."
        )
    parts.append(_of_queues(whatif, name))
    missed = rows.loc["missed"]
    if abs(missed.difference) >= 0.5:
        parts.append(
            f"The number who miss their flight goes from {missed.baseline:,.0f} to {missed.value:,.0f} "
            f"(a change of {signed(missed.low, 0)} to {signed(missed.high, 0)})."
        )
    parts.append(capacity_in_words(sensitivity_of(whatif, name), changed or stages))
    return " ".join([f"{run.scenario.description.rstrip('.') or f'Scenario {name}'}.", *filter(None, parts)])


def differences(whatif: WhatIf, name: str, truth: WhatIf | None) -> Table:
    """The whole terminal's figures that change, then those of the areas that change most."""
    terminal, predicted = whatif.baseline.study.terminal, whatif.figures(name)
    wanted = [
        (WHOLE, "passengers", "Passengers", 0, 1),
        (WHOLE, "missed", "Passengers who miss their flight", 0, 1),
    ]
    for stage in terminal.stages[:-1]:
        target = f"Within {terminal.standard(stage.process).target_min:g} minutes at {stage.id}, %"
        wanted += [
            (WHOLE, f"{stage.id}_wait_min", f"Mean {stage.id} wait, minutes", 1, 1),
            (WHOLE, f"{stage.id}_p95_wait_min", f"95th-percentile {stage.id} wait, minutes", 1, 1),
            (WHOLE, f"{stage.id}_within_target", target, 1, 100),
        ]
    for kind in filter(terminal.of_kind, STOP_KINDS[:2]):
        wanted.append((WHOLE, f"{kind}_min", f"Minutes a passenger in {STOP_NAMES[kind]}", 1, 1))
    for area in _most_changed(whatif, name):
        wanted.append((area, "throughput", f"{area}: passengers served", 0, 1))
        if predicted.loc[area, "throughput"].value or predicted.loc[area, "wait_min"].value:
            wanted.append((area, "wait_min", f"{area}: mean wait, minutes", 1, 1))

    rows = []
    for area, measure, label, digits, scale in wanted:
        row, plain = scale * predicted.loc[area, measure], f"z,.{digits}f"
        interval = f"{signed(row.low, digits)} to {signed(row.high, digits)}"
        if interval == "0 to 0" and measure != "missed":
            continue
        true = [signed(scale * truth.figures(name).loc[area, measure].difference, digits)] if truth else []
        rows.append(
            [
                label,
                format(row.baseline, plain),
                format(row.value, plain),
                signed(row.difference, digits),
                interval,
                *true,
            ]
        )
    return Table(
        ["", "Baseline", "Scenario", "Difference", "90% interval", *["True difference"] * bool(truth)], rows
    )


def _most_changed(whatif: WhatIf, name: str) -> list[str]:
    served = whatif.figures(name).xs("throughput", level="measure")
    changes = wait_changes_min(whatif, name).abs().max(axis=1).round()
    changes += (served.difference.abs() / served.baseline.clip(lower=1))[changes.index].round(2)
    return [area for area in changes.index if area in changes.nlargest(MOST_AREAS) and changes[area] >= 0.03]


def _of_queues(whatif: WhatIf, name: str) -> str:
    """Where the queue moves, how bad it gets, and when it recovers."""
    run, changes = whatif.runs[name], wait_changes_min(whatif, name)
    worst = changes.max(axis=1).sort_values(ascending=False)
    if not (worse := worst.index[worst >= NOTICEABLE_MIN].tolist()):
        return "On an average day, no queue grows by as much as a minute."
    grid, row, rise = run.mean.grid, run.mean.areas.index(worse[0]), changes.loc[worse[0]].to_numpy()
    clock = clock_of(grid)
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
