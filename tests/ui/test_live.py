"""The live view in a real browser. Nothing of it is lost to a reload, a second tab or a restart."""

import json
import re
import shlex
import subprocess
import sys

import pytest
import yaml
from browser import chromium, free_port, needs_chromium
from builders import small, write_study
from planner_page import PHONE, Planner, served
from playwright.sync_api import expect

pytestmark = needs_chromium

ODD_NAME = "<img src=x onerror=alert(1)>{{7*7}}"
NAMES = {"Desks": "Check-in east", "North": ODD_NAME}
THREE_DAYS = "flight,std,seats\n" + "".join(f"XA 1,2026-03-{day} 08:00,{10 * day}\n" for day in (14, 15, 16))
FIRST_RING = """canvas => {
    const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const isPurple = (red, green, blue) => red - green > 50 && blue - green > 35;
    const first = data.findIndex((red, at) => at % 4 === 0 && isPurple(red, data[at + 1], data[at + 2])) / 4;
    return {x: first % canvas.width, y: Math.floor(first / canvas.width)};
}"""
"""Finds someone by the colour of those who sit at a gate."""


def named_terminal():
    terminal = small()
    terminal["facilities"][0]["servers"] = 18
    for area in terminal["areas"]:
        area["name"] = NAMES.get(area["id"], "")
    return terminal


