"""All that is decided before a search: the demand, the paces, the hours to simulate, and the unknowns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import partial
from typing import Any, Literal

import numpy as np

from calibration import digest
from calibration.errors import InputError, Message, Setting, some
from calibration.workers import Progress, Workers
from terminal_sim.behaviour.rewards import actions_of
from terminal_sim.domain.clock import local_time, span_in_words
from terminal_sim.domain.counts import Counts
from terminal_sim.domain.fitted_pace import with_paces
from terminal_sim.domain.routing import has_choices
from terminal_sim.domain.sensor_errors import SensorError
from terminal_sim.domain.study import Study
from terminal_sim.domain.values import Frozen
from terminal_sim.fitting import screening
from terminal_sim.fitting.backtest import Weeks, hold_out_weeks
from terminal_sim.fitting.demand.fit import by_zone, noise_of
from terminal_sim.fitting.demand.outcome import DemandFit
from terminal_sim.fitting.demand_fits import fit_demands
from terminal_sim.fitting.hours import choose_hours
from terminal_sim.fitting.pace.fit import fit_paces
from terminal_sim.fitting.pace.outcome import PaceFit
from terminal_sim.fitting.sample import (
    Cells,
    Sample,
    cells_on,
    cells_within,
    counted_days,
    sample_of,
    span_of,
)
from terminal_sim.fitting.sensor_prior import SensorPrior
from terminal_sim.fitting.survey import Survey, survey
from terminal_sim.fitting.unknowns import DEMAND_SD, Blocks, Unknowns, first_guesses_s
from terminal_sim.sensors.errors import without_spikes

CHECKED_DAYS = 4
"""Without a search, the fit is checked on so many whole days."""
PILOT_RUNS = 19
PILOT_SERVICE_SD = 0.1
"""It is narrower than the prior's, since a jammed run shows nothing of what sensors should read."""
MISCOUNT_SD = {"auto": 0.03, "fit": 0.15}
"""The same on demand that was fitted to throughput. Even good counters are a few percent off, which no
throughput can show, and a service time that is fitted to waits is then as far off."""


class Purpose(IntEnum):
    """Each has random numbers of its own, so a continued search draws what an undisturbed one does."""

    DEMAND = 0
    HOURS = 1
    PILOTS = 2
    SEARCH = 3
    JUDGING = 4
    BACKTEST = 5
    PACE = 6


@dataclass(frozen=True)
class Options:
    """The settings that decide what is simulated. `calibrate` explains them."""

    method: str
    days: int
    demand: str
    sensors: screening.SensorMode
    seed: int

    def rng(self, purpose: Purpose) -> np.random.Generator:
        return np.random.default_rng([self.seed, purpose])

    def seed_for(self, purpose: Purpose) -> int:
        return int(self.rng(purpose).integers(2**32))


class Settled(Frozen):
    """What gives a log's simulations their meaning. A search that is continued keeps to it."""

    cells: tuple[tuple[Cells, ...], ...]
    """By stretch."""
    blocks: Blocks
    passengers: tuple[float, ...] = ()
    """By stretch, how many its flights are expected to bring. A log of format 1 does not say."""
    closures: str = ""
    """A digest of those that the counts revealed."""


@dataclass(frozen=True, eq=False)
class Preparation:
    """What a search starts from.

    Attributes:
        study: With the closures that the counts reveal, and the paces that the search may know.
        weeks: The counts that the search may see, and those that test it.
        demand_fits: To all the counts.
        searched_fits: To those that the search may see.
        pace_fit: To all the counts.
        searched_pace_fit: To those that the search may see.
        pilots: Runs from the prior.
        needs_search: Whether anything is left that the counts could tell.
    """

    study: Study
    weeks: Weeks
    demand_fits: list[DemandFit]
    searched_fits: list[DemandFit]
    pace_fit: PaceFit | None
    searched_pace_fit: PaceFit | None
    settled: Settled
    sample: Sample
    unknowns: Unknowns
    pilots: Survey
    needs_search: bool

    @property
    def spent(self) -> int:
        """The simulations that it counts for. The demand fit has run two days once."""
        return PILOT_RUNS + 1 if self.demand_fits else PILOT_RUNS

    @property
    def spans_s(self) -> list[tuple[float, float]]:
        return [span_of(cells) for cells in self.settled.cells]

    @property
    def is_as_settled(self) -> bool:
        """Whether these counts give the demand and the closures with which the log was simulated."""
        if not self.settled.passengers:
            return not self.searched_fits and not _closures(self.sample)
        has_same_demand = np.allclose(
            _passengers(self.sample), self.settled.passengers, rtol=MISCOUNT_SD["auto"]
        )
        return has_same_demand and _closures(self.sample) == self.settled.closures


