"""Floor plans as GIS and CAD programs export them."""

import json

import pytest

import terminal_sim as ts
from terminal_sim.io.terminal.geojson import read_geojson

# At 60° north, a degree is 55,800 m to the east and 111,412 m to the north on WGS 84.
DEGREES = [[25, 60], [25.002, 60], [25.002, 60.001], [25, 60.001], [25, 60]]
SIDES_M = (111.6, 111.412)


def hall(ring=DEGREES, kind="Polygon", **properties):
    coordinates = {"Polygon": [ring], "MultiPolygon": [[ring]], "LineString": ring}[kind]
    geometry = {"type": kind, "coordinates": coordinates}
    return {"type": "Feature", "properties": properties or {"name": "Départs"}, "geometry": geometry}


def collection(*features, crs=None):
    named = {"crs": {"type": "name", "properties": {"name": f"urn:ogc:def:crs:EPSG::{crs}"}}} if crs else {}
    return json.dumps({"type": "FeatureCollection", **named, "features": features}, ensure_ascii=False)


def box(x, y, width, height):
    return [[x, y], [x + width, y], [x + width, y + height], [x, y + height], [x, y]]


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "plan.geojson").write_text(text, encoding=encoding)
    return read_geojson(tmp_path / "plan.geojson")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (collection(hall()), "utf-8"),
        (collection(hall()), "utf-8-sig"),
        (collection(hall()), "utf-16"),
        (collection(hall()), "cp1252"),
        (json.dumps(hall()), "utf-8"),
        (f"\x1e{json.dumps(hall())}\n\x1e{json.dumps(hall() | {'geometry': None})}\n", "utf-8"),
        (collection(hall(DEGREES[:-1])), "utf-8"),
        (collection(hall([[*point, 12] for point in DEGREES[::-1]])), "utf-8"),
        (collection(hall(kind="MultiPolygon", fid=1, Name=" Départs ")), "utf-8"),
        (collection(hall(kind="LineString", name={"fr": "Départs"})), "utf-8"),
        (collection(hall(box(389_000, 6_653_000, *SIDES_M)), crs=32635), "utf-8"),
        (collection(hall(box(2_782_987.27, 8_399_737.89, 222.639, 222.642)), crs=3857), "utf-8"),
    ],
)
def test_a_hall_has_its_name_and_its_size_however_it_is_exported(tmp_path, text, encoding):
    file = read(tmp_path, text, encoding)
    ((polygon, properties),) = file.in_metres(file.origin(file.unit, None)).features
    assert properties[file.polygon_keys[0]] == "Départs"
    assert polygon.bounds == pytest.approx((0, 0, *SIDES_M), abs=0.01)


@pytest.mark.parametrize(
    "text", [collection(hall(box(0, 0, 60, 20))), collection(hall(box(1e6, 2e5, 60, 20)), crs=2263)]
)
def test_a_unit_that_the_file_leaves_open_is_not_guessed(tmp_path, text):
    file = read(tmp_path, text)
    assert file.unit is None
    assert file.in_metres(file.origin("feet", None)).features[0].geometry.area == pytest.approx(
        1200 * 0.3048**2
    )
    with pytest.raises(ts.InputError, match="Choose another unit"):
        file.origin("degrees", None)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"type": "FeatureCollection",\n "features": [', "line 2: this is not valid JSON"),
        ('{"type": "Topology", "objects": {}}', "not GeoJSON"),
        ('{"features": [{"geometry": {"rings": [[[0, 0], [1, 1], [1, 0]]]}}]}', "not GeoJSON"),
        ('{"type": "Point", "coordinates": [1, 2]}', "neither polygons nor lines"),
        ("", "neither polygons nor lines"),
    ],
)
def test_a_file_without_a_plan_is_refused(tmp_path, text, words):
    with pytest.raises(ts.InputError, match=words):
        read(tmp_path, text)
