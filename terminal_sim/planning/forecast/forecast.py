"""The forecast from now: learn today from the counts so far, run on, and look for a remedy."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial

import numpy as np
import pandas as pd

from calibration.errors import InputError, Message, Setting, require_range, require_whole
from calibration.storage.writing import PathLike
from calibration.workers import Progress, Workers, quiet, repeat, require_seed_and_workers
from terminal_sim.behaviour.fit import Fit
from terminal_sim.domain.clock import DAY_S, local_time, span_in_words
from terminal_sim.domain.counts import Counts
from terminal_sim.domain.pairing import counts_for
from terminal_sim.domain.sensor_errors import SensorError
from terminal_sim.domain.study import Study
from terminal_sim.engine.preferences import Preferences, preferences_for
from terminal_sim.io.loaded_study import LoadedStudy
from terminal_sim.io.typed_times import typed_moment_s
from terminal_sim.planning.forecast import history, readings, typed_in
from terminal_sim.planning.forecast.correction import Band, bands_of, conditioned
from terminal_sim.planning.forecast.history import Misfit
from terminal_sim.planning.forecast.outcome import Forecast, SensorForecast
from terminal_sim.planning.forecast.queues import QueueFigures
from terminal_sim.planning.forecast.remedy import RemedySearch, room_of
from terminal_sim.planning.forecast.smoother import learned
from terminal_sim.planning.forecast.today import LONGEST_WAIT_S, Today, stacked
from terminal_sim.planning.forecast.unknowns import Ensemble
from terminal_sim.scenarios.applying import with_room_for, with_scenario

LOOK_BACK_S = 4 * 3600
USUAL_HOURS, DAY_AHEAD_HOURS, MOST_HOURS = 3, 24, 48
LEAST_MEMBERS, MOST_MEMBERS = 10, 500
MOST_CELLS = 50_000_000
MOST_HELD_PASSENGERS = 30_000_000
"""Of all members together, since the search for lanes goes on from the state of each. So many take 4 GB."""
STALE_S = 3600


def forecast(
    study: LoadedStudy,
    observed: Counts | Sequence[Counts] = (),
    *,
    now: datetime | str | None = None,
    hours: float | None = None,
    queues: Mapping[str, int] | None = None,
    open_now: Mapping[str, int] | None = None,
    open_since: datetime | str | None = None,
    scenario: PathLike | Sequence[PathLike] | None = None,
    fit: Fit | PathLike | None = None,
    rewards: PathLike | None = None,
    remedy: bool = True,
    replications: int = 32,
    interval_min: float | None = None,
    seed: int = 0,
    workers: Workers = None,
    progress: Progress = quiet,
) -> Forecast:
    """Forecasts the next hours' queues and readings from what has been counted so far.

    Args:
        observed: The counts so far. No interval that ends after `now` is used. Give `now` to `read_observed`
            too, so that later counts have no say in which devices are taken for dead.
        now: When the forecast starts, in the terminal's time. By default it is the end of the last count or,
            without any, the period's start.
        hours: How far to look ahead. By default 3, or 24 if there is neither a count nor a `now`.
        queues: By facility, the people who are waiting now.
        open_now: By facility, the lanes, desks or booths that are really open. Each number holds until the
            plan next changes it.
        open_since: Since when those have been open. By default, since the plan last changed.
        remedy: Whether to look for the smallest change of lanes that keeps the targets.
        replications: How many versions of today are simulated.
        interval_min: The length of the intervals in a forecast without counts.

    The other arguments are those of `run`.
    """
    require_seed_and_workers(seed, workers)
    require_whole(Setting("replications"), replications, LEAST_MEMBERS, MOST_MEMBERS)
    observed = counts_for(study, observed)
    chosen = study.scenario(scenario)
    whole = with_scenario(with_room_for(study, [chosen]), chosen)
    now_s, end_s, notices = _span(whole, observed, now, hours)
    typed_queues = typed_in.by_facility(queues, "queues", whole.terminal)
    typed_lanes = typed_in.by_facility(open_now, "open_now", whole.terminal)
    since_s = _since_s(open_since, typed_lanes, now_s, whole)

    whole = history.with_days_before(whole, study)
    first_s = min(max(whole.start_s, now_s - LOOK_BACK_S), now_s - 1)
    counted = [
        readings.so_far(first_s - history.LONGEST_S, now_s, counts) for counts in observed
    ] or readings.imagined_sensors(whole, interval_min)
    recent = [readings.known_at(now_s, own, readings.between(first_s, end_s, own)) for own in counted]
    planned = _hours_of(whole, recent)
    _require_room(planned, recent, replications)
    preferences = preferences_for(planned, fit, rewards)
    planned = _with_near_openings(preferences.applied_to(preferences.with_usual_servers(planned)))
    actual = typed_in.with_lanes_open(planned, typed_lanes, now_s, since_s)
    today = Today(actual, preferences, recent, typed_queues, (now_s, end_s), seed)

    misfits = history.misfits_of(
        whole, preferences, counted, recent, seed=seed, workers=workers, progress=progress
    )
    unusual = [
        readings.scaled(counts.values, counts.measure) - [misfit.usual for misfit in own]
        for counts, own in zip(recent, misfits, strict=True)
    ]
    ensemble = learned(
        today, misfits, unusual, members=replications, seed=seed, workers=workers, progress=progress
    )
    members = repeat(partial(today.whole, ensemble), range(replications), workers, "Forecasting", progress)
    runs = stacked([member.readings for member in members])
    terminal = actual.terminal
    typed_areas = {
        area for index in typed_queues for area in terminal.enclosing(terminal.facilities[index].area)
    }
    sensors = tuple(
        _sensor_forecast(*parts, preferences, typed_areas)
        for parts in zip(recent, counted, runs, unusual, misfits, strict=True)
    )
    figures = QueueFigures.of_all([member.queues for member in members])
    found = None
    if remedy:
        presents = [member.present for member in members]
        found = RemedySearch(today, room_of(planned, whole), ensemble, presents, workers, progress).remedy(
            figures
        )

    notices += _on_old_counts(counted if observed else (), now_s)
    notices += _on_unused_queues(typed_queues, figures, actual)
    of_counts = (notice for counts in observed for notice in counts.notices)
    return Forecast(
        study=replace(actual, start_s=now_s, end_s=end_s),
        preferences=preferences,
        scenarios=(chosen,) if chosen.changes else (),
        observed=tuple(counted) if observed else (),
        settings={
            "now": local_time(now_s, terminal.timezone).isoformat(),
            "hours": (end_s - now_s) / 3600,
            "queues": dict(queues or {}),
            "open_now": dict(open_now or {}),
            "open_since": None if open_since is None else str(open_since),
            "remedy": remedy,
            "seed": seed,
            "replications": replications,
            "interval_min": recent[0].bins.step_s / 60,
        },
        notices=(*preferences.warnings, *notices, *whole.notices, *preferences.remarks, *of_counts),
        sensors=sensors,
        gauge=today.gauge,
        members=figures,
        remedy=found,
        today=_factors_now(today, ensemble, preferences),
        typed_queues=typed_queues,
        typed_lanes=typed_lanes,
    )


def _span(
    study: Study, observed: Sequence[Counts], now: datetime | str | None, hours: float | None
) -> tuple[float, float, list[str]]:
    """Returns the forecast's start and end, and notices on them."""
    zone = study.terminal.timezone
    notices = []
    now_s = readings.last_count_s(observed) if now is None else typed_moment_s(now, Setting("now"), study)
    if now is None and now_s is not None and now_s >= study.end_s:
        notices.append("The counts reach the period's end, so the forecast is from its start, without them.")
        now_s = None
    if hours is None:
        hours = DAY_AHEAD_HOURS if now_s is None else USUAL_HOURS
    require_range(Setting("hours"), hours, 0.25, MOST_HOURS)
    now_s = study.start_s if now_s is None else now_s
    end_s = now_s + 3600 * hours
    if now_s >= study.end_s or end_s <= study.start_s:
        period = span_in_words(study.start_s, study.end_s, zone)
        raise InputError(
            Message("{} is outside the period, which runs from {}.", Setting("now", str(now)), period),
            Message("Choose a time within it, or pass that day's schedule with {}.", Setting("flights")),
        )
    if end_s > study.end_s:
        end_s = study.end_s
        notices.append(f"The forecast ends with the period, at {local_time(end_s, zone):%Y-%m-%d %H:%M}.")
    return now_s, end_s, notices


