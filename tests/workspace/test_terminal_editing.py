"""Editing a terminal file as the page does, without a browser."""

import io
import json
from pathlib import Path

import pytest
import yaml
from builders import FLIGHTS
from PIL import Image

import terminal_sim as ts
from terminal_sim.io.bundled import BUNDLED
from terminal_sim.io.terminal.geojson import parse_geojson
from terminal_sim.workspace.terminal import sources
from terminal_sim.workspace.terminal.editor import Editor, Request
from terminal_sim.workspace.terminal.importing import add_geojson
from terminal_sim.workspace.terminal.sections import SECTIONS
from terminal_sim.workspace.terminal.shapes import terminal_shape
from terminal_sim.workspace.terminal.sources import start_blank
from terminal_sim.workspace.workspace import Workspace

VALMONT = Path(__file__).parents[2] / "examples/valmont/terminal.yaml"


class Tab:
    def __init__(self, folder, section="plan"):
        self.workspace = Workspace(folder)
        self.editor = Editor(self.workspace, section)
        self.view = self.editor.view()

    def ask(self, action, *location, **more):
        self.editor.answer(Request(action=action, location=location, seen=self.view["number"], **more))
        self.view = self.editor.view()
        return self.view["refusal"]

    def do(self, action, *location, **more):
        assert self.ask(action, *location, **more) == ""

    def enter(self, *location_and_entry):
        self.do("enter", *location_and_entry[:-1], entry=location_and_entry[-1])

    def replace(self, edit, **arguments):
        self.editor.replace(lambda draft: edit(draft, **arguments))
        self.view = self.editor.view()

    @property
    def text(self):
        return self.workspace.terminal_file.read_text(encoding="utf-8")

    @property
    def problems(self):
        return [f"{own['place']}: {own['words']}" for own in self.view["problems"]]


@pytest.fixture
def regional(tmp_path):
    return Tab(ts.init(tmp_path / "study", example="regional"))


@pytest.fixture
def blank(tmp_path):
    start_blank(tmp_path, "Drawn", "Europe/Zurich")
    return Tab(tmp_path)


@pytest.fixture
def minimal(blank):
    blank.replace(sources.use_template, name="minimal")
    return blank


def rectangle(left, bottom, right, top):
    return [(left, bottom), (right, bottom), (right, top), (left, top)]


def test_every_key_of_the_schema_has_a_label_of_its_own():
    def unlabelled(shape):
        found = [key for key, own in shape.fields.items() if own.label == key]
        return found + [key for own in (*shape.fields.values(), shape.item) if own for key in unlabelled(own)]

    assert unlabelled(terminal_shape()) == []


@pytest.mark.parametrize("path", [VALMONT, *sorted(BUNDLED.glob("*/terminal.yaml"))])
def test_a_finished_terminal_has_nothing_to_do_and_looking_at_it_writes_nothing(tmp_path, path):
    (tmp_path / "terminal.yaml").write_bytes(path.read_bytes())
    for section in SECTIONS:
        assert json.loads(json.dumps(Tab(tmp_path, section).view))["problems"] == []
    assert [own.name for own in tmp_path.iterdir()] == ["terminal.yaml"]


@pytest.mark.parametrize(
    ("edit", "old", "new"),
    [
        (("facilities", 7, "servers", "9"), "servers: 10, service_s: 20", "servers: 9, service_s: 20"),
        (("facilities", 7, "staff", ""), "10, service_s: 20, staff: 5}", "10, service_s: 20}"),
        (
            ("facilities", 10, "rejects", "7,5"),
            "rejects: 5%}\n  - {id: Booths in",
            "rejects: 7.5%}\n  - {id: Booths in",
        ),
        (
            ("areas", 0, "name", "no"),
            "-80, y_m: 0, region: landside}",
            "-80, y_m: 0, region: landside, name: no}",
        ),
        (("traits", "nationality", "EU", "share", "all", "60"), "EU: 55%", "EU: 60%"),
        (("traits", "cabin", "business", "share", "Schengen", "8%"), "Schengen: 9%", "Schengen: 8%"),
        (
            ("sectors", 1, "international", "false"),
            "non-Schengen]\n",
            "{id: non-Schengen, international: false}]\n",
        ),
    ],
)
def test_one_edit_changes_one_line_of_a_file_that_was_written_by_hand(tmp_path, edit, old, new):
    (tmp_path / "terminal.yaml").write_bytes(VALMONT.read_bytes())
    tab = Tab(tmp_path)
    tab.enter(*edit)
    assert tab.text == VALMONT.read_text().replace(old, new) != VALMONT.read_text()
    assert tab.problems == []


