"""What stands beside the plan: the totals, the queues, and the passenger who is followed."""

import numpy as np
import pandas as pd

from terminal_sim.agents import Passenger
from terminal_sim.domain.clock import local_time
from terminal_sim.domain.parts import STOP_KINDS
from terminal_sim.model import TerminalModel
from terminal_sim.report.markup import macro_renderer

DOINGS = {"at_belt": "Waiting for bags"}
FATES = {"boarded": "Has boarded.", "exited": "Has left the terminal.", "missed": "Has missed the flight."}

_render = macro_renderer("terminal_sim.ui.live", "panels.html")


def totals(model: TerminalModel) -> str:
    terminal = model.study.terminal
    stages = [s.id for s in terminal.stages if s in terminal.queue_stages or terminal.is_belt(s.process)]
    tiles = {"inside": "Inside"}
    if terminal.has_departures:
        tiles |= {"boarded": "Boarded", "missed": "Missed flight"}
    if terminal.types_of("arriving"):
        tiles["exited"] = "Exited"
    return _render("totals", totals=model.totals(), tiles=tiles, stages=stages, is_over=not model.running)


def queues(model: TerminalModel) -> str:
    """Returns a table of all desks and lanes, and of other facilities that are closed or have a queue."""
    table = model.queues()
    terminal = model.study.terminal
    is_shown = (table["waiting"] > 0) | (table["servers"] == 0)
    is_shown.iloc[terminal.desks_and_lanes] = True
    is_belt = [terminal.is_belt(facility.kind) for facility in terminal.facilities]
    table.loc[is_belt, "wait_min"] = np.nan  # it depends on the flight, and not on the others who wait
    return _render("queues", rows=table[is_shown].itertuples())


def passenger(model: TerminalModel, agent: Passenger) -> str:
    start_s = model.study.start_s
    zone = model.study.terminal.timezone
    route = [
        (f"{local_time(start_s + visit.set_off_s, zone):%H:%M}", visit.facility, _what_happened(visit))
        for visit in model.visits(agent.number).itertuples()
    ]
    return _render(
        "passenger",
        agent=agent,
        flights=_flights(agent),
        doing=DOINGS.get(agent.status, agent.status.replace("_", " ").capitalize()),
        fate=FATES.get(agent.status, "Has been removed."),
        is_inside=model.passenger(agent.number) is not None,
        leaves=f"{local_time(round(model.now.timestamp() + 60 * agent.free_time_min), zone):%H:%M}",
        route=route,
        options=sorted(agent.last_options, key=lambda option: -option.value),
    )


def _flights(agent: Passenger) -> str:
    if agent.journey == "arriving":
        return f"arriving on {agent.flight}"
    if agent.journey == "connecting":
        return f"connecting from {agent.inbound or 'another flight'} to {agent.flight}"
    return f"flight {agent.flight}"


def _what_happened(visit: pd.Series) -> str:
    waited = [f"waited {visit.wait_s / 60:.0f} min"] if visit.wait_s >= 30 else []
    if visit.outcome == "served" and visit.kind in STOP_KINDS:
        return ", ".join([*waited, f"stayed {(visit.left_s - visit.started_s) / 60:.0f} min"])
    if visit.outcome != "unfinished":
        return ", ".join([*waited, visit.outcome.replace("_", " ")])
    return ", ".join([*waited, "on the way" if pd.isna(visit.arrived_s) else "there now"])


def history(points: list[tuple[int, float]], budget: int) -> str:
    """Returns a plot of a calibration's ΔQ so far."""
    if not (known := [point for point in points if pd.notna(point[1])]):
        return ""
    top = max(delta_q for _, delta_q in known) or 1
    return _render("history", points=known, top=top, budget=budget, last=known[-1])