def _since_s(
    open_since: datetime | str | None, lanes: Collection[int], now_s: float, study: Study
) -> float | None:
    if open_since is None:
        return None
    setting = Setting("open_since")
    if not lanes:
        raise InputError(Message("{} needs {}.", setting, Setting("open_now")), "Pass both, or neither.")
    if (since_s := typed_moment_s(open_since, setting, study)) > now_s:
        remedy = Message("For a change that is still to come, use {}.", Setting("scenario"))
        raise InputError(Message("{} is after {}.", setting, Setting("now")), remedy)
    return since_s


def _require_room(study: Study, recent: Sequence[Counts], members: int) -> None:
    if members * study.assumed_passengers(study.flights) > MOST_HELD_PASSENGERS:
        raise InputError(
            f"That makes over {MOST_HELD_PASSENGERS:,} passengers in all simulations together.",
            Message("Use fewer {} or {}.", Setting("hours"), Setting("replications")),
        )
    if members * sum(counts.values.size for counts in recent) > MOST_CELLS:
        raise InputError(
            f"That makes over {MOST_CELLS:,} counts.",
            Message("Use fewer {} or a longer {}.", Setting("hours"), Setting("interval_min")),
        )


def _hours_of(study: Study, recent: Sequence[Counts]) -> Study:
    """Returns the study cut down to the hours that are simulated."""
    start_s = min(counts.bins.start_s for counts in recent)
    end_s = max(counts.bins.end_s for counts in recent)
    # Those who come soon after the end can still go first, and so lengthen the last waits.
    cut = replace(study.during([(start_s, end_s + LONGEST_WAIT_S / 2)]), end_s=end_s)
    if cut.flights:
        return cut
    nearest = min(study.flights, key=lambda flight: abs(flight.scheduled_s - start_s))
    return replace(cut, flights=(nearest,))  # the engine needs one, although it brings nobody in these hours


