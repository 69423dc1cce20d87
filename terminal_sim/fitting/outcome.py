"""What a calibration hands back. A report can import it without the search."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from calibration.result import NetworkReport
from terminal_sim.behaviour.fit import Fit
from terminal_sim.behaviour.verdict import Verdict
from terminal_sim.domain.counts import Counts
from terminal_sim.domain.sensor_errors import ReadingNoise
from terminal_sim.domain.study import Study
from terminal_sim.fitting.accuracy import Forecast, scores
from terminal_sim.fitting.backtest import Backtest
from terminal_sim.fitting.demand.outcome import DemandFit
from terminal_sim.fitting.diagnostics import is_a_choice
from terminal_sim.fitting.pace.outcome import PaceFit
from terminal_sim.metrics.intervals import interval_90


class HeldOutTime(NamedTuple):
    """Mean ΔQ over stretches of time that the search had not seen."""

    delta_q: float
    noise_floor: float
    prior_delta_q: float
    spans_s: list[tuple[float, float]]


@dataclass(frozen=True, eq=False, repr=False)
class Calibration:
    """What `calibrate` returns.

    Attributes:
        fit: What was learned. `run`, `whatif` and `TerminalModel` take it.
        history: The estimate's `delta_q` on fresh seeds, after each number of `simulations`.
        noise_floor: The mean ΔQ between two runs of the fit: about what a perfect fit would score.
        behaviour: The share who make each `kind` of stop or use each `facility`, as `share`, `low` and
            `high` (a 90% interval), the same before the counts were seen, as `prior_...`, and whether the
            counts `determined` it.
        verdict: The checks that the fit passed and failed, and its `status` in a word.
        held_out: The `delta_q` of an estimate on time that it had not seen, with the `noise_floor` and the
            `prior_delta_q` there. None if the counts are too few to spare any.
        out_of_reach: Counts that no candidate came near: `area`, `measure`, `start`, `end`, and the means
            of what was `counted` and of the `nearest` that was simulated.
        checks: For each `measure`, the worst first, the `error_ratio` and its `p_value`. The ratio divides
            the counts' distance from the fit's mean by that of one of the fit's own runs.
        members_drawn: The fit's ensemble holds those of them whose run could have given the counts.
        network: How the diffusion model did on candidates that it had not seen: its `gain` over its
            Gaussian start, and the `coverage` of its 90% intervals with a `p_value`. None without one.
        notices: What the user should know about the inputs.
    """

    command = "calibrate"

    fit: Fit
    verdict: Verdict
    history: pd.DataFrame
    noise_floor: float
    behaviour: pd.DataFrame
    held_out: HeldOutTime | None
    backtest: Backtest | None
    out_of_reach: pd.DataFrame
    checks: pd.DataFrame
    members_drawn: int
    network: NetworkReport | None
    notices: tuple[str, ...]
    study: Study
    observed: tuple[Counts, ...]
    spans_s: list[tuple[float, float]]
    """The sampled hours."""
    compared: list[tuple[Counts, np.ndarray]]
    """Each sampled stretch of each counts file, and the fit's mean for it."""
    demand_fits: list[DemandFit]
    pace_fit: PaceFit | None
    kinds_without_long_queues: list[str]
    settings: dict[str, Any]

    @property
    def delta_q(self) -> float:
        """The Frobenius distance of a single run from the counts, averaged over fresh seeds."""
        return float(self.history["delta_q"].iloc[-1])

    @property
    def forecasts(self) -> list[Forecast]:
        """Of the last weeks, made without them."""
        return self.backtest.forecasts if self.backtest else []

    @property
    def accuracy(self) -> pd.DataFrame:
        """The `wape`, `four_week_wape` and `bias` on the test weeks, by `area`.

        It needs 14 days of counts.
        """
        return scores(self.forecasts).drop(columns=["coverage", "width"])

    @property
    def service_times(self) -> pd.DataFrame:
        """Each unknown service time: its `first_guess_s`, and the fitted `service_s` from `low` to `high`."""
        terminal = self.study.terminal
        rows = []
        for name, (central_s, *members_s) in self.fit.service_s.items():
            guess_s = terminal.facilities[terminal.facility_index[name]].service_s
            rows.append((name, guess_s, central_s, *map(float, interval_90(np.array(members_s), central_s))))
        return pd.DataFrame(rows, columns=["facility", "first_guess_s", "service_s", "low", "high"])

    @property
    def sensors(self) -> pd.DataFrame:
        """Each sensor that is not taken to be exact, by `measure` and `area`.

        Its detection `share` and its `background`, which for a wait is the offset in minutes, each have a
        90% interval as `..._low` and `..._high`. The other columns are the fields of `ReadingNoise`.
        """
        rows = []
        for sensor in self.fit.sensors:
            row: dict[str, Any] = {"measure": sensor.measure, "area": sensor.area}
            for name, (central, *members) in (("share", sensor.share), ("background", sensor.background)):
                low, high = interval_90(np.array(members), central)
                row |= {name: central, f"{name}_low": float(low), f"{name}_high": float(high)}
            rows.append(row | sensor.noise.model_dump())
        fitted = [f"{name}{end}" for name in ("share", "background") for end in ("", "_low", "_high")]
        return pd.DataFrame(rows, columns=["measure", "area", *fitted, *ReadingNoise.model_fields])

    @property
    def demand_factors(self) -> pd.DataFrame:
        """The search's factors on demand, if it had any, each with its `value`, `low` and `high`."""
        rows = []
        for name, (central, *members) in pd.DataFrame(self.fit.demand_factors).items():
            if {central, *members} != {1}:  # otherwise it was no unknown
                rows.append((name, central, *map(float, interval_90(np.array(members), central))))
        return pd.DataFrame(rows, columns=["factor", "value", "low", "high"])

    @property
    def is_a_choice(self) -> pd.Series:
        """By row of `behaviour`. It is not where the schedule fixes a share, whatever passengers prefer."""
        return is_a_choice(self.behaviour)

    @property
    def simulations(self) -> int:
        """How many simulations were spent, which is fewer than the budget if the search was interrupted."""
        return int(self.history["simulations"].iloc[-1])


class Interrupted(KeyboardInterrupt):
    """Raised by Ctrl-C during `calibrate`. Its `calibration` is the best that had been found by then."""

    def __init__(self, calibration: Calibration) -> None:
        super().__init__()
        self.calibration = calibration
