"""The lists that a change's form offers: for each name that a file would hold, what the planner reads."""

from contextlib import suppress
from dataclasses import dataclass

from calibration.errors import InputError
from terminal_sim.domain.flights import Flight
from terminal_sim.domain.names import likeliest
from terminal_sim.domain.parts import GATE, STOP_KINDS, Facility
from terminal_sim.domain.terminal import Terminal
from terminal_sim.domain.values import spelling
from terminal_sim.report.places import area_name, unit_of
from terminal_sim.report.words import counted, listed
from terminal_sim.scenarios.changes import EVERY_FLIGHT
from terminal_sim.scenarios.server_changes import facilities_meant

type Options = dict[str, str]

LINK_JOINER = "\t"
"""It stands between the two ends of a link, since no name can hold it."""
MOST_SIZES = 4


def place_names(terminal: Terminal) -> Options:
    """Returns, by id, what each area is called. A facility without an id of its own shares that."""
    return {area.id: area_name(terminal, area.id) for area in terminal.areas}


@dataclass(frozen=True)
class Offers:
    terminal: Terminal
    """With all that the scenario adds."""
    schedule: tuple[Flight, ...] = ()
    """With the flights that its earlier changes add. It is empty while the study has no readable schedule."""

    def facilities(self) -> Options:
        """Returns each facility with its size, and those with queues first."""
        terminal = self.terminal
        ordered = sorted(terminal.facilities, key=lambda facility: facility.kind not in terminal.queue_kinds)
        return {terminal.name_of(own): f"{self._name(own)}: {self._size(own)}" for own in ordered}

    def places(self) -> Options:
        """Returns the facilities, and then each kind and each area that has several."""
        groups = {}
        meanings = {own.full_name: own for alike in self.terminal.meanings.values() for own in alike}
        for meaning in sorted(meanings.values(), key=lambda meaning: meaning.category != "kind"):
            if len(meaning.members) > 1:
                namesakes = self.terminal.meanings[spelling(meaning.name)]
                is_clear = likeliest(meaning.name, namesakes) == [meaning]
                if meaning.category == "kind":
                    words = f"of the kind {meaning.name}"
                else:
                    words = f"in {area_name(self.terminal, meaning.name)}"
                name = meaning.name if is_clear else meaning.full_name
                groups[name] = f"All {len(meaning.members)} facilities {words}"
        return self.facilities() | groups

    def areas(self) -> Options:
        return place_names(self.terminal)

    def links(self) -> Options:
        areas = self.areas()
        return {
            f"{link.start}{LINK_JOINER}{link.end}": f"{areas[link.start]} – {areas[link.end]}"
            for link in self.terminal.links
        }

    def kinds(self) -> Options:
        return {kind: kind for kind in (*self.terminal.processes, *STOP_KINDS)}

    def zones(self) -> Options:
        return {zone: zone for zone in self.terminal.zones}

    def sectors(self) -> Options:
        return {sector.id: sector.id for sector in self.terminal.sectors}

    def gates(self) -> Options:
        gates = [facility for facility in self.terminal.facilities if facility.kind == GATE]
        return {gate.id: self._name(gate) for gate in gates}

    def groups(self) -> Options:
        names = self.terminal.group_names
        return {name: name for name in (*names, *(f"not {name}" for name in names))}

    def trait_values(self) -> Options:
        return {name: f"{name} ({trait})" for trait, names in self.terminal.traits.items() for name in names}

    def flights(self) -> Options:
        """Returns the sets of flights, from the widest to the single flight."""
        terminal, schedule = self.terminal, self.schedule
        options = {EVERY_FLIGHT: "All flights"}
        if terminal.has_arrivals:
            options |= {"departures": "All departures", "arrivals": "All arrivals"}
        sectors = {flight.sector for flight in schedule} or set(self.sectors())
        zones = {flight.zone for flight in schedule} if schedule else set(self.zones())
        allowed = frozenset().union(*(flight.allowed for flight in schedule))
        airlines = sorted({flight.airline for flight in schedule} - {""})
        options |= {f"sector {name}": f"All {name} flights" for name in self.sectors() if name in sectors}
        options |= {f"airline {name}": f"All flights of {name}" for name in airlines}
        options |= {
            f"zone {name}": f"All flights in the zone {name}" for name in self.zones() if name in zones
        }
        options |= {
            f"gate {own}": f"All flights at {name}" for own, name in self.gates().items() if own in allowed
        }
        return options | self._single_flights()

    def sizes_in_words(self, names: list[str]) -> str:
        """Returns a sentence on how many lanes or desks some places have."""
        with suppress(InputError):
            facilities = facilities_meant(self.terminal, names)
            if len(facilities) > MOST_SIZES:
                return f"These have {sum(facility.servers for facility in facilities):,} in all."
            if facilities:
                return f"{listed([f'{self._name(own)} has {self._size(own)}' for own in facilities])}."
        return ""

    def _single_flights(self) -> Options:
        """Returns each flight by its name and, if an arrival and a departure share that, its direction."""
        times: dict[tuple[str, str], set[str]] = {}
        for flight in self.schedule:
            times.setdefault((flight.name, flight.direction), set()).add(f"{flight.scheduled:%H:%M}")
        options = {}
        for (name, direction), own_times in sorted(times.items()):
            goes_both_ways = (name, "arrival") in times and (name, "departure") in times
            when = f" at {min(own_times)}" if len(own_times) == 1 else ""
            options[f"{name} {direction}" if goes_both_ways else name] = f"{name}, {direction}{when}"
        return options

    def _name(self, facility: Facility) -> str:
        area = area_name(self.terminal, facility.area)
        return area if facility.id == facility.area else f"{facility.id} in {area}"

    def _size(self, facility: Facility) -> str:
        return counted(facility.servers, unit_of(self.terminal, facility.kind))
