"""The routes through a terminal: what each class of passenger may use, and where they come in."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, pairwise, product
from typing import NamedTuple

import numpy as np

from calibration.errors import InputError
from terminal_sim.domain import size_limits
from terminal_sim.domain.classes import PassengerClass, Population
from terminal_sim.domain.parts import GATE, STOP_KINDS, Stage
from terminal_sim.domain.terminal import Terminal
from terminal_sim.domain.walks import Places, Walks, places_of, require_checkpoints_hold, shortest_walks


class Limits(NamedTuple):
    """What their flights limit some passengers to."""

    allowed: frozenset[str] = frozenset()
    """Facility ids. They limit each kind of facility of which they name at least one."""
    entrance: str = ""
    """The area in which a rule has an inbound flight's passengers come in."""
    gate_areas: tuple[str, ...] = ()
    """Those of the inbound flight's gates. If they lead the way, they replace the type's entrances."""


UNLIMITED = Limits()


class Route(NamedTuple):
    """What one class of passenger on one flight may use."""

    stages: tuple[int, ...]
    entrances: list[int]
    """Those from which they can get through. With none, they cannot."""
    onward_s: np.ndarray
    """By facility, the shortest walk from it to the journey's end. Infinite for one that is off the route.
    Routes that differ only in their entrances may share this array."""


class _Course(NamedTuple):
    """The part of a route that does not depend on where they come in."""

    options: dict[int, list[int]]
    """By stage, in their order."""
    onward_s: np.ndarray


