"""What a calibration rests on and what it found, for its report's appendix and for summary.json."""

from collections.abc import Sequence
from typing import Any

from calibration.errors import some
from terminal_sim.behaviour.fit import Fit
from terminal_sim.domain.clock import span_in_words
from terminal_sim.fitting.outcome import Calibration
from terminal_sim.report.basis import (
    ASSUMED,
    FIT_STATUSES,
    FITTED,
    LEFT_OUT,
    MEASURED,
    PREFERENCES,
    Row,
    of_counts,
    uncounted,
    with_common_rows,
)
from terminal_sim.report.summary import fingerprints_of, rows_of

WITHOUT_CHOICES = (PREFERENCES, LEFT_OUT, "Passengers have no choice to make in this terminal.")


def rows(calibration: Calibration, counts_status: str, own: Sequence[Row] = ()) -> list[Row]:
    """Return a row for each input, with any `own` rows of a result that holds this calibration."""
    study = calibration.study
    fit = calibration.fit
    settings = calibration.settings
    hours = some(span_in_words(*span_s, study.terminal.timezone) for span_s in calibration.spans_s)
    simulations = "an earlier calibration's" if settings["reused"] else f"{calibration.simulations:,}"
    how = f"By {settings['method']}, with {simulations} simulations of {hours}."
    rows = [
        *own,
        *of_counts(calibration.observed, counts_status),
        _sensors(fit),
        (PREFERENCES, FIT_STATUSES[fit.status], how) if settings["searched"] else WITHOUT_CHOICES,
    ]
    if any(counts.closed.any() for counts in calibration.observed):
        rows.append(("Closures", MEASURED, "A facility is taken to be shut wherever its count is missing."))
    return [
        *with_common_rows(study, rows, fit, fit.demand, fit.service_s),
        *uncounted(study, calibration.observed),
    ]


def figures(calibration: Calibration) -> dict[str, Any]:
    """Return the headline figures."""
    held_out = None
    if calibration.held_out:
        names = ("delta_q", "noise_floor", "prior_delta_q")
        held_out = {name: getattr(calibration.held_out, name) for name in names}
    return {
        "inputs": fingerprints_of(calibration.observed),
        "interval_min": calibration.observed[0].bins.step_s / 60,
        "simulations": calibration.simulations,
        "delta_q": calibration.delta_q,
        "noise_floor": calibration.noise_floor,
        "verdict": calibration.fit.status,
        "held_out": held_out,
        "accuracy": rows_of(calibration.accuracy),
        "out_of_reach": sorted(set(calibration.out_of_reach["area"])),
        "demand": [
            {"zones": fitted.catchment.zones, "per_seat": fitted.per_seat, "wape": fitted.wape}
            | dict(fitted.demand.error)
            for fitted in calibration.demand_fits
        ],
        "demand_factors": rows_of(calibration.demand_factors),
        "service_times": rows_of(calibration.service_times),
        "pace_errors_min": rows_of(calibration.pace_fit.errors.reset_index()) if calibration.pace_fit else [],
        "sensor_errors": rows_of(calibration.sensors),
        "checks": rows_of(calibration.checks),
        "members": {"drawn": calibration.members_drawn, "kept": len(calibration.fit.ensemble)},
        "diffusion": calibration.network and calibration.network._asdict(),
    }


def _sensors(fit: Fit) -> Row:
    if not fit.sensors:
        return "Sensors' errors", ASSUMED, "Every sensor is taken to be exact."
    areas = some(dict.fromkeys(sensor.area for sensor in fit.sensors))
    return "Sensors' errors", FITTED, f"In {areas}. Any other sensor is taken to be exact."
