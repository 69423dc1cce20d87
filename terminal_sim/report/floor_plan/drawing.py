"""The floor plan as SVG: a box for each area, and a corridor for each link."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from terminal_sim.domain.parts import EXIT, GATE, STOP_KINDS, Facility, Link
from terminal_sim.domain.terminal import Terminal
from terminal_sim.io.profiles.words import squeeze
from terminal_sim.report.floor_plan.boxes import CANVAS, arrange
from terminal_sim.report.markup import macro_renderer, shortened
from terminal_sim.report.places import facilities_in

LEGEND_HEIGHT = 50
BOLD_LETTER_WIDTH = 6.9
LETTER_WIDTH = 6.2
COUNT_WIDTH = 40
SIDE_MARGINS = 12


class Role(NamedTuple):
    """What an area is used for."""

    shade: str
    legend_x: int


ROLES = {
    "Desks": Role("#d6e9f5", 0),
    "Checkpoint": Role("#fbe3d0", 95),
    "Gate": Role("#f0ddea", 225),
    "Food, shop or restroom": Role("#d7f0e7", 310),
    "Hall or corridor": Role("#ffffff", 520),
    "Reclaim": Role("#f7f1c0", 820),
    "Exit": Role("#e3e5e8", 925),
}
ARRIVALS_ROLES = ("Reclaim", "Exit")

_render = macro_renderer("terminal_sim.report", "floor_plan.svg")


class AreaLook(NamedTuple):
    """What an area's box shows besides its name."""

    shade: str
    caption: str
    people: str = ""
    state: str = "open"
    """Whether its facilities are `open`, `partly` open or `closed`."""


class FloorPlan:
    """Draws a terminal in layers, so that a page can send again only those that change.

    From the bottom up they are `corridors`, `rooms`, `barriers` and `labels`.
    """

    def __init__(self, terminal: Terminal) -> None:
        self._terminal = terminal
        self.boxes = arrange(terminal)
        self._areas = [self._area(row) for row in range(len(terminal.areas))]
        self._links = [self._link(link) for link in terminal.links]
        width, height = self.boxes.canvas
        self._legend_scale = width / CANVAS[0]
        self.view_box = f"0 0 {width:g} {height + LEGEND_HEIGHT * self._legend_scale:g}"

    def corridors(self) -> str:
        return _render("corridors", links=self._links)

    def rooms(self, looks: Sequence[AreaLook]) -> str:
        return _render("rooms", areas=zip(self._areas, looks, strict=True))

    def barriers(self, closed: Collection[frozenset[str]]) -> str:
        """Returns a cross on each closed link, which is known by the areas at its ends."""
        return _render("barriers", links=[link for link in self._links if link["ends"] in closed])

    def labels(self, legend: str) -> str:
        """Returns the areas' names, and below the plan a legend that is given as SVG."""
        top = self.boxes.canvas[1]
        return _render("labels", areas=self._areas, legend=legend, top=top, scale=self._legend_scale)

    def whole(self, *layers: str) -> str:
        """Returns the layers as one SVG document."""
        return _render("whole", view_box=self.view_box, layers="".join(layers))

    def _area(self, row: int) -> dict[str, Any]:
        area = self._terminal.areas[row]
        width, height = self.boxes.sizes[row]
        x, y = self.boxes.centres[row] - self.boxes.sizes[row] / 2
        own = facilities_in(self._terminal, area.id)
        letters = (width - COUNT_WIDTH) / BOLD_LETTER_WIDTH
        kinds = ", ".join(dict.fromkeys(f.kind for f in own if squeeze(f.kind) not in squeeze(area.id)))
        label = shortened(area.id, letters)
        return {
            "id": area.id,
            "title": ": ".join(filter(None, [area.id, area.name])) + f" ({area.floor_m2:,.0f} m²)",
            "label": label,
            "note": kinds if len(label) + len(kinds) < letters + 2 else "",
            "footer": "" if own else _fitted(area.name, width),
            "has_facility": bool(own),
            "x": x,
            "y": y,
            "width": width,
            "height": height,
        }

    def _link(self, link: Link) -> dict[str, Any]:
        rows = [self._terminal.area_index[end] for end in (link.start, link.end)]
        here, there = self.boxes.centres[rows]
        across, down = step = there - here
        hidden_here, hidden_there = (self.boxes.sizes[rows] / 2 / np.maximum(np.abs(step), 1e-9)).min(axis=1)
        middle = here + step * (1 + hidden_here - hidden_there) / 2  # of the part between the two boxes
        return {
            "ends": frozenset((link.start, link.end)),
            "line": "M{:g} {:g}L{:g} {:g}".format(*here, *there),
            "middle": "translate({:.1f} {:.1f})".format(*middle),
            "angle": round(np.degrees(np.arctan2(down, across))),
            "one_way": link.one_way,
        }


def floor_plan(terminal: Terminal) -> bytes:
    """Returns the empty terminal as SVG, with each area's facilities and a shade for what it is used for."""
    plan = FloorPlan(terminal)
    looks = []
    for area, (width, _) in zip(terminal.areas, plan.boxes.sizes, strict=True):
        own = facilities_in(terminal, area.id)
        has_e_gates = any(facility.rejects for facility in own)  # they are of the same kind as their booths
        caption = ", ".join(f"{f.servers:,} × {f.id if has_e_gates else f.kind}" for f in own)
        looks.append(AreaLook(ROLES[role_of(terminal, own)].shade, _fitted(caption, width)))
    roles = {name: role for name, role in ROLES.items() if name not in ARRIVALS_ROLES}
    if terminal.has_arrivals:
        used = {role_of(terminal, facilities_in(terminal, area.id)) for area in terminal.areas}
        roles = {name: role for name, role in ROLES.items() if name in used}
    legend = _render("roles", roles=roles)
    return plan.whole(plan.corridors(), plan.rooms(looks), plan.labels(legend)).encode()


def _fitted(text: str, width: float) -> str:
    return shortened(text, (width - SIDE_MARGINS) / LETTER_WIDTH)


def role_of(terminal: Terminal, facilities: Sequence[Facility]) -> str:
    """Returns which of the `ROLES` an area with these facilities has."""
    kinds = {facility.kind for facility in facilities}
    if kinds & {stage.process for stage in terminal.stages if stage.one_way}:
        return "Checkpoint"
    if kinds & set(terminal.queue_kinds):
        return "Desks"
    if GATE in kinds:
        return "Gate"
    if any(map(terminal.is_belt, kinds)):
        return "Reclaim"
    if EXIT in kinds:
        return "Exit"
    if kinds & set(STOP_KINDS):
        return "Food, shop or restroom"
    return "Hall or corridor"
