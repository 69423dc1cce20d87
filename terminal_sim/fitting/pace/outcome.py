"""What a pace fit found."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from terminal_sim.domain.fitted_pace import Paces
from terminal_sim.domain.sensor_errors import SensorError
from terminal_sim.fitting.pace.parameters import Parameter

WORSE_THAN_RULE = 1.05


@dataclass(frozen=True, eq=False)
class PaceFit:
    """The paces of all facilities whose waits were counted.

    Attributes:
        sensors: By area, the offset and noise of its readings.
        estimates: Each parameter's value, from which a fit to more days can start.
        sds: The doubt that the counts leave about each.
        readings: By `area` and `hour` of the day, each `counted` wait beside the `simulated` one, that of the
            `first_guess`, and the `passengers` behind it. Readings without any are left out.
        runs: The simulations of all days that it took.
    """

    paces: Paces
    sensors: dict[str, SensorError]
    estimates: dict[Parameter, float]
    sds: dict[Parameter, float]
    readings: pd.DataFrame
    runs: int

    @property
    def errors(self) -> pd.DataFrame:
        """By area, the mean error for a passenger in minutes: of the `fit`, `first_guess` and `rule`.

        The rule is the mean of all the other readings at that hour of the day.
        """
        table = self.readings
        by_hour = table.groupby(["area", "hour"])["counted"]
        others = (by_hour.transform("sum") - table["counted"]) / (by_hour.transform("size") - 1)
        rule = others.fillna(table.groupby("area")["counted"].transform("mean"))
        forecasts = pd.DataFrame(
            {"fit": table["simulated"], "first_guess": table["first_guess"], "rule": rule}
        )
        weighted = forecasts.sub(table["counted"], axis=0).abs().mul(table["passengers"], axis=0)
        passengers = table["passengers"].groupby(table["area"], sort=False).sum()
        return weighted.groupby(table["area"], sort=False).sum().div(passengers, axis=0)

    @property
    def unexplained(self) -> list[str]:
        """The areas whose waits the queue gives worse than their own mean at each hour of the day does."""
        errors = self.errors
        return list(errors.index[np.array(errors["fit"] > WORSE_THAN_RULE * errors["rule"])])
