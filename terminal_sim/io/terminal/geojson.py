"""A floor plan in GeoJSON, as shapes in metres."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import shapely
from shapely.errors import ShapelyError
from shapely.geometry import shape

from calibration.errors import InputError, Place
from terminal_sim.io.files import read_text

type Unit = Literal["degrees", "web mercator", "metres", "feet", "centimetres", "millimetres"]

METRES_IN = {"metres": 1.0, "feet": 0.3048, "centimetres": 0.01, "millimetres": 0.001}
EQUATOR_RADIUS_M = 6_378_137.0
ECCENTRICITY_SQUARED = 0.00669437999014
"""Both are those of WGS 84."""
LARGEST_PLAN_M = 20_000
LARGEST_PLAN_DEGREES = 0.2

_SYSTEMS: dict[Unit, str] = {
    "web mercator": r"3857|900913|102100",
    # UTM on three datums, Australia's grids, and those of some European countries and of New Zealand.
    "metres": r"32[67][0-5]\d|258[23]\d|269[01]\d|283[45]\d|785\d"
    r"|27700|2056|21781|2154|28992|31370|3812|3006|3067|2193",
}
"""The EPSG codes of the coordinate systems that are known by their name."""
_NOT_A_SPACE = re.compile(r"\S")
_NAME_KEYS = ("name", "label", "title", "nom", "naam", "nombre", "nome", "bezeichnung", "ref", "id")


class Origin(NamedTuple):
    """The point of a file's coordinates that is (0, 0) on the plan."""

    unit: Unit
    x: float
    y: float


class Feature(NamedTuple):
    geometry: Any
    """One polygon, line or point."""
    properties: dict[str, str]
    """Their keys are in lower case."""


@dataclass(frozen=True)
class GeoJson:
    path: Path
    features: list[Feature]
    unit: Unit | None
    """It is None if neither the file nor its numbers settle it."""

    def of_type(self, name: str) -> list[Feature]:
        return [feature for feature in self.features if feature.geometry.geom_type == name]

    @property
    def bounds(self) -> list[float]:
        shapes = self.of_type("Polygon") or self.features
        return shapely.total_bounds([feature.geometry for feature in shapes]).tolist()

    @property
    def polygon_keys(self) -> list[str]:
        """The properties that its polygons have, with the likeliest to hold their names first."""
        keys = dict.fromkeys(key for feature in self.of_type("Polygon") for key in feature.properties)
        return [*(key for key in _NAME_KEYS if key in keys), *(key for key in keys if key not in _NAME_KEYS)]

    def example_of(self, key: str) -> str:
        return next(own.properties[key] for own in self.of_type("Polygon") if key in own.properties)

    def origin(self, unit: Unit, earlier: Origin | None) -> Origin:
        """Returns an earlier file's origin if this one lies near it, or else its own lower left corner."""
        west, south, east, north = self.bounds
        if unit == "degrees" and (max(abs(west), abs(east)) > 360 or max(abs(south), abs(north)) > 90):
            remedy = "Choose another unit, or export it with the longitude before the latitude."
            raise InputError("these are not longitudes and latitudes.", remedy, Place(self.path))
        own = Origin(unit, west, south)
        candidates = [earlier, Origin(unit, 0, 0) if unit in METRES_IN else None, own]
        corners = np.array([[west, south], [east, north]])
        for origin in candidates:
            if origin and origin.unit == unit and np.abs(_projected(corners, origin)).max() < LARGEST_PLAN_M:
                return origin
        cause = f"in {unit}, the plan would be over {LARGEST_PLAN_M // 1000} km wide."
        raise InputError(cause, "Choose another unit, or export only the terminal.", Place(self.path))

    def in_metres(self, origin: Origin) -> "GeoJson":
        features = [
            Feature(shapely.transform(geometry, lambda points: _projected(points, origin)), properties)
            for geometry, properties in self.features
        ]
        return GeoJson(self.path, features, "metres")


def read_geojson(path: Path) -> GeoJson:
    return parse_geojson(read_text(path), path)


