"""What a scenario changes, in sentences and as a table."""

import pandas as pd

from terminal_sim.domain.parts import STOP_KINDS, Stage
from terminal_sim.domain.passengers import JOURNEYS
from terminal_sim.planning.run import Run
from terminal_sim.planning.whatif import WHOLE, WhatIf
from terminal_sim.report import connections, whatif_options
from terminal_sim.report.run_findings import left_out, naming_scenario, of_capacity, wait_at, who_came
from terminal_sim.report.wait_changes import (
    NOTICEABLE_MIN,
    of_queues,
    of_reported_waits,
    wait_changes_min,
    wait_in,
)
from terminal_sim.report.words import WHOLE_PERSON, ReportTable, people, signed

MOST_AREAS = 5
NOTICEABLE_SHARE = 0.1
"""A smaller change in the rejections is not called a finding."""
STOP_NAMES = dict(zip(STOP_KINDS, ("restaurants", "shops", "restrooms"), strict=True))


def of_whatif(whatif: WhatIf) -> list[str]:
    baseline = whatif.baseline
    sentences = whatif_options.findings(whatif.ranking) if whatif.ranking else []
    sentences += [of_scenario(whatif, name) for name in whatif.scenarios]
    sentences.append(who_came(baseline, f"Of the baseline's {baseline.totals['passengers']:,.0f} passengers"))
    sentences.append(of_reported_waits(baseline.study.terminal))
    return [*filter(None, sentences), *left_out(baseline)]


def sensitivity_of(whatif: WhatIf, name: str) -> pd.DataFrame:
    return whatif.sensitivity[whatif.sensitivity["scenario"] == name]


def of_scenario(whatif: WhatIf, name: str) -> str:
    run = whatif.runs[name]
    rows = whatif.figures(name).loc[WHOLE]
    stages = [stage.id for stage in run.study.terminal.stages]
    by_stage = {stage.id: _of_stage(run, rows, stage) for stage in run.study.terminal.stages}
    changed = [stage for stage in stages if by_stage[stage]]
    sentences = [naming_scenario("Scenario", run), *by_stage.values()]
    sentences.append(of_queues(whatif, name))
    missed = rows.loc["missed"]
    if abs(missed.difference) >= WHOLE_PERSON:
        sentences.append(
            f"The number who miss their flight goes from {missed.baseline:,.0f} to {missed.value:,.0f} "
            f"(a change of {signed(missed.low, 0)} to {signed(missed.high, 0)})."
        )
    sentences.append(_of_connections(run, whatif.baseline, rows))
    sentences.append(of_capacity(run, sensitivity_of(whatif, name), changed or stages))
    return " ".join(filter(None, sentences))


def _of_connections(run: Run, baseline: Run, rows: pd.DataFrame) -> str:
    """Says how missed connections change. That they do not is a finding only if an arrival is delayed."""
    if not run.study.terminal.types_of("connecting"):
        return ""
    missed = rows.loc["missed_connections"]
    of_flights = connections.of_scenario(run, baseline)
    if abs(missed.difference) >= WHOLE_PERSON:
        before, after = people(missed.baseline), people(missed.value)
        return f"Missed connections go from {before} to {after}. {of_flights}".strip()
    usual_s = {flight.id: flight.actual_s for flight in baseline.study.flights}
    if any(f.is_arrival and f.actual_s > usual_s.get(f.id, f.actual_s) for f in run.study.flights):
        return f"The number of missed connections hardly changes. {of_flights}".strip()
    return of_flights


