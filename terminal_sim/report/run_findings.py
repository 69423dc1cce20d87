"""One run, in sentences."""

import math

import pandas as pd

from calibration.errors import some
from terminal_sim.domain.parts import Stage
from terminal_sim.domain.passengers import JOURNEYS
from terminal_sim.planning.run import Run
from terminal_sim.planning.sensitivity import assumed_facilities
from terminal_sim.report import connections
from terminal_sim.report.arrivals_tables import reclaim_halls
from terminal_sim.report.places import area_name, facility_name
from terminal_sim.report.words import WHOLE_PERSON, about, in_minutes, listed, minutes, percent, with_unit
from terminal_sim.scenarios.words import changes_in_words

MOST_CHANGES = 3
NO_WAIT_MIN = 0.05
"""A shorter wait would be written as 0."""


def of_run(run: Run) -> list[str]:
    terminal = run.study.terminal
    sentences = [
        naming_scenario("This run is for the scenario", run) if run.scenario.changes else "",
        " ".join(filter(None, [_of_fates(run), who_came(run, "Of them all"), connections.of_run(run)])),
    ]
    without_wait = []
    for stage in terminal.stages:
        is_waited_at = stage in terminal.queue_stages or terminal.is_belt(stage.process)
        is_stuck = run.totals[f"{stage.id}_never_served"] >= WHOLE_PERSON
        is_rejecting = run.totals.get(f"{stage.id}_rejected", 0) >= WHOLE_PERSON
        is_instant = all(
            run.totals[f"{stage.id}_{own}"] < NO_WAIT_MIN for own in ("wait_min", "p95_wait_min")
        )
        if is_waited_at and is_instant and not is_stuck and not is_rejecting:
            without_wait.append(stage.id)
        elif is_waited_at or is_stuck:
            sentences.append(_of_stage(run, stage))
    if without_wait:
        sentences.append(f"Hardly anyone waits at {listed(without_wait, 'or')}.")
    return list(filter(None, [*sentences, _of_reclaim_halls(run)]))


def who_came(run: Run, opening: str) -> str:
    """Says how many make each kind of journey, or nothing in a terminal that has only one."""
    journeys = list(filter(run.study.terminal.types_of, JOURNEYS))
    if len(journeys) < 2:
        return ""
    return f"{opening}, {listed([f'{run.totals[journey]:,.0f} are {journey}' for journey in journeys])}."


def naming_scenario(subject: str, run: Run) -> str:
    """Names the run's scenario after the subject, and says what it changes."""
    description = run.scenario.description.rstrip(".")
    named = f"{subject} '{run.scenario.name}'"
    named += f": {description}." if description else "."
    changes = changes_in_words(run.scenario, run.study.terminal)
    sentences = [named, *changes[:MOST_CHANGES]]
    if len(changes) > MOST_CHANGES:
        sentences.append(f"It makes {len(changes)} changes in all.")
    return " ".join(sentences)


