"""Changes made while a model runs, kept as the scenario that would have made them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import yaml

from calibration.errors import InputError, Place, require_range, some
from terminal_sim.domain.capacity import capacities
from terminal_sim.domain.clock import local_time
from terminal_sim.domain.errors import choices, errors_at
from terminal_sim.domain.flights import flight_key
from terminal_sim.domain.hours import MAX_SERVERS
from terminal_sim.domain.parts import Facility
from terminal_sim.domain.steps import at
from terminal_sim.domain.study import Study
from terminal_sim.domain.terminal import Terminal
from terminal_sim.scenarios.applying import with_room_for, with_scenario
from terminal_sim.scenarios.flight_names import without_direction
from terminal_sim.scenarios.scenario import ListedChange, Scenario, ScenarioFile, combined
from terminal_sim.scenarios.server_changes import facilities_meant, single_facilities

NAME = "changes"
PLACE = Place("The change")
SETTINGS = ("close", "open", "resize")
"""The changes of which a facility has one at a time. A limit holds beside them."""


@dataclass(frozen=True)
class Interventions:
    """Each acts from its own moment on, so a run that has them from the start has the same past."""

    loaded: Study
    scenario: Scenario
    """The one with which the run began."""
    changes: tuple[dict[str, Any], ...] = ()
    """As a scenario file has them."""
    sentences: tuple[str, ...] = ()
    is_part: bool = False
    """Whether the study is a part of a longer one, whose other days the file must leave alone."""

    def study(self) -> Study:
        made = ScenarioFile.model_validate({"changes": self.changes}).changes
        own = Scenario(NAME, changes=tuple(ListedChange(change, PLACE, NAME) for change in made))
        both = combined([self.scenario, own]) if made else self.scenario
        return with_scenario(with_room_for(self.loaded, [both]), both)

    def as_file(self) -> str:
        end = {"to": self._when(self.loaded.end_s)} if self.is_part else {}
        changes = [change if "to" in change else change | end for change in self.changes]
        document = {"format": 1, "description": " ".join(self.sentences), "changes": changes}
        return yaml.safe_dump(
            document, sort_keys=False, default_flow_style=None, allow_unicode=True, width=200
        )

    def close(self, name: str, now_s: float) -> "Interventions":
        done = self
        for facility in self._named(name):
            change = {"close": self._terminal.name_of(facility)}
            done = done._undone([facility], SETTINGS, now_s)._with(change, f"{facility.id} closes", now_s)
        return done

    def reopen(self, name: str, now_s: float) -> "Interventions":
        facilities = self._named(name)
        done = self._undone(facilities, (*SETTINGS, "limit"), now_s)
        for facility in facilities:
            if done._servers(facility, now_s):
                done = done._with(None, f"{facility.id} is open as usual", now_s)
            elif facility.servers:
                change = {"open": self._terminal.name_of(facility)}
                done = done._with(change, f"{facility.id} opens, and stays open at all hours", now_s)
            else:
                raise InputError(
                    f"{facility.id} has no servers in the terminal file.", "Set their number instead."
                )
        return done

    def resize(self, name: str, servers: int, now_s: float) -> "Interventions":
        servers = _whole(servers)
        if not servers:
            return self.close(name, now_s)
        with errors_at(PLACE):
            [facility] = single_facilities(self._terminal, [name], servers)
        undone = self._undone([facility], SETTINGS, now_s)
        name = self._terminal.name_of(facility)
        open_now = undone._servers(facility, now_s)
        change: dict[str, Any]
        if not open_now:
            change = {"open": name, "servers": servers}
            words = f"{servers:,} open at all hours"
        elif servers > open_now or servers >= facility.servers:
            change = {"open": name, "servers": servers, "keep_hours": True}
            words = f"{servers:,} open"
        else:
            change = {"resize": name, "servers": servers}
            words = f"at most {servers:,} open"
        return undone._with(change, f"{facility.id} has {words}", now_s)

    def limit(self, name: str, servers: int, now_s: float) -> "Interventions":
        servers = _whole(servers)
        facilities = self._named(name)
        names = some(facility.id for facility in facilities)
        if len(facilities) == 1:
            name = self._terminal.name_of(facilities[0])
            words = f"{names} has at most {servers:,} open"
        else:
            words = f"at most {servers:,} are open in all at {names}"
        undone = self._undone(facilities, ["limit"], now_s, only_theirs=True)
        return undone._with({"limit": name, "servers": servers}, words, now_s)

    def delay(self, name: str, minutes: float, now_s: float) -> "Interventions":
        if not 0 < minutes <= 1440:
            raise InputError(f"A delay must be over 0 and at most 1,440 minutes, not {minutes:g}.")
        flights = self.study().flights
        number, direction = without_direction(name)
        namesakes = [flight for flight in flights if flight_key(flight.name) == flight_key(number)]
        ahead = [f for f in namesakes if f.expected_s(now_s) > now_s and direction in (None, f.direction)]
        if not ahead:
            names = dict.fromkeys(flight.name for flight in flights if flight.expected_s(now_s) > now_s)
            raise InputError(f"No flight '{name}' has yet to leave or arrive.", choices(name, names))
        flight = ahead[0]
        goes_both_ways = any(other.direction != flight.direction for other in namesakes)
        name = f"{flight.name} {flight.direction}" if goes_both_ways else flight.name
        change = {"delay": name, "minutes": np.array(minutes).item(), "announced": self._when(now_s)}
        if len(namesakes) > 1 or self.is_part:
            change |= {"from": self._when(flight.scheduled_s), "to": self._when(flight.scheduled_s + 60)}
        return self._with(change, f"{name} is delayed by {minutes:g} minutes", now_s)

    def _with(self, change: dict[str, Any] | None, words: str, now_s: float) -> "Interventions":
        if change and "delay" not in change:
            change = change | {"from": self._when(now_s)}
        changes = (*self.changes, change) if change else self.changes
        time = local_time(now_s, self.loaded.terminal.timezone)
        clock = "%H:%M" if self.loaded.end_s - self.loaded.start_s <= 90_000 else "%H:%M on %d %B"
        return replace(self, changes=changes, sentences=(*self.sentences, f"At {time:{clock}}, {words}."))

    def _undone(
        self, facilities: list[Facility], words: Sequence[str], now_s: float, *, only_theirs: bool = False
    ) -> "Interventions":
        """Returns these changes with an end to those of some kinds that concern any of the facilities.

        With `only_theirs`, a change that concerns other facilities too is kept.
        """

        def is_ended(change: dict[str, Any]) -> bool:
            named = [facility for word in words if word in change for facility in self._named(change[word])]
            is_among = [facility in facilities for facility in named]
            return "to" not in change and any(is_among) and (all(is_among) or not only_theirs)

        now = self._when(now_s)
        kept = []
        for change in self.changes:
            if not is_ended(change):
                kept.append(change)
            elif change["from"] != now:
                kept.append(change | {"to": now})
        return replace(self, changes=tuple(kept))

    @cached_property
    def _terminal(self) -> Terminal:
        return self.scenario.amend(self.loaded.terminal)

    def _named(self, name: str) -> list[Facility]:
        """Returns what the name means in a scenario, except that a facility's exact id is never ambiguous."""
        if name in self._terminal.facility_index:
            return [self._terminal.facility(name)]
        with errors_at(PLACE):
            return facilities_meant(self._terminal, [name])

    def _servers(self, facility: Facility, now_s: float) -> int:
        study = self.study()
        return int(at(capacities(study)[study.terminal.facility_index[facility.id]], np.array(now_s)))

    def _when(self, moment_s: float) -> str:
        """Returns a moment as a scenario writes it, with its offset only where it needs one."""
        time = local_time(moment_s, self.loaded.terminal.timezone)
        is_repeated = time.replace(fold=0).utcoffset() != time.replace(fold=1).utcoffset()
        time = time if is_repeated or self.loaded.needs_offsets else time.replace(tzinfo=None)
        return time.isoformat(" ", "seconds" if time.second else "minutes")


def _whole(servers: int) -> int:
    require_range("The number of servers", servers, 0, MAX_SERVERS)
    if servers != int(servers):
        raise InputError(f"The number of servers must be whole, not {servers}.")
    return int(servers)
