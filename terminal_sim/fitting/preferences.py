"""Whose preferences a run uses: a fit's, a file's, the paper's, or the prior's."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from terminal_sim.behaviour.paper_rewards import paper_rewards
from terminal_sim.behaviour.prior import prior_mean
from terminal_sim.behaviour.reward_file import read_rewards
from terminal_sim.behaviour.rewards import RewardTable, actions_of
from terminal_sim.engine.simulator import Simulator
from terminal_sim.errors import InputError, some
from terminal_sim.files import PathLike, fingerprint
from terminal_sim.fitting.fit import Fit, load_fit
from terminal_sim.study.demand import ZoneDemand
from terminal_sim.study.scenario import Scenario
from terminal_sim.study.study import Study
from terminal_sim.study.terminal import Behaviour


@dataclass(frozen=True, eq=False)
class Preferences:
    """Reward tables for one terminal's own actions, with the settings and demand that go with them."""

    source: str
    central: RewardTable
    ensemble: tuple[RewardTable, ...]
    behaviour: Behaviour
    demand: dict[str, ZoneDemand]
    inputs: dict[str, str]
    notices: tuple[str, ...]

    def simulator(self, study: Study, scenario: Scenario) -> Simulator:
        return Simulator(study, scenario, self.behaviour, self.demand)


def preferences_for(study: Study, fit: Fit | PathLike | None, rewards: PathLike | None) -> Preferences:
    if fit is not None and rewards is not None:
        raise InputError("--fit and --rewards both say what passengers prefer. Pass only one.")
    if fit is not None:
        return _from_fit(study, fit if isinstance(fit, Fit) else load_fit(fit))
    actions, inputs = actions_of(study.layout), {}
    if rewards is None:
        source, table = "prior", prior_mean(actions)
        notices = ["No fit was given, so passengers' preferences are assumed: the prior's mean."]
    elif rewards == "paper":
        source, table, notices = "paper", paper_rewards(actions), []
    else:
        given, notices = read_rewards(Path(rewards), actions)
        source, table = "file", given.carried_over(prior_mean(actions))
        notices += _unseen(given, table, Path(rewards).name)
        inputs["rewards"] = fingerprint(Path(rewards))
    return Preferences(source, table, (table,), study.terminal.behaviour, {}, inputs, tuple(notices))


def _from_fit(study: Study, fit: Fit) -> Preferences:
    fallback = prior_mean(actions_of(study.layout))
    known, here = ({(a.facility, a.kind): None for a in table.actions} for table in (fit.central, fallback))
    if not known.keys() & here.keys():
        raise InputError(
            f"The fit shares no facility with the terminal: it knows {some(name for name, _ in known)}, "
            f"and the terminal has {some(name for name, _ in here)}. Use a fit made for this terminal."
        )
    notices = _unseen(fit.central, fallback, "The fit")
    if fit.demand and (
        assumed := np.unique([f.zone for f in study.flights if f.zone not in fit.demand]).tolist()
    ):
        zones = some(f"zone {zone}" if zone else "flights without a zone" for zone in assumed)
        notices.append(f"The fit has no demand for {zones}, so the terminal file's is assumed.")
    if any(zone.load_factor != study.terminal.demand.load_factor for zone in fit.demand.values()):
        notices.append("The terminal file's load factor has changed since the fit, whose own demand is used.")
    if fit.behaviour != study.terminal.behaviour:
        notices.append("The behaviour settings are those of the fit, not those in the terminal file.")
    central, *ensemble = (table.carried_over(fallback) for table in (fit.central, *fit.ensemble))
    inputs = {"fit": fit.sha256} if fit.sha256 else {}
    return Preferences("fit", central, tuple(ensemble), fit.behaviour, fit.demand, inputs, tuple(notices))


def _unseen(given: RewardTable, wanted: RewardTable, name: str) -> list[str]:
    unseen = dict.fromkeys(action.facility for action in wanted.actions if action not in given.actions)
    return [f"{name} lacks rewards for {some(unseen)}. Each gets its kind's average."] if unseen else []
