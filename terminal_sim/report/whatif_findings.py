"""What a scenario changes, in sentences and as a table."""

import pandas as pd

from terminal_sim.domain.parts import STOP_KINDS, Stage
from terminal_sim.domain.passengers import JOURNEYS
from terminal_sim.planning.run import Run
from terminal_sim.planning.whatif import WHOLE, WhatIf
from terminal_sim.report import connections
from terminal_sim.report.effects.effect import Effect
from terminal_sim.report.effects.ordering import main_effects
from terminal_sim.report.effects.queues import NOTICEABLE_MIN, of_calm_queues, wait_changes_min
from terminal_sim.report.places import area_name, wait_in
from terminal_sim.report.run_findings import naming_scenario, of_capacity, wait_at
from terminal_sim.report.words import (
    FEW_PEOPLE,
    WHOLE_PERSON,
    ReportTable,
    about,
    capitalised,
    in_minutes,
    minutes,
    people,
    signed,
)

MOST_EFFECTS = 6
MOST_AREAS = 5
LEAST_CHANGE = 0.03
"""For an area to get rows of its own: in whole minutes of waiting, plus the share of its passengers."""
NOTICEABLE_SHARE = 0.1
"""A smaller change in the rejections is not called a finding."""
STOP_NAMES = dict(zip(STOP_KINDS, ("restaurants", "shops", "restrooms"), strict=True))


def sensitivity_of(whatif: WhatIf, name: str) -> pd.DataFrame:
    return whatif.sensitivity[whatif.sensitivity["scenario"] == name]


def of_scenario(whatif: WhatIf, name: str, effects: list[Effect]) -> list[str]:
    """Return paragraphs on what a scenario is, on its effects from the largest down, and on its totals."""
    run = whatif.runs[name]
    rows = whatif.figures(name).loc[WHOLE]
    main = main_effects(effects)
    told = [effect for effect in effects if effect in main or effect.kind == "queue"][:MOST_EFFECTS]
    changes = [f"{capitalised(effect.in_full)}. {effect.more}".strip() for effect in told]
    totals = [_of_stage(run, rows, stage) for stage in run.study.terminal.stages]
    missed = rows.loc["missed"]
    is_changed = abs(missed.difference) >= WHOLE_PERSON and about(missed.baseline) != about(missed.value)
    if is_changed and not any(effect.kind == "missed" for effect in told):
        totals.append(
            f"The number who miss their flight goes from {about(missed.baseline)} to {about(missed.value)}, "
            f"and the change ranges from {signed(missed.low, 0)} to {signed(missed.high, 0)}."
        )
    paragraphs = [
        [naming_scenario("Scenario", run)],
        [*changes, of_calm_queues(whatif, name)],
        [*totals, _of_connections(run, whatif.baseline, rows)],
    ]
    return [" ".join(filter(None, sentences)) for sentences in paragraphs if any(sentences)]


def of_other_capacities(whatif: WhatIf, name: str) -> str:
    """Say what other capacities would do to the stages that a scenario changes, or else to any."""
    run = whatif.runs[name]
    rows = whatif.figures(name).loc[WHOLE]
    stages = run.study.terminal.stages
    changed = [stage for stage in stages if _of_stage(run, rows, stage)]
    return of_capacity(run, sensitivity_of(whatif, name), [stage.id for stage in changed or stages])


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
            f"Over the whole period, the mean {wait_at(run, stage)} goes from {minutes(wait.baseline)} to "
            f"{in_minutes(wait.value)}."
        )
    if abs(never_served.difference) >= WHOLE_PERSON:
        sentences.append(
            f"The number who queue at {name} and are never served goes from "
            f"{about(never_served.baseline)} to {about(never_served.value)}."
        )
    if f"{name}_rejected" in rows.index:
        rejected = rows.loc[f"{name}_rejected"]
        if abs(rejected.difference) >= max(WHOLE_PERSON, NOTICEABLE_SHARE * rejected.baseline):
            sentences.append(
                f"Rejections at {name} go from {about(rejected.baseline)} to {about(rejected.value)}."
            )
    return " ".join(sentences)


def differences(whatif: WhatIf, name: str, truth: WhatIf | None = None) -> ReportTable:
    """Returns the whole terminal's figures that change, then those of the areas that change most."""
    terminal = whatif.runs[name].study.terminal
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
            (WHOLE, f"{stage.id}_p95_wait_min", f"The {wait} that 95% stay under, minutes", 1, 1),
            (WHOLE, f"{stage.id}_within_target", target, 0, 100),
            (WHOLE, f"{stage.id}_never_served", f"Passengers never served at {stage.id}", 0, 1),
            (WHOLE, f"{stage.id}_rejected", f"Passengers rejected at {stage.id}", 0, 1),
        ]
    for kind in filter(terminal.of_kind, STOP_KINDS[:2]):
        wanted.append((WHOLE, f"{kind}_min", f"Minutes a passenger in {STOP_NAMES[kind]}", 1, 1))
    for area in _most_changed(whatif, name):
        place = area_name(terminal, area)
        wanted.append((area, "throughput", f"{place}: passengers served", 0, 1))
        if predicted.loc[area, "throughput"].value or predicted.loc[area, "wait_min"].value:
            wanted.append((area, "wait_min", f"{place}: mean {wait_in(terminal, area)}, minutes", 1, 1))
    peaks = predicted.xs("peak_occupancy", level="measure").difference.abs()
    for area in peaks[peaks >= FEW_PEOPLE].nlargest(MOST_AREAS).index:
        wanted.append((area, "peak_occupancy", f"{area_name(terminal, area)}: most people", 0, 1))

    rows = []
    for area, measure, label, digits, scale in wanted:
        if (area, measure) not in predicted.index:
            continue
        row = scale * predicted.loc[area, measure]
        plain = f"z,.{digits}f"
        interval = f"{signed(row.low, digits)} to {signed(row.high, digits)}"
        if signed(row.difference, digits) == "0" and measure not in ("missed", "missed_connections"):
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
    headers = ["", "Baseline", "Scenario", "Difference", "Range of the difference"]
    if truth:
        headers.append("True difference")
    return ReportTable(headers, rows)


def _most_changed(whatif: WhatIf, name: str) -> list[str]:
    served = whatif.figures(name).xs("throughput", level="measure")
    changes = wait_changes_min(whatif, name).abs().max(axis=1).round()
    changes += (served.difference.abs() / served.baseline.clip(lower=1))[changes.index].round(2)
    most = changes[changes >= LEAST_CHANGE].nlargest(MOST_AREAS)
    return [area for area in changes.index if area in most]
