"""One run, in sentences."""

import pandas as pd

from calibration.errors import some
from terminal_sim.domain.parts import Stage
from terminal_sim.planning.run import Run
from terminal_sim.planning.sensitivity import assumed_facilities
from terminal_sim.scenarios.words import changes_in_words

WHOLE_PERSON = 0.5
"""A mean number of passengers below this would be written as 0, and is not mentioned."""
MOST_CHANGES = 3


def of_run(run: Run) -> list[str]:
    totals = run.totals
    sentences = [
        f"Of {totals['passengers']:,.0f} passengers, {totals['boarded']:,.0f} boarded, "
        f"{totals['missed']:,.0f} missed their flight and {totals['inside']:,.0f} were still inside."
    ]
    if run.scenario.changes:
        sentences.insert(0, naming_scenario("This run is for the scenario", run))
    *desks_and_lanes, boarding = run.study.terminal.stages
    sentences += [_of_stage(run, stage) for stage in desks_and_lanes]
    if totals[f"{boarding.id}_never_served"] >= WHOLE_PERSON:
        sentences.append(_of_stage(run, boarding))
    return sentences + left_out(run)


def naming_scenario(subject: str, run: Run) -> str:
    """Names the run's scenario after the subject, and says what it changes."""
    description = run.scenario.description.rstrip(".")
    named = f"{subject} '{run.scenario.name}'"
    named += f": {description}." if description else "."
    changes = changes_in_words(run.scenario, run.study.terminal)
    sentences = [named, *changes[:MOST_CHANGES]]
    if len(changes) > MOST_CHANGES:
        sentences.append(f"It makes {len(changes)} changes in all, which `check` lists.")
    return " ".join(sentences)


def left_out(run: Run) -> list[str]:
    """Says where the passengers of the period's flights are not those who queued in the period."""
    came_before, of_other_flights = run.totals["came_before"], run.totals["of_other_flights"]
    sentences = []
    if of_other_flights >= WHOLE_PERSON:
        sentences.append(
            f"The waits include those of another {of_other_flights:,.0f} who queued in this period "
            "for flights that are scheduled outside it."
        )
    if came_before >= WHOLE_PERSON:
        sentences.append(
            f"Of the passengers on this period's flights, {came_before:,.0f} came before it began. "
            "Waits that were over by then are left out. To include them, start the period a day earlier."
        )
    return sentences


def of_capacity(run: Run, sensitivity: pd.DataFrame, stages: list[str]) -> str:
    """Says what other capacities would do to the stage with the longest wait, and which were not varied."""
    waits = sensitivity.filter([f"{stage}_wait_min" for stage in stages]).dropna(axis=1)
    if waits.empty:
        return ""
    terminal = run.study.terminal
    column = waits.mean().idxmax()
    stage = next(stage for stage in terminal.stages if column == f"{stage.id}_wait_min")
    less_min, _, more_min = waits[column]
    missed_less, _, missed_more = sensitivity["missed"]
    varied, kept = varied_and_kept(run, stage.process)
    sentences = [
        f"The capacity of {varied} is only assumed.",
        f"The mean {stage.id} wait would be {less_min:.1f} minutes with 20% less of it "
        f"and {more_min:.1f} with 20% more.",
        f"Passengers who miss their flight would number {missed_less:,.0f} and {missed_more:,.0f}.",
    ]
    if kept:
        sentences.append(
            f"The capacity of {kept} is measured or fitted and was not varied, "
            "so these figures do not show what less of it would do."
        )
    return " ".join(sentences)


def varied_and_kept(run: Run, first_kind: str = "") -> tuple[str, str]:
    """Names the desks and lanes whose capacity was varied, and the others. One kind is named first."""
    terminal = run.study.terminal
    assumed = assumed_facilities(run)
    facilities = [terminal.facilities[index] for index in terminal.desks_and_lanes]
    facilities.sort(key=lambda facility: facility.kind != first_kind)
    kept = some(facility.id for facility in facilities if facility not in assumed)
    varied = some(facility.id for facility in facilities if facility in assumed)
    return varied if kept else "every desk and lane", kept


def of_unused(run: Run, stage: Stage) -> str:
    """Says that nobody used a stage, and names the earlier one at which passengers were stuck, if any."""
    stages = run.study.terminal.stages
    sentence = f"The {stage.id} stage was unused: nobody queued there in this period."
    for earlier in stages[: stages.index(stage)]:
        if (stuck := run.totals[f"{earlier.id}_never_served"]) >= WHOLE_PERSON:
            sentence += (
                f" Passengers were stuck before it, at {earlier.id}, where {stuck:,.0f} never got through."
            )
    return sentence


def _of_stage(run: Run, stage: Stage) -> str:
    totals = run.totals
    if not totals[f"{stage.id}_passengers"]:
        return of_unused(run, stage)
    target_min = run.study.terminal.standard(stage.process).target_min
    sentence = (
        f"At {stage.id} the mean wait is {totals[f'{stage.id}_wait_min']:.1f} minutes, 95% wait under "
        f"{totals[f'{stage.id}_p95_wait_min']:.1f}, and {totals[f'{stage.id}_within_target']:.1%} are within "
        f"the target of {target_min:g}."
    )
    if (never_served := totals[f"{stage.id}_never_served"]) >= WHOLE_PERSON:
        sentence += (
            f" Of the {totals[f'{stage.id}_passengers']:,.0f} who queued there, {never_served:,.0f} "
            f"{'was' if never_served < 1.5 else 'were'} never served. "
            "That counts as outside the target, with the wait up to when they had to leave."
        )
    return sentence
