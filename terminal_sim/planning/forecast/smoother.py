"""Learns today's demand and paces from the counts so far, with an ensemble Kalman smoother.

The smoother's gain is a ridge regression of the unknowns on the members' readings. Three things keep a small
ensemble from learning its own chance. A pace is regressed only on the sensors near its facility. A count
weighs less the more of it is chance. And each member's spread is what a regression without that member leaves
of it, which also chooses the ridge.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from calibration.workers import Progress, Workers, repeat
from terminal_sim.domain.counts import MEASURES
from terminal_sim.planning.forecast.history import Misfit
from terminal_sim.planning.forecast.today import Scaled, Today, stacked
from terminal_sim.planning.forecast.unknowns import Ensemble, Surprise, Unknown, drawn

BLOCK_S = 1800
"""Shorter intervals are averaged over so long."""
RECENT_S = 3600
SURPRISING = 2.2
"""So many standard deviations between a recent count and the members' mean make a surprise."""
MILD = 0.6
"""The size of a surprise that is always allowed for, as a share of a full one."""
FURTHEST = 4.5
"""A count is taken to lie at most so many standard deviations from the members."""
LEAST_SLOPE = 0.05
LEAST_SIGNAL = 0.05
"""At least this share of the members' variance in a count is taken to come from the unknowns."""
RIDGES = (0.1, 0.3, 1, 3, 10, 30, 100, 1000)
"""Factors on the variance of the counts' errors, among which the regression chooses."""


class Measuring(NamedTuple):
    """A round that measures what has changed."""

    task: str
    least_sds: float
    """So many of its own standard deviations make a change worth measuring."""
    doubt: float
    """The relative standard deviation with which the round begins."""


ROUGHLY = Measuring("Measuring the surprise", least_sds=1, doubt=0.5)
CLOSELY = Measuring("Measuring it more closely", least_sds=2, doubt=0.25)


class Evidence(NamedTuple):
    """The counts so far, as a column for each sensor and block of time."""

    innovations: np.ndarray
    """[member, column]: the count less the member's reading, in standard deviations of its error."""
    weights: np.ndarray
    areas: np.ndarray
    measures: np.ndarray
    is_recent: np.ndarray


def learned(
    today: Today,
    misfits: Sequence[Sequence[Misfit]],
    counted: Scaled,
    *,
    members: int,
    seed: int,
    workers: Workers,
    progress: Progress,
) -> Ensemble:
    """Returns members that agree with the scaled counts, of which the usual misfit has been taken off.

    If the recent counts are out of the usual members' reach, one more round looks for the cause. Whatever has
    clearly changed is then measured in two further rounds, and is taken to last.
    """

    def evidence_on(ensemble: Ensemble, task: str) -> Evidence:
        readings = repeat(partial(today.until_now, ensemble), range(members), workers, task, progress)
        return _evidence(today, misfits, counted, stacked(readings))

    unknowns, now_s = today.unknowns, today.now_s
    measures = {
        own.measure for own, values in zip(today.counts, counted, strict=True) if np.isfinite(values).any()
    }
    if not measures:
        return drawn(unknowns, members, seed, {})
    # Counts of people measure demand directly, so with them it may always differ by more than usual.
    demand = [n for n, unknown in enumerate(unknowns) if unknown.facility is None and measures != {"wait"}]
    suspects = demand
    ensemble = drawn(unknowns, members, seed, {n: unknowns[n].passing_surprise(now_s, MILD) for n in demand})
    evidence = evidence_on(ensemble, "Comparing with the counts so far")
    ensemble = _updated(today, ensemble, evidence, suspects)
    if surprised := _surprised(today, evidence):
        suspects = sorted({*demand, *surprised})
        wide = {n: unknowns[n].any_surprise(now_s, 1 if n in surprised else MILD) for n in suspects}
        ensemble = drawn(unknowns, members, seed, wide)
        evidence = evidence_on(ensemble, "Looking for the cause of a surprise")
        ensemble = _updated(today, ensemble, evidence, suspects)

    def found_in(ensemble: Ensemble, measuring: Measuring) -> dict[int, Surprise]:
        changed = (
            n for n in suspects if unknowns[n].has_changed(ensemble.logs[n], now_s, measuring.least_sds)
        )
        return {n: unknowns[n].found_surprise(ensemble.logs[n], now_s, measuring.doubt) for n in changed}

    def measured(found: dict[int, Surprise], doubted: Sequence[int], task: str) -> Ensemble:
        passing = {n: unknowns[n].passing_surprise(now_s, MILD) for n in doubted}
        prior = drawn(unknowns, members, seed, passing | found)
        return _updated(today, prior, evidence_on(prior, task), suspects)

    found = found_in(ensemble, ROUGHLY)
    if not found and not surprised:
        return ensemble
    ensemble = measured(found, suspects, ROUGHLY.task)
    found = found_in(ensemble, CLOSELY)
    return measured(found, demand, CLOSELY.task) if found else ensemble


