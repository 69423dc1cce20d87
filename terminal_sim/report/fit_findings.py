"""What a calibration found, and how far to trust it, in sentences."""

import numpy as np
import pandas as pd

from calibration.errors import some
from terminal_sim.behaviour.verdict import VERY_UNLIKELY, is_near
from terminal_sim.domain.clock import local_time
from terminal_sim.experiments.demo_outcome import Demo
from terminal_sim.fitting.demand.outcome import DemandFit
from terminal_sim.fitting.outcome import Calibration
from terminal_sim.report import accuracy_findings, pace_findings, sensor_findings
from terminal_sim.report.words import listed

MOST_NAMED = 4
ENOUGH_SIMULATIONS = 250
LEAST_COVERAGE = 0.85

STOP_PHRASES = {"food": "stop to eat", "shop": "shop", "restroom": "use a restroom"}


def of_calibration(calibration: Calibration) -> list[str]:
    if not calibration.settings["searched"]:
        return _without_search(calibration)
    return [
        *_stopped_early(calibration),
        *_reused(calibration),
        *(_unexplained(demand) for demand in calibration.demand_fits if demand.is_doubtful),
        *pace_findings.unexplained(calibration.pace_fit),
        *_match(calibration),
        *out_of_reach(calibration),
        *_held_out_weeks(calibration),
        held_out(calibration),
        *_demand(calibration),
        *_demand_factors(calibration),
        *pace_findings.of_paces(calibration.pace_fit),
        *_service_times(calibration),
        *sensor_findings.of_sensors(calibration),
        *_members(calibration),
        *behaviour(calibration),
    ]


def _without_search(calibration: Calibration) -> list[str]:
    verdict = calibration.verdict
    return [
        *pace_findings.unexplained(calibration.pace_fit),
        *([] if verdict.reproduces_counts else _match(calibration)),
        *_held_out_weeks(calibration),
        *pace_findings.of_paces(calibration.pace_fit),
        *sensor_findings.of_sensors(calibration),
        "Passengers have no choice to make in this terminal, so there were no preferences to learn.",
    ]


def of_demo(demo: Demo) -> str:
    """Return how near the demo's fit is to the counts, beside the hidden truth that made them."""
    figures = f"ΔQ is {_figure(demo.delta_q)}, against a noise floor of {_figure(demo.noise_floor)}"
    if not is_near(demo.delta_q, demo.noise_floor):
        return f"The fit does not reproduce the counts: {figures}. Raise the budget."
    if not demo.calibration.verdict.is_close:
        return f"The fit reproduces the counts only roughly: {figures}. A larger budget may bring it nearer."
    return f"The fit reproduces the counts about as well as chance allows: {figures}."


def out_of_reach(calibration: Calibration) -> list[str]:
    """Returns a warning that names each area's worst stretch of counts that no candidate came near."""
    worst = calibration.out_of_reach.drop_duplicates("area")
    if worst.empty:
        return []
    places = [
        f"{row.area} from {row.start:%H:%M} to {row.end:%H:%M} on {row.start:%Y-%m-%d} ({row.measure} "
        f"{row.counted:,.0f}, where the {'most' if row.counted > row.nearest else 'least'} simulated "
        f"was {row.nearest:,.0f})"
        for row in worst.head(MOST_NAMED).itertuples()
    ]
    sentences = [f"Warning: no candidate could produce the counts in {'; '.join(places)}."]
    if len(worst) > MOST_NAMED:
        sentences.append(f"The same goes for {some(worst['area'][MOST_NAMED:], 10)}.")
    sentences.append(
        "Check the sensors there, the schedule, the opening hours and the capacities, before trusting a "
        "prediction."
    )
    if calibration.settings["reused"]:
        sentences.append(
            "The earlier simulations may also have missed them, so first try a search of its own."
        )
    elif calibration.simulations < ENOUGH_SIMULATIONS or len(calibration.fit.ensemble) == 1:
        sentences.append(
            f"The search may also have missed them, so first try dparmg with a budget of "
            f"{ENOUGH_SIMULATIONS} or more."
        )
    return [" ".join(sentences)]


