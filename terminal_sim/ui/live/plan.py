"""The floor plan of a running model, as SVG."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from terminal_sim.domain.parts import STOP_KINDS
from terminal_sim.io.tabular.tables import squeeze
from terminal_sim.metrics.floor import floor_of
from terminal_sim.model import TerminalModel
from terminal_sim.ui.live.boxes import arrange
from terminal_sim.ui.live.dots import Activity, activities, positions
from terminal_sim.ui.live.markup import render, shortened

ACTIVITIES = {
    Activity.WALKING: ("Walking", "#0072B2"),
    Activity.QUEUEING: ("Queueing", "#D55E00"),
    Activity.SERVED: ("Being served", "#111111"),
    Activity.AT_A_STOP: ("Food, shop or restroom", "#009E73"),
    Activity.SEATED: ("At the gate", "#B0609A"),
}
SPACES_M2 = (20, 8, 3, 1.5)
SHADES = ("#ffffff", "#f1f0e2", "#e7e2bd", "#dbd08f", "#cbb95f")
"""For more floor a person than each of those, and for less than the last."""
LEGEND_HEIGHT = 50
LETTER_WIDTH, COUNT_WIDTH = 6.9, 40
REACH = 15
"""How near to a dot a click must be."""


class Frame(NamedTuple):
    """What changes, and who is where in it."""

    svg: str
    passengers: np.ndarray
    positions: np.ndarray

    def passenger_at(self, x: float, y: float) -> int | None:
        distances = np.hypot(*(self.positions - [x, y]).T)
        return int(self.passengers[distances.argmin()]) if (distances < REACH).any() else None


class LivePlan:
    """Three layers, so that a page sends only the middle one again: `below`, a `frame`, and `above`."""

    def __init__(self, model: TerminalModel) -> None:
        self._model, self._terminal = model, model.study.terminal
        terminal, self._boxes = self._terminal, arrange(self._terminal)
        floor = floor_of(model.study)
        self._includes = floor.within.T.astype(float)
        self._holds = floor.facility_area == np.arange(len(terminal.areas))[:, None]
        self._background = np.array([area.background for area in terminal.areas])
        self._floors_m2 = np.array([area.floor_m2 for area in terminal.areas])
        self._areas = [self._area(row) for row in range(len(terminal.areas))]
        self._links = [self._link(link.start, link.end, one_way=link.one_way) for link in terminal.links]

        width, height = self._boxes.canvas
        scale = width / 1120
        self.view_box = f"0 0 {width:g} {height + LEGEND_HEIGHT * scale:g}"
        self.below = render("plan.svg", "below", links=self._links)
        self.above = render(
            "plan.svg",
            "above",
            areas=self._areas,
            top=height,
            scale=scale,
            activities=ACTIVITIES.values(),
            shades=zip(
                SHADES, [f"over {SPACES_M2[0]}", *(f"under {one:g}" for one in SPACES_M2)], strict=True
            ),
        )

    def frame(self, followed: int | None = None) -> Frame:
        people, now_s = self._model.people(), self._model.now.timestamp()
        doing = activities(self._terminal, people)
        spots, numbers = positions(self._boxes, people, doing), people["passenger"].to_numpy()
        own = np.bincount(people["area"].array.codes, minlength=len(self._areas))
        counts = self._includes @ (own + self._background)
        shades = (counts[:, None] * SPACES_M2 > self._floors_m2[:, None]).sum(axis=1)
        barred = {one.link for one in self._model.study.barriers if one.start_s <= now_s < one.end_s}
        svg = render(
            "plan.svg",
            "frame",
            areas=zip(
                self._areas, counts, np.take(SHADES, shades), self._states(self._model.queues()), strict=True
            ),
            dots=[
                (one.name.lower(), colour, _path(spots[doing == one]))
                for one, (_, colour) in ACTIVITIES.items()
            ],
            barred=[link for link in self._links if link["ends"] in barred],
            followed=spots[numbers == followed].round(1).tolist(),
        )
        return Frame(svg, numbers, spots)

    def _area(self, row: int) -> dict[str, Any]:
        area, (width, height) = self._terminal.areas[row], self._boxes.sizes[row]
        x, y = self._boxes.centres[row] - self._boxes.sizes[row] / 2
        own = [f for f in self._terminal.facilities if f.area == area.id]
        letters = (width - COUNT_WIDTH) / LETTER_WIDTH
        kinds = ", ".join(dict.fromkeys(f.kind for f in own if squeeze(f.kind) not in squeeze(area.id)))
        label = shortened(area.id, letters)
        return {
            "id": area.id,
            "title": ": ".join(filter(None, [area.id, area.name])) + f" ({area.floor_m2:,.0f} m²)",
            "label": label,
            "note": kinds if len(label) + len(kinds) < letters + 2 else "",
            "footer": "" if own else shortened(area.name, (width - 12) / 6.2),
            "has_facility": bool(own),
            "is_stop": all(f.kind in STOP_KINDS for f in own),
            "x": x,
            "y": y,
            "width": width,
            "height": height,
        }

    def _link(self, start: str, end: str, *, one_way: bool) -> dict[str, Any]:
        """Its middle is that of the part between the two boxes."""
        rows = [self._terminal.area_index[one] for one in (start, end)]
        here, there = self._boxes.centres[rows]
        hidden = (self._boxes.sizes[rows] / 2 / np.maximum(np.abs(there - here), 1e-9)).min(axis=1)
        return {
            "ends": frozenset((start, end)),
            "line": "M{:g} {:g}L{:g} {:g}".format(*here, *there),
            "middle": "translate({:.1f} {:.1f})".format(
                *here + (there - here) * (1 + hidden[0] - hidden[1]) / 2
            ),
            "angle": round(np.degrees(np.arctan2(*(there - here)[::-1]))),
            "one_way": one_way,
        }

    def _states(self, queues: pd.DataFrame) -> list[tuple[str, str]]:
        """By area: whether its facilities are `open`, `partly` open or `closed`, and that in words."""
        servers, waiting = (queues[name].to_numpy() for name in ("servers", "waiting"))
        sums = self._holds @ np.column_stack([servers, waiting, servers == 0, servers > 0])
        states = []
        for area, (open_servers, queue, closed, opened) in zip(self._areas, sums.tolist(), strict=True):
            state = "open" if not closed else "partly" if opened else "closed"
            words = {
                "open": f"{open_servers:,} {'places' if area['is_stop'] else 'open'}",
                "partly": f"{closed} of {closed + opened} closed",
                "closed": "CLOSED",
            }[state]
            states.append((state, words + f" · {queue:,} wait" * bool(queue) if area["has_facility"] else ""))
        return states


def draw(model: TerminalModel) -> str:
    """The model's floor plan at this moment, as SVG: for a notebook, or a page of your own."""
    plan = LivePlan(model)
    return render(
        "plan.svg", "whole", view_box=plan.view_box, layers=plan.below + plan.frame().svg + plan.above
    )


def _path(spots: np.ndarray) -> str:
    """One path of line ends draws faster than as many shapes."""
    return "M%d %dh0" * len(spots) % tuple(spots.round().astype(int).ravel().tolist())
