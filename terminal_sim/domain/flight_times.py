"""When a study's flights have passengers in the terminal, as arrays from which a period is quickly cut."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from terminal_sim.domain.flights import Connection, Flight, FlightId

ARRIVALS_STAY_S = 4 * 3600
"""A period allows so long for an arriving flight's passengers to leave the terminal."""

type Span = tuple[float, float]


class _Links(NamedTuple):
    """The connections by the numbers of their flights, which include those that a scenario has cancelled."""

    times_s: np.ndarray
    """By number, the scheduled time. The number 0 stands for an inbound flight that the schedule lacks."""
    of_flights: np.ndarray
    inbound: np.ndarray
    outbound: np.ndarray


class FlightTimes:
    """The times of some flights and their connections. Each array has the flights in their given order."""

    def __init__(
        self, flights: Sequence[Flight], connections: Sequence[Connection], longest_lead_s: float
    ) -> None:
        self._flights = flights
        self._connections = connections
        self.scheduled_s = np.array([flight.scheduled_s for flight in flights])
        first_expected_s = self.scheduled_s + [flight.delay_s for flight in flights]
        actual_s = first_expected_s + [sum(by_s for _, by_s in flight.announcements) for flight in flights]
        is_arrival = np.array([flight.is_arrival for flight in flights], bool)
        self.coming_s = np.where(is_arrival, first_expected_s, self.scheduled_s - longest_lead_s)
        self.gone_s = np.where(is_arrival, actual_s + ARRIVALS_STAY_S, actual_s)
        """From when until when those who begin or end their trip on a flight may be inside."""
        self.first_s = np.minimum(self.coming_s, self.scheduled_s)
        self.last_s = np.maximum(self.gone_s, self.scheduled_s)
        """The same, stretched to the scheduled time, by which a flight belongs to a period."""

    def scheduled_in(self, spans_s: Sequence[Span]) -> np.ndarray:
        """Returns which flights are scheduled in any of some spans of time."""
        return _overlap(self.scheduled_s, self.scheduled_s, spans_s)

    def during(self, spans_s: Sequence[Span]) -> tuple[list[int], list[int]]:
        """Returns the positions of the flights, and of the connections, that matter to some spans of time.

        A connection matters if one of its flights does, or if its passengers are between the two meanwhile.
        It brings in its other flight, with all of that flight's own connections.
        """
        is_inside = _overlap(self.first_s, self.last_s, spans_s)
        if not self._connections:
            return np.flatnonzero(is_inside).tolist(), []
        times_s, of_flights, inbound, outbound = self._links
        is_wanted = np.zeros(len(times_s), bool)
        is_wanted[of_flights[is_inside]] = True
        is_between = _overlap(times_s[inbound], times_s[outbound], spans_s)
        matters = (inbound > 0) & (is_wanted[inbound] | is_wanted[outbound] | is_between)
        is_wanted[inbound[matters]] = True
        is_wanted[outbound[matters]] = True
        connections = np.flatnonzero(is_wanted[inbound] | is_wanted[outbound])
        return np.flatnonzero(is_wanted[of_flights]).tolist(), connections.tolist()

    @cached_property
    def _links(self) -> _Links:
        numbers: dict[FlightId | None, int] = {None: 0}
        of_flights = [numbers.setdefault(flight.id, len(numbers)) for flight in self._flights]
        inbound = [numbers.setdefault(link.inbound, len(numbers)) for link in self._connections]
        outbound = [numbers.setdefault(link.outbound, len(numbers)) for link in self._connections]
        times_s = np.array([flight_id[0] if flight_id else np.nan for flight_id in numbers])
        return _Links(times_s, np.array(of_flights, int), np.array(inbound), np.array(outbound))


def _overlap(firsts_s: np.ndarray, lasts_s: np.ndarray, spans_s: Sequence[Span]) -> np.ndarray:
    """Returns which of some stretches of time reach into any of the spans."""
    starts_s, ends_s = np.transpose(sorted(spans_s))
    spans_begun = np.searchsorted(starts_s, lasts_s, side="right")
    latest_end_s = np.append(-np.inf, np.maximum.accumulate(ends_s))
    return firsts_s < latest_end_s[spans_begun]
