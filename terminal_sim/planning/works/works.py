"""Ranks the weeks in which some works could start, and tries what would relieve their worst days."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from calibration.errors import InputError, Message, Setting, require_whole
from calibration.storage.writing import PathLike
from calibration.workers import Progress, Workers, quiet, require_seed_and_workers
from terminal_sim.behaviour.fit import Fit
from terminal_sim.domain.clock import days_between, local_time
from terminal_sim.domain.study import MAX_DAYS, Study, require_study
from terminal_sim.engine.preferences import preferences_for
from terminal_sim.io.fits import load_fit
from terminal_sim.io.loaded_study import LoadedStudy
from terminal_sim.metrics.intervals import Z_90
from terminal_sim.planning.answer import Answer
from terminal_sim.planning.capacity.design_day import scheduled_in
from terminal_sim.planning.run import MAX_KEPT_CELLS
from terminal_sim.planning.works import tables
from terminal_sim.planning.works.calendar import (
    WEEK,
    Blackout,
    Calendar,
    Phase,
    Placement,
    blackout_days,
    start_days,
)
from terminal_sim.planning.works.harm import HOURS, Variant
from terminal_sim.planning.works.relief import LEAST_TO_RELIEVE, Relief, reliefs_for
from terminal_sim.planning.works.season import Season
from terminal_sim.planning.works.undated import without_dates
from terminal_sim.scenarios.applying import with_room_for, with_scenario
from terminal_sim.scenarios.scenario import Scenario

MOST_REPLICATIONS = 100
CONTENDERS, CONTENDERS_TIMES = 3, 5
"""The days of so many best starts are simulated so many times as often as the others. In a quiet week, the
harm comes from the rare day with a surge."""
WORST_DAYS = 3


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Works(Answer):
    """What `works` returns. Its figures are passengers, beyond those of the same days without works.

    Attributes:
        ranking: By `start`, the `passengers_over_target` and those who `missed` their flight, best first.
        phases: By `rank`, each phase's `scenario`, `start` and `last_day`, with the same two figures.
        as_good: The other starts that chance does not let the simulations tell from the best.
        days: By `date` and `scenario`, the day's `passengers`, the same two figures, both as they are
            without works, the `worst_facility`, the `replications`, and whether it `is_chosen`.
        simulations: The same two figures in each simulation of the best start, and the first of them again
            `on_worst_day`.
        long_waits: By `facility` and `hour` of the day, the waits beyond the target that the best start adds.
        reliefs: The measures that were tried on the best start's worst days.
        barred: The blackout days that lie in the season.
    """

    command = "works"

    ranking: pd.DataFrame
    phases: pd.DataFrame
    as_good: tuple[date, ...]
    days: pd.DataFrame
    simulations: pd.DataFrame
    long_waits: pd.DataFrame
    reliefs: tuple[Relief, ...]
    barred: tuple[date, ...]

    def study_with(self, scenario: Scenario) -> Study:
        return with_scenario(self.study, scenario)

    @property
    def relief(self) -> pd.DataFrame:
        """The measures that were tried on the worst days, as in relief.csv."""
        columns = ["date", "measure", "facility", "servers", "from", "to"]
        columns += ["over_target_before", "over_target_after", "missed_before", "missed_after"]
        rows = [
            (
                own.day,
                own.measure,
                own.facility.id if own.facility else "",
                own.servers,
                f"{own.start:%H:%M}",
                f"{own.end:%H:%M}",
                *np.round([own.over_target_before, own.over_target, own.missed_before, own.missed], 1),
            )
            for own in self.reliefs
        ]
        return pd.DataFrame(rows, columns=columns)


def works(
    study: LoadedStudy,
    scenarios: PathLike | Sequence[PathLike],
    weeks: int | Sequence[int],
    *,
    phases: int = 1,
    blackout: Blackout | list[Blackout] | None = None,
    starts_on: str | None = None,
    fit: Fit | PathLike | None = None,
    rewards: PathLike | None = None,
    replications: int = 4,
    seed: int = 0,
    workers: Workers = None,
    progress: Progress = quiet,
) -> Works:
    """Find the weeks of the study's period in which some works hurt least.

    Args:
        study: What `load_study` returned for the season's schedule.
        scenarios: The works, which then hold on each of their days. Several are phases that follow each
            other in that order, with any gaps between them. "a+b" combines two in one phase.
        weeks: How long each scenario lasts: one number for all, or one for each.
        phases: Into how many parts each scenario's weeks are split, as equal as whole weeks allow.
        blackout: Days without works: a date, a pair of dates, "2026-10-24..2026-11-01", or a list of those.
        starts_on: A day of the week, or "any". By default, that of the period's first day.
        fit: A fit, or the folder that holds it.
        rewards: Preferences in place of a fit, as in `run`.
        replications: How often to simulate each day, with the works and without. The best starts get five
            times as many.
        seed: The number that decides every random draw.
        workers: How many threads to use, or a Dask scheduler's address.
        progress: A function that is told the task's name, how much of it is done, and its size.
    """
    require_study(study)
    require_seed_and_workers(seed, workers)
    require_whole(Setting("replications"), replications, 2, MOST_REPLICATIONS)
    names = [scenarios] if isinstance(scenarios, str | os.PathLike) else scenarios
    asked = [study.scenario(name) for name in names]
    flown = _flown_days(study)
    dates = days_between(min(flown), max(flown))
    _require_room(study, len(dates), len(asked), replications)
    barred = blackout_days(blackout if isinstance(blackout, list) else [blackout] if blackout else [])
    empty = set(dates) - flown
    calendar = Calendar(dates, _phases(asked, weeks, phases), start_days(dates, starts_on), barred)
    possible = calendar.placements({scenario.name: np.zeros(len(dates)) for scenario in asked})
    if not possible:
        raise _no_room(calendar, dates, barred)

    notices = list(study.notices)
    undated = {}
    for scenario in asked:
        undated[scenario.name], own_notices = without_dates(scenario, study.terminal.timezone)
        notices += own_notices
    study = with_room_for(study, undated.values())
    fit = load_fit(fit) if isinstance(fit, str | os.PathLike) else fit
    usual = Variant(study, preferences_for(study, fit, rewards))
    variants = {}
    for name, scenario in undated.items():
        changed = with_scenario(study, scenario)
        variants[name] = Variant(changed, preferences_for(changed, fit, rewards))
        notices += [*changed.notices, *variants[name].preferences.notices]
    if empty:
        notices.append(
            f"The schedule has no flight on {len(empty):,} of its days, the first being {min(empty)}. "
            "Works do no harm on those."
        )

    season = Season(dates, usual, variants, seed, workers)
    free = [number for number, day in enumerate(dates) if day not in barred]
    season.simulate(free, range(replications), "Simulating each week", progress)
    ranked = _ranked(season, calendar, replications, progress)
    reliefs = _reliefs(season, calendar, ranked[0], replications, progress)
    by_phase = tables.phase_table(season, calendar, ranked)
    ranking = by_phase.groupby("rank").agg(
        {"start": "first", "passengers_over_target": "sum", "missed": "sum"}
    )
    return Works(
        study=study,
        preferences=usual.preferences,
        scenarios=tuple(undated.values()),
        settings={
            "seed": seed,
            "replications": replications,
            "weeks": [phase.days // WEEK for phase in calendar.phases],
        },
        notices=tuple(dict.fromkeys(notices)),
        ranking=ranking.reset_index(drop=True).round(1),
        phases=by_phase.round(1),
        as_good=tuple(dates[own[0]] for own in ranked[1:] if _is_as_good(season, calendar, own, ranked[0])),
        days=tables.day_table(season, calendar, ranked[0]),
        simulations=tables.simulation_table(season, calendar, ranked[0]),
        long_waits=tables.long_waits(season, calendar, ranked[0]),
        reliefs=tuple(reliefs),
        barred=tuple(sorted(barred.intersection(dates))),
    )


def _flown_days(study: Study) -> set[date]:
    return {local_time(flight.scheduled_s, study.terminal.timezone).date() for flight in scheduled_in(study)}


def _require_room(study: Study, days: int, scenarios: int, replications: int) -> None:
    """Refuses a season whose long waits, by day, facility and hour, are more than can be kept."""
    if (1 + scenarios) * replications * days * len(study.terminal.facilities) * HOURS > MAX_KEPT_CELLS:
        remedy = "Use fewer {}, or narrow the period with {} and {}."
        raise InputError(
            f"That makes over {MAX_KEPT_CELLS:,} counts.",
            Message(remedy, Setting("replications"), Setting("first_day"), Setting("last_day")),
        )


def _phases(scenarios: Sequence[Scenario], weeks: int | Sequence[int], parts: int) -> list[Phase]:
    if not scenarios or not all(scenario.changes for scenario in scenarios):
        remedy = Message("Pass {} with the closure or the other changes.", Setting("scenarios"))
        raise InputError("Works need a scenario that changes something.", remedy)
    by_name = {scenario.name: scenario.sha256 for scenario in scenarios}
    for scenario in scenarios:
        if by_name[scenario.name] != scenario.sha256:
            raise InputError(f"Two scenarios are called '{scenario.name}'.", "Rename one file.")
    lengths = list(weeks) if isinstance(weeks, Sequence) else [weeks]
    if len(lengths) not in (1, len(scenarios)):
        raise InputError(Message("Give {} once, or once for each scenario.", Setting("weeks")))
    for length in lengths:
        require_whole(Setting("weeks"), length, 1, MAX_DAYS // WEEK)
    require_whole(Setting("phases"), parts, 1, min(lengths))
    return [
        Phase(scenario.name, WEEK * len(part))
        for scenario, length in zip(scenarios, np.broadcast_to(lengths, len(scenarios)), strict=True)
        for part in np.array_split(range(length), parts)
    ]


def _no_room(calendar: Calendar, dates: Sequence[date], barred: set[date]) -> InputError:
    needed = sum(phase.days for phase in calendar.phases)
    if needed > len(dates):
        return InputError(
            f"The works take {needed:,} days, and the schedule has only {len(dates):,}, from {dates[0]}.",
            Message("Give a longer schedule with {}, or fewer {}.", Setting("flights"), Setting("weeks")),
        )
    remedies = ["Shorten the works", *(["bar fewer days"] if barred else [])]
    around = " around the blackout days" if barred else ""
    return InputError(
        f"The works do not fit between {dates[0]} and {dates[-1]}{around}.",
        Message(
            f"{' or '.join(remedies)}. It may also help to give {{}}, or more {{}}.",
            Setting("starts_on", "any"),
            Setting("phases"),
        ),
    )


def _ranked(season: Season, calendar: Calendar, replications: int, progress: Progress) -> list[Placement]:
    """Returns the placements, best first, once the best of them rest on further replications."""
    further = range(replications, CONTENDERS_TIMES * replications)
    while True:
        ranked = calendar.placements(season.mean_harm())
        days = {day for placement in ranked[:CONTENDERS] for _, day in calendar.days_of(placement)}
        if not (days := {day for day in days if season.replications(day) < further.stop}):
            return ranked
        season.simulate(days, further, f"Checking the weeks from {season.days[min(days)]}", progress)


def _reliefs(
    season: Season, calendar: Calendar, best: Placement, replications: int, progress: Progress
) -> list[Relief]:
    harm = {day: season.harm[day].over_target.mean() for day in calendar.days_of(best)}
    worst = sorted(harm, key=harm.__getitem__, reverse=True)[:WORST_DAYS]
    worst = [day for day in worst if harm[day] >= LEAST_TO_RELIEVE]
    fresh = range(CONTENDERS_TIMES * replications, (CONTENDERS_TIMES + 2) * replications)
    reliefs = []
    for done, day in enumerate(worst):
        progress("Trying relief for the worst days", done, len(worst))
        reliefs += reliefs_for(season, day, fresh)
        progress("Trying relief for the worst days", done + 1, len(worst))
    return reliefs


def _is_as_good(season: Season, calendar: Calendar, other: Placement, best: Placement) -> bool:
    """Returns whether the 90% interval of their difference reaches zero. Days that both have cancel out."""
    own, bests = (set(calendar.days_of(placement)) for placement in (other, best))

    def harm(days: set[tuple[str, int]]) -> float:
        return sum(season.harm[day].over_target.mean() for day in sorted(days))

    return harm(own - bests) - harm(bests - own) <= Z_90 * math.sqrt(season.variance(sorted(own ^ bests)))
