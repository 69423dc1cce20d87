"""What a result rests on: each input, marked as measured, fitted or assumed."""

from collections.abc import Collection, Iterator, Sequence

from _plumbing.errors import some
from terminal_sim.fitting.outcome import Calibration
from terminal_sim.fitting.preferences import Preferences
from terminal_sim.paper.comparison import Experiment
from terminal_sim.report.words import Table
from terminal_sim.study.counts import Counts
from terminal_sim.study.parts import STOP_KINDS
from terminal_sim.study.study import Study

MEASURED, FITTED, ASSUMED, SYNTHETIC = "Measured", "Fitted", "Assumed", "Synthetic"
SOURCES = {
    "fit": (FITTED, "From counts. Each replication takes another member of the fit's ensemble."),
    "prior": (ASSUMED, "The prior's mean. The intervals hold chance alone."),
    "paper": (ASSUMED, "The paper's R*. The intervals hold chance alone."),
    "file": (ASSUMED, "From a rewards file. The intervals hold chance alone."),
}

type Row = tuple[str, str, str]


def of_prediction(study: Study, preferences: Preferences, observed: Sequence[Counts] = ()) -> Table:
    own = [*_counts(observed, MEASURED), ("Passengers' preferences", *SOURCES[preferences.source])]
    return _table(own, study, preferences.demand, preferences.central.service_s)


def of_calibration(calibration: Calibration, *, is_synthetic: bool = False) -> Table:
    settings, fit = calibration.settings, calibration.fit
    days = some(settings["sampled_days"])
    how = f"By {settings['method']}, with {calibration.simulations:,} simulations of {days}."
    counts = _counts(calibration.observed, SYNTHETIC if is_synthetic else MEASURED)
    return _table(
        [*counts, ("Passengers' preferences", FITTED, how)], calibration.study, fit.demand, fit.service_s
    )


def of_experiment(experiment: Experiment) -> Table:
    settings = experiment.settings
    how = (
        f"Each search had {settings['budget']:,} simulations a morning. M1 saw every choice of every "
        f"passenger instead. Each fit was scored on {settings['runs']} fresh runs of each scenario."
    )
    counts = ("Counts", SYNTHETIC, f"{settings['seeds']} mornings, each from one run of R*.")
    return _table([counts, ("Passengers' preferences", FITTED, how)], experiment.study, (), ())


def of_study(study: Study, observed: Sequence[Counts]) -> Table:
    return _table(list(_counts(observed, MEASURED)), study, (), ())


def _table(
    own: list[Row], study: Study, fitted_zones: Collection[str], fitted_service: Collection[str]
) -> Table:
    rows = [*own, *_demand(study, fitted_zones), *_capacities(study, fitted_service)]
    details = {
        "opening hours": "From the opening plan, and elsewhere the terminal file."
        if "openings" in study.inputs
        else "",
        "passenger types": f"{some(f'{one.id} {one.share:.0%}' for one in study.terminal.passenger_types)}.",
        "distances": f"Walked at {study.terminal.walking_m_s:g} m/s, or a passenger type's own speed.",
        "floor space": "",
    }
    rows += [
        (name.capitalize(), _status(study, name), text or "From the terminal file.")
        for name, text in details.items()
    ]
    return Table(("Input", "Status", "Detail"), rows, text_columns=3)


def _status(study: Study, name: str) -> str:
    return MEASURED if name in study.terminal.measured else ASSUMED


def _counts(observed: Sequence[Counts], status: str) -> Iterator[Row]:
    for counts in observed:
        detail = f"Every {counts.grid.step_s / 60:g} minutes in {some(counts.areas)} ({counts.name})."
        yield f"Counts of {counts.measure}", status, detail


def _demand(study: Study, fitted: Collection[str]) -> Iterator[Row]:
    zones = {flight.zone for flight in study.flights}
    known, others = sorted(zones & set(fitted)), sorted(zones - set(fitted))
    if "aircraft" in study.inputs:
        yield "Seats", ASSUMED, "From the table of aircraft types, where the schedule has none."
    if known:
        where = f" In {some(known)}." if others else ""
        yield (
            "Passengers a seat, and show-up",
            FITTED,
            f"By weekday and hour, with how far real days stray.{where}",
        )
    if others:
        where = f" In {some(zone or 'flights without a zone' for zone in others)}." if known else ""
        source = "the show-up file" if "show-up" in study.inputs else "the terminal file"
        usual = f"{study.terminal.demand.load_factor:.1%}, unless a flight has its own."
        yield "Load factor", _status(study, "load factor"), usual + where
        yield "Show-up", _status(study, "show-up"), f"From {source}. Days differ by chance alone.{where}"


def _capacities(study: Study, fitted: Collection[str]) -> Iterator[Row]:
    groups: dict[tuple[str, str], list[str]] = {}
    for facility in study.terminal.facilities:
        status = (
            FITTED if facility.id in fitted else MEASURED if study.terminal.is_measured(facility) else ASSUMED
        )
        kind = "shops and other stops" if facility.kind in STOP_KINDS else facility.kind
        service = "a fitted time" if status == FITTED else f"{facility.service_s:g} s"
        groups.setdefault((kind, status), []).append(f"{facility.id} ({facility.servers:,} at {service})")
    for (kind, status), facilities in groups.items():
        yield f"Capacity: {kind}", status, f"{some(facilities, 6)}."
