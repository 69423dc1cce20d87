"""The screen Terminal in a real Chromium."""

import json
from pathlib import Path

import pytest
from browser import chromium, needs_chromium
from builders import FLIGHTS
from PIL import Image
from planner_page import PHONE, Planner, served
from playwright.sync_api import expect

import terminal_sim as ts
from terminal_sim.workspace.terminal.sources import start_blank

pytestmark = needs_chromium
VALMONT = Path(__file__).parents[2] / "examples/valmont/terminal.yaml"
READY = "The terminal is ready to simulate."


class Designer(Planner):
    def open(self, section):
        with self.moving_on():
            self.page.get_by_role("navigation", name="Parts of the terminal").get_by_text(section).click()

    def settle(self):
        """Waits until the server has answered every edit."""
        expect(self.page.locator(".terminal-editor")).to_have_attribute("aria-busy", "false")

    def enter(self, label, text):
        self.type(label, text)
        self.page.keyboard.press("Enter")
        self.settle()

    def pick(self, label, option):
        self.field(label).select_option(label=option)
        self.settle()

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        self.settle()

    def name_it(self, name):
        """A new area's name has the focus, and is selected."""
        expect(self.field("Name")).to_be_focused()
        self.page.keyboard.type(name)
        self.keys("Enter")

    def on(self, selector, across=0.5, down=0.5):
        box = self.page.locator(f".plan {selector}").bounding_box()
        return box["x"] + across * box["width"], box["y"] + down * box["height"]

    def click_at(self, *points):
        for point in points:
            self.page.mouse.click(*point)
        self.settle()

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=3)
        self.page.mouse.up()
        self.settle()


@pytest.fixture(scope="module")
def browser():
    with chromium() as context:
        yield context


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("terminal")
    with served(folder, "regional") as address:
        yield address.rstrip("/"), folder / "studies"


def area(name):
    return f"[data-area='{name}']"


def test_a_terminal_is_traced_from_a_picture_and_runs(browser, server, tmp_path):
    address, studies = server
    start_blank(studies / "drawn", "Drawn", "Europe/Zurich")
    Image.new("L", (1000, 500), 230).save(tmp_path / "plan.png")
    with Designer(browser, f"{address}/study/drawn/terminal") as tab:
        tab.shows("There are no areas yet.")
        tab.follow("start from a floor plan")
        with tab.moving_on():
            tab.upload("Upload a floor plan", tmp_path / "plan.png")
        tab.click_at(tab.on("image", 0.25), tab.on("image", 0.75))
        tab.enter("This length in metres", "60")

        tab.press("Rectangle")
        tab.drag(tab.on("image", 0, 1), tab.on("image", 0.5, 0))
        tab.name_it("Hall")
        tab.drag(tab.on("image", 0.35, 0.3), tab.on("image", 0.5, 0.1))
        tab.name_it("<b>Lanes</b>")
        expect(tab.field("Inside")).to_have_value("Hall")
        tab.press("Add a facility")
        tab.pick("Kind of <b>Lanes</b>", "Security")
        tab.shows("Fill this in.")
        tab.enter("Desks, lanes or seats of <b>Lanes</b>", "3")
        tab.press("Outline")
        tab.click_at(*(tab.on("image", *corner) for corner in ((0.5, 0), (1, 1), (0.5, 1), (0.5, 0))))
        tab.name_it("Pier")

        tab.reload()
        tab.press("Add a facility")
        tab.pick("Kind of Pier", "Gate")
        tab.enter("Desks, lanes or seats of Pier", "2")
        tab.press("Link")
        tab.click_at(tab.on(area("Hall")), tab.on(area("<b>Lanes</b>")))
        tab.click_at(tab.on(area("<b>Lanes</b>")), tab.on(area("Pier"), 0.2))
        tab.press("Suggest the journeys")
        tab.shows("No one-way link leads on from the checkpoint '<b>Lanes</b>'.")
        tab.field("One-way of <b>Lanes</b> to Pier").check()
        tab.shows(READY)

        tab.press("Select")
        tab.drag(tab.on("image", 1, 1), tab.on("image", 0.75, 1))
        tab.open("Opening hours")
        tab.press("Add hours to <b>Lanes</b>")
        expect(tab.field("From of opening 1 of <b>Lanes</b>")).to_be_focused()
        tab.keys(*"7:00", "Tab", *"22:00")
        tab.reload()
        expect(tab.field("To of 07:00 to 22:00 of <b>Lanes</b>")).to_have_value("22:00")

    (studies / "drawn/flights.csv").write_text(FLIGHTS)
    study = ts.load_study(studies / "drawn")
    assert [own.floor_m2 for own in study.terminal.areas] == pytest.approx([3600, 216, 900], rel=0.06)
    result = ts.run(study)
    assert set(result.visits().facility) == {"<b>Lanes</b>", "Pier"}
    lanes = result.hourly.query("facility == '<b>Lanes</b>'")
    assert lanes.set_index(lanes.time.dt.hour).server_hours[[6, 7]].tolist() == [0, 3]


