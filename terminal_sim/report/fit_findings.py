"""What a calibration found, and how far to trust it, in sentences."""

import numpy as np

from _plumbing.errors import some
from terminal_sim.fitting.outcome import Calibration
from terminal_sim.fitting.verdict import GOOD_FIT
from terminal_sim.report import accuracy_findings
from terminal_sim.report.words import listed
from terminal_sim.study.clock import local_time

MOST_NAMED = 4
ENOUGH_SIMULATIONS = 250

STOP_PHRASES = {"food": "stop to eat", "shop": "shop", "restroom": "use a restroom"}


def of_calibration(calibration: Calibration) -> list[str]:
    return [
        *_stopped_early(calibration),
        _verdict(calibration),
        *out_of_reach(calibration),
        *_held_out_weeks(calibration),
        held_out(calibration),
        *_demand(calibration),
        *_service_times(calibration),
        *behaviour(calibration),
    ]


def fit_quality(delta_q: float, floor: float, limit: str) -> str:
    if not delta_q and not floor:
        return "These counts come out the same whatever passengers prefer, so they taught nothing."
    figures = f"ΔQ is {delta_q:,.0f}, against a noise floor of {floor:,.0f}"
    if delta_q <= GOOD_FIT * floor:
        return f"The fit reproduces the counts about as well as {limit}: {figures}."
    return (
        f"The fit does not reproduce the counts: {figures}. Check the terminal's capacities and the "
        "schedule, or raise the budget, before trusting a prediction."
    )


def out_of_reach(calibration: Calibration) -> list[str]:
    """Each area's worst stretch."""
    worst = calibration.out_of_reach.drop_duplicates("area")
    if worst.empty:
        return []
    places = [
        f"{row.area} from {row.start:%H:%M} to {row.end:%H:%M} on {row.start:%Y-%m-%d} ({row.measure} "
        f"{row.counted:,.0f}, where the {'most' if row.counted > row.nearest else 'least'} simulated "
        f"was {row.nearest:,.0f})"
        for row in worst.head(MOST_NAMED).itertuples()
    ]
    others = f" So it is in {some(worst['area'][MOST_NAMED:], 10)}." if len(worst) > MOST_NAMED else ""
    few = calibration.simulations < ENOUGH_SIMULATIONS or len(calibration.fit.ensemble) == 1
    caveat = (
        f" This search tried few, so first try dparmg with a budget of {ENOUGH_SIMULATIONS} or more." * few
    )
    return [
        f"Warning: no candidate could produce the counts in {'; '.join(places)}.{others} Check the sensors "
        "there, the schedule, the opening hours and the capacities, before trusting a prediction." + caveat
    ]


def held_out(calibration: Calibration) -> str:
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
    verdict = "holds" if test.delta_q <= GOOD_FIT * test.noise_floor else "does not hold"
    caveat = " The demand fit had seen that time." if calibration.demand_fits else ""
    caveat += " In a small terminal, an unusually busy or quiet day can be the cause." * (verdict != "holds")
    return (
        f"On held-out time ({some(spans, 3)}) the fit {verdict}: ΔQ is {test.delta_q:,.0f}, against a noise "
        f"floor of {test.noise_floor:,.0f}, and {test.prior_delta_q:,.0f} with assumed preferences.{caveat}"
    )