def test_a_default_that_is_edited_keeps_its_other_parts(minimal):
    minimal.enter("demand", "show_up_international", "spread", "0.2")
    minimal.do("exclude", "stages", 1, "stops", entry="shop")
    minimal.enter("sectors", 1, "id", "abroad")
    terminal = minimal.workspace.terminal()
    assert terminal.demand.show_up_international.median_min == 120
    assert terminal.stages[1].stops == ("food", "restroom")
    assert [(own.id, own.international) for own in terminal.sectors] == [
        ("domestic", False),
        ("abroad", True),
    ]


def test_all_problems_are_listed_at_once_and_no_old_number_stays_in_force(minimal):
    minimal.enter("facilities", 0, "servers", "")
    minimal.enter("facilities", 1, "servers", "four")
    minimal.enter("areas", 0, "floor_m2", "1.500")
    minimal.enter("passenger_types", 0, "share", "150")
    minimal.do("add", "links")
    assert minimal.problems == [
        "Areas > Hall > Floor space (m²): '1,500' can be read in two ways. "
        "Write 1500, or 1,5000 for decimals.",
        "Links > link 4 > From: Fill this in.",
        "Links > link 4 > To: Fill this in.",
        "Facilities > Check-in > Desks, lanes or seats: Fill this in.",
        "Facilities > Security > Desks, lanes or seats: 'four' is not a whole number. "
        "Write it with digits alone, like 12.",
        "Passenger types > with a bag > Share (%): This must be at most 100%.",
    ]
    with pytest.raises(ts.InputError):
        minimal.workspace.terminal()


def test_a_fault_of_the_whole_is_worded_with_the_labels_of_the_page(minimal):
    minimal.enter("passenger_types", 0, "share", "40")
    assert minimal.problems == [
        "Passenger types: The shares add up to 90% on domestic flights. Make it 100%."
    ]
    minimal.do("undo")
    minimal.enter("boarding", "opens_min", "5")
    assert "Make “Gate opens (min before departure)” the larger number" in minimal.problems[0]
    minimal.do("undo")
    minimal.enter("links", 2, "one_way", "false")
    assert minimal.problems == [
        "Areas > Security: No one-way link leads on from the checkpoint 'Security'. Add one."
    ]


def test_new_names_are_followed_through_the_terminal_and_its_scenarios(regional):
    folder = regional.workspace.folder
    before = {path: path.read_bytes() for path in folder.rglob("*.yaml")}
    regional.enter("areas", 4, "id", "Main search")
    regional.enter("areas", 10, "id", "Pier A")
    regional.enter("stages", 2, "id", "screening")
    regional.enter("sectors", 1, "id", "abroad")
    regional.do("rename", "traits", "mobility", "assisted", entry="escorted")
    regional.enter("facilities", 11, "id", "Coaches")
    assert regional.problems == []
    for words in (
        "{from: Main search, to: Lounge",
        "A: [Pier A]",
        "{id: screening, process: security}",
        "only_for: from abroad}",
        "{domestic: 58%, abroad: 15%}",
        "only_for: citizen and not escorted",
        "use: Coaches",
    ):
        assert words in regional.text
    works = (folder / "scenarios/works.yaml").read_text()
    assert "close_link: [Lounge, Pier A]" in works and "service: security" in works  # which is the kind
    assert "Main search" in (folder / "scenarios/two-lanes-down.yaml").read_text()
    assert (
        regional.ask("enter", "areas", 1, "id", entry="hall") == "The name 'hall' is taken. Choose another."
    )
    for _ in range(6):
        regional.do("undo")
    assert {path: path.read_bytes() for path in before} == before


