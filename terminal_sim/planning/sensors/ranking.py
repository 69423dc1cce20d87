"""The sensors that would narrow a what-if's answer the most, chosen one after another."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from scipy.optimize import isotonic_regression

from calibration.errors import InputError, Message, Setting, require_whole
from calibration.storage.writing import PathLike
from calibration.workers import Progress, Workers, quiet, require_seed_and_workers
from terminal_sim.behaviour.fit import Fit
from terminal_sim.domain.clock import TimeBins, local_time
from terminal_sim.domain.counts import MEASURES, Counts
from terminal_sim.domain.study import Study, require_study
from terminal_sim.engine.preferences import preferences_for
from terminal_sim.io.loaded_study import LoadedStudy
from terminal_sim.planning.answer import Answer
from terminal_sim.planning.heaviest_day import LONGEST_DAY_H
from terminal_sim.planning.run import MAX_KEPT_CELLS
from terminal_sim.planning.sensors.devices import Device, devices_behind, possible_devices
from terminal_sim.planning.sensors.draws import INTERVAL_MIN, Doubts, Side, on_the_telling_day, simulate_draws
from terminal_sim.planning.sensors.narrowing import Narrowing, Prediction, features, normal_scores
from terminal_sim.scenarios.applying import with_room_for, with_scenario

LEAST_DRAWS, MOST_DRAWS = 50, 10_000
MOST_ADDED = 50
DIGITS = 6
"""Widths are compared as shares with so many decimals, so that rounding decides nothing."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SensorRanking(Answer):
    """What `rank_sensors` returns. Its study holds only the day that was simulated.

    The answer is what the scenario adds to a passenger's mean wait in all queues. A width is that of its 90%
    interval, on average over what the sensors might read.

    Attributes:
        sensors: `rank`, `area`, `measure` and `gain`: the share of today's width that each takes off, after
            those before it. Where a later one adds more than an earlier one, they share their gains equally.
        steps: The same sensors, with the `width_min` that each leaves, whether its gain `is_clear` of chance,
            and the `start` of the hour whose readings tell the most.
        candidates: Every possible sensor's `gain` if it alone is added, best first.
        answers_min: The answer in each draw.
        existing: The sensors behind the counts.
        prior_width_min: Without any sensor.
        width_min: The width of the answer's interval with the sensors that exist.
        in_doubt: Which of `preferences`, `passengers`, `show_up` and `service` were drawn from the prior.
    """

    command = "sensors"

    sensors: pd.DataFrame
    steps: pd.DataFrame
    candidates: pd.DataFrame
    answers_min: np.ndarray
    existing: tuple[Device, ...]
    prior_width_min: float
    width_min: float
    in_doubt: tuple[str, ...]

    @property
    def varied_inputs(self) -> Collection[str]:
        names = {"preferences": "Passengers' preferences", "passengers": "Load factor", "show_up": "Show-up"}
        return [names[unknown] for unknown in self.in_doubt if unknown in names]


