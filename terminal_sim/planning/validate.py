"""The model against counts: how well would it have forecast last week?"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import pandas as pd

from _plumbing.errors import InputError
from _plumbing.workers import Progress, Workers, quiet, repeat, require_seed_and_workers
from _plumbing.writing import PathLike
from terminal_sim.fitting import accuracy
from terminal_sim.fitting.fit import Fit
from terminal_sim.fitting.preferences import Preferences, preferences_for
from terminal_sim.planning.run import grid_for, replication_seed
from terminal_sim.results.intervals import ENOUGH_FOR_90
from terminal_sim.study.clock import local_times
from terminal_sim.study.counts import VALUE_COLUMN, Counts
from terminal_sim.study.pairing import counts_for
from terminal_sim.study.study import Study


@dataclass(frozen=True, eq=False, repr=False)
class Validation:
    """What `validate` returns."""

    study: Study
    observed: tuple[Counts, ...]
    preferences: Preferences
    forecasts: list[accuracy.Forecast]
    settings: dict[str, Any]
    notices: tuple[str, ...]

    @cached_property
    def accuracy(self) -> pd.DataFrame:
        """By `area` or zone: `wape`, `four_week_wape`, `bias`, and the intervals' `coverage` and `width`."""
        return accuracy.scores(self.forecasts)

    @property
    def forecast(self) -> pd.DataFrame:
        """By `time` and `area` or zone: `counted`, `forecast`, `low`, `high` and the `four_week_mean`."""
        tables = []
        for one in self.forecasts:
            low, high = one.interval or (None, None)
            place = {"time": one.grid.starts_s, "area": one.name, "measure": VALUE_COLUMN[one.measure]}
            values = {"counted": one.counted, "forecast": one.mean, "low": low, "high": high}
            tables.append(pd.DataFrame(place | values | {"four_week_mean": one.rule}))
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

    The forecast takes nothing from the counts, not even the opening hours. Beside it stands the planner's
    rule, the mean of the same weekday and time in the four weeks before, if the counts files hold those.
    The intervals come from `replications` real days, as in `whatif`.
    The other arguments are those of `run`.
    """
    require_seed_and_workers(seed, workers)
    observed = counts_for(study, observed)
    if not any((counts.values > 0).any() for counts in observed):
        raise InputError("There are no counts above zero to compare with. Pass others with --observed.")
    grid_for(study, min(counts.grid.step_s for counts in observed) / 60, replications)
    counted = study.during((counts.grid.start_s, counts.grid.end_s) for counts in observed)
    preferences = preferences_for(counted, fit, rewards)
    simulator, sensors = preferences.simulator(counted), accuracy.Sensors(counted, observed)

    def expected_day(number: int) -> accuracy.Reading:
        return sensors.read(preferences.central.in_pieces(simulator, replication_seed(seed, number)))

    def real_day(number: int) -> accuracy.Reading:
        own = replication_seed(seed, number)
        return sensors.read(
            preferences.real_day(simulator, number, own), partial(preferences.as_counted, seed=own)
        )

    found = accuracy.forecasts(
        counted,
        observed,
        repeat(
            expected_day,
            range(min(replications, accuracy.EXPECTED_DAYS)),
            workers,
            "Forecasting the counts",
            progress,
        ),
        repeat(real_day, range(replications), workers, "Simulating real days, for the intervals", progress),
    )
    notices = [*study.notices, *(notice for one in observed for notice in one.notices), *preferences.notices]
    fitted_s = preferences.fit and preferences.fit.counted_s
    if fitted_s and counted.start_s < fitted_s[1] and fitted_s[0] < counted.end_s:
        notices.append(
            "The fit has seen some of these days, which flatters it. Choose later ones with --from."
        )
    if replications < ENOUGH_FOR_90:
        notices.append(f"With fewer than {ENOUGH_FOR_90} replications there are no intervals.")
    settings = {"seed": seed, "replications": replications, "interval_min": observed[0].grid.step_s / 60}
    return Validation(counted, observed, preferences, found, settings, tuple(notices))
