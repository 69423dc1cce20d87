"""A calibration on several weeks keeps the last from its search, and is tested on them."""

from collections.abc import Sequence
from typing import NamedTuple

from calibration.workers import Progress, Workers, repeat
from terminal_sim.domain.clock import midnight_s
from terminal_sim.domain.counts import Counts
from terminal_sim.domain.demand import ZoneDemand
from terminal_sim.domain.sensor_errors import without_noise
from terminal_sim.domain.study import Study
from terminal_sim.engine.candidate import Candidate
from terminal_sim.engine.simulator import Simulator
from terminal_sim.fitting import accuracy
from terminal_sim.fitting.four_week_mean import split
from terminal_sim.fitting.hindsight import Hindsight, as_scheduled
from terminal_sim.fitting.sample import counted_days
from terminal_sim.sensors.sensor import Sensor, read_run

HELD_OUT_DAYS = {42: 14, 14: 7}
"""By the least number of days with counts."""


class Weeks(NamedTuple):
    earlier: tuple[Counts, ...]
    later: tuple[Counts, ...]
    """Empty if the counts are too few to spare a week."""


class Backtest(NamedTuple):
    """Forecasts of the last weeks, made without them."""

    forecasts: list[accuracy.Forecast]
    hindsight: Hindsight


def hold_out_weeks(study: Study, observed: Sequence[Counts]) -> Weeks:
    days = counted_days(observed)
    for least, held in HELD_OUT_DAYS.items():
        if len(days) >= least:
            moment_s = midnight_s(days[-held].item(), study.terminal.timezone)
            earlier, later = zip(*(split(counts, moment_s) for counts in observed), strict=True)
            if all(earlier):  # otherwise the search would never see one of the files
                return Weeks(earlier, tuple(filter(None, later)))
    return Weeks(tuple(observed), ())


def backtest(
    study: Study,
    weeks: Weeks,
    demand: dict[str, ZoneDemand],
    central: Candidate,
    seed: int,
    workers: Workers,
    progress: Progress,
) -> Backtest | None:
    """Forecast the later weeks, with their flights as scheduled and the usual opening hours."""
    if not weeks.later:
        return None
    flown = study.during((counts.bins.start_s, counts.bins.end_s) for counts in weeks.later)
    tested, hindsight = as_scheduled(flown)
    if not tested.flights:
        return None
    simulator = Simulator(tested, fitted_demand=demand)
    sensors = [Sensor(tested, counts) for counts in weeks.later]
    errors = without_noise(central.sensors)
    days = repeat(
        lambda number: read_run(sensors, central.in_chunks(simulator, seed + number), seed + number, errors),
        range(accuracy.EXPECTED_DAYS),
        workers,
        "Testing on the last weeks",
        progress,
    )
    return Backtest(accuracy.forecasts(tested, weeks.later, days), hindsight)