def _of_stage(run: Run, rows: pd.DataFrame, stage: Stage) -> str:
    """Says how a stage's waits change, or nothing if they hardly do."""
    name = stage.id
    passengers = rows.loc[f"{name}_passengers"]
    if not passengers.value:
        return f"The {name} stage is unused in this scenario." if passengers.baseline else ""
    if not passengers.baseline:
        return f"The {name} stage is unused in the baseline, and has passengers only in this scenario."
    wait, never_served = rows.loc[f"{name}_wait_min"], rows.loc[f"{name}_never_served"]
    sentences = []
    if abs(wait.difference) >= NOTICEABLE_MIN / 2:
        sentences.append(
            f"The mean {wait_at(run, stage)} goes from {wait.baseline:.1f} to {wait.value:.1f} minutes "
            f"(a change of {signed(wait.low, 1)} to {signed(wait.high, 1)})."
        )
    if abs(never_served.difference) >= WHOLE_PERSON:
        sentences.append(
            f"The number who queue at {name} and are never served goes from {never_served.baseline:,.0f} "
            f"to {never_served.value:,.0f}."
        )
    if f"{name}_rejected" in rows.index:
        rejected = rows.loc[f"{name}_rejected"]
        if abs(rejected.difference) >= max(WHOLE_PERSON, NOTICEABLE_SHARE * rejected.baseline):
            sentences.append(
                f"Rejections at {name} go from {rejected.baseline:,.0f} to {rejected.value:,.0f}."
            )
    return " ".join(sentences)


def differences(whatif: WhatIf, name: str, truth: WhatIf | None) -> ReportTable:
    """Returns the whole terminal's figures that change, then those of the areas that change most."""
    terminal = whatif.baseline.study.terminal
    predicted = whatif.figures(name)
    wanted = [(WHOLE, "passengers", "Passengers", 0, 1)]
    if len(journeys := list(filter(terminal.types_of, JOURNEYS))) > 1:
        wanted += [(WHOLE, journey, f"{journey.capitalize()} passengers", 0, 1) for journey in journeys]
    if terminal.has_departures:
        wanted.append((WHOLE, "missed", "Passengers who miss their flight", 0, 1))
    if terminal.types_of("connecting"):
        wanted.append((WHOLE, "missed_connections", "Of these, those who miss a connection", 0, 1))
    for stage in terminal.stages:
        if stage not in terminal.queue_stages and not terminal.is_belt(stage.process):
            continue
        wait = wait_at(whatif.baseline, stage)
        target = f"Within {terminal.standard(stage.process).target_min:g} minutes at {stage.id}, %"
        wanted += [
            (WHOLE, f"{stage.id}_wait_min", f"Mean {wait}, minutes", 1, 1),
            (WHOLE, f"{stage.id}_p95_wait_min", f"95th-percentile {wait}, minutes", 1, 1),
            (WHOLE, f"{stage.id}_within_target", target, 1, 100),
            (WHOLE, f"{stage.id}_never_served", f"Passengers never served at {stage.id}", 0, 1),
            (WHOLE, f"{stage.id}_rejected", f"Passengers rejected at {stage.id}", 0, 1),
        ]
    for kind in filter(terminal.of_kind, STOP_KINDS[:2]):
        wanted.append((WHOLE, f"{kind}_min", f"Minutes a passenger in {STOP_NAMES[kind]}", 1, 1))
    for area in _most_changed(whatif, name):
        wanted.append((area, "throughput", f"{area}: passengers served", 0, 1))
        if predicted.loc[area, "throughput"].value or predicted.loc[area, "wait_min"].value:
            wanted.append(
                (
                    area,
                    "wait_min",
                    f"{area}: mean {wait_in(whatif.runs[name].study.terminal, area)}, minutes",
                    1,
                    1,
                )
            )

    rows = []
    for area, measure, label, digits, scale in wanted:
        if (area, measure) not in predicted.index:
            continue
        row = scale * predicted.loc[area, measure]
        plain = f"z,.{digits}f"
        interval = f"{signed(row.low, digits)} to {signed(row.high, digits)}"
        if interval == "0 to 0" and measure not in ("missed", "missed_connections"):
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
    headers = ["", "Baseline", "Scenario", "Difference", "90% interval"]
    if truth:
        headers.append("True difference")
    return ReportTable(headers, rows)


def _most_changed(whatif: WhatIf, name: str) -> list[str]:
    served = whatif.figures(name).xs("throughput", level="measure")
    changes = wait_changes_min(whatif, name).abs().max(axis=1).round()
    changes += (served.difference.abs() / served.baseline.clip(lower=1))[changes.index].round(2)
    return [area for area in changes.index if area in changes.nlargest(MOST_AREAS) and changes[area] >= 0.03]