def prepare(
    study: Study,
    observed: Sequence[Counts],
    options: Options,
    stored: dict[str, Any],
    rewards: Literal["coefficients", "cells"],
    workers: Workers,
    progress: Progress,
) -> Preparation:
    """Fits the demand, and chooses the hours and the unknowns, unless a log has `stored` them."""
    weeks = hold_out_weeks(study, observed)
    settled = _read_settled(stored, weeks.earlier)
    revealed = (opening for counts in observed for opening in counts.openings(study.terminal))
    study = replace(study, openings=(*revealed, *study.openings))

    def cleaned(counts: Sequence[Counts]) -> tuple[Counts, ...]:
        return tuple(counts if options.sensors == "trust" else map(without_spikes, counts))

    searched = cleaned(weeks.earlier)
    seed = options.seed_for(Purpose.DEMAND)
    demand_fits = searched_fits = fit_demands(study, cleaned(observed), options.demand, seed, progress)
    if weeks.later:  # the search must not see the weeks that test it, not even through demand
        mode = "assume" if options.demand == "assume" else "auto"  # a zone that only they count is no error
        searched_fits = fit_demands(study, searched, mode, seed, progress)
    demand = dict(by_zone(searched_fits))
    noise = noise_of(searched_fits)

    fit_to = partial(
        fit_paces,
        study,
        seed=options.seed_for(Purpose.PACE),
        workers=workers,
        progress=progress,
        has_offsets=options.sensors != "trust",
    )
    pace_fit = searched_pace_fit = fit_to(searched, demand)
    if weeks.later and pace_fit:
        pace_fit = fit_to(cleaned(observed), by_zone(demand_fits), start=pace_fit)
    paced = {}
    if searched_pace_fit:
        study = with_paces(study, searched_pace_fit.paces)
        paced = searched_pace_fit.sensors
    is_all_paced = all(counts.measure == "wait" and set(counts.areas) <= set(paced) for counts in searched)
    needs_search = (
        not is_all_paced or bool(first_guesses_s(study)) or has_choices(study.layout, study.cohorts)
    )

    progress("Choosing the hours to simulate", 0, 1)
    if settled:
        cells = settled.cells
    elif not needs_search:
        cells = _spread_days(searched)
    else:
        spans_s = choose_hours(study, searched, demand, options.days, options.seed_for(Purpose.HOURS))
        cells = tuple(tuple(cells_within(searched, span_s)) for span_s in spans_s)
    sample = sample_of(study, searched, cells, demand, noise)
    if np.isnan(sample.observed).all():
        hours = some(span_in_words(*span_of(own), study.terminal.timezone) for own in cells)
        raise InputError(
            f"None of these counts lies in the areas and hours that the earlier search simulated: {hours}.",
            Message("Pass counts of the same kind and interval, or leave out {}.", Setting("reuse")),
        )
    actions = actions_of(study.layout)
    guesses_s = first_guesses_s(study)
    # The pilots run whole days, since a background shows in the quiet hours.
    whole_days = [cells_on(searched, _date_of(own, study)) or own for own in cells]
    piloted = sample_of(study, searched, whole_days, demand, noise)
    exact = Unknowns(actions, guesses_s, Blocks(), PILOT_SERVICE_SD)
    rng = options.rng(Purpose.PILOTS)
    pilots = survey(piloted, list(map(exact.decode, exact.prior(rng, PILOT_RUNS))), rng, workers)
    if not pilots.reads.sum():
        raise InputError(
            "No passenger has a choice to make during the counts.", "Check the seats and the hours."
        )
    if not settled:
        blocks = _blocks(piloted, pilots, options, searched_fits, paced)
        blocks = blocks.model_copy(update={"rewards": rewards})
        settled = Settled(
            cells=cells, blocks=blocks, passengers=_passengers(sample), closures=_closures(sample)
        )
    progress("Choosing the hours to simulate", 1, 1)
    unknowns = Unknowns(actions, guesses_s, settled.blocks)
    return Preparation(
        study,
        weeks,
        demand_fits,
        searched_fits,
        pace_fit,
        searched_pace_fit,
        settled,
        sample,
        unknowns,
        pilots,
        needs_search,
    )


def _spread_days(observed: Sequence[Counts]) -> tuple[tuple[Cells, ...], ...]:
    """Returns the cells of a few counted days, spread evenly from the first to the last."""
    days = counted_days(observed)
    parts = np.array_split(days, min(CHECKED_DAYS, len(days)))
    return tuple(tuple(cells_on(observed, part[len(part) // 2])) for part in parts)


def _read_settled(stored: dict[str, Any], observed: Sequence[Counts]) -> Settled | None:
    """Returns what a log has settled. One of format 1 names whole days, and searched the table's cells."""
    if "days" in stored:
        cells = tuple(tuple(cells_on(observed, np.datetime64(day))) for day in stored["days"])
        return Settled(cells=cells, blocks=Blocks(rewards="cells"))
    return Settled.model_validate(stored) if stored else None


def _passengers(sample: Sample) -> tuple[float, ...]:
    return tuple(round(float(stretch.simulator.expected_passengers), 1) for stretch in sample.stretches)


def _closures(sample: Sample) -> str:
    closed = [part.closed for part in sample.parts]
    return digest(*closed) if any(map(np.any, closed)) else ""


def _date_of(cells: Sequence[Cells], study: Study) -> np.datetime64:
    start_s, end_s = span_of(cells)
    return np.datetime64(local_time((start_s + end_s) / 2, study.terminal.timezone).date())


def _blocks(
    piloted: Sample,
    pilots: Survey,
    options: Options,
    demand_fits: Sequence[DemandFit],
    paced: Mapping[str, SensorError],
) -> Blocks:
    """Returns the unknowns. The errors of the `paced` areas' sensors of waits are known from the pace fit."""
    series = screening.series_by_measure(piloted.by_sensor(pilots.readings))
    if "wait" in series:
        series["wait"] = [own for own in series["wait"] if own.area not in paced]
    behind_demand = {area for fitted in demand_fits for area in fitted.catchment.areas}
    sensors = screening.sensor_prior(series, options.sensors, behind_demand)
    if options.sensors != "trust":
        sensors |= SensorPrior.of_known_waits(paced)
    if demand_fits and options.sensors != "trust":
        demand = {"passengers": MISCOUNT_SD[options.sensors]}
        return Blocks(demand=demand, behind_demand=tuple(sorted(behind_demand)), sensors=sensors)
    if demand_fits or options.demand == "assume" or "occupancy" not in series:
        return Blocks(sensors=sensors)
    unknown = screening.unknown_demand(series["occupancy"], sensors, insist=options.demand == "fit")
    return Blocks(demand=dict.fromkeys(unknown, DEMAND_SD), sensors=sensors)
