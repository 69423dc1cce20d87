"""The model against counts: how well would it have forecast last week?"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from terminal_sim.errors import InputError
from terminal_sim.files import PathLike
from terminal_sim.fitting import accuracy
from terminal_sim.fitting.fit import Fit
from terminal_sim.fitting.preferences import Preferences, preferences_for
from terminal_sim.planning.run import grid_for, replication_seed
from terminal_sim.results.intervals import ENOUGH_FOR_90, interval_90
from terminal_sim.study.counts import Counts
from terminal_sim.study.study import Study
from terminal_sim.workers import Progress, quiet, require_seed_and_workers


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
        return pd.concat(
            [
                pd.DataFrame({"time": one.grid.starts, "area": one.name, "measure": one.measure})
                .assign(counted=one.counted, forecast=one.runs.mean(axis=0))
                .assign(
                    **dict(zip(("low", "high"), interval_90(one.runs), strict=True)), four_week_mean=one.rule
                )
                for one in self.forecasts
            ],
            ignore_index=True,
        )


def validate(
    study: Study,
    observed: Counts | Sequence[Counts],
    *,
    fit: Fit | PathLike | None = None,
    rewards: PathLike | None = None,
    replications: int = 40,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress = quiet,
) -> Validation:
    """Forecast the study's period, and score that against its counts.

    The forecast takes nothing from the counts, not even the opening hours. Beside it stands the planner's
    rule, the mean of the same weekday and time in the four weeks before, if the counts files hold those.
    Replications are real days, as in `whatif`. The other arguments are those of `run`.
    """
    require_seed_and_workers(seed, workers)
    observed = (observed,) if isinstance(observed, Counts) else tuple(observed)
    if not any((counts.values > 0).any() for counts in observed):
        raise InputError("There are no counts above zero to compare with. Pass others with --observed.")
    grid_for(study, min(counts.grid.step_s for counts in observed) / 60, replications)
    counted = study.during((counts.grid.start_s, counts.grid.end_s) for counts in observed)
    preferences = preferences_for(counted, fit, rewards)
    simulator = preferences.simulator(counted)
    found = accuracy.forecasts(
        counted,
        observed,
        lambda number: preferences.real_day(simulator, number, replication_seed(seed, number)),
        lambda measures, number: preferences.as_counted(measures, replication_seed(seed, number)),
        replications,
        workers,
        "Forecasting the counts",
        progress,
    )
    notices = [*study.notices, *(notice for one in observed for notice in one.notices), *preferences.notices]
    if (
        preferences.fitted_s
        and counted.start_s < preferences.fitted_s[1]
        and preferences.fitted_s[0] < counted.end_s
    ):
        notices.append(
            "The fit has seen some of these days, which flatters it. Choose later ones with --from."
        )
    if replications < ENOUGH_FOR_90:
        notices.append(f"With fewer than {ENOUGH_FOR_90} replications the intervals hold less than 90%.")
    settings = {"seed": seed, "replications": replications, "interval_min": observed[0].grid.step_s / 60}
    return Validation(counted, observed, preferences, found, settings, tuple(notices))