def _evidence(today: Today, misfits: Sequence[Sequence[Misfit]], counted: Scaled, runs: Scaled) -> Evidence:
    columns, areas, measures, is_recent = [], [], [], []
    for counts, own_misfits, values, readings in zip(today.counts, misfits, counted, runs, strict=True):
        bins = counts.bins
        ages_s = today.now_s - bins.step_s - bins.starts_s
        blocks = ages_s // BLOCK_S
        for row, (area, misfit) in enumerate(zip(counts.areas, own_misfits, strict=True)):
            differences = values[row] - readings[:, row]
            is_known = ~np.isnan(differences).any(axis=0)
            is_known &= (readings[:, row] != 0).any(axis=0)  # where no member has anyone, none can be better
            for block in np.unique(blocks[is_known]):
                own = is_known & (blocks == block)
                variance = misfit.lasting_variance + misfit.passing_variances[own].mean() / own.sum()
                columns.append(straightened(differences[:, own].mean(axis=1) / np.sqrt(variance + 1e-4)))
                areas.append(area)
                measures.append(counts.measure)
                is_recent.append(block * BLOCK_S < RECENT_S)
    innovations = np.reshape(columns, (-1, len(runs[0]))).T
    labels = (np.array(areas, str), np.array(measures, str), np.array(is_recent, bool))
    return Evidence(innovations, weights_of(innovations), *labels)


def weights_of(innovations: np.ndarray) -> np.ndarray:
    """Returns each count's weight in the regression, which is the less the more it varies by chance.

    Two opposite members' unknowns cancel in their sum, so what varies between the pairs is chance.
    """
    pairs = len(innovations) // 2
    chance = (innovations[:pairs] + innovations[-pairs:]).var(axis=0, ddof=1) / 2
    total = innovations.var(axis=0, ddof=1)
    signal = np.maximum(total - chance, LEAST_SIGNAL * total)
    return np.sqrt(signal / (1 + total) / (1 + chance))