def test_a_second_facility_in_an_area_leaves_the_zones_as_they_were(regional):
    regional.do("add", "facilities", start={"area": "Gates A"})
    regional.enter("facilities", 19, "kind", "shop")
    regional.enter("facilities", 19, "servers", "20")
    terminal = regional.workspace.terminal()
    assert [own.kind for own in terminal.facilities_named(terminal.zones["A"][0])] == ["gate"]
    assert regional.problems == []


def test_undo_outlives_the_server_and_an_edit_by_hand_is_never_lost(minimal):
    folder, first = minimal.workspace.folder, minimal.text
    minimal.enter("facilities", 1, "servers", "5")
    by_hand = minimal.text + "# Checked on site.\n"
    minimal.workspace.terminal_file.write_text(by_hand)
    assert "had just changed" in minimal.ask("enter", "facilities", 1, "servers", entry="6")
    assert minimal.text == by_hand

    tab = Tab(folder)
    assert tab.view["undo"] == "the edit that was made outside this page"
    tab.do("undo")
    tab.do("undo")
    assert tab.text == first
    Tab(folder).do("redo")
    assert "had just changed" in tab.ask("undo")
    assert "security, servers: 5" in tab.text
    tab.enter("name", "Other")
    assert (folder / "removed/terminal.yaml").read_text() == by_hand


def test_a_second_click_on_remove_does_not_take_the_next_row(minimal):
    for _ in range(2):
        minimal.editor.answer(Request(action="remove", location=("links", 0), seen=minimal.view["number"]))
    assert len(yaml.safe_load(minimal.text)["links"]) == 2


def test_a_file_that_cannot_be_read_is_not_overwritten_and_can_be_undone(minimal):
    good = minimal.text
    minimal.workspace.terminal_file.write_text("areas: [\n")
    tab = Tab(minimal.workspace.folder)
    assert "line 2" in tab.view["unreadable"] and "line 2" in tab.ask("draw", points=rectangle(0, 0, 9, 9))
    tab.do("undo")
    assert tab.text == good


def test_measures_and_nesting_follow_the_drawing_and_stay_out_of_the_file(minimal):
    minimal.do("move", "areas", 0, points=[(-10, 0)])
    minimal.do("reshape", "areas", 3, points=rectangle(32, 30, 100, 78))
    terminal = minimal.workspace.terminal()
    assert (terminal.areas[2].x_m, terminal.areas[2].inside) == (36, "Hall")
    assert (terminal.areas[3].floor_m2, terminal.links[2].length_m) == (68 * 48, round(30 * 2**0.5, 2))
    assert not any(key in minimal.text for key in ("floor_m2", "x_m", "length_m"))
    minimal.do("move", "areas", 1, points=[(50, 40)])
    assert minimal.workspace.terminal().areas[1].inside == "Gates"
    assert "crosses itself" in minimal.ask("draw", points=[(0, 0), (9, 9), (9, 0), (0, 9)])


def test_suggested_journeys_make_a_terminal_with_arrivals_that_runs(blank):
    kinds = {"Hall": None, "Lanes": "security", "Pier": "gate", "Border": "immigration", "Out": "exit"}
    for number, (name, kind) in enumerate(kinds.items()):
        blank.do("draw", points=rectangle(40 * number, 0, 40 * number + 40, 30))
        blank.enter("areas", number, "id", name)
        if kind:
            blank.do("add", "facilities", start={"area": name, "kind": kind, "servers": "4"})
    blank.do("link", ends=("Hall", "Lanes"))
    for ends in (("Lanes", "Pier"), ("Pier", "Border"), ("Border", "Out"), ("Pier", "Out")):
        blank.do("one_way", ends=ends)
    blank.do("suggest")
    assert blank.problems == []
    (blank.workspace.folder / "flights.csv").write_text(FLIGHTS)
    assert set(ts.run(blank.workspace.study()).visits().facility) == {"Lanes", "Pier"}
    assert [own.entrances for own in blank.workspace.terminal().passenger_types] == [("Hall",), ("Pier",)]