def held_out(calibration: Calibration) -> str:
    if calibration.settings["reused"]:
        return "No time was held out, so the fit has not been tested on unseen time."
    if (test := calibration.held_out) is None:
        return "The counts are too few to hold any time out, so the fit has not been tested on unseen time."
    zone = calibration.study.terminal.timezone
    spans = [
        f"{local_time(start_s, zone):%H:%M} to {local_time(end_s, zone):%H:%M}"
        + (f" on {local_time(start_s, zone):%Y-%m-%d}" if len(test.spans_s) > 1 else "")
        for start_s, end_s in test.spans_s
        if start_s < end_s
    ]
    if not test.delta_q and not test.noise_floor:
        return f"The held-out time ({some(spans, 3)}) comes out the same in every run, so it tests nothing."
    holds = calibration.verdict.holds_on_held_out_time
    sentences = [
        f"On held-out time ({some(spans, 3)}) the fit {'holds' if holds else 'does not hold'}: ΔQ is "
        f"{_figure(test.delta_q)}, against a noise floor of {_figure(test.noise_floor)}, and "
        f"{_figure(test.prior_delta_q)} with the default assumptions."
    ]
    if calibration.demand_fits:
        sentences.append("That tests the preferences alone, since demand was fitted to that time too.")
    if not holds and not calibration.verdict.warnings:
        sentences.append("The fit is close to the counts as a whole, so chance is the likely cause.")
    return " ".join(sentences)


def behaviour(calibration: Calibration) -> list[str]:
    """Return what the counts determined of passengers' behaviour, and what they left open."""
    if len(calibration.fit.ensemble) == 1:
        return [
            f"The method {calibration.settings['method']} gives one answer and no ensemble. It cannot tell "
            "what the counts say about behaviour, and what-if intervals will not allow for its being wrong."
        ]
    if calibration.verdict.has_failed:
        return ["Until a fit explains the counts, they determine nothing about passengers' behaviour."]
    if not calibration.verdict.beats_defaults:
        return [
            "Since the search did no better than the default assumptions, it determined nothing about "
            "passengers' behaviour."
        ]
    if not calibration.verdict.can_determine:
        return ["Until the fit is nearer to the counts, they determine nothing about passengers' behaviour."]
    choices = calibration.behaviour[calibration.is_a_choice]
    determined = _shares(choices[choices["determined"]], with_figures=True)
    left_open = _shares(choices[~choices["determined"]], with_figures=False)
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


def _shares(rows: pd.DataFrame, *, with_figures: bool) -> list[str]:
    """Return a clause for each kind of stop, desk or lane among some rows of the behaviour table."""
    clauses = []
    for kind, own in rows.groupby("kind", sort=False):
        row = next(own.itertuples())
        if kind not in STOP_PHRASES:
            clauses.append(f"how many take {kind} at {some(own['facility'])}")
        elif with_figures:
            clauses.append(f"that {row.share:.0%} ({row.low:.0%} to {row.high:.0%}) {STOP_PHRASES[kind]}")
        else:
            clauses.append(f"how many {STOP_PHRASES[kind]}")
    return clauses


def _held_out_weeks(calibration: Calibration) -> list[str]:
    test = calibration.backtest
    if test is None or not test.forecasts:
        return []
    sentences = [
        "As a test, the last counts were forecast without being seen.",
        *accuracy_findings.of_forecasts(test.forecasts),
        *accuracy_findings.of_hindsight(test.hindsight),
    ]
    return [" ".join(sentences)]


def _stopped_early(calibration: Calibration) -> list[str]:
    verdict = calibration.verdict
    if not verdict.was_stopped:
        return []
    return [
        f"The search was stopped after {verdict.simulations:,} of {verdict.budget:,} simulations. "
        "This is the best fit so far."
    ]


def _reused(calibration: Calibration) -> list[str]:
    if not calibration.settings["reused"]:
        return []
    return [
        "This fit comes from an earlier calibration's simulations. "
        "A search of its own should give narrower intervals."
    ]


def _unexplained(demand: DemandFit) -> str:
    reasons = []
    if demand.is_erratic:
        reasons.append(f"it leaves an error of {demand.hour_sd:.0%} from hour to hour")
    if demand.has_odd_show_up:
        reasons.append(f"passengers would have to come a median of {demand.median_min:.0f} minutes early")
    return (
        f"The schedule does not explain the counts at {some(demand.catchment.areas)}: "
        f"{', and '.join(reasons)}. Check the time zone, the zones, and whether flights are missing, before "
        "trusting a prediction."
    )


