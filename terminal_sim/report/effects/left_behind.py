"""The passengers whom a scenario makes miss their flight, or leaves standing in a queue on arrival."""

from collections.abc import Iterator

import numpy as np

from terminal_sim.planning.run import Run
from terminal_sim.planning.whatif import WhatIf
from terminal_sim.report.effects.effect import LEFT_BEHIND_MIN, Effect, is_beyond_chance
from terminal_sim.report.key_figures import daily_totals, missed_figure, total_figure
from terminal_sim.report.places import facility_name
from terminal_sim.report.service import missed_by_flight, most_missed, rebooking_advice
from terminal_sim.report.words import WHOLE_PERSON, about


def left_behind_effects(whatif: WhatIf, name: str) -> Iterator[Effect]:
    """Yield the change in missed flights, and in those never served at each stage of arrivals."""
    run = whatif.runs[name]
    baseline = whatif.baseline
    if change := _clear_change(run, baseline, "missed"):
        yield _missed(run, baseline, change)
    for stage in run.study.terminal.stages_of("arriving"):
        total = f"{stage.id}_never_served"
        if not (change := _clear_change(run, baseline, total)):
            continue
        worst = (run if change > 0 else baseline).facilities.query("kind == @stage.process")
        facility_id = worst["facility"][worst["never_served"].idxmax()]
        terminal = run.study.terminal
        place = facility_name(terminal, facility_id)
        yield Effect(
            "unserved",
            LEFT_BEHIND_MIN * abs(change),
            change > 0,
            _against(run, baseline, total, "is", "are", f"never served at {stage.id}"),
            total_figure(f"Never served at {stage.id}", run, total, baseline),
            action=f"Open more at {place}, where passengers are left in the queue." if change > 0 else "",
            area=terminal.facilities[terminal.facility_index[facility_id]].area,
            above_all=f"at {place}" if change > 0 else "",
        )


def _clear_change(run: Run, baseline: Run, total: str) -> float:
    """Returns the mean change in a total, or 0 if it is under one passenger or may be chance."""
    differences = daily_totals(run, total) - daily_totals(baseline, total)
    change = float(differences.mean())
    is_visible = abs(change) > WHOLE_PERSON and about(run.totals[total]) != about(baseline.totals[total])
    return change if is_visible and is_beyond_chance(differences) else 0


def _against(run: Run, baseline: Run, total: str, singular: str, plural: str, rest: str) -> str:
    """Returns a clause such as "9 passengers miss their flight instead of 3"."""
    after = about(run.totals[total])
    before = about(baseline.totals[total])
    subjects = {"0": f"nobody {singular}", "1": f"1 passenger {singular}"}
    subject = subjects.get(after, f"{after} passengers {plural}")
    return f"{subject} {rest} instead of {'none' if before == '0' else before}"


def _missed(run: Run, baseline: Run, change: float) -> Effect:
    more = np.sign(change) * missed_by_flight(run).sub(missed_by_flight(baseline), fill_value=0)
    worst = most_missed(run, more)
    clause = _against(run, baseline, "missed", "misses", "miss", "their flight")
    figure = missed_figure(run, baseline)
    weight = LEFT_BEHIND_MIN * abs(change)
    action = rebooking_advice(run, more) if change > 0 else ""
    return Effect(
        "missed",
        weight,
        change > 0,
        clause,
        figure,
        action=action,
        above_all=f"on {worst}" if change > 0 else "",
    )