class Live(Planner):
    def __init__(self, context, address, *size):
        super().__init__(context, f"{address}/study/study/live", *size)
        self.clock = self.page.get_by_role("timer")
        self.plans = self.page.locator(".stage[aria-busy=false] canvas")
        self.changes = self.page.get_by_role("list", name="Your changes").get_by_role("listitem")

    def open(self, panel):
        self.page.get_by_role("tab", name=panel).click()

    def slide_to(self, clock):
        """Moves the slider, in a study whose time is UTC."""
        slider = self.field("Time")
        expect(slider).to_be_enabled()
        hours, minutes = map(int, clock.split(":"))
        slider.fill(str(int(slider.get_attribute("min")) // 86_400 * 86_400 + 3600 * hours + 60 * minutes))
        expect(self.clock).to_contain_text(f"{clock}:00")

    def total(self, label):
        return self.page.locator(".tiles > div", has_text=label).locator("dd")

    def expect_plan(self, words, side=-1):
        expect(self.plans.nth(side)).to_have_attribute("aria-label", re.compile(words))

    def expect_as_many_drawn_as_inside(self):
        self.page.wait_for_function(
            """() => {
                const [, drawn] = document.querySelector("canvas").ariaLabel?.match(/drawn: (\\d+)/) ?? [];
                return drawn > 20 && drawn === document.querySelector(".tiles dd").textContent;
            }"""
        )

    def red_pixels(self):
        """Counts those of the colour that marks what is closed."""
        return self.plans.last.evaluate(
            """canvas => {
                const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
                return new Uint32Array(data.buffer).filter(pixel => pixel === 0xff2c26a4).length;
            }"""
        )


@pytest.fixture(scope="module")
def browser():
    with chromium() as context:
        yield context


def test_changes_show_at_once_outlive_a_restart_and_give_the_numbers_of_their_command(browser, tmp_path):
    study = write_study(tmp_path / "study", named_terminal(), slow=[{"service": "security", "factor": 1.2}])
    arguments = (tmp_path, study, "--scenario", "slow", "--seed", "4")
    port = free_port()
    with served(*arguments, port=port) as address, Live(browser, address) as tab:
        expect(tab.field("Seed")).to_have_value("4")
        tab.slide_to("07:00")
        tab.slide_to("06:30")
        tab.expect_as_many_drawn_as_inside()
        assert tab.red_pixels() == 0

        tab.open("Change")
        tab.choose("Place", "Check-in east")
        expect(tab.field("Lanes or desks open")).to_have_value("18")
        tab.type("Lanes or desks open", "")
        tab.press("Set")
        expect(tab.fault).to_contain_text("Lanes or desks open: Fill this in.")
        tab.type("Lanes or desks open", 1)
        tab.press("Set")
        tab.choose("Place", ODD_NAME)
        expect(tab.field("Lanes or desks open")).to_have_value("1")
        tab.press("Close")
        tab.expect_plan(f"Closed: {re.escape(ODD_NAME)}")
        assert tab.red_pixels() > 500
        tab.choose("Flight", "XA 2 leaves 09:00")
        tab.button("Delay").dblclick()
        listed = [
            "At 06:30, Check-in east goes from 18 to 1 desk.",
            f"At 06:30, {ODD_NAME} closes.",
            "At 06:30, XA 2 is delayed by 30 minutes, and now leaves at 09:30.",
            "At 06:30, XA 2 is delayed by 30 minutes, and now leaves at 10:00.",
        ]
        expect(tab.changes).to_contain_text(listed)
        expect(tab.page.locator("figcaption span")).to_have_text("XA 2 now leaves at 10:00")
        tab.choose("Side by side with", "Without my changes")
        tab.choose("Speed", "30 min a second")
        tab.expect_plan(r"slow\. People drawn: \d+\.$", side=0)

        with Live(browser, address) as second:
            expect(second.changes).to_contain_text(listed)
            expect(second.clock).to_contain_text("06:30:00")
            second.changes.last.get_by_role("button", name="Take back").click()
            second.press("Skip 30 min")
            expect(second.changes).to_have_count(3)
        expect(tab.clock).to_contain_text("07:00:00")
        expect(tab.page.locator("figcaption span")).to_have_text("XA 2 now leaves at 09:30")

    with served(*arguments, port=port) as address, Live(browser, address) as tab:
        expect(tab.changes).to_contain_text(listed[:3])
        expect(tab.clock).to_contain_text("07:00:00")
        expect(tab.select("Speed")).to_contain_text("30 min a second")
        expect(tab.plans).to_have_count(2)
        tab.press("Play")
        expect(tab.clock).to_contain_text("over")
        expect(tab.total("Inside")).to_have_text("0")
        missed_before, missed = map(int, tab.total("Missed flight").inner_text().split(" → "))
        assert missed > missed_before

        tab.type("Name for these changes", "slow")
        tab.press("Save as a scenario")
        expect(tab.fault).to_contain_text("There is already a scenario called")
        tab.type("Name for these changes", "My morning")
        tab.press("Save as a scenario")
        expect(tab.select("Scenarios")).to_contain_text("My morning")
        command = shlex.split(tab.page.locator(".code").inner_text())
        program = [sys.executable, "-c", "from terminal_sim.cli.main import main; main()"]
        subprocess.run([*program, *command[1:-1], tmp_path / "out"], check=True, capture_output=True)
        assert json.loads((tmp_path / "out/summary.json").read_text())["missed"] == missed
        tab.follow("Ask what these scenarios do")
        expect(tab.select("Scenarios")).to_contain_text("My morning")


def test_a_long_study_is_watched_on_a_phone_and_by_keyboard_while_its_files_change(browser, tmp_path):
    study = write_study(tmp_path / "study", named_terminal(), THREE_DAYS)
    with served(tmp_path, study) as address, Live(browser, address, PHONE) as tab:
        tab.slide_to("06:30")
        tab.choose("Day", "Sun 15 Mar 2026")
        expect(tab.clock).to_have_text("Sun 15 Mar 06:30:00")
        tab.field("Time").press("ArrowRight")
        tab.reload()
        expect(tab.clock).to_have_text("Sun 15 Mar 06:31:00")
        tab.expect_as_many_drawn_as_inside()

        whole = tab.plans.screenshot()
        for key in ("+", "+", "ArrowUp", "Enter"):
            tab.plans.press(key)
        story = tab.page.locator(".story:visible")
        expect(story).to_contain_text(re.compile(r"leaving on XA 1.*They had \d+ minutes until their flight"))
        assert tab.plans.screenshot() != whole
        expect(story.get_by_text("(chosen)")).to_be_hidden()
        story.locator("summary").press("Enter")
        expect(story.get_by_text("(chosen)")).to_be_visible()
        assert not tab.is_too_wide()
        tab.press("Stop following")
        expect(story).to_have_count(0)
        tab.press("Zoom out")
        tab.press("Zoom out")
        tab.plans.screenshot()  # which waits for a frame
        tab.plans.click(position=tab.plans.evaluate(FIRST_RING))
        expect(story).to_contain_text("They are waiting at Gate for boarding to open.")

        tab.type("Seed", "")
        expect(tab.fault).to_contain_text("Seed: Fill this in")
        expect(tab.plans).to_have_count(0)
        tab.type("Seed", "1")
        tab.open("Change")
        tab.choose("Place", "Cafe")
        tab.press("Close")
        tab.expect_plan("Closed: Cafe")
        without_cafe = named_terminal()
        without_cafe["facilities"].pop()
        (study / "terminal.yaml").write_text(yaml.safe_dump(without_cafe))
        tab.shows("1 of your changes is not in effect")
        expect(tab.changes).to_contain_text("The terminal no longer has 'Cafe'.")
        write_study(study, named_terminal(), THREE_DAYS)
        tab.expect_plan("Closed: Cafe")

        tab.press("Reset")
        tab.shows("kept as the scenario “changes”")
        expect(tab.changes).to_have_count(0)
        expect(tab.clock).to_contain_text("Sun 15 Mar 05:")
        expect(tab.field("Seed")).to_have_value("1")
