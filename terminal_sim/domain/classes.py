"""Passenger classes: every combination of a type, a value of each trait, and the sectors flown.

Users describe types and traits, which are independent. The engine and the routes deal in their combinations.
"""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import product
from typing import NamedTuple

import numpy as np

from terminal_sim.domain.demand import ShowUp
from terminal_sim.domain.groups import is_in_any
from terminal_sim.domain.parts import Facility
from terminal_sim.domain.passengers import JOURNEYS, Attributes, Journey, PassengerType, trait_shares
from terminal_sim.domain.terminal import Terminal

type GivenShares = tuple[tuple[str, float], ...]
"""The values of traits whose shares a flight's row gives."""


def occurring(given: GivenShares) -> Hashable:
    """Returns what some shares have in common with all others that leave the same classes on board."""
    return tuple((name, share > 0, share < 1) for name, share in given)


class Market(NamedTuple):
    """A kind of journey, with the sectors of its flights. A flight that it lacks has the sector ""."""

    journey: Journey
    inbound: str
    outbound: str

    @property
    def labels(self) -> set[str]:
        """The names by which a group can mean its passengers."""
        labels: set[str] = {self.journey}
        if self.inbound:
            labels |= {self.inbound, f"from {self.inbound}"}
        if self.outbound:
            labels |= {self.outbound, f"to {self.outbound}"}
        return labels


@dataclass(frozen=True, eq=False)
class PassengerClass:
    """Passengers who are alike in all that the terminal file can say of them."""

    terminal: Terminal
    market: Market
    type: PassengerType
    traits: dict[str, str]
    """By trait, their value."""

    @cached_property
    def _labels(self) -> set[str]:
        """A type that is called like a sector or a journey keeps the name to itself."""
        of_market = self.market.labels.difference(kind.id for kind in self.terminal.passenger_types)
        return {self.type.id, *self.traits.values(), *of_market}

    @cached_property
    def attributes(self) -> list[Attributes]:
        """Those of their type, and then of their traits. Where only one can hold, the last does."""
        return [self.type, *(self.terminal.traits[trait][value] for trait, value in self.traits.items())]

    @property
    def name(self) -> str:
        """Their type, with whatever else decides where they go."""
        sectors = [f"from {self.market.inbound}"] if self.market.inbound else []
        if self.market.inbound and self.market.outbound:
            sectors.append(f"to {self.market.outbound}")
        details = ", ".join([*self.traits.values(), *sectors])
        return f"'{self.type.id}' passengers" + (f" ({details})" if details else "")

    @cached_property
    def stages(self) -> tuple[int, ...]:
        """The stages that they take, in their order. Whoever has no bag passes the belts by."""
        terminal = self.terminal
        steps = [step for step in self.type.stages if not step.only_for or self.is_in(step.only_for)]
        *earlier, last = (terminal.stage_index[step.stage] for step in steps)
        taken = [
            index for index in earlier if self.bags or not terminal.is_belt(terminal.stages[index].process)
        ]
        return (*taken, last)

    @cached_property
    def barred(self) -> frozenset[str]:
        """The facilities that are only for others."""
        return frozenset(f.id for f in self.terminal.facilities if f.only_for and not self.is_in(f.only_for))

    @cached_property
    def routing(self) -> Hashable:
        """All that their route depends on, apart from their flights."""
        return self.stages, self.barred, self.type.entrances

    @property
    def walking_m_s(self) -> float:
        """The slowest of the speeds that their type and traits give."""
        speeds = [own.walking_m_s for own in self.attributes if own.walking_m_s]
        return min(speeds, default=self.terminal.walking_m_s)

    @property
    def show_up(self) -> ShowUp | None:
        return next((own.show_up for own in reversed(self.attributes) if own.show_up), None)

    @property
    def bags(self) -> int:
        return next((own.bags for own in reversed(self.attributes) if own.bags is not None), 1)

    def is_in(self, groups: tuple[str, ...]) -> bool:
        return is_in_any(self._labels, groups, self.terminal.group_names)

    def service_factor_at(self, facility: Facility) -> float:
        """Returns how many times as long as usual they take, or 0 if they may not use the facility."""
        if facility.id in self.barred:
            return 0
        factors = [own.service_factor_at(facility.kind) for own in self.attributes]
        factors += [factor for group, factor in facility.service_factor.items() if self.is_in((group,))]
        return math.prod(factors)


class Population:
    """A terminal's passenger classes, and their shares on a flight."""

    def __init__(self, terminal: Terminal) -> None:
        self._terminal = terminal
        self.classes: list[PassengerClass] = []
        """By market, then by type, then by each trait in turn."""
        self.numbers: dict[Market, range] = {}
        """Of each market's classes."""
        for market in self._markets():
            first = len(self.classes)
            for kind, values in product(
                terminal.types_of(market.journey), product(*terminal.traits.values())
            ):
                traits = dict(zip(terminal.traits, values, strict=True))
                self.classes.append(PassengerClass(terminal, market, kind, traits))
            self.numbers[market] = range(first, len(self.classes))

    def classes_in(self, market: Market) -> list[PassengerClass]:
        return [self.classes[number] for number in self.numbers[market]]

    def shares(self, market: Market, given: GivenShares = ()) -> list[np.ndarray]:
        """Returns the shares of the market's passenger types, and then those of each trait's values.

        Those who connect have the traits that are usual on their international flight, if they have one.
        """
        terminal = self._terminal
        sector = market.outbound or market.inbound
        types = np.array([kind.share_in(sector) for kind in terminal.types_of(market.journey)], float)
        if market.inbound and not terminal.sector(sector).international:
            sector = market.inbound
        traits = [np.array(trait_shares(trait, sector, dict(given))) for trait in terminal.traits.values()]
        return [types / types.sum(), *traits]

    def mix(self, market: Market, given: GivenShares = ()) -> list[tuple[PassengerClass, float]]:
        """Returns the classes that occur, each with its share of the market's passengers."""
        shares = reduce(np.multiply.outer, self.shares(market, given)).ravel().tolist()
        return [pair for pair in zip(self.classes_in(market), shares, strict=True) if pair[1] > 0]

    def service_factors(self) -> np.ndarray:
        """Returns each class's `service_factor_at` each facility. Most facilities treat all groups alike."""
        terminal = self._terminal
        values = [value for trait in terminal.traits.values() for value in trait.values()]
        rows = {
            id(own): np.array([own.service_factor_at(f.kind) for f in terminal.facilities], float)
            for own in (*terminal.passenger_types, *values)
        }
        factors = np.array(
            [math.prod(rows[id(own)] for own in passengers.attributes) for passengers in self.classes]
        )
        for index, facility in enumerate(terminal.facilities):
            if facility.only_for or facility.service_factor:
                factors[:, index] = [passengers.service_factor_at(facility) for passengers in self.classes]
        return factors

    def _markets(self) -> list[Market]:
        sectors = [sector.id for sector in self._terminal.sectors]
        return [
            Market(journey, inbound, outbound)
            for journey in JOURNEYS
            if self._terminal.types_of(journey)
            for inbound in ([""] if journey == "departing" else sectors)
            for outbound in ([""] if journey == "arriving" else sectors)
        ]
