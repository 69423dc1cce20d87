"""Flip points: the value of each assumption at which the rule chooses another option.

Each assumption is moved alone, to each end of its range. If the choice is another there, bisection finds
where it changes. To be cheap, only the hardest day is simulated, a few times, with the same passengers.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial
from itertools import batched, product
from typing import NamedTuple

import numpy as np
import pandas as pd

from calibration.workers import Progress, Workers, in_parallel
from terminal_sim.domain.capacity import capacities, service_times
from terminal_sim.domain.clock import local_time
from terminal_sim.domain.steps import at
from terminal_sim.metrics.queues import QueueMeter, QueueReading
from terminal_sim.metrics.totals import Totals
from terminal_sim.metrics.waits import waits_of
from terminal_sim.planning.heaviest_day import heaviest_day_s
from terminal_sim.planning.options.assumptions import Assumption, simulated_assumptions
from terminal_sim.planning.options.costs import Bill
from terminal_sim.planning.options.rule import beyond_allowance, choose
from terminal_sim.planning.run import Run, replication_seed
from terminal_sim.planning.targets import facilities_with_targets

PAIRED_DAYS = 8
"""With fewer, a jam's large spread would pass for a tie, and so for a flip to the cheaper option."""
PRECISION, COST_PRECISION = 0.02, 0.001
"""The width of the last bracket, whose middle is reported."""
AS_GIVEN = Assumption("traffic")
"""With a factor of one, any assumption leaves the runs as they are."""
COLUMNS = (
    *("assumption", "subject", "direction", "tried_to", "flips_at", "choice", "then"),
    *("facility", "assumed_s", "flips_at_s", "measure_at"),
)


class Flip(NamedTuple):
    factor: float
    then: str
    """The option that is chosen beyond it."""
    beyond: float
    """The nearest factor at which that choice was seen."""


def find_flip(choice_at: Callable[[float], str], end: float, precision: float) -> Flip | None:
    """Returns a factor between one and `end` at which the choice gives way, unless it holds at `end`."""
    choice = choice_at(1)
    if choice_at(end) == choice:
        return None
    near, far = 1.0, end
    while abs(far - near) > precision:
        middle = (near + far) / 2
        if choice_at(middle) == choice:
            near = middle
        else:
            far = middle
    return Flip((near + far) / 2, choice_at(far), far)


class Case(NamedTuple):
    """An option, with a factor on one assumption."""

    option: str
    assumption: Assumption = AS_GIVEN
    factor: float = 1


type TrialDay = tuple[dict[str, float], np.ndarray, np.ndarray]
"""One day's totals, and its `queues` and `beyond` as in a `Service`."""


class Service(NamedTuple):
    """What one option gives on the trial days."""

    shortfalls: np.ndarray
    passengers: float
    queues: np.ndarray
    """[facility, hour]: the mean number who queue."""
    beyond: np.ndarray
    """[facility, hour]: the mean number who wait too long, beyond the target's allowance."""


class Trials:
    """Runs the options on their hardest day under changed assumptions, and remembers what each gave."""

    def __init__(self, runs: Mapping[str, Run], workers: Workers) -> None:
        baseline = runs["baseline"]
        beyond = sum(
            beyond_allowance(run.study.terminal, day.hourly).sum(axis=0)
            for run in runs.values()
            for day in run.replications
        )
        passengers = baseline.replications[0].hourly.passengers.sum(axis=0)
        span_s = heaviest_day_s(baseline.study.time_bins(60), np.asarray(beyond), passengers)
        self.day = local_time(sum(span_s) / 2, baseline.study.terminal.timezone).date()
        self.studies = {name: run.study.during([span_s]) for name, run in runs.items()}
        self._runs = runs
        self._workers = workers
        self._known: dict[Case, Service] = {}

    def services(self, assumption: Assumption, factor: float) -> dict[str, Service]:
        """Returns what each option gives. The days of all that are not yet known run side by side."""
        cases = {
            option: Case(option, assumption, factor)
            if factor != 1 and assumption.touches(option)
            else Case(option)
            for option in self._runs
        }
        days = {case: self._trial_day(case) for case in cases.values() if case not in self._known}
        tasks = product(days, range(PAIRED_DAYS))
        done = list(in_parallel(lambda task: days[task[0]](task[1]), tasks, self._workers))
        self._known |= zip(days, map(_service_on, batched(done, PAIRED_DAYS)), strict=True)
        return {option: self._known[case] for option, case in cases.items()}

    def service_s(self, option: str, name: str, moment_s: float) -> float:
        """Returns a facility's usual service time at some moment, as the option and the fit leave it."""
        study = self.studies[option]
        row = study.terminal.facility_index[name]
        facility = study.terminal.facilities[row]
        usual_s = self._runs[option].preferences.central.service_s.get(name, facility.service_s)
        fixed_s, factor = at(service_times(study, facility, capacities(study)[row]), np.array([moment_s]))[0]
        return float(fixed_s + factor * usual_s)

    def _trial_day(self, case: Case) -> Callable[[int], TrialDay]:
        """Returns a function that simulates a case's day of some number."""
        option, assumption, factor = case
        preferences = self._runs[option].preferences
        seed = self._runs[option].settings["seed"]
        simulator = preferences.simulator(assumption.on_study(self.studies[option], factor))
        study = simulator.study
        meter = QueueMeter(study)
        members = [assumption.on_member(preferences.member(n), factor) for n in range(PAIRED_DAYS)]

        def simulate(number: int) -> TrialDay:
            member = members[number]
            queues = QueueReading(meter)
            totals = Totals(study)
            for chunk in member.in_chunks(simulator, replication_seed(seed, number), varied_days=True):
                waits = waits_of(study, chunk)
                queues.add(chunk, waits)
                totals.add(chunk, waits)
            hourly = queues.hourly()
            return totals.figures(), hourly.mean_queue, beyond_allowance(study.terminal, hourly)

        return simulate


