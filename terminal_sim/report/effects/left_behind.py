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
        who = _more_passengers(change, "is", "are")
        yield Effect(
            "unserved",
            LEFT_BEHIND_MIN * abs(change),
            change > 0,
            f"{who} never served at {stage.id}",
            total_figure(f"Never served at {stage.id}", run, total, baseline),
            action=f"Open more at {place}, where passengers are left in the queue." if change > 0 else "",
            area=terminal.facilities[terminal.facility_index[facility_id]].area,
        )


def _clear_change(run: Run, baseline: Run, total: str) -> float:
    """Returns the mean change in a total, or 0 if it is under one passenger or may be chance."""
    differences = daily_totals(run, total) - daily_totals(baseline, total)
    if abs(differences.mean()) <= WHOLE_PERSON or not is_beyond_chance(differences):
        return 0
    return round(run.totals[total]) - round(baseline.totals[total])  # as the two are written


def _more_passengers(change: float, singular: str, plural: str) -> str:
    number = about(abs(change))
    more = "more" if change > 0 else "fewer"
    return f"1 {more} passenger {singular}" if number == "1" else f"{number} {more} passengers {plural}"


def _missed(run: Run, baseline: Run, change: float) -> Effect:
    more = np.sign(change) * missed_by_flight(run).sub(missed_by_flight(baseline), fill_value=0)
    worst = most_missed(run, more)
    clause = f"{_more_passengers(change, 'misses', 'miss')} their flight"
    figure = missed_figure(run, baseline)
    weight = LEFT_BEHIND_MIN * abs(change)
    if change < 0:
        return Effect("missed", weight, False, clause, figure, f"The flight that gains most is {worst}.")
    loser = f"The flight that loses most is {worst}."
    return Effect("missed", weight, True, clause, figure, loser, rebooking_advice(run, more))
