"""Changes made while a model runs, kept as the scenario that would have made them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import yaml

from _plumbing.errors import InputError, choices, require_range
from terminal_sim.study.altering import under, with_room_for
from terminal_sim.study.capacity import at, capacities
from terminal_sim.study.clock import local_time
from terminal_sim.study.flights import flight_key
from terminal_sim.study.hours import MAX_SERVERS
from terminal_sim.study.scenario import Placed, Scenario, ScenarioFile, blaming, combined
from terminal_sim.study.study import Study

NAME = "changes"


@dataclass(frozen=True)
class Interventions:
    """Each acts from its own moment on, so a run that has them from the start has the same past."""

    loaded: Study
    scenario: Scenario
    """The one with which the run began."""
    changes: tuple[dict[str, Any], ...] = ()
    """As a scenario file has them."""
    said: tuple[str, ...] = ()

    def study(self) -> Study:
        made = ScenarioFile.model_validate({"changes": self.changes}).changes
        own = Scenario(NAME, changes=tuple(Placed(change, "The change") for change in made))
        both = combined([self.scenario, own]) if made else self.scenario
        return under(with_room_for(self.loaded, [both]), both)

    def as_file(self) -> str:
        document = {"format": 1, "description": " ".join(self.said), "changes": list(self.changes)}
        return yaml.safe_dump(
            document, sort_keys=False, default_flow_style=None, allow_unicode=True, width=200
        )

    def close(self, facility: str, now_s: float) -> "Interventions":
        facility = self._id(facility)
        return self._undone(facility, now_s)._with({"close": facility}, f"{facility} closes", now_s)

    def reopen(self, facility: str, now_s: float) -> "Interventions":
        facility = self._id(facility)
        undone = self._undone(facility, now_s)
        if undone._is_open(facility, now_s):
            return undone._with(None, f"{facility} is open as usual", now_s)
        opened = undone._with({"open": facility}, f"{facility} opens, and stays open at all hours", now_s)
        if not opened._is_open(facility, now_s):
            raise InputError(f"{facility} has no servers in the terminal file. Set their number instead.")
        return opened

    def resize(self, facility: str, servers: int, now_s: float) -> "Interventions":
        require_range("The number of servers", servers, 0, MAX_SERVERS)
        if servers != int(servers):
            raise InputError(f"The number of servers must be whole, not {servers}.")
        if not servers:
            return self.close(facility, now_s)
        facility = self._id(facility)
        undone = self._undone(facility, now_s)
        word, hours = ("resize", "") if undone._is_open(facility, now_s) else ("open", " at all hours")
        return undone._with(
            {word: facility, "servers": int(servers)}, f"{facility} has {servers:,.0f} open{hours}", now_s
        )

    def delay(self, name: str, minutes: float, now_s: float) -> "Interventions":
        if not 0 < minutes <= 1440:
            raise InputError(f"A delay must be over 0 and at most 1,440 minutes, not {minutes:g}.")
        flights = self.study().flights
        namesakes = [one for one in flights if flight_key(one.name) == flight_key(name)]
        if not (ahead := [one for one in namesakes if one.expected_s(now_s) > now_s]):
            names = dict.fromkeys(one.name for one in flights if one.expected_s(now_s) > now_s)
            raise InputError(f"No flight '{name}' has yet to leave. {choices(name, names)}")
        flight = ahead[0]
        change = {"delay": flight.name, "minutes": np.array(minutes).item(), "announced": self._when(now_s)}
        if len(namesakes) > 1:
            change |= {"from": self._when(flight.scheduled_s), "to": self._when(flight.scheduled_s + 60)}
        return self._with(change, f"{flight.name} is delayed by {minutes:g} minutes", now_s)

    def _with(self, change: dict[str, Any] | None, words: str, now_s: float) -> "Interventions":
        if change and "delay" not in change:
            change = change | {"from": self._when(now_s)}
        changes = (*self.changes, change) if change else self.changes
        time = local_time(now_s, self.loaded.terminal.timezone)
        clock = "%H:%M" if self.loaded.end_s - self.loaded.start_s <= 90_000 else "%H:%M on %d %B"
        return replace(self, changes=changes, said=(*self.said, f"At {time:{clock}}, {words}."))

    def _undone(self, facility: str, now_s: float) -> "Interventions":
        """With an end to what was last done to a facility."""
        now, kept = self._when(now_s), []
        for change in self.changes:
            if "to" in change or facility not in map(change.get, ("close", "open", "resize")):
                kept.append(change)
            elif change["from"] != now:
                kept.append(change | {"to": now})
        return replace(self, changes=tuple(kept))

    def _id(self, name: str) -> str:
        with blaming("The change"):
            first, *others = self.scenario.amend(self.loaded.terminal).facilities_named(name)
        if others:
            raise InputError(f"'{name}' holds {1 + len(others)} facilities. Name one, such as '{first.id}'.")
        return first.id

    def _is_open(self, facility: str, now_s: float) -> bool:
        study = self.study()
        return bool(at(capacities(study)[study.terminal.facility_index[facility]], np.array(now_s)))

    def _when(self, moment_s: float) -> str:
        """With its offset only in the hour that the clocks repeat."""
        time = local_time(moment_s, self.loaded.terminal.timezone)
        is_repeated = time.replace(fold=0).utcoffset() != time.replace(fold=1).utcoffset()
        time = time if is_repeated else time.replace(tzinfo=None)
        return time.isoformat(" ", "seconds" if time.second else "minutes")
