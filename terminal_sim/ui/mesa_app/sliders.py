"""A `TerminalModel` whose parameters are the app's sliders, which it turns into a scenario."""

from dataclasses import replace
from functools import partial
from typing import Any

import mesa
import yaml
from mesa.visualization import Slider

from calibration.errors import Place
from terminal_sim.domain.terminal import Terminal
from terminal_sim.io.loaded_study import LoadedStudy
from terminal_sim.model import TerminalModel
from terminal_sim.report.places import facility_names, unit_of
from terminal_sim.scenarios.scenario import ListedChange, Scenario, ScenarioFile, combined

NAME = "sliders"
CLOSED = "closed at "
"""With a facility's id after it, this names the parameter for how many of its desks or lanes are closed."""
DAY_H = 24


def params_for(study: LoadedStudy) -> dict[str, Any]:
    """Returns the `model_params` of a `SliderModel` of this study."""
    terminal = study.terminal
    names = facility_names(terminal)
    closures = {}
    for index in terminal.desks_and_lanes:
        facility = terminal.facilities[index]
        if facility.servers:
            label = f"{unit_of(terminal, facility.kind).capitalize()}s closed at {names[facility.id]}"
            closures[CLOSED + facility.id] = Slider(label, value=0, min=0, max=facility.servers)
    scenarios = list(study.scenarios)
    return {
        "study": study,
        "scenario": {"type": "Select", "label": "Scenario", "value": "baseline", "values": scenarios},
        "demand": Slider("Demand (% of the usual passengers)", value=100, min=10, max=200, step=5),
        **closures,
        "closed_from_h": Slider("Closures begin at (hour of the day)", value=0, min=0, max=DAY_H - 1),
        "closed_for_h": Slider("Closures last (hours)", value=DAY_H, min=1, max=DAY_H),
        "rng": Slider("Seed", value=0, min=0, max=100),
    }


class SliderModel(TerminalModel):
    """Makes the sliders' changes after those of the scenario, and also collects the length of the queues.

    Args:
        study: From `load_study`.
        scenario: The name of one of its scenarios.
        demand: The passengers, as a percentage of those that the scenario has.
        closed_from_h: The hour of each day at which the closures begin.
        closed_for_h: How long they last.
        **params: `closed at ID` for any facility with desks or lanes, and whatever `TerminalModel` takes.

    Attributes:
        began_with: The scenario that was chosen.
        sentences: What the sliders change, in words.
        scenario_file: The same, as the text of a scenario file.
    """

    def __init__(
        self,
        study: LoadedStudy,
        *,
        scenario: str = "baseline",
        demand: int = 100,
        closed_from_h: int = 0,
        closed_for_h: int = DAY_H,
        **params: Any,
    ) -> None:
        closed = {key.removeprefix(CLOSED): params.pop(key) for key in list(params) if key.startswith(CLOSED)}
        self.began_with = study.scenario(scenario)
        terminal = self.began_with.amend(study.terminal)
        window = _window(closed_from_h, closed_for_h)
        worded = [_growth(demand)] if demand != 100 else []
        worded += [_closure(terminal, own, number, window) for own, number in closed.items() if number]
        self.sentences = [sentence for _, sentence in worded]
        document = {"format": 1, "changes": [change for change, _ in worded]}
        self.scenario_file = yaml.safe_dump(
            document, sort_keys=False, default_flow_style=None, allow_unicode=True
        )

        changes = ScenarioFile.model_validate(document).changes
        listed = tuple(ListedChange(change, Place("The sliders"), NAME) for change in changes)
        both = combined([self.began_with, Scenario(NAME, changes=listed)])
        super().__init__(replace(study, scenarios={NAME: both}), scenario=NAME, **params)

        queues = {queue_column(kind): partial(_queueing, kind=kind) for kind in terminal.queue_kinds}
        self.datacollector = mesa.DataCollector(self.datacollector.model_reporters | queues)
        self.datacollector.collect(self)


def queue_column(kind: str) -> str:
    """Returns the collector's column for the people who are queueing at facilities of a kind."""
    return f"queueing at {kind}"


def _queueing(model: TerminalModel, kind: str) -> int:
    is_of_kind = [facility.kind == kind for facility in model.study.terminal.facilities]
    return int(model.queues()["waiting"].to_numpy()[is_of_kind].sum())


def _window(from_h: int, for_h: int) -> dict[str, str]:
    if for_h >= DAY_H:
        return {}
    return {"from": f"{from_h:02}:00", "to": f"{(from_h + for_h) % DAY_H:02}:00"}


def _growth(demand: int) -> tuple[dict[str, Any], str]:
    growth = demand - 100
    return {"grow": f"{growth}%"}, f"There are {abs(growth)}% {'more' if growth > 0 else 'fewer'} passengers."


def _closure(terminal: Terminal, own: str, closed: int, window: dict[str, str]) -> tuple[dict[str, Any], str]:
    """Returns the change that closes so many of a facility's desks or lanes, and its sentence."""
    facility = terminal.facilities[terminal.facility_index[own]]
    place = facility_names(terminal)[own]
    when = f"from {window['from']} to {window['to']}" if window else "all day"
    left = facility.servers - closed
    if not left:
        return {"close": terminal.name_of(facility), **window}, f"{place} is closed {when}."
    noun = unit_of(terminal, facility.kind)
    sentence = f"{place} has at most {left} of its {facility.servers} {noun}s open {when}."
    return {"limit": terminal.name_of(facility), "servers": left, **window}, sentence
