"""What each facility can take, its headroom on the design day, and the year in which it is full."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

import numpy as np
import pandas as pd

from calibration.errors import InputError, Message, Setting, require_whole
from calibration.storage.writing import PathLike
from calibration.workers import Progress, Workers, quiet, require_seed_and_workers
from terminal_sim.behaviour.fit import Fit
from terminal_sim.domain.clock import TimeBins, local_time
from terminal_sim.domain.parts import STOP_KINDS, Facility
from terminal_sim.domain.study import require_study
from terminal_sim.engine.preferences import preferences_for
from terminal_sim.engine.simulator import MOST_AT_ONCE
from terminal_sim.io.loaded_study import LoadedStudy
from terminal_sim.planning.answer import Answer
from terminal_sim.planning.capacity.design_day import DesignDay, design_day_of
from terminal_sim.planning.capacity.grown_days import GrownDays
from terminal_sim.planning.capacity.growth import REPLICATIONS, STEP, Full, GrowthSearch
from terminal_sim.planning.capacity.limits import limits_of, open_at_peak
from terminal_sim.planning.capacity.strain import Shortage
from terminal_sim.scenarios.applying import with_room_for, with_scenario

USUAL_YEARS, MOST_YEARS = 20, 100
LEAST_HORIZON, MOST_TRAFFIC = 2, 10
"""As factors on today's traffic: how far the search always looks, and how far the last year may lie."""
MOST_REPLICATIONS = 200


class FacilityCapacity(NamedTuple):
    """One facility on the design day, with all its servers open. The figures are whole passengers."""

    facility: Facility
    servers: int
    limit_15_min: int
    limit_60_min: int
    peak_15_min: int
    peak_60_min: int
    peak_start: datetime
    hourly: np.ndarray
    """By step of the day, the passengers who come in the 60 minutes from then on."""
    factor: float
    """On today's traffic, at which it is full. It is infinite if the search did not get so far."""
    factor_range: tuple[float, float]
    """Its likely range, for the chance in the simulated days."""
    is_bottleneck: bool
    is_shielded: bool
    """Whether it has room only while an earlier bottleneck holds passengers back."""
    shortage: Shortage | None
    full_at: datetime | None
    """The time of day at which it first misses its standard."""
    shares_with: tuple[str, ...]
    """The facilities that fill with it, because the same passengers choose between them."""

    @property
    def runs_out_of_space(self) -> bool:
        return self.shortage is Shortage.SPACE

    @property
    def headroom(self) -> int:
        return self.limit_60_min - self.peak_60_min


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Capacity(Answer):
    """What `capacity` returns. Its study is the design day.

    Attributes:
        facilities: In the order in which they fill.
        steps: Those of each facility's `hourly` passengers.
        growth: A year's, as a share, if one was given.
        years: How far ahead it looks with that growth.
        most_growth: The factor on today's traffic up to which every facility was tried.
    """

    command = "capacity"

    design_day: DesignDay
    """The busy day that was simulated. Its date is `design_day.day`."""
    facilities: tuple[FacilityCapacity, ...]
    steps: TimeBins
    growth: float | None
    years: int
    most_growth: float

    @property
    def bottleneck(self) -> list[FacilityCapacity]:
        """The facilities that fill first."""
        return [own for own in self.facilities if own.is_bottleneck]

    def full_in_year(self, factor: float) -> int | None:
        """Returns the first year whose traffic is beyond a factor, if any. The schedule's own is year 0."""
        rate = 1 + (self.growth or 0)
        return next((year for year in range(self.years + 1) if rate**year > factor), None)

    @property
    def limits(self) -> pd.DataFrame:
        """What each facility can take, as in capacity.csv."""
        names = ("limit_15_min", "limit_60_min", "peak_60_min", "headroom", "is_bottleneck")
        table = pd.DataFrame({"facility": [own.facility.id for own in self.facilities]})
        for name in names:
            table[name] = [getattr(own, name) for own in self.facilities]
        if self.growth is not None:
            years = [self.full_in_year(own.factor) for own in self.facilities]
            table["full_in_year"] = pd.array(years, "Int64")
        return table

    @property
    def until_full(self) -> pd.DataFrame:
        """Each facility's peaks, the `factor` on today's traffic that fills it, and what runs out."""
        return pd.DataFrame(map(_row_until_full, self.facilities))


def _row_until_full(own: FacilityCapacity) -> dict[str, object]:
    shortage = "space" if own.runs_out_of_space else "waiting time"
    return {
        "facility": own.facility.id,
        "kind": own.facility.kind,
        "servers": own.servers,
        "peak_15_min": own.peak_15_min,
        "peak_60_min": own.peak_60_min,
        "peak_from": f"{own.peak_start:%H:%M}" if own.peak_60_min else "",
        "factor": round(own.factor, 3) if own.full_at else math.nan,
        "limited_by": shortage if own.full_at else "",
        "full_at": f"{own.full_at:%H:%M}" if own.full_at else "",
        "shares_with": ", ".join(own.shares_with),
        "factor_low": round(own.factor_range[0], 3) if own.full_at else math.nan,
        "factor_high": round(own.factor_range[1], 3) if own.full_at else math.nan,
    }