def _with_near_openings(study: Study) -> Study:
    """Returns the study without the openings of other days, which would slow down every timetable.

    Each facility keeps its largest, since that is its size, and shows that it has a plan.
    """
    by_size = sorted(study.openings, key=lambda opening: (not opening.only_where_closed, opening.servers))
    largest = set({opening.facility: opening for opening in by_size}.values())
    start_s, end_s = study.start_s - DAY_S, study.end_s + DAY_S
    near = (own for own in study.openings if own in largest or (start_s < own.end_s and own.start_s < end_s))
    return replace(study, openings=tuple(near))


def _sensor_forecast(
    counts: Counts,
    earlier: Counts,
    runs: np.ndarray,
    unusual: np.ndarray,
    misfits: Sequence[Misfit],
    preferences: Preferences,
    typed_areas: Collection[str],
) -> SensorForecast:
    """Returns the members' readings, corrected by each sensor's latest counts.

    A typed-in queue is newer than those, and takes their place. Where a wait is filed by flight and none is
    due, any reading is that of a flight which the schedule lacks, so the forecast is the hour's usual one.
    """
    measure = counts.measure
    has_no_flight = np.isnan(runs).all(axis=0)
    stand_ins = np.zeros(has_no_flight.shape)
    if has_no_flight.any():
        stand_ins = np.nan_to_num(readings.scaled(history.usual_readings(earlier, counts.bins), measure))
    means = np.ma.masked_invalid(runs).mean(axis=0).filled(stand_ins)
    runs = np.where(np.isnan(runs), means, runs)
    sensors = []
    for row, area in enumerate(counts.areas):
        noise = preferences.central.sensors.get((measure, area), SensorError()).noise
        noise_variance = readings.noise_variance(means[row], measure, noise)
        latest = np.where(has_no_flight[row] | (area in typed_areas), np.nan, unusual[row])
        sensors.append(conditioned(runs[:, row], latest, counts.bins.step_s, misfits[row], noise_variance))
    return SensorForecast(counts, Band(*readings.unscaled(np.array(bands_of(sensors)), measure)))


def _factors_now(today: Today, ensemble: Ensemble, preferences: Preferences) -> pd.DataFrame:
    study = today.study
    zones = list(preferences.demand)
    has_others = any(flight.is_arrival or flight.zone not in zones for flight in study.flights)
    rows = []
    for number, (unknown, logs) in enumerate(zip(today.unknowns, ensemble.logs, strict=True)):
        last = np.searchsorted(unknown.steps.starts_s, today.now_s) - 1
        band = np.quantile(unknown.factors(logs[:, last]), [0.5, 0.05, 0.95], method="median_unbiased")
        if unknown.facility is not None:
            rows.append(("service_time", study.terminal.facilities[unknown.facility].id, *band))
        elif number < len(zones) or has_others:
            rows.append(("passengers", [*zones, ""][number], *band))
    return pd.DataFrame(rows, columns=["unknown", "place", "factor", "low", "high"])


def _on_old_counts(counted: Sequence[Counts], now_s: float) -> list[str]:
    notices = []
    for counts in counted:
        last_s = readings.last_count_s([counts])
        if last_s is None:
            notices.append(f"{counts.name} has no recent count of {counts.measure} that was complete by now.")
        elif now_s - last_s >= STALE_S + counts.bins.step_s:
            last = local_time(last_s, counts.bins.zone)
            notices.append(f"{counts.name} has no count of {counts.measure} after {last:%Y-%m-%d %H:%M}.")
    return notices


def _on_unused_queues(queues: Mapping[int, int], figures: QueueFigures, study: Study) -> list[str]:
    return [
        f"The queue that you gave for {study.terminal.facilities[index].id} is left out, "
        "since no flight of these hours has passengers who could be in it."
        for index, people in queues.items()
        if people and not figures.people[:, index, 0].any()
    ]
