"""The model against counts: how well would it have forecast last week?"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import Any

import pandas as pd

from calibration.errors import InputError, Message, Setting, some
from calibration.storage.writing import PathLike
from calibration.workers import Progress, Workers, quiet, repeat, require_seed_and_workers
from terminal_sim.behaviour.fit import Fit
from terminal_sim.domain.clock import local_time, local_times, midnight_s
from terminal_sim.domain.counts import VALUE_COLUMN, Counts
from terminal_sim.domain.pairing import counts_for
from terminal_sim.domain.sensor_errors import without_noise
from terminal_sim.domain.study import Study
from terminal_sim.engine.preferences import Preferences, preferences_for
from terminal_sim.fitting import accuracy
from terminal_sim.fitting.four_week_mean import split
from terminal_sim.fitting.hindsight import Hindsight, as_scheduled
from terminal_sim.metrics.intervals import ENOUGH_FOR_90
from terminal_sim.planning.run import bins_for, replication_seed
from terminal_sim.sensors.noise import SensorNoise
from terminal_sim.sensors.sensor import Readings, Sensor, read_run


@dataclass(frozen=True, eq=False, repr=False)
class Validation:
    """What `validate` returns.

    Attributes:
        study: Cut down to the days that were scored, with their flights as scheduled.
        warnings: Whole sentences on why the scores may mislead. The `notices` begin with them.
    """

    command = "validate"

    study: Study
    observed: tuple[Counts, ...]
    preferences: Preferences
    forecasts: list[accuracy.Forecast]
    hindsight: Hindsight
    warnings: tuple[str, ...]
    settings: dict[str, Any]
    notices: tuple[str, ...]
    """What the user should know about the inputs."""

    @cached_property
    def accuracy(self) -> pd.DataFrame:
        """The `wape`, `four_week_wape` and `bias` of each `area`, and its ranges' `coverage` and `width`."""
        return accuracy.scores(self.forecasts)

    @property
    def forecast(self) -> pd.DataFrame:
        """What was `counted`, the `forecast` from `low` to `high`, and the `four_week_mean`, by `time`."""
        tables = []
        for forecast in self.forecasts:
            low, high = forecast.interval or (None, None)
            place = {
                "time": forecast.bins.starts_s,
                "area": forecast.name,
                "measure": VALUE_COLUMN[forecast.measure],
            }
            values = {"counted": forecast.counted, "forecast": forecast.mean, "low": low, "high": high}
            tables.append(pd.DataFrame(place | values | {"four_week_mean": forecast.rule}))
        table = pd.concat(tables, ignore_index=True)
        return table.assign(time=local_times(table["time"], self.study.terminal.timezone))


