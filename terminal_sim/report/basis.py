"""What a result rests on, with each input marked as measured, fitted or assumed, and what it left out."""

from collections.abc import Collection, Iterable, Iterator, Sequence

import numpy as np

from calibration.errors import some
from terminal_sim.behaviour.fit import Fit
from terminal_sim.domain.clock import span_in_words
from terminal_sim.domain.counts import Counts
from terminal_sim.domain.fitted_pace import NO_PACES, with_paces
from terminal_sim.domain.parts import STOP_KINDS
from terminal_sim.domain.passengers import JOURNEYS
from terminal_sim.domain.study import Study
from terminal_sim.io.files import Fingerprint
from terminal_sim.report import assumptions
from terminal_sim.report.words import listed

GIVEN, MEASURED, FITTED, ASSUMED, SYNTHETIC = "Given", "Measured", "Fitted", "Assumed", "Synthetic"
LEFT_OUT = "Left out"
FIT_STATUSES = {
    "unknown": "Fitted, but unchecked",
    "failed": "Fit failed",
    "stopped early": "Fit unfinished",
    "no better than the default assumptions": "Fitted, but no better than assumed",
    "matched in part": "Fitted in part",
    "matched roughly": "Fitted roughly",
    "matched": FITTED,
}
BY_CHANCE = "Days differ by chance alone."
PREFERENCES = "Passengers' preferences"

type Row = tuple[str, str, str]

HEADERS = ("Input", "Status", "Detail")


def with_common_rows(
    study: Study,
    own: Iterable[Row],
    fit: Fit | None = None,
    fitted_zones: Collection[str] = (),
    fitted_service: Collection[str] = (),
) -> list[Row]:
    """Return a result's own rows among those that every result has."""
    fitted = FIT_STATUSES["failed"] if fit and fit.status == "failed" else FITTED
    paces = fit.paces if fit else NO_PACES
    paced = paces.of(study.terminal)
    study = with_paces(study, paces)
    is_rate_fitted = study.terminal.deboarding.per_door_min == paces.per_door_min
    return [
        *_study(study),
        *own,
        *_demand(study, fitted_zones, fitted),
        *_demand_factors(study, fit, fitted),
        *_capacities(study, {*fitted_service, *paced}, fitted),
        *_paces(study, paced, fitted),
        *_terminal(study, [name for name, own in paced.items() if own.usual_share]),
        *_passengers(study, fitted if is_rate_fitted else ASSUMED),
        *_left_out(study),
    ]


def _study(study: Study) -> Iterator[Row]:
    terminal_file = file_name(study.inputs["terminal"], with_folder=True)
    schedule = file_name(study.inputs["flights"])
    yield "Study", GIVEN, f"{study.terminal.name}, from {terminal_file} and {schedule}."
    period = span_in_words(study.start_s, study.end_s, study.terminal.timezone)
    yield "Period", GIVEN, f"{period}."


def file_name(fingerprint: str, *, with_folder: bool = False) -> str:
    """Return the name of the file that was read. A report is handed on, so it holds no whole path."""
    if not isinstance(fingerprint, Fingerprint):
        return "a file"
    path = fingerprint.paths[0]
    return f"{path.parent.name}/{path.name}" if with_folder else path.name


def of_counts(observed: Sequence[Counts], status: str = MEASURED) -> Iterator[Row]:
    """Yield a row for each series of counts."""
    for counts in observed:
        detail = f"Every {counts.bins.step_s / 60:g} minutes in {some(counts.areas)} ({counts.name})."
        if gaps := np.isnan(counts.values[~counts.closed]).sum():
            detail += f" Gaps, which are left out: {gaps:,} of {counts.values.size:,}."
        yield f"Counts of {counts.measure}", status, detail


def uncounted(study: Study, observed: Sequence[Counts]) -> Iterator[Row]:
    """Yield a row for the areas without any counts, if there are some."""
    counted = {area for counts in observed for area in counts.areas}
    if others := [area.id for area in study.terminal.areas if area.id not in counted]:
        yield "Areas without counts", LEFT_OUT, f"Nothing checks the simulation in {some(others, 10)}."


def _demand(study: Study, fitted_zones: Collection[str], fitted: str) -> Iterator[Row]:
    terminal = study.terminal
    zones = {flight.zone for flight in study.flights if not flight.is_arrival}
    usual = f"{terminal.demand.load_factor:.1%}, unless a flight has its own."
    known = sorted(zones & set(fitted_zones))
    others = sorted(zones - set(fitted_zones))
    if "aircraft" in study.inputs:
        yield "Seats", ASSUMED, "From the table of aircraft types, where the schedule has none."
    if known:
        where = f" In {_zones(known)}." if others else ""
        yield "Passengers a seat, and show-up", fitted, f"By weekday and hour.{where}"
    if others:
        where = f" In {_zones(others)}." if known else ""
        source = file_name(study.inputs["show-up"]) if "show-up" in study.inputs else "the terminal file"
        yield "Load factor", _status(study, "load factor"), usual + where
        yield "Show-up", _status(study, "show-up"), f"From {source}. {BY_CHANCE}{where}"
    if terminal.has_arrivals and (known or not others):
        yield "Load factor of arrivals", _status(study, "load factor"), usual