def _match(calibration: Calibration) -> list[str]:
    """Return how near the fit is to the counts, beside chance and beside the default assumptions."""
    verdict = calibration.verdict
    if verdict.unexplained and verdict.reproduces_counts:
        return []  # the noise floor holds the demand fit's error, so being near it says nothing
    if not calibration.delta_q and not calibration.noise_floor:
        return ["These counts come out the same in every run of the fit, so they taught nothing."]
    defaults = "the default assumptions"
    if calibration.demand_fits:
        defaults = "the fitted demand and otherwise the default assumptions"
    figures = (
        f"ΔQ is {_figure(calibration.delta_q)}, against a noise floor of {_figure(calibration.noise_floor)}, "
        f"and {_figure(calibration.history['delta_q'].iloc[0])} with {defaults}"
    )
    if not verdict.reproduces_counts:
        sentences = [
            f"The fit does not reproduce the counts: {figures}. Check the terminal's capacities and the "
            "schedule, or raise the budget, before trusting a prediction.",
            *_furthest_off(calibration),
        ]
    elif verdict.is_close:
        limit = "the error left by the demand fit" if calibration.demand_fits else "chance"
        scope = ", taken as a whole" if verdict.out_of_reach or verdict.unmatched else ""
        sentences = [f"The fit reproduces the counts about as well as {limit} allows{scope}: {figures}."]
    else:
        sentences = [
            f"The fit reproduces the counts only roughly: {figures}. It stays too high or too low for long "
            "stretches, which a larger budget may mend."
        ]
    if verdict.unmatched and verdict.reproduces_counts:
        sentences.append(
            f"It does not reproduce the counts of {listed(verdict.unmatched)} on their own. Check those "
            "sensors, and the capacities."
        )
    if not verdict.beats_defaults:
        sentences.append("Allowing for noise, the search did no better than the default assumptions.")
    elif calibration.delta_q >= calibration.history["delta_q"].iloc[0]:
        sentences.append(
            "Most of that error is chance. Averaged over longer times, the fit is clearly nearer to the "
            "counts than the default assumptions are."
        )
    if not verdict.is_close and not calibration.fit.sensors:
        sentences.append(
            "The counts were taken as true. If the sensors err, calibrate with sensors set to 'fit'."
        )
    return [" ".join(sentences)]


def _furthest_off(calibration: Calibration) -> list[str]:
    errors: dict[str, float] = {}
    for counts, simulated in calibration.compared:
        squares = np.nansum((counts.values - simulated) ** 2, axis=1)
        for area, error in zip(counts.areas, squares, strict=True):
            errors[area] = errors.get(area, 0) + error
    worst = sorted((area for area in errors if errors[area]), key=lambda area: -errors[area])[:3]
    return [f"It is furthest off in {listed(worst)}."] if worst and len(errors) > 1 else []


def _demand(calibration: Calibration) -> list[str]:
    return [
        f"{demand.catchment.name}: {demand.per_seat:.2f} passengers a seat, who come a median of "
        f"{demand.median_min:.0f} minutes before departure. On the fitted days, the expected counts are "
        f"{demand.wape:.1%} off (WAPE)."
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


def _members(calibration: Calibration) -> list[str]:
    """Returns what the checks of the ensemble found, if they found anything."""
    drawn = calibration.members_drawn
    kept = len(calibration.fit.ensemble)
    sentences = []
    if kept < drawn:
        sentences.append(
            f"The search offered {drawn} sets of preferences, and each was run on the sampled hours. The fit "
            f"keeps the {kept} that came nearest to the counts."
        )
    network = calibration.network
    if network and network.p_value < VERY_UNLIKELY and network.coverage < LEAST_COVERAGE:
        sentences.append(
            f"In a test on simulated counts, the search's 90% intervals held the truth only "
            f"{network.coverage:.0%} of the time, so this fit's may be too narrow. A larger budget may "
            "mend that."
        )
    return [" ".join(sentences)] if sentences else []


def _service_times(calibration: Calibration) -> list[str]:
    verdict = calibration.verdict
    has_ensemble = len(calibration.fit.ensemble) > 1
    times = []
    for row in calibration.service_times.itertuples():
        interval = f"{row.low:.1f} to {row.high:.1f}, " if has_ensemble else ""
        times.append(
            f"{row.service_s:.1f} s at {row.facility} ({interval}from a guess of {row.first_guess_s:g})"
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


def _figure(delta_q: float) -> str:
    """Return a distance in whole units, or with two decimals where it is small, as one of waits can be."""
    return f"{delta_q:.2f}" if delta_q < 10 else f"{delta_q:,.0f}"
