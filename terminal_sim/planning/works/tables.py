"""The tables of the answer on works."""

from collections.abc import Sequence
from datetime import timedelta

import numpy as np
import pandas as pd

from terminal_sim.planning.works.calendar import Calendar, Placement
from terminal_sim.planning.works.relief import LEAST_TO_RELIEVE
from terminal_sim.planning.works.season import Season


def phase_table(season: Season, calendar: Calendar, ranked: Sequence[Placement]) -> pd.DataFrame:
    """Returns a row for each phase of each placement, with its harm."""
    rows = []
    for rank, placement in enumerate(ranked, 1):
        for phase, start in zip(calendar.phases, placement, strict=True):
            harms = [season.harm[phase.scenario, day] for day in range(start, start + phase.days)]
            row = {
                "rank": rank,
                "scenario": phase.scenario,
                "start": season.days[start],
                "last_day": season.days[start] + timedelta(phase.days - 1),
                "passengers_over_target": sum(harm.over_target.mean() for harm in harms),
                "missed": sum(harm.missed.mean() for harm in harms),
            }
            rows.append(row)
    return pd.DataFrame(rows)


def simulation_table(season: Season, calendar: Calendar, best: Placement) -> pd.DataFrame:
    """Returns the best placement's harm in each replication."""
    harms = [season.harm[day] for day in calendar.days_of(best)]
    columns = {
        "passengers_over_target": sum(harm.over_target for harm in harms),
        "missed": sum(harm.missed for harm in harms),
        "on_worst_day": max((harm.over_target for harm in harms), key=np.mean),
    }
    return pd.DataFrame(columns)


def long_waits(season: Season, calendar: Calendar, best: Placement) -> pd.DataFrame:
    """Returns by facility and hour of the day the long waits that the best placement adds."""
    by_day = []
    for name, day in calendar.days_of(best):
        facilities = list(season.works[name].study.terminal.facility_index)
        by_day.append(pd.DataFrame(season.harm[name, day].late.mean(axis=0), facilities))
    summed = pd.concat(by_day).groupby(level=0, sort=False).sum()
    return summed.rename_axis(index="facility", columns="hour")


def day_table(season: Season, calendar: Calendar, best: Placement) -> pd.DataFrame:
    """Returns a row for each day and scenario that was simulated."""
    chosen = set(calendar.days_of(best))
    rows = []
    for name, day in sorted(season.harm, key=lambda works_day: works_day[1]):
        harm, without = season.harm[name, day], season.without[day]
        late = harm.late.mean(axis=0).sum(axis=1)
        facilities = season.works[name].study.terminal.facilities
        row = {
            "date": season.days[day],
            "scenario": name,
            "passengers": harm.passengers.mean(),
            "passengers_over_target": harm.over_target.mean(),
            "missed": harm.missed.mean(),
            "over_target_without": without.over_target.mean(),
            "missed_without": without.missed.mean(),
            "worst_facility": facilities[late.argmax()].id if late.max() >= LEAST_TO_RELIEVE else "",
            "replications": season.replications(day),
            "is_chosen": (name, day) in chosen,
        }
        rows.append(row)
    return pd.DataFrame(rows).round(1)