def _service_on(days: Sequence[TrialDay]) -> Service:
    totals, queues, beyond = zip(*days, strict=True)
    return Service(
        shortfalls=np.sum(beyond, axis=(1, 2)) + [day["missed"] for day in totals],
        passengers=float(np.mean([day["passengers"] for day in totals])),
        queues=np.mean(queues, axis=0),
        beyond=np.mean(beyond, axis=0),
    )


@dataclass(frozen=True, eq=False)
class Flips:
    """Where a choice flips.

    Attributes:
        table: Two rows for each `assumption` and its `subject`, one for each `direction`. `flips_at` is the
            factor beyond which `then` takes the place of `choice`, and empty if none up to `tried_to` does.
            `facility` and `measure_at` say where and when to measure.
        choice: That of the trial days with nothing changed. It may differ from that of the whole period.
        day: The one that was simulated, on which the options' shortfalls are greatest.
        days: How often each option was run on it, for each value.
    """

    table: pd.DataFrame
    choice: str
    day: date
    days: int


def flip_points(
    runs: Mapping[str, Run],
    shortfalls: Mapping[str, np.ndarray],
    passengers: float,
    bills: Mapping[str, Bill],
    kinds: Sequence[str],
    workers: Workers,
    progress: Progress,
) -> Flips:
    """Returns the flip points of the choice among some runs. Those of costs need no further simulation."""
    trials = Trials(runs, workers)
    prices = {name: own.price() for name, own in bills.items()}

    def choice_by_trial(assumption: Assumption, factor: float) -> str:
        services = trials.services(assumption, factor)
        tried = {name: service.shortfalls for name, service in services.items()}
        return choose(tried, prices, services["baseline"].passengers)

    def choice_by_cost(option: str, factor: float) -> str:
        changed = prices | {option: bills[option].price(factor)}
        return choose(shortfalls, changed, passengers)

    assumptions = simulated_assumptions({name: run.study for name, run in runs.items()}, kinds)
    assumptions += [Assumption("cost", name) for name, run in runs.items() if run.scenario.costs]
    searches = [(assumption, end) for assumption in assumptions for end in assumption.range]
    task = "Finding what would change the choice"
    rows = []
    for done, (assumption, end) in enumerate(searches):
        progress(task, done, len(searches))
        if assumption.topic == "cost":
            choice_at = partial(choice_by_cost, assumption.subject)
            flip = find_flip(choice_at, end, COST_PRECISION)
        else:
            choice_at = partial(choice_by_trial, assumption)
            flip = find_flip(choice_at, end, PRECISION)
        row: dict[str, object] = {
            "assumption": assumption.topic,
            "subject": assumption.subject,
            "direction": "higher" if end > 1 else "lower",
            "tried_to": end,
            "choice": choice_at(1),
        }
        if flip:
            row |= {"flips_at": flip.factor, "then": flip.then}
            if assumption.topic != "cost":
                row |= _what_to_measure(trials, assumption, flip, choice_at(1))
        rows.append(row)
    progress(task, len(searches), len(searches))
    return Flips(pd.DataFrame(rows, columns=COLUMNS), choice_by_trial(AS_GIVEN, 1), trials.day, PAIRED_DAYS)


def _what_to_measure(trials: Trials, assumption: Assumption, flip: Flip, choice: str) -> dict[str, object]:
    """Returns the facility and hour with the worst queue, in whichever of the two options serves worse."""
    if assumption.topic == "promised time":
        option = assumption.subject
    else:
        flipped = trials.services(assumption, flip.beyond)
        option = max(choice, flip.then, key=lambda name: flipped[name].shortfalls.mean())
    factor = max(1, flip.beyond) if assumption.facilities or assumption.topic == "traffic" else flip.beyond
    service = trials.services(assumption, factor)[option]
    study = trials.studies[option]
    terminal = study.terminal
    rows = [
        row
        for row in facilities_with_targets(terminal)
        if terminal.facilities[row].id in assumption.facilities or not assumption.facilities
    ]
    if not rows:
        return {}
    pressure = service.beyond[rows] if service.beyond[rows].any() else service.queues[rows]
    row, hour = np.unravel_index(pressure.argmax(), pressure.shape)
    facility = terminal.facilities[rows[row]]
    start_s = study.time_bins(60).starts_s[hour]
    start = local_time(start_s, terminal.timezone).replace(tzinfo=None)
    found: dict[str, object] = {"facility": facility.id, "measure_at": start}
    if assumption.facilities:
        can_be_timed_today = facility.id in trials.studies["baseline"].terminal.facility_index
        timed = "baseline" if can_be_timed_today and assumption.topic != "promised time" else option
        assumed_s = trials.service_s(timed, facility.id, start_s)
        found |= {"assumed_s": assumed_s, "flips_at_s": assumed_s * flip.factor}
    return found
