"""The smooth model behind the demand fit.

    expected count = sum over flights of  seats x passengers per seat x P(counted in the interval)

Passengers per seat is log-linear in the hour of departure, the weekday, and the two together. The time
before departure is log-normal, with a median and a spread for each hour. Neighbouring hours are held
alike, and everything is drawn gently towards the terminal file's assumptions, so a few days suffice.
Whoever finds everything closed is counted when the first facility opens.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from calibration.threads import one_thread
from terminal_sim.fitting.catchments import Catchment
from terminal_sim.study.capacity import capacities, over_intervals
from terminal_sim.study.clock import Grid
from terminal_sim.study.demand import EARLIEST_MIN, LATEST_MIN, QUANTILES
from terminal_sim.study.study import Study

# Each effect's shape, and its prior standard deviation on a log scale. A "step" is from one hour to the next.
EFFECTS = {
    "level": ((1,), 1.0),
    "level_step": ((24,), 0.2),
    "weekday": ((7, 1), 0.15),
    "weekday_step": ((7, 24), 0.05),
    "median": ((1,), 0.3),
    "median_step": ((24,), 0.08),
    "spread": ((1,), 0.4),
    "spread_step": ((24,), 0.08),
}
RELATIVE_ERROR = 0.15
"""About how far an hour's count strays. It weighs the counts against the priors above."""


class Curves(NamedTuple):
    per_seat: np.ndarray
    median_min: np.ndarray
    spread: np.ndarray
    expected: np.ndarray


def curve_fitter(study: Study, catchment: Catchment, lags_s: np.ndarray) -> Callable[[np.ndarray], Curves]:
    """From a catchment's totals by interval, with NaN for a gap, to the most probable curves."""
    return partial(_fit, _Model(study, catchment, lags_s), catchment.counts.grid)


def _fit(model: "_Model", grid: Grid, totals: np.ndarray) -> Curves:
    effects = {
        name: torch.zeros(shape, dtype=torch.float64, requires_grad=True)
        for name, (shape, _) in EFFECTS.items()
    }
    seen = torch.as_tensor(~np.isnan(totals))
    counts = torch.as_tensor(totals)[seen]
    hourly_mean = counts.mean() * 3600 / grid.step_s
    dispersion, floor = 1 + RELATIVE_ERROR**2 * hourly_mean, 0.01 * counts.mean()
    optimiser = torch.optim.LBFGS(
        effects.values(), max_iter=300, tolerance_change=1e-4, line_search_fn="strong_wolfe"
    )

    def loss() -> Tensor:
        optimiser.zero_grad()
        # The floor keeps a few people at night, whom no flight explains, from bending the curves.
        expected, observed = model(effects)[-1][seen] + floor, counts + floor
        deviance = (observed * (observed / expected).log() - observed + expected).sum()
        total = deviance / dispersion + sum(effect.square().sum() / 2 for effect in effects.values())
        total.backward()
        return total

    with one_thread():
        optimiser.step(loss)
        return Curves(*(value.detach().numpy() for value in model(effects)))


def _counted_in(study: Study, catchment: Catchment, reached_in: np.ndarray) -> np.ndarray:
    """For each interval, the first from then on in which something is open. They may lie outside the grid."""
    grid, before = catchment.counts.grid, max(0, -int(reached_in.min()))
    longer = replace(grid, start_s=grid.start_s - before * grid.step_s, size=before + grid.size)
    facilities = zip(study.terminal.facilities, capacities(study), strict=True)
    servers = [over_intervals(steps, longer)[0] for one, steps in facilities if one.area in catchment.areas]
    is_open = np.any(servers, axis=0) | (np.pad(catchment.totals, (before, 0)) > 0)
    opened = np.append(np.flatnonzero(is_open) - before, grid.size)
    return opened[np.searchsorted(opened, reached_in.clip(max=grid.size))]


