"""The demo's result. A report can import it without the search."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from terminal_sim.fitting.outcome import Calibration
from terminal_sim.planning.whatif import WhatIf


@dataclass(frozen=True, eq=False, repr=False)
class Demo:
    """What `demo` returns.

    Attributes:
        calibration: The calibration on one run of the truth in the baseline.
        prediction: The fit's what-if for the two closures.
        truth: The same comparison made with the truth, on the same seeds.
        delta_q: The mean distance from the counts of single runs of the fit, on fresh seeds.
        noise_floor: The same for the truth itself.
        errors: By closure, the distance of mean occupancy from the truth's, for the `fit` and for the
            `prior` mean, and the `ratio` of the two.
    """

    command = "demo"

    calibration: Calibration
    prediction: WhatIf
    truth: WhatIf
    delta_q: float
    noise_floor: float
    errors: pd.DataFrame
    true_behaviour: pd.Series
    seed: int

    @property
    def notices(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.prediction.notices + self.calibration.notices))

    @property
    def error_ratio(self) -> float:
        """The geometric mean over both closures."""
        return float(np.exp(np.log(self.errors["ratio"]).mean()))
