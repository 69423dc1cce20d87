"""What stands beside the plan: the totals, the queues, and the passenger who is followed."""

import pandas as pd

from terminal_sim.agents import Passenger
from terminal_sim.domain.clock import local_time
from terminal_sim.domain.parts import STOP_KINDS
from terminal_sim.model import TerminalModel
from terminal_sim.report.markup import macro_renderer

_render = macro_renderer("terminal_sim.ui.live", "panels.html")


def totals(model: TerminalModel) -> str:
    stages = [stage.id for stage in model.study.terminal.queue_stages]
    return _render("totals", totals=model.totals(), stages=stages, is_over=not model.running)


def queues(model: TerminalModel) -> str:
    """Returns a table of all desks and lanes, and of other facilities that are closed or have a queue."""
    table = model.queues()
    terminal = model.study.terminal
    is_shown = (table["waiting"] > 0) | (table["servers"] == 0)
    is_shown.iloc[terminal.desks_and_lanes] = True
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
        is_inside=model.passenger(agent.number) is not None,
        leaves=f"{local_time(round(model.now.timestamp() + 60 * agent.free_time_min), zone):%H:%M}",
        route=route,
        options=sorted(agent.last_options, key=lambda option: -option.value),
    )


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
