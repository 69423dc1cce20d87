"""An area's outline on the plan, and the measures that follow from it.

Only a terminal that has outlines imports shapely.
"""

from typing import TYPE_CHECKING, Annotated

from pydantic import AfterValidator, Field

from calibration.errors import InputError

if TYPE_CHECKING:
    from shapely import Polygon

type Point = tuple[float, float]

MAX_CORNERS = 2_000
SMALLEST_FLOOR_M2 = 0.1
LARGEST_FLOOR_M2 = 1e7
SHORTEST_LINK_M = 1.0
"""The length of a link between two areas that have the same centre, such as a hall and an island in it."""
DECIMALS = 2
"""Measures are rounded, so that they are the same on every processor."""


def polygon_of(outline: tuple[Point, ...]) -> "Polygon":
    from shapely import Polygon

    return Polygon(outline)


def floor_m2(outline: tuple[Point, ...]) -> float:
    """Returns all the floor within an outline. Like an area's count, it includes the areas inside it."""
    return round(polygon_of(outline).area, DECIMALS)


def centre(outline: tuple[Point, ...]) -> Point:
    """Returns the centre of gravity or, where that is off the floor as in an L, a point that is on it."""
    polygon = polygon_of(outline)
    point = polygon.centroid if polygon.contains(polygon.centroid) else polygon.representative_point()
    return round(point.x, DECIMALS), round(point.y, DECIMALS)


def _encloses_a_floor(outline: tuple[Point, ...]) -> tuple[Point, ...]:
    if len(set(outline)) < 3:
        raise InputError("an outline needs at least three corners.", "Give each as its x and y in metres.")
    polygon = polygon_of(outline)
    if polygon.convex_hull.area < SMALLEST_FLOOR_M2:
        raise InputError("the outline encloses no floor.", "Give its corners in metres, and not on one line.")
    if not polygon.is_valid:
        raise InputError("the outline crosses itself.", "Put its corners in their order along the walls.")
    if not SMALLEST_FLOOR_M2 <= polygon.area <= LARGEST_FLOOR_M2:
        raise InputError(f"the outline encloses {polygon.area:,.2f} m².", "Give its corners in metres.")
    return outline[:-1] if outline[0] == outline[-1] else outline


Coordinate = Annotated[float, Field(ge=-1e8, le=1e8)]

Outline = Annotated[
    tuple[tuple[Coordinate, Coordinate], ...],
    Field(max_length=MAX_CORNERS),
    AfterValidator(_encloses_a_floor),
]
"""The corners of an area as (x_m, y_m), in their order along its walls."""
