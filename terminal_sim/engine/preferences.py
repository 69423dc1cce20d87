"""Whose preferences a run uses: a fit's, a file's, the paper's, or the prior's."""

import os
import warnings
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from calibration.errors import InputError, Message, Setting, some
from calibration.storage.writing import PathLike
from terminal_sim.behaviour.fit import Fit
from terminal_sim.behaviour.fit_warning import FitWarning
from terminal_sim.behaviour.paper_rewards import paper_rewards
from terminal_sim.behaviour.prior import prior_mean
from terminal_sim.behaviour.rewards import RewardTable, actions_of
from terminal_sim.domain.demand import AS_ASSUMED, ShareErrors, ZoneDemand
from terminal_sim.domain.fitted_pace import NO_PACES, Paces, usual_openings, with_paces
from terminal_sim.domain.parts import Behaviour
from terminal_sim.domain.study import Study
from terminal_sim.engine.candidate import Candidate
from terminal_sim.engine.simulator import Simulator
from terminal_sim.engine.state import World
from terminal_sim.io.files import fingerprint
from terminal_sim.io.fits import load_fit, sha256_of_fit
from terminal_sim.io.rewards import read_rewards

LEAST_UNREMARKED_SHARE = 0.85
PACKAGE_FOLDER = str(Path(__file__).parents[1])


@dataclass(frozen=True, eq=False)
class Preferences:
    """Reward tables for one terminal's own actions, with the settings and demand that go with them."""

    source: str
    central: Candidate
    ensemble: tuple[Candidate, ...]
    behaviour: Behaviour
    demand: dict[str, ZoneDemand]
    inputs: dict[str, str]
    remarks: tuple[str, ...]
    """These say how the preferences were carried over to this terminal."""
    fit: Fit | None = None
    """The fit that they come from, also if only its rewards.csv was given."""
    unscheduled: dict[str, tuple[float, ...]] = field(default_factory=dict)
    share_errors: tuple[ShareErrors, ...] = ()
    paces: Paces = NO_PACES

    @property
    def warnings(self) -> tuple[str, ...]:
        """Whole sentences on what is wrong with the fit. They belong before any figure that rests on it."""
        return self.fit.warnings if self.fit else ()

    @property
    def notices(self) -> tuple[str, ...]:
        """All that the user should know about them, starting with the `warnings`."""
        return self.warnings + self.remarks

    def applied_to[S: Study](self, study: S) -> S:
        """Returns the study with the fitted paces in the place of its terminal's first guesses."""
        return with_paces(study, self.paces)

    def with_usual_servers[S: Study](self, study: S) -> S:
        """Returns the study with the fitted days' usual servers, where it has no opening plan of its own."""
        usual = usual_openings(study, self.paces)
        return replace(study, openings=(*usual, *study.openings)) if usual else study

    def simulator(self, study: Study) -> Simulator:
        study = self.applied_to(self.with_usual_servers(study))
        return Simulator(study, None, self.behaviour, self.demand)

    def varied_day(self, simulator: Simulator, number: int, seed: int) -> Iterator[World]:
        """Runs the ensemble's next member in chunks, with demand that varies as much as the counts did."""
        return self.member(number).in_chunks(simulator, seed, varied_days=True)

    def member(self, number: int) -> Candidate:
        return self.ensemble[number % len(self.ensemble)]


def preferences_for(
    study: Study, fit: Preferences | Fit | PathLike | None, rewards: PathLike | None
) -> Preferences:
    """Return the preferences that the arguments ask for, and raise Python's warning for a fit in doubt.

    Those that were made already are returned as they are, so that a cluster's worker needs no file.
    """
    if isinstance(fit, Preferences):
        return fit
    if fit is not None and rewards is not None:
        cause = Message("{} and {} both say what passengers prefer.", Setting("fit"), Setting("rewards"))
        raise InputError(cause, "Pass only one.")
    if not isinstance(fit, Fit | str | os.PathLike | None):
        raise TypeError(f"fit must be a calibration's `fit` or its folder, not a {type(fit).__name__}")
    if not isinstance(rewards, str | os.PathLike | None):
        raise TypeError(f"rewards must be a file or 'paper', not a {type(rewards).__name__}")
    if fit is None:
        preferences = _from_rewards(study, rewards)
    else:
        preferences = _from_fit(study, fit if isinstance(fit, Fit) else load_fit(fit))
    if preferences.warnings:
        warnings.warn(" ".join(preferences.warnings), FitWarning, skip_file_prefixes=(PACKAGE_FOLDER,))
    return preferences