def parse_geojson(text: str, path: Path) -> GeoJson:
    """Reads a collection of features, a single one, a bare geometry, or one of these on each line."""
    documents = list(_documents(text, path))
    try:
        features = [feature for document in documents for feature in _features(document, {})]
    except (ShapelyError, AttributeError, LookupError, TypeError, ValueError, RecursionError):
        remedy = "Export it again as GeoJSON, with a polygon for each area."
        raise InputError("this is not GeoJSON that can be read.", remedy, Place(path)) from None
    if all(feature.geometry.geom_type == "Point" for feature in features):
        remedy = "Export the areas as polygons, and the links as lines."
        raise InputError("it has neither polygons nor lines.", remedy, Place(path))
    without_unit = GeoJson(path, features, None)
    return GeoJson(path, features, _unit(documents[0], without_unit.bounds))


def _documents(text: str, path: Path) -> Iterator[Any]:
    text = text.replace("\x1e", " ")  # which separates the texts of a sequence
    end = 0
    while start := _NOT_A_SPACE.search(text, end):
        try:
            document, end = json.JSONDecoder().raw_decode(text, start.start())
        except (json.JSONDecodeError, RecursionError) as error:
            place = Place(path, line=getattr(error, "lineno", None))
            raise InputError("this is not valid JSON.", "Export it again as GeoJSON.", place) from None
        yield document


def _features(document: Any, properties: dict[str, str]) -> Iterator[Feature]:
    if isinstance(document, list):
        for part in document:
            yield from _features(part, properties)
    elif "features" in document or "geometries" in document:
        yield from _features(document.get("features") or document.get("geometries") or [], properties)
    elif "geometry" in document:
        given = {"id": document.get("id")} | (document.get("properties") or {})
        own = {key.strip().casefold(): text for key, value in given.items() if (text := _as_text(value))}
        yield from _features(document["geometry"] or [], own)
    else:
        geometry = shapely.force_2d(shape(document))
        if not np.isfinite(shapely.get_coordinates(geometry)).all():
            raise ValueError
        for part in shapely.get_parts(geometry):
            yield from (Feature(simple, properties) for simple in _simple_shapes(part))


def _simple_shapes(geometry: Any) -> list[Any]:
    if geometry.geom_type == "LineString" and geometry.is_closed and len(geometry.coords) > 3:
        geometry = shapely.Polygon(geometry)  # as a CAD program writes a room
    if geometry.geom_type != "Polygon":
        return [] if geometry.is_empty else [geometry]
    parts = shapely.get_parts(shapely.get_parts(shapely.make_valid(geometry)))
    return [part for part in parts if part.geom_type == "Polygon" and not part.is_empty]


def _as_text(value: Any) -> str:
    if isinstance(value, dict):  # a name in several languages
        value = value.get("en") or next(iter(value.values()), None)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = "" if value is None else str(value)
    return " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())


def _unit(document: Any, bounds: list[float]) -> Unit | None:
    west, south, east, north = bounds
    is_on_the_globe = max(abs(west), abs(east)) <= 360 and max(abs(south), abs(north)) <= 90
    if is_on_the_globe and max(east - west, north - south) < LARGEST_PLAN_DEGREES:
        return "degrees"
    system = json.dumps(document.get("crs")) if isinstance(document, dict) else ""
    return next((unit for unit, codes in _SYSTEMS.items() if re.search(rf"\b({codes})\b", system)), None)


def _projected(points: np.ndarray, origin: Origin) -> np.ndarray:
    """Returns metres east and north of an origin. Over an airport, the earth is as good as flat."""
    offsets = points - (origin.x, origin.y)
    if origin.unit in METRES_IN:
        return offsets * METRES_IN[origin.unit]
    if origin.unit == "degrees":
        latitude = math.radians(origin.y)
        angles = np.radians(offsets)
    else:
        latitude = math.atan(math.sinh(min(abs(origin.y) / EQUATOR_RADIUS_M, math.pi)))
        angles = offsets / EQUATOR_RADIUS_M * (1, math.cos(latitude))
    flattening = 1 - ECCENTRICITY_SQUARED * math.sin(latitude) ** 2
    parallel_radius_m = EQUATOR_RADIUS_M * math.cos(latitude) / math.sqrt(flattening)
    meridian_radius_m = EQUATOR_RADIUS_M * (1 - ECCENTRICITY_SQUARED) / flattening**1.5
    return angles * (parallel_radius_m, meridian_radius_m)
