"""A running model's passengers and queues as one picture in SVG, for `draw`."""

import numpy as np
import pandas as pd

from terminal_sim.domain.parts import STOP_KINDS
from terminal_sim.domain.terminal import Terminal
from terminal_sim.engine.packing import pack_within
from terminal_sim.model import TerminalModel
from terminal_sim.report.floor_plan.drawing import AreaLook, FloorPlan
from terminal_sim.report.markup import macro_renderer
from terminal_sim.ui.live.dots import activities, members, positions
from terminal_sim.workspace.live.tracks import Activity

ACTIVITIES = {
    Activity.WALKING: ("Walking", "#0072B2"),
    Activity.QUEUEING: ("Queueing", "#D55E00"),
    Activity.SERVED: ("Being served", "#111111"),
    Activity.AT_A_STOP: ("Food, shop or restroom", "#009E73"),
    Activity.SEATED: ("At the gate", "#B0609A"),
    Activity.AT_A_BELT: ("Waiting for bags", "#B8860B"),
}
LEGEND_X = (0, 90, 190, 315, 505, 820)
SPACES_M2 = (20, 8, 3, 1.5)
SHADES = ("#ffffff", "#f1f0e2", "#e7e2bd", "#dbd08f", "#cbb95f")
"""For more floor a person than each of those, and for less than the last."""

_render = macro_renderer("terminal_sim.ui.live", "plan.svg")


class LivePlan:
    """The floor plan of a model at its present moment."""

    def __init__(self, model: TerminalModel) -> None:
        self._model = model
        self._terminal = terminal = model.study.terminal
        self.floor_plan = FloorPlan(terminal)
        self._includes = pack_within(terminal).T.astype(float)
        self._holds = model.study.layout.front == np.arange(len(terminal.areas))[:, None]
        is_process = np.array([facility.kind not in STOP_KINDS for facility in terminal.facilities])
        self._has_process = self._holds[:, is_process].any(axis=1)
        self._background = np.array([area.background for area in terminal.areas])
        self._floors_m2 = np.array([area.floor_m2 for area in terminal.areas])

        spaces = [f"over {SPACES_M2[0]}", *(f"under {space_m2:g}" for space_m2 in SPACES_M2)]
        shown = [(*ACTIVITIES[doing], LEGEND_X[doing]) for doing in activities_in(terminal)]
        self._legend = _render("legend", activities=shown, shades=zip(SHADES, spaces, strict=True))

    def svg(self) -> str:
        people = members(self._model.people())
        doing = activities(self._terminal, people)
        spots = positions(self.floor_plan.boxes, people, doing)
        dots = [
            (activity.name.lower(), colour, _path(spots[doing == activity]))
            for activity, (_, colour) in ACTIVITIES.items()
        ]
        return self.floor_plan.whole(
            self.floor_plan.corridors(),
            self.floor_plan.rooms(self._looks(people, self._model.queues())),
            _render("passengers", dots=dots),
            self.floor_plan.barriers(self._closed_links()),
            self.floor_plan.labels(self._legend),
        )

    def _closed_links(self) -> set[frozenset[str]]:
        now_s = self._model.now.timestamp()
        barriers = self._model.study.barriers
        return {barrier.link for barrier in barriers if barrier.start_s <= now_s < barrier.end_s}

    def _looks(self, people: pd.DataFrame, queues: pd.DataFrame) -> list[AreaLook]:
        """Returns how crowded each area is, and how its facilities stand."""
        own = np.bincount(people["area"].array.codes, minlength=len(self._floors_m2))
        counts = self._includes @ (own + self._background)
        shades = (counts[:, None] * SPACES_M2 > self._floors_m2[:, None]).sum(axis=1)
        servers, waiting = (queues[name].to_numpy() for name in ("servers", "waiting"))
        sums = self._holds @ np.column_stack([servers, waiting, servers == 0, servers > 0])
        looks = []
        for row, (open_servers, queue, closed, opened) in enumerate(sums.tolist()):
            if closed and opened:
                state = "partly"
                caption = f"{closed} of {closed + opened} closed"
            elif closed:
                state = "closed"
                caption = "CLOSED"
            else:
                state = "open"
                noun = "open" if self._has_process[row] else "places"
                caption = f"{open_servers:,} {noun}" if opened else ""
            if queue:
                caption += f" · {queue:,} wait"
            looks.append(AreaLook(SHADES[shades[row]], caption, f"{counts[row]:,.0f}", state))
        return looks


def activities_in(terminal: Terminal) -> list[Activity]:
    """Returns those that a terminal's legend needs."""
    is_absent = {
        Activity.SEATED: not terminal.has_departures,
        Activity.AT_A_BELT: not any(map(terminal.is_belt, terminal.processes)),
    }
    return [activity for activity in Activity if not is_absent.get(activity)]


def draw(model: TerminalModel) -> str:
    """Returns the model's floor plan at this moment, as SVG: for a notebook, or a page of your own."""
    return LivePlan(model).svg()


def _path(spots: np.ndarray) -> str:
    """One path of line ends draws faster than as many shapes."""
    return "M%d %dh0" * len(spots) % tuple(spots.round().astype(int).ravel().tolist())
