"""What a calibration found out about how fast facilities work, in sentences."""

import calendar
from collections.abc import Iterator

import numpy as np

from terminal_sim.domain.fitted_pace import FittedPace
from terminal_sim.fitting.pace.outcome import PaceFit
from terminal_sim.fitting.pace.parameters import Parameter
from terminal_sim.metrics.intervals import Z_90
from terminal_sim.report.words import listed

VISIBLE_SHARE = 0.03
MORE_SERVERS = 1.1


def unexplained(fit: PaceFit | None) -> list[str]:
    """Returns a warning for each area whose waits the simulated queue does not explain."""
    if fit is None:
        return []
    errors = fit.errors
    return [
        f"The schedule does not explain the waits at {area}: the fitted queue is {errors['fit'][area]:.1f} "
        f"minutes off, and their own mean at each hour of the day only {errors['rule'][area]:.1f}. Check the "
        "time zone, the flights, the opening plan and how the waits are filed, before trusting a prediction."
        for area in fit.unexplained
    ]


def of_paces(fit: PaceFit | None) -> list[str]:
    """Returns a paragraph on each area's error, and one on each facility's pace."""
    if fit is None:
        return []
    errors = (
        f"At {area}, the fitted queue is typically {row['fit']:.1f} minutes off the counted wait, where the "
        f"mean wait at that hour of the day is {row['rule']:.1f} off."
        for area, row in fit.errors.iterrows()
    )
    paragraphs = [" ".join(["The pace was fitted to the waits of all the fitted days.", *errors])]
    paragraphs += [" ".join(_of_facility(fit, name, own)) for name, own in fit.paces.facilities.items()]
    if fit.paces.per_door_min:
        paragraphs.append(f"Passengers get off at {fit.paces.per_door_min:.0f} a minute through each door.")
    return paragraphs


def _of_facility(fit: PaceFit, name: str, fitted: FittedPace) -> Iterator[str]:
    pace = fitted.pace
    doubt = np.exp(Z_90 * fit.sds[Parameter("service", name)])
    groups = [
        f"{factor * fitted.service_s:.0f} s for '{group}'" for group, factor in fitted.service_factor.items()
    ]
    yield (
        f"At {name}, with {pace.at_servers:.0f} open and no queue, a passenger takes "
        f"{fitted.service_s:.0f} s ({fitted.service_s / doubt:.0f} to {fitted.service_s * doubt:.0f})"
        + (f", and {listed(groups)}." if groups else ".")
    )
    if pace.speed_up >= VISIBLE_SHARE:
        yield f"The work goes {pace.speed_up:.0%} faster for each ten minutes of queue."
    if Parameter("elasticity", name) in fit.sds:
        yield (
            f"On the counted days, {MORE_SERVERS - 1:.0%} more open went with "
            f"{MORE_SERVERS**pace.elasticity - 1:.0%} more capacity. Predictions assume that this holds."
        )
    else:
        yield "The number open never changed, so the capacity is assumed to grow in step with it."
    if pace.by_weekday and np.ptp(pace.by_weekday) >= 2 * VISIBLE_SHARE:
        slowest, fastest = (calendar.day_name[int(pick(pace.by_weekday))] for pick in (np.argmax, np.argmin))
        yield f"It is slowest on {slowest}s and fastest on {fastest}s."
    spreads = {"day to day": pace.variation.day_sd, "hour to hour": pace.variation.hour_sd}
    if visible := [f"by {sd:.0%} from {when}" for when, sd in spreads.items() if sd >= 0.005]:
        yield f"Beyond that, its pace varies {listed(visible)}, which the ranges allow for."
