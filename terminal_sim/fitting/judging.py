"""From a search's answer to a checked ensemble and its verdict."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from calibration import Inference, Problem
from calibration.result import HeldOut
from calibration.workers import Workers
from terminal_sim.behaviour.verdict import UNLIKELY, VERY_UNLIKELY, Verdict, is_near, reproduces_counts
from terminal_sim.domain.counts import Measure
from terminal_sim.domain.sensor_errors import ReadingNoise, SensorError, SensorErrors
from terminal_sim.engine.candidate import Candidate
from terminal_sim.fitting import checks
from terminal_sim.fitting.diagnostics import BEYOND_UNITS
from terminal_sim.fitting.preparation import Options, Preparation, Purpose
from terminal_sim.fitting.sample import Sample
from terminal_sim.fitting.survey import Survey, survey
from terminal_sim.metrics.intervals import ENOUGH_FOR_90
from terminal_sim.sensors.errors import as_read, estimate_noise

CHECKING_RUNS = 16
"""Of the central estimate, and as many of the default assumptions."""
SURVEYED_RUNS = 24
"""The least that describe behaviour, also of a method with one member."""
FAR_OFF = 3
"""A measure's error ratio. With many counts even a harmless error is beyond chance, and that is no alarm."""


@dataclass(frozen=True, eq=False)
class Evidence:
    """What fresh runs of a search's answer show.

    Attributes:
        members: Those of the ensemble that could have given the counts.
        behaviour: Their runs.
        of_prior: Runs from the prior, to compare with those.
        noise: By measure, what the sensors add to each reading beyond the noise that the search simulated.
        simulated: The central estimate's mean reading of each cell.
        noise_variances: By cell, that of this further noise.
        chance_of_no_gain: The p-value of the claim that the default assumptions do as well.
    """

    central: Candidate
    members: list[Candidate]
    members_drawn: int
    behaviour: Survey
    of_prior: Survey
    noise: dict[Measure, ReadingNoise]
    simulated: np.ndarray
    noise_variances: np.ndarray
    delta_q: float
    default_delta_q: float
    noise_floor: float
    measures: tuple[checks.MeasureCheck, ...]
    chance_of_no_gain: float


def gather_evidence(
    answer: Inference, problem: Problem, prepared: Preparation, options: Options, workers: Workers
) -> Evidence:
    """Runs the central estimate, the default assumptions and every member on the sample."""
    sample = prepared.sample
    unknowns = prepared.unknowns
    rng = options.rng(Purpose.JUDGING)
    central, *members = map(unknowns.decode, (answer.central, *answer.ensemble))
    seeds = rng.integers(2**32, size=CHECKING_RUNS)
    of_central = problem.simulate(np.tile(answer.central, (len(seeds), 1)), seeds)
    of_defaults = problem.simulate(np.tile(unknowns.defaults, (len(seeds), 1)), seeds)
    noise = {} if options.sensors == "trust" else _noise(sample, of_central, central.sensors)
    with_noise = _with_noise(sample, of_central, noise, rng)
    distances = checks.Distances(problem, sample)
    surveyed = survey(sample, members if len(members) > 1 else members * SURVEYED_RUNS, rng, workers)
    matching = np.arange(1)
    if len(members) > 1:
        matching = checks.matching_members(distances, surveyed.readings, of_central)
        surveyed = surveyed.of(matching)
    is_seen = ~np.isnan(sample.observed)
    between_runs = cdist(of_central[:, is_seen], with_noise[:, is_seen])
    return Evidence(
        central=central,
        members=[members[number] for number in matching],
        members_drawn=len(members),
        behaviour=surveyed,
        of_prior=survey(sample, list(map(unknowns.decode, unknowns.prior(rng, ENOUGH_FOR_90))), rng, workers),
        noise=noise,
        simulated=of_central.mean(axis=0),
        noise_variances=np.square(with_noise - of_central).mean(axis=0),
        delta_q=_delta_q(sample, of_central),
        default_delta_q=_delta_q(sample, of_defaults),
        noise_floor=float(between_runs[~np.eye(len(seeds), dtype=bool)].mean()),
        measures=checks.check_measures(distances, with_noise),
        chance_of_no_gain=checks.chance_of_no_gain(distances, of_central, of_defaults),
    )


