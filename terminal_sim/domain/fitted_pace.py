"""What a calibration has learned of how fast facilities work, and a study that has it."""

from dataclasses import replace
from datetime import time
from typing import Annotated

from pydantic import Field

from terminal_sim.domain.demand import Hourly
from terminal_sim.domain.hours import Opening, Within
from terminal_sim.domain.layout import lay_out
from terminal_sim.domain.parts import Facility, Factor, NotNegative, Pace, Positive
from terminal_sim.domain.rules import Deboarding
from terminal_sim.domain.study import Study
from terminal_sim.domain.terminal import Terminal
from terminal_sim.domain.values import Frozen, Name


class FittedPace(Frozen):
    """One facility's fitted keys. They hold for as long as the terminal file calls its pace unknown."""

    service_s: Positive
    service_factor: dict[Name, Factor]
    pace: Pace
    usual_share: Annotated[tuple[NotNegative, ...], Hourly] | None = None
    """By hour of the day, the share of its `servers` that the fitted days' opening plan had open, if any."""


class Paces(Frozen):
    """The fitted paces by facility id, and the rate at which passengers get off, if that was fitted too."""

    facilities: dict[str, FittedPace] = Field(default={})
    per_door_min: Positive | None = None

    def of(self, terminal: Terminal) -> dict[str, FittedPace]:
        """Returns those that hold in a terminal."""
        return {
            f.id: self.facilities[f.id] for f in terminal.facilities if f.fit_pace and f.id in self.facilities
        }


NO_PACES = Paces()


def with_paces[S: Study](study: S, paces: Paces) -> S:
    """Returns the study with fitted values in the place of its terminal's first guesses."""
    terminal = study.terminal
    if not (fitted := paces.of(terminal)):
        return study
    facilities = [_with_pace(f, fitted[f.id]) if f.id in fitted else f for f in terminal.facilities]
    changes: dict[str, object] = {"facilities": tuple(facilities)}
    if paces.per_door_min and is_rate_assumed(terminal.deboarding):
        changes["deboarding"] = terminal.deboarding.model_copy(update={"per_door_min": paces.per_door_min})
    return replace(study, layout=lay_out(terminal.model_copy(update=changes)))


def is_rate_assumed(deboarding: Deboarding) -> bool:
    return "per_door_min" not in deboarding.model_fields_set


def usual_openings(study: Study, paces: Paces) -> list[Opening]:
    """Returns the fitted days' usual servers, for facilities that now have no hours and no opening plan.

    A pace that was learned beside a roster would be wrong beside a number of servers that never changes.
    """
    terminal = study.terminal
    planned = {opening.facility for opening in study.openings if not opening.only_where_closed}
    openings = []
    for name, fitted in paces.of(terminal).items():
        facility = terminal.facility(name)
        if name in planned or facility.open is not None:
            continue
        for hour, share in enumerate(fitted.usual_share or ()):
            window = Within.model_validate({"from": time(hour), "to": time((hour + 1) % 24)})
            servers = round(share * facility.servers)
            openings += [
                Opening(name, *span, servers) for span in window.spans_s(study.days, terminal.timezone)
            ]
    return openings


def _with_pace(facility: Facility, fitted: FittedPace) -> Facility:
    abroad_s = facility.service_international_s
    factors = {
        group: fitted.service_factor.get(group, guess) for group, guess in facility.service_factor.items()
    }
    return facility.model_copy(
        update={
            "service_s": fitted.service_s,
            "service_international_s": abroad_s and abroad_s * fitted.service_s / facility.service_s,
            "service_factor": factors,
            "pace": fitted.pace,
            "fit_service": False,
        }
    )
