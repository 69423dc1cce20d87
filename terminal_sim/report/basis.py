"""What a result rests on, with each input marked as measured, fitted or assumed, and what it left out."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from calibration.errors import some
from terminal_sim.behaviour.fit import Fit
from terminal_sim.domain.clock import span_in_words
from terminal_sim.domain.counts import Counts
from terminal_sim.domain.fitted_pace import NO_PACES, with_paces
from terminal_sim.domain.parts import STOP_KINDS
from terminal_sim.domain.passengers import JOURNEYS
from terminal_sim.domain.study import Study
from terminal_sim.engine.preferences import Preferences
from terminal_sim.experiments.comparison import Experiment
from terminal_sim.experiments.demo_outcome import Demo
from terminal_sim.fitting.outcome import Calibration
from terminal_sim.io.files import Fingerprint
from terminal_sim.planning.answer import Answer
from terminal_sim.planning.check import Checked
from terminal_sim.planning.plan import Plan
from terminal_sim.planning.run import Run
from terminal_sim.planning.validate import Validation
from terminal_sim.planning.whatif import WhatIf
from terminal_sim.report import assumptions
from terminal_sim.report.findings import Result
from terminal_sim.report.words import ReportTable, listed
from terminal_sim.scenarios.scenario import Scenario
from terminal_sim.scenarios.words import changes_in_words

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
MOST_CHANGES = 12
NO_DOUBT = "The intervals do not allow for these being wrong."
BY_CHANCE = "Days differ by chance alone."
PREFERENCES = "Passengers' preferences"

type Row = tuple[str, str, str]

WITHOUT_CHOICES = (PREFERENCES, LEFT_OUT, "Passengers have no choice to make in this terminal.")


def basis(result: Result) -> ReportTable:
    """Return a row for each input, with its status and details, and then rows for what was left out."""
    return ReportTable(("Input", "Status", "Detail"), _rows(result), text_columns=3)


def _rows(result: Result) -> list[Row]:
    match result:
        case Checked():
            return _with_common_rows(result.study, list(_counts(result.observed, MEASURED)))
        case Run():
            return _of_prediction(
                result.study, result.preferences, [_scenario(result.scenario, result.study)]
            )
        case WhatIf():
            scenarios = _scenarios(result)
            return _of_prediction(result.baseline.study, result.baseline.preferences, scenarios)
        case Plan():
            run = result.run
            planned = (
                "Opening plan",
                "Planned",
                f"For {listed(result.settings['kinds'])}, in place of the hours below.",
            )
            labels = {"shifts": "Kinds of shift", "today": "Today's opening plan"}
            files = [(labels[name], "Given", f"From {_file(read)}.") for name, read in result.inputs.items()]
            own = [_scenario(run.scenario, run.study), planned, *files]
            return _of_prediction(run.study, run.preferences, own)
        case Validation():
            rows = _of_prediction(result.study, result.preferences, list(_counts(result.observed, MEASURED)))
            return [*rows, *_uncounted(result.study, result.observed)]
        case Answer():
            scenarios = [_scenario(own, result.study_with(own)) for own in result.scenarios]
            rows = [*scenarios, *_counts(result.observed, MEASURED)]
            rows = _of_prediction(result.study, result.preferences, rows)
            return [_allowed_for(row) if row[0] in result.varied_inputs else row for row in rows]
        case Calibration():
            return _of_calibration(result, MEASURED)
        case Demo():
            scenarios = _scenarios(result.prediction)
            return _of_calibration(result.calibration, SYNTHETIC, scenarios)
        case Experiment():
            return _of_experiment(result)


def _allowed_for(row: Row) -> Row:
    """Returns an input's row for an answer that has drawn other values for it."""
    name, status, detail = row
    detail = detail.replace(f" {NO_DOUBT}", "").replace(f" {BY_CHANCE}", "")
    return name, status, f"{detail} The intervals allow for errors in this."


def _of_prediction(study: Study, preferences: Preferences, own: list[Row]) -> list[Row]:
    rows = [*own, _preferences(study, preferences)]
    fit = preferences.fit and replace(
        preferences.fit, demand_factors=(preferences.central.demand,)
    )  # as used
    return _with_common_rows(study, rows, fit, preferences.demand, preferences.central.service_s)


def _of_calibration(calibration: Calibration, counts_status: str, own: Sequence[Row] = ()) -> list[Row]:
    study = calibration.study
    fit = calibration.fit
    settings = calibration.settings
    hours = some(span_in_words(*span_s, study.terminal.timezone) for span_s in calibration.spans_s)
    simulations = "an earlier calibration's" if settings["reused"] else f"{calibration.simulations:,}"
    how = f"By {settings['method']}, with {simulations} simulations of {hours}."
    rows = [
        *own,
        *_counts(calibration.observed, counts_status),
        _sensors(fit),
        (PREFERENCES, FIT_STATUSES[fit.status], how) if settings["searched"] else WITHOUT_CHOICES,
    ]
    if any(counts.closed.any() for counts in calibration.observed):
        rows.append(("Closures", MEASURED, "A facility is taken to be shut wherever its count is missing."))
    return [
        *_with_common_rows(study, rows, fit, fit.demand, fit.service_s),
        *_uncounted(study, calibration.observed),
    ]


