"""What was understood of the input, in words."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from calibration.errors import InputError, Message, Setting, separated, some
from calibration.storage.writing import PathLike
from terminal_sim.domain.clock import span_in_words
from terminal_sim.domain.connections import connecting_passengers
from terminal_sim.domain.counts import Counts
from terminal_sim.domain.flights import Flight
from terminal_sim.domain.pairing import counts_for
from terminal_sim.domain.parts import EXIT, Area, Facility
from terminal_sim.domain.terminal import Terminal
from terminal_sim.io.bundled import BUNDLED
from terminal_sim.io.counts.reading import import_counts
from terminal_sim.io.flights.places import fitting_rules
from terminal_sim.io.flights.sectors import names_sectors
from terminal_sim.io.loaded_study import LoadedStudy
from terminal_sim.io.profiles.importer import Importer
from terminal_sim.io.profiles.questions import OpenQuestions, Question, needs_profile
from terminal_sim.io.profiles.writing import write_profiles
from terminal_sim.io.studies import StudySource, import_study
from terminal_sim.planning.terminal_words import (
    journey_in_words,
    parties_in_words,
    rule_in_words,
    trait_in_words,
)
from terminal_sim.scenarios.applying import with_scenario
from terminal_sim.scenarios.words import changes_in_words

MOST_AREAS_LISTED = 60
MOST_CHANGES_LISTED = 10
MOST_RULES_LISTED = 40
COUNT_OPTIONS = ("measure", "missing", "interval_min", "area", "shape")


@dataclass(frozen=True, eq=False)
class Checked:
    """What `check` returns. Print it; or `save` it, for a drawing of the plan."""

    command = "check"

    study: LoadedStudy
    observed: tuple[Counts, ...]
    lines: tuple[str, ...]
    notices: tuple[str, ...]

    def __str__(self) -> str:
        return "\n".join([*self.lines, *(f"Note: {notice}" for notice in self.notices)])


def check(study: LoadedStudy, observed: Counts | Sequence[Counts] = ()) -> Checked:
    """Describe a study and its counts, so that a misreading shows before anything is run.

    Every scenario is tried on the schedule too. One that does not fit it is noted.
    """
    observed = counts_for(study, observed)
    lines = [*_terminal(study.terminal), *_flights(study), *_columns(study.headers)]
    rules, idle_rules = _rules(study)
    lines += [*rules, *_scenarios(study)]
    for counts in observed:
        lines += [*_counts(counts, study.terminal), *_columns(counts.headers)]
    notices = [*study.notices, *idle_rules, *_of_scenarios(study)]
    notices += [notice for counts in observed for notice in counts.notices]
    return Checked(study, observed, tuple(lines), tuple(dict.fromkeys(notices)))


def check_files(
    study: PathLike,
    observed: PathLike | Sequence[PathLike] = (),
    *,
    accept: bool = False,
    store: bool = True,
    **options: Any,
) -> Checked:
    """Reads a study and its counts files, writes their import profiles, and describes what was understood.

    The profiles get a line for each open question, and the answers that `options` give.

    Args:
        study: A study's folder, or a bundled study's name. Nothing is written into a bundled study.
        observed: Counts files.
        accept: Whether to take the answer that is proposed for each question.
        store: Whether to write the profiles.
        options: Any keywords of `load_study` and `read_observed`.

    Raises:
        OpenQuestions: It is an InputError that lists all that the files leave open.
    """
    count_options = {name: options.pop(name) for name in COUNT_OPTIONS if name in options}
    source = StudySource(study, **options)
    written: list[str] = []
    while True:
        importer = source.importer()
        with importer.going_on():
            loaded = import_study(source, importer)
            counts = import_counts(importer, observed, loaded, **count_options) if observed else []
        try:
            changed = _store(importer, accept) if store else []
            unstored = None
        except InputError as error:
            changed = []
            unstored = error
        written += changed
        if not (accept and changed and _has_proposals(importer)):  # an answer may bring up further questions
            break
    if importer.questions:
        raise OpenQuestions(importer.questions, _how_to_go_on(importer, unstored))
    checked = check(loaded, counts)
    lines = [f"Wrote the import profile {path}" for path in dict.fromkeys(written)]
    if unstored and any(reading.answers for reading in importer.readings):
        lines.append(f"The options were not stored: {unstored.cause}")
    return replace(checked, lines=(*checked.lines, *lines))


def _store(importer: Importer, accept: bool) -> list[str]:
    folder = importer.profiles.folder
    if folder is None or folder.resolve().is_relative_to(BUNDLED.resolve()):
        raise InputError("a bundled study is never changed.")
    return [os.fspath(path) for path in write_profiles(folder, importer, accept=accept)]


def _has_proposals(importer: Importer) -> bool:
    return any(isinstance(question, Question) and question.proposed for question in importer.questions)


def _how_to_go_on(importer: Importer, unstored: InputError | None) -> Message | str:
    """Says where the questions can be answered."""
    if unstored:
        if not needs_profile(importer.questions):
            return ""
        template = "No profile was written: {} To keep profiles in a folder of your own, pass {}."
        return Message(template, unstored.cause, Setting("profiles", "DIR"))
    asking = [reading for reading in importer.readings if reading.profile_questions]
    paths = dict.fromkeys(str(reading.written_to) for reading in asking if reading.written_to)
    if not paths:
        return ""
    accept = Message("To take the proposed answers, check again with {}.", Setting("accept", True))
    return separated(
        [f"You can write the answers in {some(paths, 10)}.", accept if _has_proposals(importer) else ""], " "
    )


def _terminal(terminal: Terminal) -> Iterator[str]:
    kinds = Counter(facility.kind for facility in terminal.facilities)
    zone = f"in the time zone {terminal.timezone}" if terminal.has_timezone else "without a time zone"
    yield f"Terminal: {terminal.name}, {zone}"
    yield f"  areas: {len(terminal.areas)}, links: {len(terminal.links)}"
    yield f"  facilities: {', '.join(f'{count} {kind}' for kind, count in kinds.items())}"
    if not terminal.has_arrivals:
        yield f"  stages: {' > '.join(stage.id for stage in terminal.stages)}"
    if names_sectors(terminal):
        yield f"  sectors: {', '.join(sector.id for sector in terminal.sectors)}"
    yield from (f"  {journey_in_words(terminal, kind)}" for kind in terminal.passenger_types)
    yield from (f"  {trait_in_words(terminal, name)}" for name in terminal.traits)
    if max(terminal.party_sizes) > 1:
        yield f"  parties: {parties_in_words(terminal.party_sizes)}"
    yield "Plan (-> is a one-way link):"
    plan = list(_plan(terminal, None, "  "))
    yield from plan[:MOST_AREAS_LISTED]
    if len(plan) > MOST_AREAS_LISTED:
        yield f"  and {len(plan) - MOST_AREAS_LISTED:,} more areas"


def _plan(terminal: Terminal, outer: str | None, indent: str) -> Iterator[str]:
    """Each area under the one that it lies inside."""
    inner = [area for area in terminal.areas if area.inside == outer]
    for area in inner:
        is_last = area is inner[-1]
        branch, below = ("", "") if outer is None else ("`- ", "   ") if is_last else ("|- ", "|  ")
        yield f"{indent}{branch}{_area(terminal, area)}"
        yield from _plan(terminal, area.id, indent + below)


def _area(terminal: Terminal, area: Area) -> str:
    own = "; ".join(
        _facility(terminal, facility) for facility in terminal.facilities if facility.area == area.id
    )
    links = [
        f"{'->' if link.one_way else '--'} {link.end}"
        for link in terminal.links
        if link.start == area.id and (link.one_way or area.id not in terminal.enclosing(link.end))
    ]
    return "  ".join([f"{area.id}: {own}" if own else area.id, *links])


def _facility(terminal: Terminal, facility: Facility) -> str:
    name = "" if facility.id == facility.area else f"{facility.id}, "
    if terminal.is_belt(facility.kind):
        last_min = facility.first_bag_min + facility.service_s / 60
        bags = f"bags from {facility.first_bag_min:g} to {last_min:g} minutes after the arrival"
        return f"{name}{facility.servers:,} x belt, with {bags}"
    if facility.kind == EXIT and terminal.has_arrivals:
        return f"{name}an exit"
    service = "an unknown time" if facility.fit_service else f"{facility.service_s:g} s"
    only = f" for {some(facility.only_for)}" if facility.only_for else ""
    rejects = f", rejecting {100 * facility.rejects:g}%" if facility.rejects else ""
    return f"{name}{facility.servers:,} x {facility.kind} at {service}{only}{rejects}"


def _flights(study: LoadedStudy) -> Iterator[str]:
    flights = [flight for flight in study.flights if study.is_in_period(flight)]
    flown = span_in_words(flights[0].scheduled_s, flights[-1].scheduled_s, study.terminal.timezone)
    yield f"Flights: {len(flights):,}, {flown}"
    yield (
        f"  seats: {sum(flight.seats for flight in flights):,}, "
        f"for about {study.assumed_passengers(flights):,.0f} passengers without a fit"
    )
    if study.terminal.has_arrivals:
        yield from _directions(study, flights)
    if names_sectors(study.terminal) or study.terminal.has_arrivals:
        sectors = Counter(flight.sector for flight in flights)
        yield f"  by sector: {', '.join(f'{own.id} {sectors[own.id]:,}' for own in study.terminal.sectors)}"
    if not study.terminal.has_arrivals:
        international = sum(map(study.terminal.is_international, flights))
        sector = "" if names_sectors(study.terminal) else f"international: {international:,}, "
        yield f"  {sector}delayed: {sum(flight.delay_s > 0 for flight in flights):,}"
    for value, count in Counter(value for flight in flights for value, _ in flight.trait_shares).items():
        yield f"  flights with their own share of {value}: {count:,}"
    if study.terminal.zones:
        zones = Counter(flight.zone or "no zone" for flight in flights)
        yield f"  by zone: {', '.join(f'{zone} {count:,}' for zone, count in sorted(zones.items()))}"
    if study.openings:
        planned = dict.fromkeys(opening.facility for opening in study.openings)
        yield f"  opening plan: {len(study.openings):,} stretches, for {some(planned, 25)}"


def _directions(study: LoadedStudy, flights: Sequence[Flight]) -> Iterator[str]:
    arrivals = [flight for flight in flights if flight.is_arrival]
    departures = [flight for flight in flights if not flight.is_arrival]
    for name, own in (("arrivals", arrivals), ("departures", departures)):
        if not own:
            continue
        line = f"  {name}: {len(own):,}, with {study.assumed_passengers(own):,.0f} passengers"
        line += f"; delayed: {sum(flight.delay_s > 0 for flight in own):,}"
        yield f"{line}, early: {sum(flight.delay_s < 0 for flight in own):,}" if own is arrivals else line
    if not study.connections:
        return
    ids = {flight.id for flight in flights}
    coming = sum(count for inbound, _, count in study.connections if inbound in ids)
    going = sum(count for _, outbound, count in study.connections if outbound in ids)
    if "connections" in study.inputs:
        yield f"  connecting, by the table of connections: {coming:,} on arrivals and {going:,} on departures"
        return
    given = sum(connecting_passengers(flight, study.terminal) for flight in arrivals)
    yield (
        f"  connecting: {given:,} on arrivals and {going:,} on departures; "
        f"{coming:,} of those who arrive are matched to a departure"
    )


def _rules(study: LoadedStudy) -> tuple[list[str], list[str]]:
    """Returns a line for each rule with the number of flights that it fits, and a notice on those without."""
    rules = study.terminal.rules
    flights = [flight for flight in study.flights if study.is_in_period(flight)]
    fits = Counter(position for own in fitting_rules(study.terminal, flights) for position in own)
    lines = ["Rules (where two differ, the earlier one holds):"] if rules else []
    for position, rule in enumerate(rules[:MOST_RULES_LISTED]):
        count = f"{fits[position]:,} flight{'' if fits[position] == 1 else 's'}"
        lines.append(f"  {position + 1}. {rule_in_words(rule)} It fits {count}.")
    if len(rules) > MOST_RULES_LISTED:
        lines.append(f"  and {len(rules) - MOST_RULES_LISTED:,} more rules")
    idle = [position for position in range(len(rules)) if not fits[position]]
    if not idle:
        return lines, []
    notice = f"No flight of the period fits rule {some((str(position + 1) for position in idle), 25)}."
    if any(rules[position].gate for position in idle) and not any(flight.gate for flight in flights):
        notice += " No flight has a gate, so give the schedule a column 'gate'."
    return lines, [notice]


def _scenarios(study: LoadedStudy) -> Iterator[str]:
    yield f"Scenarios: {', '.join(study.scenarios)}"
    for name, scenario in study.scenarios.items():
        if sentences := changes_in_words(scenario, scenario.amend(study.terminal)):
            yield f"  {name}:"
            yield from (f"    {sentence}" for sentence in sentences[:MOST_CHANGES_LISTED])
        if len(sentences) > MOST_CHANGES_LISTED:
            yield f"    and {len(sentences) - MOST_CHANGES_LISTED:,} more changes"


def _columns(headers: dict[str, dict[str, str]]) -> Iterator[str]:
    for file, columns in headers.items():
        read = (name if header == name else f"'{header}' as {name}" for name, header in columns.items())
        yield f"  read from {file}: {', '.join(read)}"


def _counts(counts: Counts, terminal: Terminal) -> Iterator[str]:
    bins = counts.bins
    seen = np.sum(~np.isnan(counts.values))
    closed = counts.closed.sum()
    gaps = dict(zip(counts.areas, np.sum(np.isnan(counts.values) & ~counts.closed, axis=1), strict=True))
    yield (
        f"Counts: {counts.measure} every {bins.step_s / 60:g} minutes, "
        f"{span_in_words(bins.start_s, bins.end_s, bins.zone)}"
    )
    yield f"  areas: {some(counts.areas, 25)} ({len(counts.areas)} of {len(terminal.areas)})"
    yield (
        f"  values: {seen:,}, with a mean of {np.nanmean(counts.values):,.1f}; "
        f"gaps: {sum(gaps.values()):,}; closed: {closed:,}"
    )
    if any(gaps.values()):
        yield f"  gaps by area: {some((f'{area} {count:,}' for area, count in gaps.items() if count), 25)}"


def _of_scenarios(study: LoadedStudy) -> Iterator[str]:
    for name, fault in study.faulty_scenarios.items():
        yield f"The scenario '{name}' cannot be used until its file is mended. {fault}"
    for scenario in study.scenarios.values():
        try:
            yield from with_scenario(study, scenario).notices
        except ValueError as error:
            yield f"The scenario '{scenario.name}' cannot be run on these flights. {error}"