def capacity(
    study: LoadedStudy,
    *,
    growth: float | str | None = None,
    years: int | None = None,
    scenario: PathLike | Sequence[PathLike] | None = None,
    fit: Fit | PathLike | None = None,
    rewards: PathLike | None = None,
    replications: int = REPLICATIONS,
    seed: int = 0,
    workers: Workers = None,
    progress: Progress = quiet,
) -> Capacity:
    """Find what each facility can take within its target, and which fills first as traffic grows.

    `growth` is a year's, as 0.03 or "3%". With it, the answer has the year in which each facility is full, up
    to `years` ahead, which by default is 20. The design day is simulated `replications` times at the levels
    of traffic between which something fills. The other arguments are those of `run`.
    """
    require_study(study)
    require_seed_and_workers(seed, workers)
    require_whole(Setting("replications"), replications, 1, MOST_REPLICATIONS)
    rate = None if growth is None else _yearly_growth(growth)
    years = _years_ahead(rate, years)
    chosen = study.scenario(scenario)
    changed = with_scenario(with_room_for(study, [chosen]), chosen)
    preferences = preferences_for(changed, fit, rewards)
    design_day = design_day_of(changed, preferences)
    days = GrownDays(design_day.of(changed), preferences, replications, seed, workers)
    most_growth = max(LEAST_HORIZON, (1 + (rate or 0)) ** years)
    _require_room_to_grow(days, most_growth)
    search = GrowthSearch(days, most_growth)
    full = search.run(progress)
    facilities = [
        _facility_capacity(index, days, search, full)
        for index, facility in enumerate(changed.terminal.facilities)
        if facility.kind not in STOP_KINDS
    ]
    facilities.sort(key=lambda own: (own.factor, not own.is_bottleneck, own.is_shielded))
    return Capacity(
        study=days.study,
        preferences=preferences,
        scenarios=(chosen,) if chosen.changes else (),
        settings={"seed": seed, "replications": replications, "growth": rate, "years": years},
        notices=changed.notices + preferences.notices,
        design_day=design_day,
        facilities=tuple(facilities),
        steps=days.meter.steps,
        growth=rate,
        years=years,
        most_growth=most_growth,
    )


def _require_room_to_grow(days: GrownDays, most_growth: float) -> None:
    """Refuses a search whose last level of traffic is more than a run can hold."""
    if most_growth * STEP <= days.most_factor:
        return
    remedy: Message | str = "Check the flights' dates and seats, and any growth."
    if days.most_factor >= LEAST_HORIZON * STEP:
        remedy = Message("Use fewer {} or less {}.", Setting("years"), Setting("growth"))
    raise InputError(
        f"At {most_growth:,.1f} times today's traffic, the design day comes to the limit of "
        f"{MOST_AT_ONCE:,} passengers.",
        remedy,
    )


def _facility_capacity(
    index: int, days: GrownDays, search: GrowthSearch, filled: dict[int, Full]
) -> FacilityCapacity:
    terminal = days.study.terminal
    today = search.todays_loads(index, filled)
    full = filled.get(index)
    limits = limits_of(index, days, today, full)
    peak_60_min, steps = today.peak(index, 60)
    neighbours = full.choice if full else ()
    return FacilityCapacity(
        facility=terminal.facilities[index],
        servers=open_at_peak(index, days, today),
        limit_15_min=round(limits.in_15_min),
        limit_60_min=round(limits.in_60_min),
        peak_15_min=round(today.peak(index, 15)[0]),
        peak_60_min=round(peak_60_min),
        peak_start=days.meter.steps.starts[steps.start],
        hourly=today.rolling(index, 60),
        factor=full.factor if full else math.inf,
        factor_range=search.range_of(full) if full else (math.inf, math.inf),
        is_bottleneck=bool(full and full.is_first),
        is_shielded=bool(full and full.is_shielded),
        shortage=full.strain.shortage if full else None,
        full_at=local_time(full.strain.time_s, terminal.timezone) if full else None,
        shares_with=tuple(terminal.facilities[other].id for other in neighbours if other != index),
    )


def _yearly_growth(given: float | str) -> float:
    text = str(given).strip()
    try:
        rate = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        rate = math.nan
    if not 0 <= rate < 1:
        raise InputError(
            Message("{} must be at least 0% and below 100% a year, not '{}'.", Setting("growth"), text),
            Message("Write it like {}.", Setting("growth", "3%")),
        )
    return rate


def _years_ahead(rate: float | None, years: int | None) -> int:
    if rate is None:
        if years is not None:
            cause = Message("{} needs a rate of growth.", Setting("years"))
            raise InputError(cause, Message("Add one, like {}.", Setting("growth", "3%")))
        return 0
    most = max(year for year in range(MOST_YEARS + 1) if (1 + rate) ** year <= MOST_TRAFFIC)
    if years is None:
        return min(USUAL_YEARS, most)
    require_whole(Setting("years"), years, 0, MOST_YEARS)
    if years > most:
        raise InputError(
            f"That is {(1 + rate) ** years:,.1f} times today's traffic, and the limit is {MOST_TRAFFIC}.",
            Message("Use {} or fewer.", Setting("years", most)),
        )
    return years
