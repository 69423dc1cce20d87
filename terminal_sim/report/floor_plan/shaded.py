"""A floor plan on which each area has a shade and a number. On a phone the numbers replace the names."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from terminal_sim.domain.parts import Area, Link
from terminal_sim.domain.terminal import Terminal
from terminal_sim.report.document import Picture, Shade
from terminal_sim.report.floor_plan.boxes import arrange
from terminal_sim.report.markup import data_address, macro_renderer, shortened
from terminal_sim.report.places import area_name

LARGEST_CANVAS = np.array([1120.0, 900.0])
MARGIN = 24
LETTER_WIDTH = 8.6
TWO_LINES_HEIGHT = 40
CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2

_render = macro_renderer("terminal_sim.report", "shaded_plan.svg")


class Shape(NamedTuple):
    """An area in the drawing's own units, with y downwards."""

    corners: np.ndarray
    label_at: np.ndarray
    room: np.ndarray
    """The width and the height that its label may take."""


def shaded_plan(
    terminal: Terminal,
    shades: Sequence[Shade],
    remarks: Sequence[str],
    legend: Sequence[Shade],
    description: str,
) -> Picture:
    """Return the terminal's plan, given a shade and a remark for each area. The remarks go into its key.

    It is to scale if any area has an outline. Otherwise each is a box near its place, and links join them.
    """
    is_to_scale = any(area.outline for area in terminal.areas)
    shapes, canvas = _to_scale(terminal) if is_to_scale else _as_boxes(terminal)
    drawn = [
        _drawn(number, area, shape, shade)
        for number, (area, shape, shade) in enumerate(zip(terminal.areas, shapes, shades, strict=True), 1)
    ]
    links = [] if is_to_scale else [_link(terminal, link, shapes) for link in terminal.links]
    outer_first = sorted(drawn, key=lambda area: len(terminal.enclosing(area["id"])))
    svg = _render("plan", canvas=canvas.round().tolist(), areas=outer_first, links=links)
    key = [
        ": ".join(filter(None, [area_name(terminal, area.id), remark]))
        for area, remark in zip(terminal.areas, remarks, strict=True)
    ]
    if not is_to_scale:
        description += " The plan is not to scale, and an arrow marks a one-way link."
    address = data_address(svg.encode())
    return Picture(address, description, legend=[shade for shade in legend if shade in shades], key=key)


def _drawn(number: int, area: Area, shape: Shape, shade: Shade) -> dict[str, Any]:
    """Returns what the template needs of an area. Its label is the name where that fits, or else the id."""
    width, height = shape.room
    letters = width / LETTER_WIDTH
    fitting = [name for name in (area.name, area.id) if name and shortened(name, letters) == name]
    label = fitting[0] if fitting else shortened(area.id, letters)
    has_room = height >= TWO_LINES_HEIGHT and (bool(fitting) or letters >= 8)
    x, y = shape.label_at.round(1).tolist()
    return {
        "id": area.id,
        "number": number,
        "label": label if has_room else "",
        "points": _points(shape.corners),
        "x": x,
        "y": y,
        "shade": shade,
    }


def _link(terminal: Terminal, link: Link, shapes: Sequence[Shape]) -> dict[str, Any]:
    """Returns a link's line, with a point in its middle for an arrow."""
    start, end = (shapes[terminal.area_index[area]].label_at for area in (link.start, link.end))
    return {"points": _points(np.array([start, (start + end) / 2, end])), "one_way": link.one_way}


def _points(points: np.ndarray) -> str:
    return " ".join(f"{across:.1f},{down:.1f}" for across, down in points)


def _as_boxes(terminal: Terminal) -> tuple[list[Shape], np.ndarray]:
    boxes = arrange(terminal)
    pairs = zip(boxes.centres, boxes.sizes, strict=True)
    return [Shape(centre + CORNERS * size, centre, size) for centre, size in pairs], boxes.canvas


def _to_scale(terminal: Terminal) -> tuple[list[Shape], np.ndarray]:
    """Returns the outlines. An area without one is a square of its floor space."""
    import shapely  # only outlines need it
    from shapely.ops import polylabel

    outlines = [
        np.array(area.outline) if area.outline else (area.x_m, area.y_m) + CORNERS * np.sqrt(area.floor_m2)
        for area in terminal.areas
    ]
    outlines = [outline * (1, -1) for outline in outlines]
    points = np.concatenate(outlines)
    scale = ((LARGEST_CANVAS - 2 * MARGIN) / np.ptp(points, axis=0)).min()
    canvas = np.array([LARGEST_CANVAS[0], scale * np.ptp(points[:, 1]) + 2 * MARGIN])
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    outlines = [canvas / 2 + scale * (outline - middle) for outline in outlines]
    polygons = [shapely.Polygon(outline) for outline in outlines]

    shapes = []
    for area, outline, polygon in zip(terminal.areas, outlines, polygons, strict=True):
        inner = [own for own, other in zip(polygons, terminal.areas, strict=True) if other.inside == area.id]
        free = polygon.difference(shapely.union_all(inner))
        largest = polygon if free.is_empty else max(shapely.get_parts(free), key=lambda part: part.area)
        point = polylabel(largest, tolerance=1)
        level = shapely.LineString([(0, point.y), (canvas[0], point.y)])
        width = 2 * point.distance(level.difference(largest))
        height = 2 * point.distance(largest.boundary)
        shapes.append(Shape(outline, np.array([point.x, point.y]), np.array([width, height])))
    return shapes, canvas
