"""The totals and the queues at one moment. Where two runs play side by side, a cell has both."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import pandas as pd

from terminal_sim.domain.terminal import Terminal
from terminal_sim.model import TerminalModel
from terminal_sim.report.places import facility_names
from terminal_sim.report.words import ReportTable, capitalised, shown
from terminal_sim.workspace.live.changes import clock_in_words

WAIT_FIGURES = {"wait_min": "Mean", "p95_wait_min": "95%", "max_wait_min": "Longest"}


class Figures(NamedTuple):
    totals: dict[str, str]
    """By label."""
    queues: ReportTable
    waits: ReportTable
    open_now: dict[str, int]
    """By facility id. This and the next are of the last run, which is the one that changes are made to."""
    flights: dict[str, str]
    """By the name that `TerminalModel.delay` takes, the label of each flight that can still be delayed."""


def figures(models: Sequence[TerminalModel]) -> Figures:
    terminal = models[-1].study.terminal
    totals = [model.totals() for model in models]
    queues = [model.queues() for model in models]
    counts = {
        label: _joined(f"{own.get(name, 0):,.0f}" for own in totals)
        for name, label in _labels(terminal).items()
    }
    return Figures(
        counts,
        _queue_table(terminal, queues),
        _wait_table(terminal, totals, is_over=not models[-1].running),
        {str(name): int(servers) for name, servers in queues[-1]["servers"].items()},
        _flights_ahead(models[-1]),
    )


def _joined(cells: Iterable[str]) -> str:
    """Returns the left run's figure and the right one's, or only one if they are the same."""
    return " → ".join(dict.fromkeys(cells))


def _labels(terminal: Terminal) -> dict[str, str]:
    labels = {"inside": "Inside"}
    if terminal.has_departures:
        labels |= {"boarded": "Boarded", "missed": "Missed flight"}
    if terminal.types_of("arriving"):
        labels["exited"] = "Exited"
    return labels


def _queue_table(terminal: Terminal, queues: Sequence[pd.DataFrame]) -> ReportTable:
    """Returns all desks and lanes, and the other facilities that are closed or have a queue."""
    names = facility_names(terminal)
    by_id = [table.to_dict("index") for table in queues]
    rows = []
    for facility in terminal.facilities:
        known = [table[facility.id] for table in by_id if facility.id in table]
        if facility.kind in terminal.queue_kinds or any(
            own["waiting"] or not own["servers"] for own in known
        ):
            is_belt = terminal.is_belt(facility.kind)
            cells = [_queue_cells(table.get(facility.id), is_belt=is_belt) for table in by_id]
            rows.append((names[facility.id], *map(_joined, zip(*cells, strict=True))))
    return ReportTable(("Queues now", "Open", "Waiting", "Wait, min"), rows)


def _queue_cells(queue: dict | None, *, is_belt: bool) -> tuple[str, str, str]:
    """Returns a facility's cells. The wait at a belt depends on the flight, and not on the others there."""
    if queue is None:  # only the other run has it
        return "–", "–", "–"
    servers = f"{queue['servers']:,}" if queue["servers"] else "closed"
    return servers, f"{queue['waiting']:,}", shown(math.nan if is_belt else queue["wait_min"], ".1f")


def _wait_table(terminal: Terminal, totals: Sequence[dict[str, float]], *, is_over: bool) -> ReportTable:
    rows = []
    for stage in terminal.stages:
        if stage not in terminal.queue_stages and not terminal.is_belt(stage.process):
            continue
        if all(math.isnan(own[f"{stage.id}_wait_min"]) for own in totals):
            cells = ["unused" if is_over else "nobody yet", "", ""]
        else:
            cells = [
                _joined(shown(own[f"{stage.id}_{name}"], ".1f") for own in totals) for name in WAIT_FIGURES
            ]
        rows.append((capitalised(stage.id), *cells))
    return ReportTable(("Waits so far, min", *WAIT_FIGURES.values()), rows)


def _flights_ahead(model: TerminalModel) -> dict[str, str]:
    ahead = [(when.timestamp(), name, "departure", "leaves") for name, when in model.departures().items()]
    ahead += [(when.timestamp(), name, "arrival", "arrives") for name, when in model.arrivals().items()]
    has_both_ways = model.study.terminal.has_arrivals
    return {
        f"{name} {way}" if has_both_ways else name: f"{name} {verb} {clock_in_words(model.study, when_s)}"
        for when_s, name, way, verb in sorted(ahead)
    }