def test_a_file_by_hand_is_uploaded_edited_in_two_tabs_undone_and_downloaded(browser, server, tmp_path):
    address, studies = server
    path = studies / "regional/terminal.yaml"
    example = path.read_text()
    lanes = "Desks, lanes or seats of Security"
    with Designer(browser, f"{address}/study/regional/terminal/file") as tab:
        tab.upload("Upload a terminal file", VALMONT)
        tab.shows("Undo takes back uploading terminal.yaml.")
        expect(tab.fault).to_have_count(0)
        tab.open("Facilities")
        with Designer(browser, f"{address}/study/regional/terminal/facilities", PHONE) as other:
            tab.enter(lanes, "many")
            expect(other.field(lanes)).to_have_value("many")
            other.shows("'many' is not a whole number.")
            other.press("More about Security")
            other.pick("Priority for of Security", "business")
            assert not other.is_too_wide()
        tab.shows("Undo takes back adding business")
        tab.enter(lanes, "12")
        tab.shows(READY)
        path.write_text(path.read_text().replace("servers: 12, service_s: 20", "servers: 11, service_s: 20"))
        expect(tab.field(lanes)).to_have_value("11")

        tab.open("Import and export")
        edited = "servers: 11, service_s: 20, staff: 5, priority_for: [business]}"
        expected = VALMONT.read_text().replace("servers: 10, service_s: 20, staff: 5}", edited)
        assert tab.download("Download it", tmp_path).read_text() == expected
        tab.keys(*["Control+z"] * 5)
        assert path.read_text() == example
        tab.reload()
        tab.press("Redo")
        tab.settle()
        assert path.read_text() == VALMONT.read_text()


def test_geojson_and_the_keyboard_alone_draw_on_a_phone(browser, server, tmp_path):
    address, studies = server
    start_blank(studies / "keys", "Keys", "")
    square = {"type": "Polygon", "coordinates": [[[0, 0], [100, 0], [100, 100], [0, 100], [0, 0]]]}
    (tmp_path / "plan.geojson").write_text(json.dumps({"properties": {"Room": "Hall"}, "geometry": square}))
    with Designer(browser, f"{address}/study/keys/terminal/file", PHONE) as tab:
        tab.upload("Upload a floor plan", tmp_path / "plan.geojson")
        tab.shows("plan.geojson has 1 polygon and 0 lines.")
        tab.reload()
        tab.press("Add to the terminal")
        expect(tab.fault).to_contain_text("Unit of its coordinates: Choose one.")
        tab.choose("Unit of its coordinates", "Feet")
        tab.press("Add to the terminal")
        tab.shows("plan.geojson gave 1 area and 0 links.")
        assert not tab.is_too_wide()

        tab.open("Plan")
        tab.button("Rectangle").focus()
        tab.keys("Enter", "Enter", "Shift+ArrowRight", "Shift+ArrowUp", "Enter")
        tab.name_it("Desks")
        expect(tab.field("Floor space (m²)")).to_have_attribute("placeholder", "25")
        tab.button("Select").focus()
        tab.keys("Enter", "Shift+ArrowLeft")
        tab.press("Add a facility")
        expect(tab.field("Kind of Desks")).to_be_focused()
        tab.keys("ArrowDown", "ArrowDown", "Tab", "4", "Enter")
        assert not tab.is_too_wide()
    text = (studies / "keys/terminal.yaml").read_text()
    assert "{id: Desks, outline: [[10, 15], [15, 15], [15, 20], [10, 20]], inside: Hall}" in text
    assert "{area: Desks, kind: bag-drop, servers: 4}" in text