def test_an_upload_takes_the_examples_flights_away_with_its_terminal_and_undo_brings_them_back(regional):
    folder = regional.workspace.folder
    before = {path: path.read_bytes() for path in folder.rglob("*.*")}
    regional.replace(sources.use_file, name="mine.yaml", content=VALMONT.read_bytes())
    assert (regional.text, regional.problems) == (VALMONT.read_text(), [])
    assert not (folder / "flights.csv").exists() and not (folder / "scenarios/works.yaml").exists()
    regional.do("undo")
    assert {path: path.read_bytes() for path in before} == before
    with pytest.raises(ts.InputError, match="not a terminal file"):
        regional.replace(sources.use_file, name="flights.csv", content=FLIGHTS.encode())


def test_a_picture_is_scaled_by_a_known_length(minimal):
    picture = io.BytesIO()
    Image.new("L", (400, 100)).save(picture, "PNG")
    minimal.replace(sources.use_picture, name="plan.html", content=picture.getvalue())
    assert "no scale" in minimal.problems[0]
    minimal.do("scale_all", points=[(0, 0), (30, 40)], entry="100")
    scaled = minimal.view["picture"]
    assert (scaled["path"], scaled["width_m"], scaled["height_m"]) == ("uploads/plan.png", 120, 30)
    assert (minimal.workspace.terminal().areas[0].floor_m2, minimal.problems) == (4 * 1800, [])
    with pytest.raises(ts.InputError, match="PNG or JPEG"):
        minimal.replace(sources.use_picture, name="plan.pdf", content=b"%PDF-1.7")


def feature(kind, coordinates, **properties):
    return {
        "type": "Feature",
        "properties": properties,
        "geometry": {"type": kind, "coordinates": coordinates},
    }


def ring(*sides):
    return [*rectangle(*sides), rectangle(*sides)[0]]


def add(tab, features, unit="metres"):
    file = parse_geojson(
        json.dumps({"type": "FeatureCollection", "features": features}), Path("plan.geojson")
    )
    tab.replace(add_geojson, file=file, unit=file.unit or unit, name_key=next(iter(file.polygon_keys), ""))
    return yaml.safe_load(tab.text)


def test_polygons_become_areas_and_lines_become_links(blank):
    values = add(
        blank,
        [
            feature("Polygon", [ring(0, 0, 60, 20), ring(2, 2, 12, 8), ring(40, 2, 50, 7)], NAME="Hall"),
            feature("Polygon", [ring(2, 2, 12, 8)], NAME="Desks"),
            feature("MultiPolygon", [[ring(0, 20, 60, 40)], [ring(70, 0, 80, 10)]], NAME="Pier"),
            feature("Polygon", [ring(20, 2, 30, 8)], NAME="Office", level=1),
            feature("LineString", [(30, 19), (30, 21)], oneway="yes"),
            feature("LineString", [(31, 11), (7, 10), (7, 6)]),
            feature("LineString", [(30, 10), (500, 500)]),
            feature("Point", (1, 1)),
        ],
    )
    assert [(own["id"], own.get("inside"), own.get("floor_m2")) for own in values["areas"]] == [
        ("Hall", None, 1200 - 50),
        ("Desks", "Hall", None),
        ("Pier", None, None),
        ("Pier 2", None, None),
        ("Office", None, None),
    ]
    assert values["links"] == [
        {"from": "Hall", "to": "Pier", "one_way": True},
        {"from": "Hall", "to": "Desks", "length_m": 23 + 5},
    ]
    assert "1 point" in blank.view["notice"] and "1 line without" in blank.view["notice"]


def test_a_second_file_lines_up_with_the_first_and_gives_a_known_area_its_outline(minimal):
    add(minimal, [feature("Polygon", [ring(8.560, 47.45, 8.561, 47.451)], name="gates")])
    add(minimal, [feature("Polygon", [ring(8.561, 47.45, 8.562, 47.451)], name="Annex")])
    values = add(minimal, [feature("LineString", [(8.5605, 47.4505), (8.5615, 47.4505)])])
    assert [own["id"] for own in values["areas"]][3:] == ["Gates", "Annex"]
    assert values["areas"][3]["outline"][1] == values["areas"][4]["outline"][0]
    assert values["links"][-1] == {"from": "Gates", "to": "Annex"}