def _from_rewards(study: Study, rewards: PathLike | None) -> Preferences:
    actions = actions_of(study.layout)
    inputs = {}
    fit = None
    if rewards is None:
        source = "prior"
        table = prior_mean(actions)
        notices = ["No fit was given, so passengers' preferences are assumed, and not learned from counts."]
    elif rewards == "paper":
        source = "paper"
        table = paper_rewards(actions)
        notices = []
    else:
        given, notices = read_rewards(Path(rewards), actions)
        source = "file"
        table = given.carried_over(prior_mean(actions))
        notices += _unseen(given, table, Path(rewards).name)
        inputs["rewards"] = fingerprint(Path(rewards))
        fit = _fit_behind(Path(rewards), given)
    only = Candidate(table, {})
    notices += _unfitted(study, ())
    return Preferences(source, only, (only,), study.terminal.behaviour, {}, inputs, tuple(notices), fit)


def _fit_behind(path: Path, given: RewardTable) -> Fit | None:
    """Return the fit in the same folder as a rewards file, if the file holds that fit's central table."""
    try:
        fit = load_fit(path.parent)
    except InputError:
        return None
    if not set(given.actions) & set(fit.central.actions):
        return None
    central = fit.central.carried_over(given)
    return fit if np.allclose(central.mu, given.mu, atol=1e-3) else None


def _from_fit(study: Study, fit: Fit) -> Preferences:
    fallback = prior_mean(actions_of(study.layout))
    known, here = ({(a.facility, a.kind): None for a in table.actions} for table in (fit.central, fallback))
    if not known.keys() & here.keys():
        raise InputError(
            f"The fit shares no facility with the terminal: it knows {some(name for name, _ in known)}, "
            f"and the terminal has {some(name for name, _ in here)}.",
            "Use a fit made for this terminal.",
        )
    notices = _unseen(fit.central, fallback, "The fit")
    assumed = sorted({flight.zone for flight in study.flights} - fit.demand.keys())
    if fit.demand and assumed:
        zones = some(f"zone {zone}" if zone else "flights without a zone" for zone in assumed)
        notices.append(f"The fit has no demand for {zones}, so the terminal file's is assumed.")
    if any(zone.load_factor != study.terminal.demand.load_factor for zone in fit.demand.values()):
        notices.append("The terminal file's load factor has changed since the fit, whose own demand is used.")
    if fit.behaviour != study.terminal.behaviour:
        notices.append("The behaviour settings are those of the fit, not those in the terminal file.")
    if "show-up" in study.inputs and fit.demand:
        notices.append(
            "Where demand is fitted, the fit's show-up curves are used, not those of the show-up file."
        )
    factors = fit.demand_factors
    if fit.assumed_demand not in (None, study.terminal.demand):
        factors = ()
        notices.append(
            "The terminal file's demand has changed since the fit, whose factors on it are not used."
        )
    notices += _unseen_passengers(fit)
    paced = fit.paces.of(study.terminal)
    fitted = [
        f.id for f in study.terminal.facilities if f.fit_service and f.id in fit.service_s.keys() - paced
    ]
    notices += _unfitted(study, [*fitted, *paced])
    if usual := dict.fromkeys(opening.facility for opening in usual_openings(study, fit.paces)):
        notices.append(
            f"There is no opening plan for {some(usual)}, so each hour has as many open as it usually had on "
            "the fitted days."
        )
    central, *ensemble = (
        Candidate(
            table.carried_over(fallback),
            {name: fit.service_s[name][row] for name in fitted},
            factors[row] if factors else AS_ASSUMED,
            {(sensor.measure, sensor.area): sensor.error(row) for sensor in fit.sensors},
        )
        for row, table in enumerate((fit.central, *fit.ensemble))
    )
    return Preferences(
        "fit",
        central,
        tuple(ensemble),
        fit.behaviour,
        fit.demand,
        {"fit": sha256_of_fit(fit)},
        tuple(notices),
        fit,
        fit.unscheduled,
        fit.share_errors,
        fit.paces,
    )


def _unseen_passengers(fit: Fit) -> list[str]:
    """Returns a remark if the fit blames the sensors for counts that are well below the schedule's."""
    shares = [sensor.share[0] for sensor in fit.sensors if sensor.measure != "wait"]
    if not shares or np.median(shares) > LEAST_UNREMARKED_SHARE:
        return []
    return [
        f"The fit takes the sensors to see about {np.median(shares):.0%} of the passengers whom the schedule "
        "brings. If they count everyone, the load factor is too high, and so are this result's passengers."
    ]


def _unfitted(study: Study, fitted: Collection[str]) -> list[str]:
    unknown = [
        f.id for f in study.terminal.facilities if (f.fit_service or f.fit_pace) and f.id not in fitted
    ]
    if not unknown:
        return []
    return [f"The service time at {some(unknown)} is unknown and not fitted, so a first guess is used."]


def _unseen(given: RewardTable, wanted: RewardTable, name: str) -> list[str]:
    known = set(given.actions)
    unseen = dict.fromkeys(action.facility for action in wanted.actions if action not in known)
    return [f"{name} lacks rewards for {some(unseen)}. Each gets its kind's average."] if unseen else []
