"""What a calibration learned from its counts, in sentences."""

import pandas as pd

from calibration.errors import some
from terminal_sim.domain.terminal import Terminal
from terminal_sim.fitting.outcome import Calibration
from terminal_sim.report import pace_findings, sensor_findings
from terminal_sim.report.places import facility_name
from terminal_sim.report.words import amount, listed

STOP_PHRASES = {"food": "stop to eat", "shop": "shop", "restroom": "use a restroom"}


def learned(calibration: Calibration) -> list[str]:
    """Return a paragraph each on the demand, the pace of service, the sensors and passengers' behaviour."""
    paces = pace_findings.of_paces(calibration.pace_fit)
    sensors = sensor_findings.of_sensors(calibration)
    if not calibration.settings["searched"]:
        no_choice = (
            "Passengers have no choice to make in this terminal, so there were no preferences to learn."
        )
        return [*paces, *sensors, no_choice]
    demand = [*_demand(calibration), *_demand_factors(calibration)]
    return [*demand, *paces, *_service_times(calibration), *sensors, *behaviour(calibration)]


def behaviour(calibration: Calibration) -> list[str]:
    """Return what the counts determined of passengers' behaviour, and what they left open."""
    if len(calibration.fit.ensemble) == 1:
        return [
            f"The method {calibration.settings['method']} gives one answer and no range. It cannot tell "
            "what the counts say about behaviour, and a what-if's ranges will not allow for its being wrong."
        ]
    if calibration.verdict.has_failed:
        return ["Until a fit explains the counts, they determine nothing about passengers' behaviour."]
    if not calibration.verdict.beats_defaults:
        return [
            "The search did no better than the default assumptions, so it determined nothing about "
            "passengers' behaviour."
        ]
    if not calibration.verdict.can_determine:
        return ["Until the fit is nearer to the counts, they determine nothing about passengers' behaviour."]
    choices = calibration.behaviour[calibration.is_a_choice]
    terminal = calibration.study.terminal
    determined = _shares(terminal, choices[choices["determined"]], with_figures=True)
    left_open = _shares(terminal, choices[~choices["determined"]], with_figures=False)
    sentences = []
    if determined:
        sentences.append(f"The counts determined {'; '.join(determined)}.")
    if left_open:
        sentences.append(
            f"{'They' if determined else 'The counts'} did not determine {'; '.join(left_open)}."
        )
    if kinds := [kind for kind in calibration.kinds_without_long_queues if kind in set(choices["kind"])]:
        minutes = calibration.fit.behaviour.queue_min[1]
        sentences.append(
            f"A queue of over {minutes:g} minutes at {listed(kinds, 'or')} was rare while the counts were "
            "taken, so how passengers react to one is mostly assumed."
        )
    return sentences


def _shares(terminal: Terminal, rows: pd.DataFrame, *, with_figures: bool) -> list[str]:
    """Return a clause for each kind of stop, desk or lane among some rows of the behaviour table."""
    clauses = []
    for kind, own in rows.groupby("kind", sort=False):
        row = next(own.itertuples())
        if kind not in STOP_PHRASES:
            places = some(facility_name(terminal, facility) for facility in own["facility"])
            clauses.append(f"how many take {kind} at {places}")
        elif with_figures:
            clauses.append(f"that {row.share:.0%} ({row.low:.0%} to {row.high:.0%}) {STOP_PHRASES[kind]}")
        else:
            clauses.append(f"how many {STOP_PHRASES[kind]}")
    return clauses


def _demand(calibration: Calibration) -> list[str]:
    return [
        f"{demand.catchment.name}: {demand.per_seat:.2f} passengers a seat, who come a median of "
        f"{demand.median_min:.0f} minutes before departure. On the fitted days, the expected counts are "
        f"typically {demand.wape:.0%} off."
        + (f" No {listed(demand.unseen_weekdays, 'or')} was counted." if demand.unseen_weekdays else "")
        for demand in calibration.demand_fits
    ]


def _demand_factors(calibration: Calibration) -> list[str]:
    """Returns what occupancy said of demand. Beside a fit to throughput, the factor is the sensors' error."""
    if calibration.demand_fits or calibration.verdict.has_failed:
        return []
    subjects = {
        "passengers": "The number of passengers",
        "show_up": "The time from a passenger's arrival to departure",
    }
    return [
        f"{subjects[str(row.factor)]} is {row.value:.0%} ({row.low:.0%} to {row.high:.0%}) of what the "
        "terminal file assumes. Predictions with this fit allow for that."
        for row in calibration.demand_factors.itertuples()
    ]


def _service_times(calibration: Calibration) -> list[str]:
    verdict = calibration.verdict
    has_ensemble = len(calibration.fit.ensemble) > 1
    times = []
    for _, row in calibration.service_times.iterrows():
        interval = f"{amount(row['low'])} to {amount(row['high'])}, " if has_ensemble else ""
        place = facility_name(calibration.study.terminal, row["facility"])
        times.append(
            f"{amount(row['service_s'])} s at {place} ({interval}from a guess of {row['first_guess_s']:g})"
        )
    if not times:
        return []
    sentences = [f"The fitted service time is {some(times, 8)}."]
    if verdict.has_failed or not verdict.beats_defaults:
        sentences.append("This search gives no reason to prefer that to the guess.")
    if all(counts.measure == "throughput" for counts in calibration.observed):
        sentences.append(
            "Throughput tells a service time only where queues are long: add waits or occupancy."
        )
    return [" ".join(sentences)]
