"""Adding the polygons of a GeoJSON file to a terminal as areas, and its lines as links."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import shapely

from calibration.errors import InputError, some
from terminal_sim.domain import outlines
from terminal_sim.domain.terminal import MAX_AREAS
from terminal_sim.domain.values import spelling
from terminal_sim.io.terminal.geojson import Feature, GeoJson, Unit
from terminal_sim.report.words import counted
from terminal_sim.workspace.terminal.draft import Draft
from terminal_sim.workspace.terminal.drawing import DrawnArea, drawn_areas, enclosures, in_metres, written
from terminal_sim.workspace.terminal.table_edits import free_name, naming_facilities
from terminal_sim.workspace.terminal.values import TRUE, Values, append, put, rows_of

SMALLEST_AREA_M2 = 1.0
SIMPLIFIED_BY_M = 0.02
NEAR_M = 2.0
"""A line's end that lies in no area belongs to one that is so near."""
LEVEL_KEYS = ("level", "level_id", "floor", "storey", "ordinal")
ONE_WAY_KEYS = ("one_way", "oneway", "one-way", "one way")
AGAINST_THE_LINE = "-1"
"""OpenStreetMap's word for a way that is one-way from its end to its start."""


def add_geojson(draft: Draft, file: GeoJson, unit: Unit, name_key: str) -> str:
    """Adds a file's shapes. A polygon with the name of an area that is there becomes that area's outline."""
    origin = file.origin(unit, draft.floor_plan.origin)
    plan = file.in_metres(origin)
    polygons = [feature for feature in plan.of_type("Polygon") if feature.geometry.area >= SMALLEST_AREA_M2]
    if len(polygons) > MAX_AREAS:
        cause = f"It has {len(polygons):,} polygons, and a terminal can have {MAX_AREAS:,} areas."
        raise InputError(cause, "Export only the rooms that passengers use.")
    if plan.of_type("Polygon") and not polygons:
        raise InputError(f"In {unit}, no polygon has even one square metre.", "Choose another unit.")
    with naming_facilities(draft, ("areas",)):
        features = _add_areas(draft.values, polygons, name_key)
        levels = {position: _level(feature) for position, feature in features.items()}
        _nest(draft.values, levels)
    _leave_out_holes(draft.values, features)
    links, loose = _add_links(draft.values, plan.of_type("LineString"), levels)
    draft.floor_plan = draft.floor_plan.model_copy(update={"origin": origin})

    draft.notices.append(
        f"{file.path.name} gave {counted(len(features), 'area')} and {counted(links, 'link')}."
    )
    left_out = [
        f"{counted(number, noun)}{why}"
        for number, noun, why in (
            (len(plan.of_type("Point")), "point", ""),
            (len(plan.of_type("Polygon")) - len(polygons), "polygon", " of under one square metre"),
            (loose, "line", " without an area of its own at each end"),
        )
        if number
    ]
    if left_out:
        draft.notices.append(f"It also has {some(left_out)}, which were left out.")
    return f"adding {file.path.name}"


def _add_areas(values: Values, polygons: Sequence[Feature], name_key: str) -> dict[int, Feature]:
    """Returns the polygon of each area, by the area's row."""
    rows = rows_of(values, "areas")
    earlier = {
        spelling(row[key]): number for key in ("name", "id") for number, row in enumerate(rows) if key in row
    }
    names = [row.get("id", "") for row in rows]
    features = {}
    for feature in polygons:
        outline = written(feature.geometry.simplify(SIMPLIFIED_BY_M).exterior.coords[:-1])
        wanted = feature.properties.get(name_key) or f"Area {len(names) + 1}"
        position = earlier.get(spelling(wanted))
        if position is None or position in features:
            names.append(free_name(wanted, names))
            position = append(values, ("areas",), {"id": names[-1]})
        for key, value in {"outline": outline, "x_m": None, "y_m": None}.items():
            put(values, ("areas", position, key), value)
        features[position] = feature
    return features


def _level(feature: Feature) -> str:
    return next((feature.properties[key] for key in LEVEL_KEYS if key in feature.properties), "")


def _nest(values: Values, levels: dict[int, str]) -> None:
    """Puts each new area inside the one around it. One that lies above another is not inside it."""
    by_level: defaultdict[str, list[DrawnArea]] = defaultdict(list)
    for area in drawn_areas(values):
        by_level[levels.get(area.position, "")].append(area)
    rows = rows_of(values, "areas")
    for areas in by_level.values():
        for position, outer in enclosures(areas).items():
            if position in levels and "inside" not in rows[position]:
                put(values, ("areas", position, "inside"), outer)


def _leave_out_holes(values: Values, features: dict[int, Feature]) -> None:
    """Gives the floor space of an area with holes, such as a courtyard, unless areas inside it fill them."""
    rows = rows_of(values, "areas")
    for position, feature in features.items():
        if feature.geometry.interiors and "floor_m2" not in rows[position]:
            inner = [
                own.geometry
                for row, own in features.items()
                if rows[row].get("inside") == rows[position]["id"]
            ]
            floor_m2 = shapely.union_all([feature.geometry, *inner]).area
            if shapely.Polygon(feature.geometry.exterior).area - floor_m2 >= SMALLEST_AREA_M2:
                put(values, ("areas", position, "floor_m2"), in_metres(floor_m2))


def _add_links(values: Values, lines: Sequence[Feature], levels: dict[int, str]) -> tuple[int, int]:
    """Returns how many links were added, and how many lines lead from no area to another."""
    areas = [area for area in drawn_areas(values) if area.has_outline and area.id]
    polygons = [area.polygon for area in areas]
    known = {(row.get("from"), row.get("to")) for row in rows_of(values, "links")}

    def area_at(point: Any, level: str) -> DrawnArea | None:
        """Returns the innermost area at a point, on the line's own level if there is one."""
        distances = shapely.distance(shapely.Point(point), polygons).round(outlines.DECIMALS)
        near = [
            (levels.get(area.position, level) != level, distance, polygon.area, area.position, area)
            for area, polygon, distance in zip(areas, polygons, distances, strict=True)
            if distance <= NEAR_M
        ]
        return min(near)[-1] if near else None

    added = loose = 0
    for line in lines:
        direction = next(
            (line.properties[key].casefold() for key in ONE_WAY_KEYS if key in line.properties), ""
        )
        points = list(line.geometry.coords)[:: -1 if direction == AGAINST_THE_LINE else 1]
        start, end = (area_at(point, _level(line)) for point in (points[0], points[-1]))
        is_one_way = direction in (*TRUE, AGAINST_THE_LINE)
        if not start or not end or start is end:
            loose += 1
        elif (start.id, end.id) not in known and (is_one_way or (end.id, start.id) not in known):
            link = {"from": start.id, "to": end.id}
            if "length_m" in line.properties:
                link["length_m"] = line.properties["length_m"]
            elif len(points) > 2:
                link["length_m"] = in_metres(
                    shapely.LineString([start.centre, *points[1:-1], end.centre]).length
                )
            append(values, ("links",), link | ({"one_way": "true"} if is_one_way else {}))
            known.add((start.id, end.id))
            added += 1
    return added, loose
