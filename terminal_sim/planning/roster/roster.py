"""The cheapest roster for some open servers, as tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pandas as pd

from calibration.workers import Progress, on_this_machine, repeat
from terminal_sim.domain.clock import TimeBins, local_time, local_times
from terminal_sim.domain.shifts import Shift
from terminal_sim.domain.study import Study
from terminal_sim.planning.lanes.days import Days
from terminal_sim.planning.roster.cover import Cover
from terminal_sim.planning.roster.long_periods import between_nights, cover_of_part, joined
from terminal_sim.planning.roster.staffing import people_for, staff_at

TIMES = ["start", "end", "break_start", "break_end"]


@dataclass(frozen=True, eq=False, repr=False)
class Roster:
    """Shifts that cover some open servers.

    Attributes:
        shifts: `kind`, `start`, `end`, `break_start`, `break_end`, `people`, and the `cost` of them all.
        by_kind: By `kind` of facility, its `shifts`, `paid_hours` and `cost`, and the solver's `bound`.
        needed: By [kind, slot], the people who must be at work, with the allowance for absence.
        at_work: The same for those who are on a shift and not on their break.
        is_split: Whether the days were rostered each on its own, so that nobody works through a night.
    """

    shifts: pd.DataFrame
    by_kind: pd.DataFrame
    needed: pd.DataFrame
    at_work: pd.DataFrame
    is_split: bool

    @property
    def cost(self) -> float:
        return float(self.by_kind["cost"].sum())

    @property
    def bound(self) -> float:
        """The solver has proved that no roster of these shifts costs less."""
        return float(self.by_kind["bound"].sum())


def roster_for(
    servers: np.ndarray,
    days: Days,
    kinds: Sequence[str],
    shifts: Sequence[Shift],
    absence: float,
    task: str,
    progress: Progress,
) -> Roster:
    """Returns the roster for servers by [facility, slot]. Each kind of facility has staff of its own."""
    slots = days.supply.slots
    needed = [people_for(staff_at(days.study.terminal, kind, servers), absence) for kind in kinds]
    threads = on_this_machine(days.workers)
    jobs = [(row, part) for row, people in enumerate(needed) for part in between_nights(people)]
    solved = repeat(lambda job: cover_of_part(needed[job[0]], job[1], shifts), jobs, threads, task, progress)
    covers = [
        joined([cover for (own, _), cover in zip(jobs, solved, strict=True) if own == row])
        for row in range(len(kinds))
    ]
    by_kind = pd.DataFrame(
        {
            "kind": kind,
            "shifts": sum(cover.people.values()),
            "paid_hours": round(sum(own.shift.paid_h * people for own, people in cover.people.items()), 6),
            "cost": round(cover.cost, 6),
            "bound": round(cover.bound, 6),
        }
        for kind, cover in zip(kinds, covers, strict=True)
    )
    return Roster(
        shifts=_shift_table(dict(zip(kinds, covers, strict=True)), slots, days.study),
        by_kind=by_kind,
        needed=pd.DataFrame(needed, list(kinds)),
        at_work=pd.DataFrame([cover.at_work(slots.size) for cover in covers], list(kinds)),
        is_split=len(jobs) > len(kinds),
    )


def _shift_table(covers: dict[str, Cover], slots: TimeBins, study: Study) -> pd.DataFrame:
    rows = []
    for kind, cover in covers.items():
        for worked in sorted(cover.people, key=lambda own: (own.start, own.shift, own.break_start or 0)):
            shift = worked.shift
            start_s = slots.start_s + worked.start * slots.step_s
            moments_s = [start_s, start_s + 60 * shift.length_min]
            if worked.break_start is not None:
                break_s = slots.start_s + worked.break_start * slots.step_s
                moments_s += [break_s, break_s + 60 * shift.break_min]
            people = cover.people[worked]
            rows.append((kind, moments_s, people, round(people * shift.cost, 6)))
    times = _local_times(sorted({moment_s for row in rows for moment_s in row[1]}), study)
    records = [
        {"kind": kind, "people": people, "cost": cost} | dict(zip(TIMES, map(times.get, own_s), strict=False))
        for kind, own_s, people, cost in rows
    ]
    return pd.DataFrame(records, columns=["kind", *TIMES, "people", "cost"])


def _local_times(moments_s: list[float], study: Study) -> dict[float, datetime]:
    zone = study.terminal.timezone
    if study.needs_offsets:
        return {moment_s: local_time(moment_s, zone) for moment_s in moments_s}
    return dict(zip(moments_s, local_times(moments_s, zone), strict=True))
