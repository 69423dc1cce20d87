"""Which targets a forecast puts at risk, and the change of lanes that keeps them, in words."""

from datetime import datetime
from typing import Any

import numpy as np

from terminal_sim.domain.clock import local_time
from terminal_sim.planning.forecast.outcome import Forecast
from terminal_sim.planning.forecast.relief import Stretch
from terminal_sim.planning.forecast.remedy import ACCEPTED, PROBABLE
from terminal_sim.report.places import facility_name, unit_of
from terminal_sim.report.words import counted, in_minutes, listed

MOST_NAMED = 3


class Risks:
    """A facility is known here by its index.

    Attributes:
        chances: By [facility, hour], the chance that the target is missed.
        chances_after: The same with the change of lanes, if there is one.
        at_risk: The facilities that will probably miss it, in the order in which they begin to.
    """

    def __init__(self, forecast: Forecast) -> None:
        self.forecast = forecast
        self.terminal = forecast.study.terminal
        self.edges_s = forecast.gauge.hour_edges_s
        self.chances = forecast.members.misses_target.mean(axis=0)
        changed = forecast.remedy.queues if forecast.remedy else forecast.members
        self.chances_after = changed.misses_target.mean(axis=0)
        is_missed = self.chances >= PROBABLE
        at_risk = np.flatnonzero(is_missed.any(axis=1)).tolist()
        self.at_risk: list[int] = sorted(at_risk, key=lambda index: is_missed[index].argmax())

    def in_full(self) -> str:
        """Says where and when each target will probably be missed, and how probably the first."""
        if not self.at_risk:
            return ""
        first, *others = self.at_risk
        is_missed = self.chances[first] >= PROBABLE
        said = (
            f"At {self.name(first)}, the target of {self.target(first)} will probably be missed "
            f"{self.hours(is_missed)} (a chance of {_range(self.chances[first, is_missed])})."
        )
        parts = [f"at {self.name(i)} {self.hours(self.chances[i] >= PROBABLE)}" for i in others[:MOST_NAMED]]
        if len(others) > MOST_NAMED:
            parts.append(f"at {len(others) - MOST_NAMED} more")
        return f"{said} A target will probably also be missed {listed(parts)}." if parts else said

    def first_step(self, index: int) -> str:
        """Returns the ending of a sentence on a facility at risk, which says what to do first."""
        remedy = self.forecast.remedy
        unit = self.unit(index)
        if not self.forecast.settings["remedy"]:
            return ""
        if not remedy or index not in remedy.reliefs:
            if (self.chances_after[index] >= PROBABLE).any():
                return f", and no further {unit}s can prevent that"
            return ", unless more are opened at another place"
        if remedy.lacking.get(index):
            return f", and it has too few {unit}s to prevent that"
        first, *later = (stretch for stretch in remedy.reliefs[index] if stretch.lanes)
        opening = self.stretch(first).replace(f" at {self.name(index)} from", " there from")
        if self._is_capped(index):
            opening = f"up to {opening}"
        return f": open {opening}, to begin with" if later else f": open {opening}"

    def advice(self) -> list[str]:
        """Says what to open for each facility at risk, and what that does."""
        remedy = self.forecast.remedy
        reliefs = remedy.reliefs if remedy else {}
        said = [self._relief(index) for index in self.at_risk if index in reliefs]
        is_left = (self.chances_after >= PROBABLE).any(axis=1)
        if beyond := [self.name(i) for i in self.at_risk if i not in reliefs and is_left[i]]:
            said.append(
                f"No opening of further lanes or desks keeps the target at {listed(beyond)}: they would "
                "come too late or be too few, or the scenario allows none."
            )
        if eased := [self.name(i) for i in self.at_risk if i not in reliefs and not is_left[i]]:
            said.append(f"With that change, the target at {listed(eased)} will probably hold too.")
        if moved := [self.name(i) for i in np.flatnonzero(is_left).tolist() if i not in self.at_risk]:
            said.append(f"With that change, the target at {listed(moved)} will probably be missed instead.")
        return said

    def _relief(self, index: int) -> str:
        remedy = self.forecast.remedy
        assert remedy is not None
        parts = [self.stretch(stretch) for stretch in remedy.reliefs[index] if stretch.lanes]
        openings = ", then ".join(parts)
        said = f"Open {openings}."
        if lacking := remedy.lacking.get(index):
            said = (
                f"Open all that you can, though the terminal has too few: it would take {openings}. "
                f"{'At the most' if len(parts) > 1 else 'Of those'}, {lacking:,} would be beyond all that "
                f"{self.name(index)} has."
            )
        elif self._is_capped(index):
            said = f"{said[:-1]}, or as many as are left."
        before = self.chances[index]
        after = self.chances_after[index]
        is_kept = (before >= PROBABLE) & (after < PROBABLE)
        if is_kept.any():
            verb = "keeps" if after[is_kept].max() <= ACCEPTED else "probably keeps"
            said += (
                f" Simulated again, that {verb} the target at {self.name(index)} {self.hours(is_kept)}: "
                f"the chance of missing it is then {_range(after[is_kept])}, against "
                f"{_range(before[is_kept])}."
            )
        if (after >= PROBABLE).any():
            said += f" The target there will probably still be missed {self.hours(after >= PROBABLE)}."
        return said

    def stretch(self, stretch: Stretch) -> str:
        lanes, start_s, end_s = stretch
        parts = []
        for own in dict.fromkeys(lanes):
            parts.append(f"{counted(lanes.count(own), f'more {self.unit(own)}')} at {self.name(own)}")
        return f"{listed(parts)} from {self.clock(start_s)} to {self.clock(end_s)}"

    def _is_capped(self, index: int) -> bool:
        """Returns whether, for a part of its time, a relief opens fewer than it asks for."""
        assert self.forecast.remedy is not None
        relief = self.forecast.remedy.reliefs[index]
        names = [self.terminal.facilities[own].id for stretch in relief for own in stretch.lanes]
        asked_hours = sum(len(lanes) * (end_s - start_s) for lanes, start_s, end_s in relief) / 3600
        return self.further_hours(names) < asked_hours - 1e-6

    def further_hours(self, names: list[str] | None = None) -> float:
        changes = self.forecast.changes
        overrides = self.forecast.remedy.overrides if self.forecast.remedy else []
        return float(
            sum(
                (own.servers - planned) * (own.end_s - own.start_s) / 3600
                for own, planned in zip(overrides, changes["planned"], strict=True)
                if names is None or own.facilities[0] in names
            )
        )

    def name(self, index: int) -> str:
        return facility_name(self.terminal, self.terminal.facilities[index].id)

    def unit(self, index: int) -> str:
        return unit_of(self.terminal, self.terminal.facilities[index].kind)

    def target(self, index: int) -> str:
        standard = self.terminal.standard(self.terminal.facilities[index].kind)
        return f"{100 * standard.target_share:g}% within {in_minutes(standard.target_min)}"

    def hours(self, is_chosen: np.ndarray) -> str:
        """Returns the chosen hours, with neighbours joined."""
        edges_s = self.edges_s[np.flatnonzero(np.diff(is_chosen, prepend=False, append=False))]
        return listed(
            [f"from {self.clock(start)} to {self.clock(end)}" for start, end in edges_s.reshape(-1, 2)]
        )

    def clock(self, moment_s: float) -> str:
        return self.time(local_time(moment_s, self.terminal.timezone))

    def time(self, time: Any) -> str:
        """Returns a time, with its date unless that is today's."""
        local: datetime = time
        return (
            f"{local:%H:%M}"
            if local.date() == self.forecast.now.date()
            else f"{local:%H:%M} on {local.day} {local:%B}"
        )


def _range(chances: np.ndarray) -> str:
    least, most = f"{chances.min():.0%}", f"{chances.max():.0%}"
    return most if least == most else f"{least} to {most}"