class _Model:
    def __init__(self, study: Study, catchment: Catchment, lags_s: np.ndarray) -> None:
        terminal = study.terminal
        assumed, flights, grid = terminal.demand, catchment.flights, catchment.counts.grid
        leads_min = assumed.show_up.quantiles_s() / 60
        self.load_factor, self.median_min = assumed.load_factor, float(np.median(leads_min))
        self.spread = max(0.1, float(np.log(np.quantile(leads_min, 0.84) / self.median_min)))
        self.size = grid.size
        self.weight = torch.tensor([f.seats * f.relative_load(assumed.load_factor) for f in flights]).double()
        self.weekday = torch.tensor([flight.scheduled.weekday() for flight in flights])
        self.hour = torch.tensor([flight.scheduled.hour for flight in flights])

        # Flights at one time of day spread over the intervals before them alike, so each such pattern is
        # worked out once. Edge 0 is the end of the interval in which the flight is scheduled.
        last, into_s = np.divmod(
            np.array([flight.scheduled_s for flight in flights]) - grid.start_s, grid.step_s
        )
        patterns, self.pattern = np.unique(np.column_stack([self.hour, into_s]), axis=0, return_inverse=True)
        edges = np.arange(math.ceil(60 * EARLIEST_MIN / grid.step_s) + 2)
        leads_s = patterns[:, 1, None, None] + grid.step_s * (edges[:, None] - 1) + lags_s
        self.log_lead = torch.as_tensor(np.log(np.clip(leads_s / 60, LATEST_MIN, EARLIEST_MIN)))
        self.pattern_hour = torch.as_tensor(patterns[:, 0].astype(int))

        # A passenger type with a show-up curve of its own keeps it.
        fitted, given = catchment.shares.copy(), np.zeros((len(flights), len(edges) - 1))
        for kind in terminal.passenger_types:
            if kind.show_up and catchment.stage in kind.stages:
                shares = np.array([kind.share_of(flight.international) for flight in flights])
                chance = np.diff(np.interp(leads_s, kind.show_up.quantiles_s(), QUANTILES).mean(-1))
                fitted, given = fitted - shares, given + shares[:, None] * chance[self.pattern]
        self.fitted_share, self.given_chance = torch.as_tensor(fitted[:, None]), torch.as_tensor(given)
        intervals = _counted_in(study, catchment, last.astype(int)[:, None] - edges[:-1])
        is_counted = (intervals >= 0) & (intervals <= last[:, None])
        self.interval = torch.as_tensor(np.where(is_counted, intervals, grid.size))

    def __call__(self, effects: dict[str, Tensor]) -> tuple[Tensor, ...]:
        def by_hour(name: str) -> Tensor:
            walk = (effects[f"{name}_step"] * EFFECTS[f"{name}_step"][1]).cumsum(-1)
            return effects[name] * EFFECTS[name][1] + walk - walk.mean(-1, keepdim=True)

        per_seat = (self.load_factor * (by_hour("level") + by_hour("weekday")).exp()).clamp(max=50)
        median_min = (self.median_min * by_hour("median").exp()).clamp(LATEST_MIN, EARLIEST_MIN)
        spread = (self.spread * by_hour("spread").exp()).clamp(0.05, 2)

        hour = self.pattern_hour[:, None, None]
        later = torch.special.ndtr((self.log_lead - median_min.log()[hour]) / spread[hour])
        ends = torch.tensor([LATEST_MIN, EARLIEST_MIN]).log()[:, None]
        within_limits = torch.special.ndtr((ends - median_min.log()) / spread).diff(dim=0)[0]
        chance = later.mean(-1).diff(dim=1) / within_limits[self.pattern_hour, None]
        chance = self.fitted_share * chance[self.pattern] + self.given_chance
        people = (self.weight * per_seat[self.weekday, self.hour])[:, None] * chance
        expected = torch.zeros(self.size + 1, dtype=torch.float64).index_add(
            0, self.interval.ravel(), people.ravel()
        )
        return per_seat, median_min, spread, expected[:-1]
