"""What a terminal file assumes of passengers and of service, in words for the list of a result's inputs."""

from collections.abc import Iterable, Iterator

from calibration.errors import some
from terminal_sim.domain.demand import CountError
from terminal_sim.domain.parts import Facility
from terminal_sim.domain.passengers import JOURNEYS, PartySizes, PassengerType, Trait, trait_shares
from terminal_sim.domain.study import Study
from terminal_sim.domain.terminal import Terminal
from terminal_sim.report.words import listed
from terminal_sim.scenarios.words import deboarding_in_words, groups_in_words

DEBOARDING_KEYS = {
    "door": ("by", "doors", "per_door_min", "after_min"),
    "bus": ("by", "bus_passengers", "bus_every_min", "after_min"),
}


def of_types(terminal: Terminal) -> str:
    def shares(kinds: Iterable[PassengerType]) -> str:
        return some(f"{kind.id} {kind.share:.0%}" for kind in kinds)

    if not terminal.has_arrivals:
        return f"{shares(terminal.passenger_types)}."
    journeys = filter(terminal.types_of, JOURNEYS)
    return " ".join(f"{journey.capitalize()}: {shares(terminal.types_of(journey))}." for journey in journeys)


def of_traits(study: Study) -> str:
    terminal = study.terminal
    sentences = [
        f"{name[:1].upper()}{name[1:]}: {_of_trait(terminal, trait)}."
        for name, trait in terminal.traits.items()
    ]
    if own := sum(bool(flight.trait_shares) for flight in study.flights):
        sentences.append(f"Flights with shares of their own: {own:,} of {len(study.flights):,}.")
    return " ".join(sentences)


def of_parties(terminal: Terminal) -> str:
    kinds = terminal.passenger_types
    sentences = [
        f"Of '{kind.id}' parties, {_of_sizes(kind.party_sizes)}." for kind in kinds if kind.party_sizes
    ]
    if len(sentences) < len(kinds):
        sentences.append(f"Of {'other' if sentences else 'all'} parties, {_of_sizes(terminal.party_sizes)}.")
    return " ".join([*sentences, "A party walks, chooses and queues together."])


def of_deboarding(terminal: Terminal) -> str:
    deboarding = terminal.deboarding
    sentence = f"Passengers get off {deboarding_in_words(deboarding, DEBOARDING_KEYS[deboarding.by])}."
    if any(rule.deboarding for rule in terminal.rules):
        sentence += " The terminal file's rules say otherwise for some flights."
    return sentence


def of_connections(study: Study) -> str:
    departures = {flight.id for flight in study.flights if study.is_in_period(flight)}
    connections = [connection for connection in study.connections if connection.outbound in departures]
    if not (total := sum(connection.passengers for connection in connections)):
        return "Nobody is booked to connect to a departure of this period."
    times = study.terminal.connections
    sentences = [
        f"Passengers booked to connect to this period's departures number {total:,}.",
        f"Unless a table of connections pairs their flights, they have {times.shortest_min:g} to "
        f"{times.longest_min:g} minutes between the two, usually about {times.usual_min:g}, and mostly keep "
        "to one airline.",
        "No flight waits for them, and nobody is rebooked.",
    ]
    if unpaired := sum(link.passengers for link in connections if link.inbound is None):
        sentences.append(
            f"Of them, {unpaired:,} have no inbound flight in the schedule, and come in airside."
        )
    return " ".join(sentences)


def of_crowds(terminal: Terminal) -> str:
    return (
        "Walking slows as an area fills, by Weidmann's relation, "
        f"to no less than {terminal.slowest_walk:.0%} of a passenger's own speed."
    )


def of_capacity(terminal: Terminal, facility: Facility, *, is_fitted: bool) -> str:
    """Returns a facility's name, with its servers and their service time."""
    if terminal.is_belt(facility.kind):
        last_min = facility.first_bag_min + facility.service_s / 60
        service = f"with bags from {facility.first_bag_min:g} to {last_min:g} minutes after the arrival"
    else:
        service = "at a fitted time" if is_fitted else f"at {facility.service_s:g} s"
    rejects = f", rejecting {100 * facility.rejects:g}%" if facility.rejects else ""
    return f"{facility.id} ({facility.servers:,} {service}{rejects})"


def of_pace(facility: Facility) -> str:
    """Says how a facility's service time changes, or nothing if it never does."""
    if ways := list(_ways_of_changing(facility)):
        return f"At {facility.id}, {listed(ways)}."
    return ""


def of_priority(terminal: Terminal) -> str:
    return " ".join(
        f"At {facility.id}, {groups_in_words(facility.priority_for)} go first."
        for facility in terminal.facilities
        if facility.priority_for
    )


def _ways_of_changing(facility: Facility) -> Iterator[str]:
    pace = facility.pace
    if clocks := [
        name for name, factors in (("hour", pace.by_hour), ("weekday", pace.by_weekday)) if factors
    ]:
        yield f"the service time depends on the {listed(clocks)}"
    if pace.elasticity < 1:
        yield f"twice as many open do {2**pace.elasticity - 1:.0%} more work"
    if pace.speed_up:
        yield f"each ten minutes of queue make the staff {pace.speed_up:.0%} faster"
    if pace.variation != CountError():
        yield "the pace varies from day to day"


def _of_trait(terminal: Terminal, trait: Trait) -> str:
    """Returns the values' shares, by sector only if they differ."""
    sectors_by_shares: dict[str, list[str]] = {}
    for sector in terminal.sectors:
        shares = zip(trait, trait_shares(trait, sector.id, {}), strict=True)
        words = some(f"{value} {share:.0%}" for value, share in shares)
        sectors_by_shares.setdefault(words, []).append(sector.id)
    if len(sectors_by_shares) == 1:
        return next(iter(sectors_by_shares))
    return "; ".join(f"{words} on {listed(sectors)} flights" for words, sectors in sectors_by_shares.items())


def _of_sizes(sizes: PartySizes) -> str:
    return listed([f"{share:.0%} are of {size}" for size, share in sorted(sizes.items())])