def left_out(run: Run, *scenarios: Run) -> list[str]:
    """Says where the period cuts waits short, and where its flights' passengers are not those who queued."""
    longest = max((run, *scenarios), key=lambda own: own.totals["still_waiting"])
    came_before, of_other_flights = run.totals["came_before"], run.totals["of_other_flights"]
    sentences = []
    if (still_waiting := longest.totals["still_waiting"]) >= WHOLE_PERSON:
        period = "The period" if longest is run else f"With '{longest.scenario.name}', the period"
        people = with_unit(about(max(1, still_waiting)), "passenger")
        sentences.append(
            f"{period} ends with {people} still in a queue that misses its target. "
            "Waits count only until then, so the real ones are longer."
        )
    if of_other_flights >= WHOLE_PERSON:
        sentences.append(
            f"The waits include those of another {about(of_other_flights)} who queued in this period "
            "for flights that are scheduled outside it."
        )
    if came_before >= WHOLE_PERSON:
        sentences.append(
            f"Of the passengers on this period's flights, {about(came_before)} came before it began. "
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
    varied, kept = varied_and_kept(run, stage.process)
    sentences = [
        f"The capacity of {varied} is only assumed.",
        f"The mean {stage.id} wait would be {in_minutes(less_min)} with 20% less of it "
        f"and {minutes(more_min)} with 20% more.",
    ]
    if terminal.has_departures:
        less, _, more = sensitivity["missed"]
        numbers = (
            f"{about(less)} and {about(more)}" if about(less) != about(more) else f"{about(less)} with both"
        )
        sentences.append(f"Passengers who miss their flight would number {numbers}.")
    if kept:
        sentences.append(
            f"The capacity of {kept} is measured or fitted and was not varied, "
            "so these figures do not show what less of it would do."
        )
    return " ".join(sentences)


def varied_and_kept(run: Run, first_kind: str = "") -> tuple[str, str]:
    """Names the desks and lanes whose capacity was varied, and the others. One kind is named first."""
    terminal = run.study.terminal
    assumed = assumed_facilities(run.study.terminal, run.preferences)
    facilities = [terminal.facilities[index] for index in terminal.desks_and_lanes]
    facilities.sort(key=lambda facility: facility.kind != first_kind)
    kept = some(facility_name(terminal, facility.id) for facility in facilities if facility not in assumed)
    varied = some(facility_name(terminal, facility.id) for facility in facilities if facility in assumed)
    every = "every desk, lane and booth" if terminal.has_arrivals else "every desk and lane"
    return varied if kept else every, kept


def of_unused(run: Run, stage: Stage) -> str:
    """Says that nobody used a stage, and names the earlier one at which passengers were stuck, if any."""
    terminal = run.study.terminal
    journeys = [kind.stage_ids for kind in terminal.passenger_types if stage.id in kind.stage_ids]
    before = {name for names in journeys for name in names[: names.index(stage.id)]}
    sentence = f"The {stage.id} stage was unused: nobody queued there in this period."
    for earlier in (other for other in terminal.stages if other.id in before):
        if (stuck := run.totals[f"{earlier.id}_never_served"]) >= WHOLE_PERSON:
            sentence += (
                f" Passengers were stuck before it, at {earlier.id}, where {stuck:,.0f} never got through."
            )
    return sentence


def _of_fates(run: Run) -> str:
    terminal = run.study.terminal
    totals = run.totals
    fates = []
    if terminal.has_departures:
        fates += [f"{totals['boarded']:,.0f} boarded", f"{totals['missed']:,.0f} missed their flight"]
    if terminal.types_of("arriving"):
        fates.append(f"{totals['exited']:,.0f} left the terminal after arriving")
    fates.append(f"{totals['inside']:,.0f} were still inside")
    return f"Of {totals['passengers']:,.0f} passengers, {listed(fates)}."


def _of_reclaim_halls(run: Run) -> str:
    return " ".join(
        f"At its fullest, {area_name(run.study.terminal, area)} has {space_m2:,.1f} m² for each person, "
        f"and its Level of Service is at worst {level}."
        for area, (space_m2, level) in reclaim_halls(run).items()
        if not math.isnan(space_m2)
    )


def wait_at(run: Run, stage: Stage) -> str:
    """Returns the name of a stage's wait, as it follows "the mean"."""
    return "wait for bags" if run.study.terminal.is_belt(stage.process) else f"{stage.id} wait"


def _of_stage(run: Run, stage: Stage) -> str:
    totals = run.totals
    if not totals[f"{stage.id}_passengers"]:
        return of_unused(run, stage)
    target_min = run.study.terminal.standard(stage.process).target_min
    wait = "wait for bags" if run.study.terminal.is_belt(stage.process) else "wait"
    sentence = (
        f"At {stage.id} the mean {wait} is {in_minutes(totals[f'{stage.id}_wait_min'])}, 95% wait under "
        f"{minutes(totals[f'{stage.id}_p95_wait_min'])}, and {percent(totals[f'{stage.id}_within_target'])} "
        f"are within the target of {in_minutes(target_min)}."
    )
    if (rejected := totals.get(f"{stage.id}_rejected", 0)) >= WHOLE_PERSON:
        rejecting = [f.id for f in run.study.terminal.facilities if f.kind == stage.process and f.rejects]
        sentence += f" Rejections at {some(rejecting)} send {rejected:,.0f} on to queue again."
    if (never_served := totals[f"{stage.id}_never_served"]) >= WHOLE_PERSON:
        until = "when they had to leave"
        if stage in run.study.terminal.stages_of("arriving"):
            until = "when they had to leave, or the period ended"
        sentence += (
            f" Of the {totals[f'{stage.id}_passengers']:,.0f} who queued there, {never_served:,.0f} "
            f"{'was' if never_served < 1.5 else 'were'} never served. "
            f"That counts as outside the target, with the wait up to {until}."
        )
    return sentence