@dataclass(frozen=True, eq=False)
class Layout:
    """A terminal's places, the walks between them, and the routes that those allow."""

    terminal: Terminal
    population: Population
    places: Places
    walks: tuple[Walks, ...]
    """Those that go anywhere, and then those within each set of regions that a stage names."""
    walks_of_stage: tuple[int, ...]

    @property
    def walk_s(self) -> np.ndarray:
        """[from, to], through any region, and infinite where there is no way."""
        return self.walks[0].walk_s

    @property
    def front(self) -> np.ndarray:
        """By facility, the place where passengers queue."""
        return self.places.front

    @property
    def exit(self) -> np.ndarray:
        """By facility, the place where they stand once served."""
        return self.places.exit

    def route(self, passengers: PassengerClass, limits: Limits = UNLIMITED) -> Route:
        """Returns what a class of passenger may use. Classes that differ in nothing else share one route."""
        limits = limits._replace(allowed=limits.allowed & self._facilities_of(passengers.stages))
        key = (passengers.routing, limits)
        if key not in self._routes:
            self._routes[key] = self._find_route(passengers, limits)
        return self._routes[key]

    def require_room_for_detours(self, link_sets: int) -> None:
        """Refuses to find all the walks, and the routes so far, for so many sets of closed links."""
        size_limits.require_few_enough_walks(len(self.places.area), len(self.walks), link_sets)
        size_limits.require_few_enough_routes(len(self._onward_walks), len(self.front), link_sets)

    def actions(self) -> list[tuple[int, int]]:
        """Returns every (stage, facility) that some passenger could choose: processes first, then stops."""
        return list(self._actions)

    @cached_property
    def _actions(self) -> list[tuple[int, int]]:
        distinct = {(own.routing, bool(own.market.inbound)): own for own in self.population.classes}
        found = {action for passengers in distinct.values() for action in self._actions_of(passengers)}
        return [(stage, facility) for stage, _, facility in sorted(found)]

    @cached_property
    def _routes(self) -> dict[object, Route]:
        return {}

    @cached_property
    def _courses(self) -> dict[object, _Course]:
        return {}

    @cached_property
    def _onward_walks(self) -> list[np.ndarray]:
        return []

    def _counted(self, onward_s: np.ndarray) -> np.ndarray:
        """Returns a new array of onward walks, unless it is one too many."""
        size_limits.require_few_enough_routes(len(self._onward_walks) + 1, len(onward_s))
        self._onward_walks.append(onward_s)
        return onward_s

    @cached_property
    def _facilities_by_stages(self) -> dict[tuple[int, ...], frozenset[str]]:
        return {}

    def _facilities_of(self, stages: tuple[int, ...]) -> frozenset[str]:
        """Returns the ids of all the facilities that complete one of the stages."""
        if stages not in self._facilities_by_stages:
            kinds = {self.terminal.stages[stage].process for stage in stages}
            ids = frozenset(facility.id for facility in self.terminal.facilities if facility.kind in kinds)
            self._facilities_by_stages[stages] = ids
        return self._facilities_by_stages[stages]

    def _walks_s(self, stage: int, starts: Sequence[int] | np.ndarray, facilities: list[int]) -> np.ndarray:
        """Returns by [start, facility] the walks that a stage allows from some places."""
        walk_s = self.walks[self.walks_of_stage[stage]].walk_s
        return walk_s[np.array(starts, int)[:, None], self.front[facilities]]

    def _find_route(self, passengers: PassengerClass, limits: Limits) -> Route:
        terminal = self.terminal
        if (passengers.routing, limits.allowed) not in self._courses:
            self._courses[passengers.routing, limits.allowed] = self._find_course(passengers, limits.allowed)
        course = self._courses[passengers.routing, limits.allowed]

        stage = passengers.stages[0]
        firsts = course.options[stage]

        def usable(areas: Sequence[str]) -> list[int]:
            doors = [terminal.area_index[area] for area in areas]
            journeys_s = self._walks_s(stage, doors, firsts) + course.onward_s[firsts]
            return list(compress(doors, np.isfinite(journeys_s).any(axis=1)))

        if limits.entrance:
            entrances = usable([limits.entrance])
        else:
            entrances = usable(limits.gate_areas) or usable(passengers.type.entrances)
        return Route(passengers.stages, entrances, self._without_far_belts(course, entrances))

    def _find_course(self, passengers: PassengerClass, allowed: frozenset[str]) -> _Course:
        stages = passengers.stages
        options = {stage: self._options(passengers, stage, allowed) for stage in stages}
        onward_s = self._counted(np.full(len(self.terminal.facilities), np.inf))
        onward_s[options[stages[-1]]] = 0
        onward_s[self._without_backup(stages[-1], options[stages[-1]], onward_s)] = np.inf
        for later, earlier in pairwise(reversed(stages)):
            walks_s = self._walks_s(later, self.exit[options[earlier]], options[later])
            onward_s[options[earlier]] = (walks_s + onward_s[options[later]]).min(axis=1, initial=np.inf)
            onward_s[self._without_backup(earlier, options[earlier], onward_s)] = np.inf
        return _Course(options, onward_s)

    def _without_far_belts(self, course: _Course, entrances: list[int]) -> np.ndarray:
        """Returns the onward walks without the belts that cannot be reached, so that no bags go there."""
        terminal = self.terminal
        belts = [stage for stage in course.options if terminal.is_belt(terminal.stages[stage].process)]
        if not belts:
            return course.onward_s
        onward_s = self._counted(course.onward_s.copy())
        places = np.array(entrances, int)
        for stage, options in course.options.items():
            is_reached = np.isfinite(self._walks_s(stage, places, options)).any(axis=0)
            own = np.array(options, int)
            if stage in belts:
                onward_s[own[~is_reached]] = np.inf
            places = self.exit[own[is_reached & np.isfinite(onward_s[own])]]
        return onward_s

    def _options(self, passengers: PassengerClass, stage: int, allowed: frozenset[str]) -> list[int]:
        """Returns the facilities at which they may do a stage."""
        terminal = self.terminal
        kind = terminal.stages[stage].process
        named = terminal.named_of_kind(kind, allowed) or terminal.of_kind(kind)
        return [index for index in named if terminal.facilities[index].id not in passengers.barred]

    def _without_backup(self, stage: int, options: list[int], onward_s: np.ndarray) -> list[int]:
        """Returns the e-gates from which those who are rejected could reach no booth that leads on."""
        facilities = self.terminal.facilities
        e_gates = [index for index in options if facilities[index].rejects]
        if not e_gates:
            return []
        booths = [index for index in options if not facilities[index].rejects and onward_s[index] < np.inf]
        return list(
            compress(e_gates, np.isinf(self._walks_s(stage, self.front[e_gates], booths)).all(axis=1))
        )

    def _actions_of(self, passengers: PassengerClass) -> set[tuple[int, bool, int]]:
        """Returns each (stage, whether it is a stop, facility) that they could choose on some flight."""
        terminal = self.terminal
        routes = [self.route(passengers)]
        if passengers.market.inbound:
            doors = {rule.entrance for rule in terminal.rules if rule.entrance}
            doors |= {terminal.facilities[index].area for index in terminal.of_kind(GATE)}
            routes.append(self.route(passengers, Limits(gate_areas=tuple(sorted(doors)))))
        places = np.array([door for route in routes for door in route.entrances], dtype=int)
        is_on_route = np.isfinite([route.onward_s for route in routes]).any(axis=0)
        everywhere = list(range(len(terminal.facilities)))
        found = set()
        for index in passengers.stages:
            stage = terminal.stages[index]
            is_reached = np.isfinite(self._walks_s(index, places, everywhere)).any(axis=0)
            processes = [f for f in terminal.of_kind(stage.process) if is_reached[f] and is_on_route[f]]
            leads_on = np.isfinite(self._walks_s(index, self.exit, processes)).any(axis=1)
            stops = [
                f
                for kind in stage.stops
                for f in terminal.of_kind(kind)
                if is_reached[f] and leads_on[f] and terminal.facilities[f].id not in passengers.barred
            ]
            found |= {(index, False, f) for f in processes} | {(index, True, f) for f in stops}
            places = self.exit[processes]
        return found