def with_sensor_noise(held_out: HeldOut, problem: Problem, evidence: Evidence) -> HeldOut:
    """Returns the test on held-out time with a floor that allows for the further noise."""
    is_tested = np.asarray(problem.held_out) & ~np.isnan(problem.observed)
    floor = math.sqrt(held_out.noise_floor**2 + evidence.noise_variances[is_tested].sum())
    return held_out._replace(noise_floor=floor)


def judge(
    evidence: Evidence,
    history: pd.DataFrame,
    held_out: HeldOut | None,
    out_of_reach: pd.DataFrame,
    prepared: Preparation,
    *,
    budget: int,
    was_stopped: bool,
) -> Verdict:
    """Returns the checks that a fit passes and fails."""
    simulations = int(history["simulations"].iloc[-1])
    default_delta_q, delta_q = history["delta_q"].iloc[[0, -1]]
    reproduces = reproduces_counts(delta_q, evidence.noise_floor, default_delta_q)
    unexplained = [area for fit in prepared.demand_fits if fit.is_doubtful for area in fit.catchment.areas]
    beats_defaults = evidence.chance_of_no_gain < VERY_UNLIKELY
    if pace_fit := prepared.pace_fit:
        unexplained += pace_fit.unexplained
        if not prepared.needs_search:
            beats_defaults = bool(pace_fit.errors["fit"].sum() < pace_fit.errors["first_guess"].sum())
    return Verdict(
        simulations=simulations,
        budget=budget,
        was_stopped=was_stopped and simulations < budget,
        delta_q=_known(delta_q),
        noise_floor=_known(evidence.noise_floor),
        default_delta_q=_known(default_delta_q),
        reproduces_counts=reproduces,
        beats_defaults=beats_defaults,
        is_close=all(check.p_value >= UNLIKELY for check in evidence.measures),
        holds_on_held_out_time=is_near(held_out.delta_q, held_out.noise_floor) if held_out else None,
        unmatched=_unmatched(evidence, prepared.sample),
        out_of_reach=tuple(out_of_reach["area"].unique()),
        unexplained=tuple(unexplained),
    )


def _unmatched(evidence: Evidence, sample: Sample) -> tuple[Measure, ...]:
    """Judges each of several measures alone. In one distance, hundreds of people drown minutes of waiting."""
    if len(evidence.measures) == 1:
        return ()
    is_visible = np.abs(evidence.simulated - sample.observed) > BEYOND_UNITS
    return tuple(
        check.measure
        for check in evidence.measures
        if check.p_value < VERY_UNLIKELY
        and check.error_ratio > FAR_OFF
        and is_visible[sample.measures == check.measure].any()
    )


def _noise(sample: Sample, runs: np.ndarray, simulated: SensorErrors) -> dict[Measure, ReadingNoise]:
    """Returns the noise that the runs still lack. The pilot runs, being rougher, understate it."""
    noisy = {
        measure for (measure, _), error in simulated.items() if error.noise not in (None, ReadingNoise())
    }
    compared: dict[Measure, list[tuple[np.ndarray, np.ndarray]]] = {}
    for counts, own_runs in sample.by_sensor(runs):
        compared.setdefault(counts.measure, []).append((counts.values, own_runs))
    noise = {measure: estimate_noise(pairs, is_noisy=measure in noisy) for measure, pairs in compared.items()}
    return {measure: own for measure, own in noise.items() if own != ReadingNoise()}


def _with_noise(
    sample: Sample, runs: np.ndarray, noise: Mapping[Measure, ReadingNoise], rng: np.random.Generator
) -> np.ndarray:
    parts = []
    for counts, own_runs in sample.by_sensor(runs):
        errors = {
            (counts.measure, area): SensorError(noise=noise.get(counts.measure)) for area in counts.areas
        }
        parts.append([as_read(run, counts, errors, rng).ravel() for run in own_runs])
    return np.hstack(parts)


def _delta_q(sample: Sample, runs: np.ndarray) -> float:
    return float(np.linalg.norm(np.nan_to_num(runs - sample.observed), axis=1).mean())


def _known(figure: float) -> float | None:
    """Return None for NaN, which JSON lacks. A figure is NaN if all of its runs failed."""
    return None if math.isnan(figure) else figure
