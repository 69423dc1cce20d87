"""The numbers that a pace fit varies, what is believed of them beforehand, and the paces that they make."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from terminal_sim.domain.capacity import capacities
from terminal_sim.domain.fitted_pace import FittedPace, Paces, is_rate_assumed
from terminal_sim.domain.parts import Facility, Pace
from terminal_sim.domain.steps import over_intervals
from terminal_sim.domain.study import Study
from terminal_sim.engine.queues import MOST_SPEED_UP, SPEED_UP_QUEUE_S
from terminal_sim.fitting.pace.series import WaitSeries

DECIMALS = 3
NEXT_HOUR_CORRELATION = 0.6
"""Neighbouring hours have much the same staff and passengers, and so much the same pace."""

type Kind = Literal["service", "hour", "weekday", "group", "elasticity", "speed_up", "deboarding", "offset"]


class Prior(NamedTuple):
    """A normal distribution within bounds. Factors are varied by their logarithms."""

    mean: float
    sd: float
    least: float
    most: float


PRIORS: dict[Kind, Prior] = {
    "service": Prior(0, 0.5, -2.5, 2.5),
    "hour": Prior(0, 0.15, -1, 1),
    "weekday": Prior(0, 0.1, -1, 1),
    "group": Prior(0, 0.5, -2, 2),
    "elasticity": Prior(1, 0.3, 0.2, 1),
    "speed_up": Prior(0, 0.1, 0, 0.9),
    "deboarding": Prior(0, 0.4, -1.2, 1.2),
    "offset": Prior(0, 5, 0, 60),
}


class Parameter(NamedTuple):
    kind: Kind
    owner: str = ""
    """A facility or, for an offset, an area."""
    key: int | str = ""
    """Which hour, weekday or group."""


class PaceModel:
    """The parameters of some facilities' paces, as one vector.

    The parameter `service` is the time beside a usual queue, so that the speed-up can change without it.
    """

    def __init__(self, study: Study, series: Sequence[WaitSeries], *, has_offsets: bool) -> None:
        terminal = study.terminal
        self._deboarding = terminal.deboarding
        self._facilities = [facility for own in series for facility in own.facilities]
        self._usual_queue_s = {f.id: 60 * np.nanmedian(own.values) for own in series for f in own.facilities}
        hours = study.time_bins(60)
        steps = capacities(study)
        planned = {opening.facility for opening in study.openings if not opening.only_where_closed}
        self._at_servers: dict[str, float] = {}
        self._usual_shares: dict[str, tuple[float, ...]] = {}
        self.parameters: list[Parameter] = []
        for facility in self._facilities:
            servers = over_intervals(steps[terminal.facility_index[facility.id]], hours)[0]
            while_open = servers[servers > 0] if servers.any() else np.ones(1)
            self._at_servers[facility.id] = round(float(while_open.mean()), 1) or 1
            if facility.id in planned and facility.servers and len(set(hours.hours)) == 24:
                by_hour = np.bincount(hours.hours, servers) / np.bincount(hours.hours)
                self._usual_shares[facility.id] = tuple((by_hour / facility.servers).round(DECIMALS).tolist())
            self.parameters += _parameters_of(facility, do_servers_vary=bool(np.ptp(while_open) >= 1))
        serves_arrivals = any(facility.id in terminal.arrivals_facilities for facility in self._facilities)
        if serves_arrivals and is_rate_assumed(terminal.deboarding):
            self.parameters.append(Parameter("deboarding"))
        if has_offsets:
            self.parameters += [Parameter("offset", own.area) for own in series]
        self.index = {parameter: index for index, parameter in enumerate(self.parameters)}
        priors = np.array([PRIORS[parameter.kind] for parameter in self.parameters], float)
        self.means, sds, self.least, self.most = priors.T
        self.whitening = np.linalg.inv(np.linalg.cholesky(self._correlations())) / sds
        """It turns a vector's departure from the `means` into independent, standard normal numbers."""

    def _correlations(self) -> np.ndarray:
        correlations = np.eye(len(self.parameters))
        apart = np.abs(np.subtract.outer(range(24), range(24)))
        for facility in self._facilities:
            hours = [self.index[Parameter("hour", facility.id, hour)] for hour in range(24)]
            correlations[np.ix_(hours, hours)] = NEXT_HOUR_CORRELATION ** np.minimum(apart, 24 - apart)
        return correlations

    def value(self, vector: np.ndarray, parameter: Parameter) -> float:
        """Returns a parameter's value or, if it is not varied, the prior's mean."""
        return (
            float(vector[self.index[parameter]]) if parameter in self.index else PRIORS[parameter.kind].mean
        )

    def paces(self, vector: np.ndarray) -> Paces:
        """Returns the paces, rounded so that they are the same on every processor."""

        def factor(kind: Kind, owner: str = "", key: int | str = "") -> float:
            return round(float(np.exp(self.value(vector, Parameter(kind, owner, key)))), DECIMALS)

        def fitted(facility: Facility) -> FittedPace:
            name = facility.id
            pace = Pace(
                by_hour=tuple(factor("hour", name, hour) for hour in range(24)),
                by_weekday=tuple(factor("weekday", name, day) for day in range(7)),
                elasticity=round(self.value(vector, Parameter("elasticity", name)), DECIMALS),
                at_servers=self._at_servers[name],
                speed_up=round(self.value(vector, Parameter("speed_up", name)), DECIMALS),
            )
            groups = {
                group: float(np.clip(round(guess * factor("group", name, group), DECIMALS), 0.01, 100))
                for group, guess in facility.service_factor.items()
            }
            usual_speed = min(MOST_SPEED_UP, 1 + pace.speed_up * self._usual_queue_s[name] / SPEED_UP_QUEUE_S)
            return FittedPace(
                service_s=round(facility.service_s * factor("service", name) * usual_speed, DECIMALS),
                service_factor=groups,
                pace=pace,
                usual_share=self._usual_shares.get(name),
            )

        rate = round(self._deboarding.per_door_min * factor("deboarding"), DECIMALS)
        return Paces(
            facilities={facility.id: fitted(facility) for facility in self._facilities},
            per_door_min=rate if Parameter("deboarding") in self.index else None,
        )


def _parameters_of(facility: Facility, *, do_servers_vary: bool) -> list[Parameter]:
    name = facility.id
    return [
        Parameter("service", name),
        *(Parameter("hour", name, hour) for hour in range(24)),
        *(Parameter("weekday", name, day) for day in range(7)),
        *(Parameter("group", name, group) for group in facility.service_factor),
        *([Parameter("elasticity", name)] if do_servers_vary else []),
        Parameter("speed_up", name),
    ]
