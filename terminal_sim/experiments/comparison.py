"""The outcome of the paper's experiment, beside what the paper reports."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from terminal_sim.domain.clock import TimeBins
from terminal_sim.domain.study import Study
from terminal_sim.experiments.evaluator import SCENARIOS
from terminal_sim.metrics.intervals import mean_with_interval

MODELS = {
    "M": "R* with MAXQ: the truth, on other seeds",
    "M1": "Maximum-entropy IRL from M's trajectories",
    "M2": "Algorithm 1 with flat Q-learning",
    "M3": "Algorithm 1 without the encoder",
    "M4": "Algorithm 1: the paper's DPARMG",
    "default": "Our default, conditioned on the residual",
}
PUBLISHED = pd.DataFrame(
    {
        "M1": (14.39, 3.79, 32.38),
        "M2": (15.16, 5.07, 36.49),
        "M3": (25.74, 5.89, 60.26),
        "M4": (5.29, 2.3, 32.2),
    },
    index=SCENARIOS,
)
"""The paper's Table 2."""
FIGURE_4_SLICES = (1, 2, 5, 10)


@dataclass(frozen=True, eq=False, repr=False)
class Experiment:
    """What `paper` returns. Intervals are 90% confidence intervals for the mean over seeds.

    Attributes:
        scores: For each `seed`, `model` and `scenario`: `delta_q`, `whatif_error`, and the trajectory
            accuracy in each tenth of the run, as `accuracy_1` to `accuracy_10`.
    """

    command = "paper"

    scores: pd.DataFrame
    occupancy: dict[tuple[str, str], np.ndarray]
    """By model and scenario, the mean over all seeds and runs."""
    study: Study
    bins: TimeBins
    settings: dict[str, int]
    notices: tuple[str, ...] = ()

    @property
    def table_2(self) -> pd.DataFrame:
        """By `model` and `scenario`: `delta_q` with `low` and `high`, the paper's own figure as `published`,
        and `whatif_error` with its interval. M's ΔQ is the noise floor."""
        table = self._summary("delta_q").join(self._summary("whatif_error", "whatif_"))
        return table.join(
            PUBLISHED.unstack().rename("published").rename_axis(table.index.names)
        ).reset_index()

    @property
    def figure_4(self) -> pd.DataFrame:
        """By `interval`, `model` and `scenario`: the `accuracy`, with `low` and `high`."""
        parts = {
            number: self._summary(f"accuracy_{number}").set_axis(["accuracy", "low", "high"], axis=1)
            for number in FIGURE_4_SLICES
        }
        return pd.concat(parts, names=["interval"]).reset_index()

    def over_m4(self, model: str, scenario: str) -> tuple[float, ...]:
        """Returns a model's ΔQ over M4's on the same counts: the geometric mean, and its interval."""
        scores = self.scores[self.scores["scenario"] == scenario]
        delta_q = scores.pivot(index="seed", columns="model", values="delta_q")
        return tuple(np.exp(mean_with_interval(np.log(delta_q[model] / delta_q["M4"]))))

    def _summary(self, column: str, prefix: str = "") -> pd.DataFrame:
        groups = self.scores.groupby(["model", "scenario"], sort=False)[column]
        rows = {key: mean_with_interval(values) for key, values in groups}
        index = pd.MultiIndex.from_tuples(rows, names=["model", "scenario"])
        return pd.DataFrame(list(rows.values()), index, [column, f"{prefix}low", f"{prefix}high"]).clip(
            0, 1 if "accuracy" in column else None
        )