def behaviour(calibration: Calibration) -> list[str]:
    if len(calibration.fit.ensemble) == 1:
        return [
            f"The method {calibration.settings['method']} gives one answer and no ensemble. It cannot tell "
            "which behaviours the counts determined, and what-if intervals will hold chance alone."
        ]
    if calibration.delta_q > GOOD_FIT * calibration.noise_floor:
        return ["Until a fit reproduces the counts, no behaviour can be called determined."]
    determined, open_ = [], []
    choices = calibration.behaviour[calibration.is_a_choice]
    for kind, rows in choices.groupby("kind", sort=False):
        if kind in STOP_PHRASES:
            row = next(rows.itertuples())
            share = f"{row.share:.0%} ({row.low:.0%} to {row.high:.0%})"
            determined += [f"that {share} {STOP_PHRASES[kind]}"] * row.determined
            open_ += [f"how many {STOP_PHRASES[kind]}"] * (not row.determined)
        else:
            for is_determined, found in ((True, determined), (False, open_)):
                if names := rows.loc[rows["determined"] == is_determined, "facility"].tolist():
                    found.append(f"how many take {kind} at {some(names)}")
    sentences = [f"The counts determined {'; '.join(determined)}."] if determined else []
    sentences += [f"They did not determine {'; '.join(open_)}."] if open_ and determined else []
    sentences += [f"The counts did not determine {'; '.join(open_)}."] if open_ and not determined else []
    if kinds := [kind for kind in calibration.kinds_without_long_queues if kind in set(choices["kind"])]:
        minutes = calibration.fit.behaviour.queue_min[1]
        sentences.append(
            f"A queue of over {minutes:g} minutes at {listed(kinds, 'or')} was rare while they were taken, "
            "so how passengers react to one is mostly assumed."
        )
    return sentences


def _held_out_weeks(calibration: Calibration) -> list[str]:
    sentences = accuracy_findings.of_forecasts(calibration.forecasts)
    return [" ".join(["As a test, the last counts were forecast without being seen.", *sentences])] * bool(
        sentences
    )


def _stopped_early(calibration: Calibration) -> list[str]:
    spent, budget = calibration.simulations, calibration.settings["budget"]
    if spent >= budget:
        return []
    return [f"The search was stopped after {spent:,} of {budget:,} simulations. This is the best fit so far."]


def _verdict(calibration: Calibration) -> str:
    if doubtful := next((one for one in calibration.demand_fits if one.is_doubtful), None):
        return (
            f"The schedule does not explain the counts at {some(doubtful.catchment.areas)}: it leaves an "
            f"error of {doubtful.hour_sd:.0%} from hour to hour, with passengers coming "
            f"{doubtful.median_min:.0f} minutes early. Check the time zone, the zones, and whether flights "
            "are missing, before trusting a prediction."
        )
    limit = "the error left by the demand fit allows" if calibration.demand_fits else "chance allows"
    limit = f"{limit}, taken as a whole" if len(calibration.out_of_reach) else limit
    verdict = fit_quality(calibration.delta_q, calibration.noise_floor, limit)
    if calibration.delta_q <= GOOD_FIT * calibration.noise_floor:
        return verdict
    errors: dict[str, float] = {}
    for counts, simulated in calibration.compared:
        for area, error in zip(
            counts.areas, np.nansum((counts.values - simulated) ** 2, axis=1), strict=True
        ):
            errors[area] = errors.get(area, 0) + error
    return f"{verdict} It is furthest off in {listed(sorted(errors, key=lambda area: -errors[area])[:3])}."


def _demand(calibration: Calibration) -> list[str]:
    return [
        f"{one.catchment.name}: {one.per_seat:.2f} passengers a seat, who come a median of "
        f"{one.median_min:.0f} minutes before departure. On the fitted days, the expected counts are "
        f"{one.wape:.1%} off (WAPE)."
        + (f" No {listed(one.unseen_weekdays, 'or')} was counted." if one.unseen_weekdays else "")
        for one in calibration.demand_fits
    ]


def _service_times(calibration: Calibration) -> list[str]:
    times = [
        f"{row.service_s:.0f} s at {row.facility} "
        f"({row.low:.0f} to {row.high:.0f}, from a guess of {row.first_guess_s:g})"
        for row in calibration.service_times.itertuples()
    ]
    if not times:
        return []
    blind = all(counts.measure == "throughput" for counts in calibration.observed)
    caveat = " Throughput tells a service time only where queues are long: add waits or occupancy." * blind
    return [f"The fitted service time is {some(times, 8)}.{caveat}"]