def _of_experiment(experiment: Experiment) -> list[Row]:
    settings = experiment.settings
    how = (
        f"Each search had {settings['budget']:,} simulations a morning. M1 saw every choice of every "
        f"passenger instead. Each fit was scored on {settings['runs']} fresh runs of each scenario."
    )
    counts = ("Counts", SYNTHETIC, f"{settings['seeds']} mornings, each from one run of R*.")
    return _with_common_rows(experiment.study, [counts, (PREFERENCES, FITTED, how)])


def _with_common_rows(
    study: Study,
    own: list[Row],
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
    sources = f"{_file(study.inputs['terminal'], with_folder=True)} and {_file(study.inputs['flights'])}"
    yield "Study", GIVEN, f"{study.terminal.name}, from {sources}."
    period = span_in_words(study.start_s, study.end_s, study.terminal.timezone)
    yield "Period", GIVEN, f"{period}."


def _file(fingerprint: str, *, with_folder: bool = False) -> str:
    """Return the name of the file that was read. A report is handed on, so it holds no whole path."""
    if not isinstance(fingerprint, Fingerprint):
        return "a file"
    path = fingerprint.paths[0]
    return f"{path.parent.name}/{path.name}" if with_folder else path.name


def _scenarios(whatif: WhatIf) -> list[Row]:
    rows = [_scenario(whatif.runs[name].scenario, whatif.runs[name].study) for name in whatif.scenarios]
    if whatif.ranking and whatif.ranking.base.changes:
        _, status, detail = _scenario(whatif.ranking.base, whatif.baseline.study)
        rows.insert(0, ("Base of every option", status, detail))
    return rows


def _scenario(scenario: Scenario, study: Study) -> Row:
    if not scenario.changes:
        return "Scenario", GIVEN, f"{scenario.name}: the terminal and its flights without any change."
    changes = changes_in_words(scenario, study.terminal)
    sentences = [f"{scenario.name}, which changes the inputs below.", *changes[:MOST_CHANGES]]
    if len(changes) > MOST_CHANGES:
        sentences.append(f"Its file has {len(changes) - MOST_CHANGES:,} more.")
    return "Scenario", ASSUMED, " ".join(sentences)


def _preferences(study: Study, preferences: Preferences) -> Row:
    fit = preferences.fit
    if preferences.source == "prior":
        return PREFERENCES, ASSUMED, f"The default assumptions, since no fit was given. {NO_DOUBT}"
    if preferences.source == "paper":
        return PREFERENCES, ASSUMED, f"The paper's R*. {NO_DOUBT}"
    if fit is None:
        return PREFERENCES, ASSUMED, f"From {_file(preferences.inputs['rewards'])}. {NO_DOUBT}"
    name = f"the fit '{fit.folder.absolute().name}'" if fit.folder else "a fit"
    source = name if preferences.source == "fit" else f"the central table of {name}"
    if fit.counted_s:
        source += f", made from the counts of {span_in_words(*fit.counted_s, study.terminal.timezone)}"
    sentences = [f"From {source}.", *(fit.verdict.sentences if fit.verdict else fit.warnings)]
    if len(preferences.ensemble) == 1:
        sentences.append(f"It is a single set of preferences. {NO_DOUBT}")
    return PREFERENCES, FIT_STATUSES[fit.status], " ".join(sentences)


def _counts(observed: Sequence[Counts], status: str) -> Iterator[Row]:
    for counts in observed:
        detail = f"Every {counts.bins.step_s / 60:g} minutes in {some(counts.areas)} ({counts.name})."
        if gaps := np.isnan(counts.values[~counts.closed]).sum():
            detail += f" Gaps, which are left out: {gaps:,} of {counts.values.size:,}."
        yield f"Counts of {counts.measure}", status, detail


def _sensors(fit: Fit) -> Row:
    if not fit.sensors:
        return "Sensors' errors", ASSUMED, "Every sensor is taken to be exact."
    areas = some(dict.fromkeys(sensor.area for sensor in fit.sensors))
    return "Sensors' errors", FITTED, f"In {areas}. Any other sensor is taken to be exact."


def _uncounted(study: Study, observed: Sequence[Counts]) -> Iterator[Row]:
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
        source = _file(study.inputs["show-up"]) if "show-up" in study.inputs else "the terminal file"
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
        hours = f"From the opening plan {_file(study.inputs['openings'])}, and elsewhere the terminal file."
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