def straightened(innovations: np.ndarray) -> np.ndarray:
    """Returns one count's innovations on a scale on which the members are about normal.

    A wait hardly grows with the service time until the queue jams. Without this Gaussian anamorphosis, the
    few members that jam would decide the regression.
    """
    ranked = np.sort(innovations)
    lower, upper = ranked[len(ranked) // 4], ranked[-1 - len(ranked) // 4]
    width = np.hypot(1, (upper - lower) / 3)

    def scores(values: np.ndarray) -> np.ndarray:
        shares = ndtr(np.subtract.outer(values, innovations) / width).mean(axis=1)
        return ndtri(shares.clip(ndtr(-FURTHEST), ndtr(FURTHEST)))

    nearest = min(max(0, ranked[0]), ranked[-1])
    below, above, of_count = scores(np.array([nearest - 1, nearest + 1, 0]))
    return (scores(innovations) - of_count) / max((above - below) / 2, LEAST_SLOPE)


def _columns_for(unknown: Unknown, today: Today, evidence: Evidence) -> np.ndarray:
    """Returns which columns can tell an unknown: all for demand, and for a pace those of the nearest area."""
    if unknown.facility is None:
        return np.ones(len(evidence.areas), bool)
    terminal = today.study.terminal
    around = terminal.enclosing(terminal.facilities[unknown.facility].area)
    return np.isin(evidence.areas, [area for area in around if area in evidence.areas][:1])


def _surprised(today: Today, evidence: Evidence) -> list[int]:
    """Returns the numbers of the unknowns whose sensors have lately been surprising.

    Each measure is judged by the mean of its last hour, and by how that differs from the hours before.
    """

    def is_surprising(columns: np.ndarray) -> bool:
        recent, earlier = (evidence.innovations[:, columns & own] for own in (is_recent, ~is_recent))
        if not recent.size:
            return False
        lately = recent.mean(axis=1)
        tests = [lately, lately - earlier.mean(axis=1)] if earlier.size else [lately]
        error_variance = 1 / recent.shape[1]
        return any(abs(test.mean()) > SURPRISING * np.sqrt(test.var() + error_variance) for test in tests)

    is_recent = evidence.is_recent
    return [
        number
        for number, unknown in enumerate(today.unknowns)
        if any(
            is_surprising(_columns_for(unknown, today, evidence) & (evidence.measures == measure))
            for measure in MEASURES
        )
    ]


def _updated(today: Today, ensemble: Ensemble, evidence: Evidence, suspects: Sequence[int]) -> Ensemble:
    """Returns the members as the evidence leaves them. The steps to come follow those that are past.

    Passengers spread a queue over the facilities of a kind, so the suspects among those share their sensors.
    """
    suspected = [today.unknowns[number] for number in suspects]
    logs = []
    for number, unknown in enumerate(today.unknowns):
        covariance, own = ensemble.covariances[number], ensemble.logs[number]
        rivals = [other for other in suspected if other.family == unknown.family and number in suspects]
        columns = np.any(
            [_columns_for(own_or_rival, today, evidence) for own_or_rival in (unknown, *rivals)], axis=0
        )
        past = unknown.steps.starts_s < today.now_s
        shifts = shifts_of(own[:, past], evidence.innovations[:, columns], evidence.weights[columns])
        logs.append(own + shifts @ np.linalg.solve(covariance[np.ix_(past, past)], covariance[past]))
    return Ensemble(ensemble.covariances, logs)


def shifts_of(values: np.ndarray, innovations: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Returns how far the counts move each member's values, by [member, value].

    Args:
        values: By [member, value].
        innovations: By [member, count]: the count less the member's reading. A count's own error has sd 1.
        weights: By count. The ridge holds a count back the more, the less it weighs.
    """
    members = len(values)
    deviations = values - values.mean(axis=0)
    surprise = innovations.mean(axis=0)
    readings = surprise - innovations
    weighted = readings * weights**2
    similarity = weighted @ readings.T
    best_error, best_shifts = np.mean(deviations**2), np.zeros(values.shape)
    for ridge in RIDGES:
        inverse = np.linalg.inv(similarity + ridge * (members - 1) * np.eye(members))
        leverage = 1 / members + np.diag(similarity @ inverse)
        gain = weighted.T @ inverse @ deviations
        left_out = (deviations - readings @ gain) / (1 - leverage)[:, None] * (1 - 1 / members)
        left_out -= left_out.mean(axis=0)
        from_errors = np.sum(gain**2, axis=0)  # the variance that the counts' own errors leave
        variances = np.mean(left_out**2, axis=0)
        if (error := np.mean(variances + from_errors)) < best_error:
            spread = left_out * np.sqrt(1 + from_errors / np.maximum(variances, 1e-12))
            best_error, best_shifts = error, surprise @ gain + spread - deviations
    return best_shifts