def _demand_factors(study: Study, fit: Fit | None, fitted: str) -> Iterator[Row]:
    if fit and fit.demand_factors and not np.allclose(fit.demand_factors[0], 1, atol=0.005):
        passengers, show_up = fit.demand_factors[0]
        detail = f"Passengers times {passengers:.2f}, and their time before departure times {show_up:.2f}."
        if not study.terminal.has_departures:
            detail = f"Passengers times {passengers:.2f}."
        yield "Factors on that demand", fitted, detail


def _zones(zones: Sequence[str]) -> str:
    return some(zone or "flights without a zone" for zone in zones)


def _capacities(study: Study, fitted_service: Collection[str], fitted: str) -> Iterator[Row]:
    groups: dict[tuple[str, str], list[str]] = {}
    for facility in study.terminal.facilities:
        status = MEASURED if study.terminal.is_measured(facility) else ASSUMED
        if is_fitted := facility.id in fitted_service:
            status = fitted
        kind = "shops and other stops" if facility.kind in STOP_KINDS else facility.kind
        words = assumptions.of_capacity(study.terminal, facility, is_fitted=is_fitted)
        groups.setdefault((kind, status), []).append(words)
    for (kind, status), facilities in groups.items():
        yield f"Capacity: {kind}", status, f"{some(facilities, 6)}."


def _paces(study: Study, paced: Collection[str], fitted: str) -> Iterator[Row]:
    by_status: dict[str, list[str]] = {}
    for facility in study.terminal.facilities:
        if sentence := assumptions.of_pace(facility):
            given = MEASURED if study.terminal.is_measured(facility) else ASSUMED
            by_status.setdefault(fitted if facility.id in paced else given, []).append(sentence)
    for status, sentences in by_status.items():
        yield "Pace of service", status, " ".join(sentences)
    if priority := assumptions.of_priority(study.terminal):
        yield "Priority", ASSUMED, priority


def _passengers(study: Study, deboarding_status: str) -> Iterator[Row]:
    terminal = study.terminal
    if terminal.traits:
        yield "Traits", _status(study, "passenger types"), assumptions.of_traits(study)
    if terminal.has_parties:
        yield "Parties", ASSUMED, assumptions.of_parties(terminal)
    if terminal.has_arrivals:
        yield "Deboarding", deboarding_status, assumptions.of_deboarding(terminal)
    if terminal.types_of("connecting"):
        yield "Connections", ASSUMED, assumptions.of_connections(study)
    if terminal.slowest_walk < 1:
        yield "Crowds", ASSUMED, assumptions.of_crowds(terminal)


def _terminal(study: Study, with_usual_servers: Sequence[str]) -> Iterator[Row]:
    terminal = study.terminal
    hours = "From the terminal file."
    if "openings" in study.inputs:
        plan = file_name(study.inputs["openings"])
        hours = f"From the opening plan {plan}, and elsewhere the terminal file."
    if with_usual_servers:
        hours += (
            f" Where nothing gives hours for {some(with_usual_servers)}, the number open comes from the "
            "fitted days, and can exceed the number above."
        )
    details = {
        "opening hours": hours,
        "passenger types": assumptions.of_types(terminal),
        "distances": f"Walked at {terminal.walking_m_s:g} m/s, or a passenger type's own speed.",
        "floor space": "From the terminal file.",
    }
    for name, detail in details.items():
        yield name.capitalize(), _status(study, name), detail


def _left_out(study: Study) -> Iterator[Row]:
    if skipped := [notice for notice in study.notices if ": skipped " in notice]:
        yield "Rows of the files", LEFT_OUT, " ".join(skipped)
    terminal = study.terminal
    absent = [journey for journey in JOURNEYS if not terminal.types_of(journey)]
    if not terminal.has_arrivals:  # a departing type may stand for those who connect
        absent = ["arriving"]
    visitors = "greeters" if terminal.has_arrivals else "visitors"
    others = f"{listed(absent)} passengers and {visitors}" if absent else visitors
    yield "Other people", LEFT_OUT, f"{others.capitalize()} are not simulated."
    if not terminal.has_parties:
        yield "Parties", LEFT_OUT, "Passengers travel alone."
    if terminal.slowest_walk == 1:
        yield "Crowds", LEFT_OUT, "Passengers do not slow down in crowds."


def _status(study: Study, name: str) -> str:
    return MEASURED if name in study.terminal.measured else ASSUMED