def rank_sensors(
    study: LoadedStudy,
    scenario: PathLike | Sequence[PathLike],
    observed: Counts | Sequence[Counts] = (),
    *,
    add: int = 3,
    draws: int = 400,
    fit: Fit | PathLike | None = None,
    rewards: PathLike | None = None,
    seed: int = 0,
    workers: Workers = None,
    progress: Progress = quiet,
) -> SensorRanking:
    """Rank what to measure next, by how much it would narrow the answer of a what-if.

    `observed` says which sensors exist, and `add` how many more to rank. Each of the `draws` is a terminal
    that might be the real one, and takes three simulations of a day. Other arguments are those of `run`.
    """
    require_study(study)
    require_seed_and_workers(seed, workers)
    require_whole(Setting("add"), add, 1, MOST_ADDED)
    require_whole(Setting("draws"), draws, LEAST_DRAWS, MOST_DRAWS)
    observed = (observed,) if isinstance(observed, Counts) else tuple(observed)
    if not all(isinstance(counts, Counts) for counts in observed):
        raise TypeError("observed must come from read_observed")
    chosen = study.scenario(scenario)
    if not chosen.changes:
        remedy = Message("Give a {} that changes something.", Setting("scenario"))
        raise InputError(f"'{chosen.name}' changes nothing, so there is no answer to narrow.", remedy)
    study = with_room_for(study, [chosen])
    _require_room(study, draws)
    sides = [Side(own, preferences_for(own, fit, rewards)) for own in (study, with_scenario(study, chosen))]
    baseline, changed = on_the_telling_day(sides, seed, workers, progress)
    drawn = simulate_draws(baseline, changed, draws, seed, workers, progress)

    existing = devices_behind(observed)
    known = [features(drawn.of(device)) for device in existing]
    possible = (device for device in possible_devices(study.terminal) if device not in existing)
    blocks = {device: features(drawn.of(device)) for device in possible}
    narrowing = Narrowing(drawn.answers_min)
    prior = narrowing.given([])
    today = min(narrowing.given(known), prior, key=lambda prediction: prediction.width)
    rounds = _greedy_rounds(narrowing, known, blocks, add, progress)

    rows = []
    before = today
    bins = baseline.study.time_bins(INTERVAL_MIN)
    for number, by_device in enumerate(rounds, 1):
        device, after = next(iter(by_device.items()))
        after = min(after, before, key=lambda prediction: prediction.width)  # a reading can be ignored
        start = _telling_hour(drawn.of(device), before, bins)
        rows.append((number, *device, after.width, after.is_clearly_better_than(before), start))
        before = after
    steps = pd.DataFrame(rows, columns=["rank", "area", "measure", "width_min", "is_clear", "start"])
    gains = np.diff([0, *(_gain(width, today) for width in steps["width_min"])])
    alone = [(*device, _gain(own.width, today)) for first in rounds[:1] for device, own in first.items()]
    notices = (
        *changed.study.notices,
        *baseline.preferences.notices,
        *(n for c in observed for n in c.notices),
    )
    return SensorRanking(
        study=baseline.study,
        preferences=baseline.preferences,
        scenarios=(chosen,),
        observed=observed,
        settings={"seed": seed, "draws": draws, "add": add, "interval_min": INTERVAL_MIN},
        notices=tuple(dict.fromkeys(notices)),
        sensors=steps[["rank", "area", "measure"]].assign(
            gain=isotonic_regression(gains, increasing=False).x
        ),
        steps=steps,
        candidates=pd.DataFrame(alone, columns=["area", "measure", "gain"]),
        answers_min=drawn.answers_min,
        existing=tuple(existing),
        prior_width_min=prior.width,
        width_min=today.width,
        in_doubt=Doubts(baseline, changed).names,
    )


def _require_room(study: Study, draws: int) -> None:
    """Refuses more draws than their readings can be kept of."""
    intervals = min(study.time_bins(INTERVAL_MIN).size, LONGEST_DAY_H * 60 // INTERVAL_MIN)
    most = MAX_KEPT_CELLS // (len(MEASURES) * len(study.terminal.areas) * intervals)
    if draws > most:
        remedy = Message("Use {} or fewer.", Setting("draws", most))
        raise InputError(f"That makes over {MAX_KEPT_CELLS:,} counts.", remedy)


def _greedy_rounds(
    narrowing: Narrowing,
    known: Sequence[np.ndarray],
    blocks: Mapping[Device, np.ndarray],
    count: int,
    progress: Progress,
) -> list[dict[Device, Prediction]]:
    """Returns for each round every candidate's prediction, the best first. The next round keeps that one."""
    known = list(known)
    left = dict(blocks)
    count = min(count, len(left))
    scale = narrowing.given([]).width or 1
    rounds: list[dict[Device, Prediction]] = []
    for done in range(count):
        progress("Ranking the sensors", done, count)
        tried = dict(zip(left, narrowing.with_each(known, left.values()), strict=True))
        rounds.append(dict(sorted(tried.items(), key=lambda pair: round(pair[1].width / scale, DIGITS))))
        known.append(left.pop(next(iter(rounds[-1]))))
    progress("Ranking the sensors", count, count)
    return rounds


def _gain(width: float, today: Prediction) -> float:
    return max(0.0, 1 - width / today.width) if today.width else 0.0


def _telling_hour(readings: np.ndarray, before: Prediction, bins: TimeBins) -> datetime:
    """Returns the start of the hour whose readings go most closely with what is unknown of the answer."""
    length = min(60 // INTERVAL_MIN, bins.size)
    hours = normal_scores(sliding_window_view(readings, length, axis=1).mean(axis=2))
    best = np.abs(before.errors @ hours).round(DIGITS).argmax()
    return local_time(bins.starts_s[best], bins.zone).replace(tzinfo=None)
