"""The edits that are made on the plan. Each returns the words for its step."""

from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import isfinite, sqrt

from pydantic import TypeAdapter, ValidationError
from shapely import Polygon

from calibration.errors import InputError
from terminal_sim.domain import outlines
from terminal_sim.domain.outlines import Point
from terminal_sim.workspace.terminal.draft import Draft
from terminal_sim.workspace.terminal.floor_plan import Picture, factor_between
from terminal_sim.workspace.terminal.table_edits import free_name, naming_facilities
from terminal_sim.workspace.terminal.values import TRUE, Values, append, put, rows_of, value_at

SHARE_WITHIN = 0.9
"""An area is taken to be inside another if so much of its floor lies there, since few draw exactly."""
USUAL_FLOOR_M2 = 100.0

_OUTLINE: TypeAdapter[tuple[Point, ...]] = TypeAdapter(outlines.Outline)


@dataclass(frozen=True)
class DrawnArea:
    position: int
    """Its row among the areas."""
    id: str
    corners: tuple[Point, ...]
    """Those of its outline or, if it has none, of a square with its floor space."""
    centre: Point
    has_outline: bool

    @property
    def polygon(self) -> Polygon:
        return Polygon(self.corners)


def drawn_areas(values: Values) -> list[DrawnArea]:
    """Returns the areas that have a place on the plan."""
    drawn = []
    for position, row in enumerate(rows_of(values, "areas")):
        x_m, y_m, floor_m2 = (number_in(row, key) for key in ("x_m", "y_m", "floor_m2"))
        try:
            corners = _OUTLINE.validate_python(value_at(values, ("areas", position, "outline")))
        except ValidationError:
            if x_m is not None and y_m is not None:
                square = square_around((x_m, y_m), floor_m2 if floor_m2 and floor_m2 > 0 else USUAL_FLOOR_M2)
                drawn.append(DrawnArea(position, row.get("id", ""), square, (x_m, y_m), has_outline=False))
            continue
        middle = outlines.centre(corners)
        centre = (middle[0] if x_m is None else x_m, middle[1] if y_m is None else y_m)
        drawn.append(DrawnArea(position, row.get("id", ""), corners, centre, has_outline=True))
    return drawn


def number_in(row: dict[str, str], key: str) -> float | None:
    with suppress(KeyError, ValueError):
        return float(row[key]) if isfinite(float(row[key])) else None
    return None


def square_around(centre: Point, floor_m2: float) -> tuple[Point, ...]:
    half = sqrt(floor_m2) / 2
    return tuple(
        (centre[0] + x * half, centre[1] + y * half) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))
    )


def in_metres(number: float) -> str:
    return f"{round(number, outlines.DECIMALS) + 0.0:.12g}"


def written(corners: Iterable[Sequence[float]]) -> list[list[str]]:
    """Returns an outline as the file gives it, or refuses one that encloses no floor."""
    outline = [[in_metres(x), in_metres(y)] for x, y in corners]
    try:
        _OUTLINE.validate_python(outline)
    except ValidationError as invalid:
        cause = getattr(invalid.errors()[0].get("ctx", {}).get("error"), "cause", "it is too large.")
        raise InputError(f"This cannot be drawn: {cause}") from None
    return outline


def draw_area(draft: Draft, corners: Sequence[Point]) -> str:
    taken = [row.get("id", "") for row in rows_of(draft.values, "areas")]
    name = free_name(f"Area {len(taken) + 1}", taken)
    before = enclosures(drawn_areas(draft.values))
    with naming_facilities(draft, ("areas",)):
        position = append(draft.values, ("areas",), {"id": name, "outline": written(corners)})
        _follow_enclosure(draft.values, before, position)
    return f"drawing {name}"


def reshape_area(draft: Draft, position: int, corners: Sequence[Point]) -> str:
    """Gives an area another outline, or its first. Its centre then follows from that."""
    before = enclosures(drawn_areas(draft.values))
    row = rows_of(draft.values, "areas")[position]
    with naming_facilities(draft, ("areas",)):
        put(draft.values, ("areas", position, "outline"), written(corners))
        for key in ("x_m", "y_m"):
            put(draft.values, ("areas", position, key), None)
        _follow_enclosure(draft.values, before, position)
    if "floor_m2" in row:
        draft.notices.append(
            f"Its floor space stays at the {row['floor_m2']} m² that you gave. The outline encloses "
            f"{Polygon(corners).area:,.0f} m²: clear “Floor space” to use that."
        )
    _note_given_lengths(draft, row.get("id"))
    return f"reshaping {row.get('id', 'an area')}"


def add_corner(draft: Draft, position: int) -> str:
    """Adds a corner between an outline's last and its first. An area without one gets a square."""
    location = ("areas", position, "outline")
    area = next((area for area in drawn_areas(draft.values) if area.position == position), None)
    if not value_at(draft.values, location):
        return reshape_area(draft, position, area.corners if area else square_around((0, 0), USUAL_FLOOR_M2))
    first, last = (area.corners[0], area.corners[-1]) if area else ((0, 0), (0, 0))
    append(draft.values, location, [in_metres((first[axis] + last[axis]) / 2) for axis in (0, 1)])
    return "adding a corner"