def validate(
    study: Study,
    observed: Counts | Sequence[Counts],
    *,
    fit: Fit | PathLike | None = None,
    rewards: PathLike | None = None,
    replications: int = 40,
    seed: int = 0,
    workers: Workers = None,
    progress: Progress = quiet,
) -> Validation:
    """Forecast the study's period, and score that against its counts.

    The forecast takes nothing from the counts, not even the opening hours, and is not told of cancellations
    and delays. If the fit has seen some of the days, only those after them are scored. Beside the forecast
    stands the planner's rule, the mean of the same weekday and time in the four weeks before, if the counts
    files hold those.
    The intervals come from `replications` varied days, as in `whatif`.
    The other arguments are those of `run`.
    """
    require_seed_and_workers(seed, workers)
    observed = counts_for(study, observed)
    if not any((counts.values > 0).any() for counts in observed):
        raise InputError(
            "There are no counts above zero to compare with.",
            Message("Pass others with {}.", Setting("observed")),
        )
    bins_for(study, min(counts.bins.step_s for counts in observed) / 60, replications)
    preferences = preferences_for(_during(study, observed), fit, rewards)
    fitted_s = preferences.fit.counted_s if preferences.fit else None
    unseen = _after_fit(study, observed, fitted_s)
    scored = unseen or observed
    counted, hindsight = as_scheduled(_during(study, scored))
    simulator = preferences.simulator(counted)
    noise = SensorNoise.of_varied_days(preferences)
    exact_sensors = [Sensor(counted, counts) for counts in scored]
    noisy_sensors = [Sensor(counted, counts, noise) for counts in scored]

    def expected_day(number: int) -> Readings:
        own_seed = replication_seed(seed, number)
        central = preferences.central
        chunks = central.in_chunks(simulator, own_seed)
        return read_run(exact_sensors, chunks, own_seed, without_noise(central.sensors))

    def varied_day(number: int) -> Readings:
        own_seed = replication_seed(seed, number)
        chunks = preferences.varied_day(simulator, number, own_seed)
        return read_run(noisy_sensors, chunks, own_seed, preferences.member(number).sensors)

    found = accuracy.forecasts(
        counted,
        scored,
        repeat(
            expected_day,
            range(min(replications, accuracy.EXPECTED_DAYS)),
            workers,
            "Forecasting the counts",
            progress,
        ),
        repeat(
            varied_day, range(replications), workers, "Simulating varied days, for the intervals", progress
        ),
    )
    warnings = (*preferences.warnings, *_foresight(counted, fitted_s))
    notices = [*warnings, *counted.notices, *preferences.remarks]
    notices += [notice for counts in observed for notice in counts.notices]
    if unseen:
        first_day = local_time(counted.start_s, study.terminal.timezone).date()
        notices.append(
            f"The days before {first_day} are not scored, since the fit has seen them or later ones."
        )
    notices += _without_traffic(scored)
    if replications < ENOUGH_FOR_90:
        notices.append(f"With fewer than {ENOUGH_FOR_90} simulations, the forecast has no range.")
    settings = {"seed": seed, "replications": replications, "interval_min": scored[0].bins.step_s / 60}
    return Validation(counted, scored, preferences, found, hindsight, warnings, settings, tuple(notices))


def _during(study: Study, observed: Sequence[Counts]) -> Study:
    return study.during((counts.bins.start_s, counts.bins.end_s) for counts in observed)


def _after_fit(
    study: Study, observed: Sequence[Counts], fitted_s: tuple[float, float] | None
) -> tuple[Counts, ...]:
    """Return the counts of the days after a fit's last one, if there are both those and earlier ones."""
    if fitted_s is None or _during(study, observed).start_s >= fitted_s[1]:
        return ()
    zone = study.terminal.timezone
    next_day = local_time(fitted_s[1] - 1, zone).date() + timedelta(1)
    parts = (split(counts, midnight_s(next_day, zone))[1] for counts in observed)
    later = tuple(part for part in parts if part and (part.values > 0).any())
    return later if later and _during(study, later).flights else ()


def _foresight(counted: Study, fitted_s: tuple[float, float] | None) -> list[str]:
    """Return a warning if the fit was made from counts that no real forecast could have had."""
    if fitted_s is None or counted.start_s >= fitted_s[1]:
        return []
    seen = "later days" if counted.end_s <= fitted_s[0] else "some or all of these days"
    last_day = local_time(fitted_s[1] - 1, counted.terminal.timezone).date()
    return [
        f"This is no test of a forecast: the fit was made from the counts of {seen}, which flatters it. "
        f"Validate on days after {last_day}."
    ]


def _without_traffic(observed: Sequence[Counts]) -> list[str]:
    """Return a notice for each file with areas that are left out of the scores."""
    notices = []
    for counts in observed:
        idle = [area for area, row in zip(counts.areas, counts.values, strict=True) if not (row > 0).any()]
        if idle:
            notices.append(
                f"{counts.name}: the {counts.measure} of {some(idle)} is not scored. No count there is above "
                "zero, so an error has nothing to be a share of."
            )
    return notices