def lay_out(terminal: Terminal) -> Layout:
    """Works out every walk. Refuses a terminal that passengers could not get through."""
    layout = _layout(terminal, Population(terminal), ())
    for stage, number in product(terminal.stages, dict.fromkeys(layout.walks_of_stage)):
        if stage.one_way:
            require_checkpoints_hold(terminal, layout.places, layout.walks[number], stage.process)
    _require_ways_through(layout)
    _require_facilities_reached(layout)
    kinds = [terminal.facilities[facility].kind for _, facility in layout.actions()]
    size_limits.require_few_enough_stops(sum(kind in STOP_KINDS for kind in kinds))
    return layout


def detour(layout: Layout, closed: Collection[frozenset[str]]) -> Layout:
    """Returns the same places, with the walks that are left when some links are closed."""
    return _layout(layout.terminal, layout.population, closed)


def _layout(terminal: Terminal, population: Population, closed: Collection[frozenset[str]]) -> Layout:
    places = places_of(terminal)
    bounds = list(dict.fromkeys([frozenset[str](), *(frozenset(stage.regions) for stage in terminal.stages)]))
    size_limits.require_few_enough_walks(len(places.area), len(bounds))
    return Layout(
        terminal,
        population,
        places,
        walks=tuple(shortest_walks(terminal, places, closed, regions) for regions in bounds),
        walks_of_stage=tuple(bounds.index(frozenset(stage.regions)) for stage in terminal.stages),
    )


def _require_ways_through(layout: Layout) -> None:
    """Every entrance of a type must serve some of its passengers, and all who occur must have one."""
    terminal = layout.terminal
    population = layout.population
    for kind in terminal.passenger_types:
        classes = [passengers for passengers in population.classes if passengers.type is kind]
        usable = {door for passengers in classes for door in layout.route(passengers).entrances}
        for entrance in kind.entrances:
            if terminal.area_index[entrance] not in usable:
                stages = [terminal.stages[terminal.stage_index[name]] for name in kind.stage_ids]
                raise _no_way(terminal, f"'{kind.id}' passengers from '{entrance}'", stages)
    for market in population.numbers:
        for passengers, _ in population.mix(market):
            if not layout.route(passengers).entrances:
                raise _no_way(
                    terminal, passengers.name, [terminal.stages[index] for index in passengers.stages]
                )


def _no_way(terminal: Terminal, who: str, stages: Sequence[Stage]) -> InputError:
    end = "gate" if stages[-1].process == GATE else "way out"
    remedy = "Add the missing link, or check 'only_for'."
    if any(stage.regions for stage in stages):
        remedy += " A stage's 'regions' must hold every area on its way."
    if any(
        terminal.facilities[index].rejects for stage in stages for index in terminal.of_kind(stage.process)
    ):
        remedy += " Those whom a facility rejects need another that rejects nobody."
    through = ", ".join(stage.id for stage in stages)
    return InputError(f"no {end} can be reached by {who} through {through}.", remedy)


def _require_facilities_reached(layout: Layout) -> None:
    terminal = layout.terminal
    used = {facility for _, facility in layout.actions()}
    taken = {index for passengers in layout.population.classes for index in passengers.stages}
    wanted = {
        kind for index in taken for kind in (terminal.stages[index].process, *terminal.stages[index].stops)
    }
    way = "on any passenger's way" if terminal.has_arrivals else "on the way to a flight"
    for index, facility in enumerate(terminal.facilities):
        if index not in used and facility.kind in wanted:
            remedy = f"Add a link to its area, '{facility.area}'."
            if facility.rejects:
                remedy += " From there, those whom it rejects must reach another that rejects nobody."
            raise InputError(f"the {facility.kind} '{facility.id}' cannot be reached {way}.", remedy)