def move_area(draft: Draft, position: int, by: Point) -> str:
    """Moves an area, and those inside it."""
    rows = rows_of(draft.values, "areas")
    moved = {position}
    while inner := _inside(rows, {rows[own].get("id") for own in moved}) - moved:
        moved |= inner
    before = enclosures(drawn_areas(draft.values))
    with naming_facilities(draft, ("areas",)):
        _transform(draft.values, moved, lambda point: (point[0] + by[0], point[1] + by[1]))
        _follow_enclosure(draft.values, before, position)
    _note_given_lengths(draft, rows[position].get("id"))
    return f"moving {rows[position].get('id', 'an area')}"


def draw_link(draft: Draft, start: str, end: str, *, one_way: bool) -> str:
    """Adds a link. If the two areas have one already, that gets the new direction."""
    if start == end or not (start and end):
        raise InputError("A link needs two different areas that have names.")
    direction = {"one_way": "true"} if one_way else {}
    for position, row in enumerate(rows_of(draft.values, "links")):
        ends = (row.get("from"), row.get("to"))
        is_way_back = ends == (end, start) and one_way and row.get("one_way", "").casefold() in TRUE
        if set(ends) == {start, end} and not is_way_back:
            for key, value in {"from": start, "to": end, "one_way": direction.get("one_way")}.items():
                put(draft.values, ("links", position, key), value)
            break
    else:
        append(draft.values, ("links",), {"from": start, "to": end} | direction)
    return f"the link from {start} to {end}"


def scale_picture(draft: Draft, ends: Sequence[Point], length_m: float, *, with_areas: bool) -> str:
    """Scales the picture so that two of its points lie a known length apart, and perhaps the drawing too."""
    start, end = ends
    factor = factor_between(start, end, length_m)
    set_picture(draft, _picture(draft).scaled(start, factor))
    if with_areas:
        _transform(
            draft.values,
            range(len(rows_of(draft.values, "areas"))),
            lambda point: (
                start[0] + factor * (point[0] - start[0]),
                start[1] + factor * (point[1] - start[1]),
            ),
        )
    return "scaling the picture"


def move_picture(draft: Draft, by: Point) -> str:
    set_picture(draft, _picture(draft).moved(by))
    return "moving the picture"


def remove_picture(draft: Draft) -> str:
    set_picture(draft, None)
    return "taking the picture away"


def set_picture(draft: Draft, picture: Picture | None) -> None:
    draft.floor_plan = draft.floor_plan.model_copy(update={"picture": picture})


def enclosures(areas: Sequence[DrawnArea]) -> dict[int, str]:
    """Returns for each area that lies within others the smallest of those."""
    polygons = sorted(
        ((area.polygon, area) for area in areas if area.has_outline), key=lambda own: own[0].area
    )
    found = {}
    for number, (inner, area) in enumerate(polygons):
        for outer, other in polygons[number + 1 :]:
            is_larger = outer.area > inner.area and other.id
            if is_larger and outer.intersects(inner) and (outer & inner).area >= SHARE_WITHIN * inner.area:
                found[area.position] = other.id
                break
    return found


def _follow_enclosure(values: Values, before: dict[int, str], edited: int) -> None:
    """Sets `inside` where an edit put an area in another or out of it, unless the user chose otherwise."""
    rows = rows_of(values, "areas")
    after = enclosures(drawn_areas(values))
    for position, row in enumerate(rows):
        old, new = before.get(position), after.get(position)
        is_concerned = position == edited or rows[edited].get("id") in (old, new)
        if is_concerned and old != new and row.get("inside") == old:
            put(values, ("areas", position, "inside"), new)


def _note_given_lengths(draft: Draft, area: str | None) -> None:
    links = rows_of(draft.values, "links")
    if any("length_m" in row and area in (row.get("from"), row.get("to")) for row in links):
        draft.notices.append("Its links keep the lengths that were given. Clear one to have it measured.")


def _inside(rows: list[dict[str, str]], names: Collection[str | None]) -> set[int]:
    return {position for position, row in enumerate(rows) if row.get("inside") and row["inside"] in names}


def _transform(values: Values, positions: Collection[int], moved: Callable[[Point], Point]) -> None:
    rows = rows_of(values, "areas")
    for area in drawn_areas(values):
        if area.position not in positions:
            continue
        if area.has_outline:
            put(values, ("areas", area.position, "outline"), written(map(moved, area.corners)))
        for key, number in zip(("x_m", "y_m"), moved(area.centre), strict=True):
            if key in rows[area.position]:
                put(values, ("areas", area.position, key), in_metres(number))


def _picture(draft: Draft) -> Picture:
    if not draft.floor_plan.picture:
        raise InputError("There is no picture under the drawing.")
    return draft.floor_plan.picture
