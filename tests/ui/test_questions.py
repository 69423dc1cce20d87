"""Asking questions in a real browser. No result is lost to a reload, a disconnection or a restart."""

import json
import re
import shlex
import subprocess
import sys
import time

import pytest
from browser import OTHER_HOST, WEBSOCKET, ask, chromium, free_port, needs_chromium, needs_other_host, serving
from builders import small, write_study
from planner_page import PHONE, Planner, served
from playwright.sync_api import expect

import terminal_sim as ts
from terminal_sim.cli.main import app
from terminal_sim.report.brief.writing import brief_page
from terminal_sim.ui.ask.questions import QUESTIONS
from terminal_sim.ui.page import RECONNECT_S
from terminal_sim.workspace.fields import FIELDS
from terminal_sim.workspace.requests import parameters_of

pytestmark = needs_chromium

ODD_NAME = "<img src=x onerror=alert(1)>{{7*7}}"
SOCKET = "/_nicegui_ws/socket.io/?EIO=4&transport=websocket"
WITHOUT_FIELD = {"study", "observed", "fit", "workers", "device", "engine", "progress", "watch"}
WITHOUT_FIELD |= {"log_folder", "overwrite"}
"""The study gives the first three. The others say only how the work is done."""


@pytest.fixture(scope="module")
def browser():
    with chromium() as context:
        yield context


def study_with_counts(folder):
    study = write_study(folder / "study", small(), north=[{"close": "North"}])
    ts.save(ts.run(ts.load_study(study), rewards="paper", seed=77), folder / "truth")
    return study, "--observed", folder / "truth/occupancy.csv"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("questions")
    with served(folder, *study_with_counts(folder)) as address:
        yield folder, address


def start(tab):
    with tab.moving_on():
        tab.press("Start")


def test_every_question_of_the_command_line_has_a_form_with_all_its_settings(browser, site):
    commands = {command.callback.__name__ for command in app.registered_commands}
    assert commands - set(QUESTIONS) == {"brief", "check", "demo", "init", "paper", "serve"}
    with Planner(browser, site[1], PHONE) as tab:
        for command in QUESTIONS:
            tab.page.goto(f"{site[1]}/study/study/ask/{command}")
            tab.wait()
            tab.unfold("More settings")
            shown = tab.main.text_content()
            assert [
                own for own in parameters_of(command).keys() - WITHOUT_FIELD if FIELDS[own] not in shown
            ] == []
            assert not tab.is_too_wide()


def test_a_whatif_survives_its_tab_gives_the_commands_numbers_and_says_when_it_is_old(browser, site):
    folder, address = site
    with Planner(browser, address) as tab, Planner(browser, f"{address}/study/study/ask/whatif") as second:
        tab.go_to("Ask")
        tab.follow("What if something changes?")
        tab.choose("Scenarios", "north")
        tab.type("Name of the result", ODD_NAME)
        tab.unfold("More settings")
        tab.type("Seed", 5)
        for entry, cause in (("", "Fill this in"), ("4x", "'4x' is not a whole number")):
            tab.type("Simulated days", entry)
            tab.press("Start")
            expect(tab.fault).to_contain_text(f"Simulated days: {cause}")
        tab.type("Simulated days", 4)
        expect(second.field("Name of the result")).to_have_value(ODD_NAME)
        tab.go_to("Results")
        tab.shows("There is no result yet")
        tab.page.go_back()
        expect(tab.field("Simulated days")).to_have_value("4")
        start(tab)
        tab.shows("Running")

    with Planner(browser, f"{address}/study/study/results") as tab:
        tab.shows("Finished")
        tab.follow(ODD_NAME)
        expect(tab.page.frame_locator("iframe").locator("body")).to_contain_text("north")
        assert "north" in tab.download("Download the report", folder).read_text()
        assert not tab.page.locator("img[src=x]").count()
        tab.unfold("Repeat or remove")
        _, *words = shlex.split(tab.page.locator(".code").inner_text())
        command = [sys.executable, "-c", "from terminal_sim.cli.main import main; main()", *words]
        subprocess.run([*command, "--out", folder / "again"], check=True, capture_output=True)
        [ours] = folder.glob("study/results/*-whatif")
        assert (ours / "comparison.csv").read_bytes() == (folder / "again/comparison.csv").read_bytes()
        assert json.loads((ours / "summary.json").read_text())["seed"] == 5

        expect(tab.main).not_to_contain_text("out of date")
        (folder / "study/scenarios/north.yaml").write_text("changes: [{close: South}]")
        tab.shows("out of date. Since it was made, there has been a change to the scenario 'north'.")


def test_a_duty_manager_gets_a_forecast_on_a_phone_by_keyboard(browser, site):
    folder, address = site
    with Planner(browser, f"{address}/study/study/ask/forecast", PHONE) as tab:
        keys = tab.page.keyboard

        def tab_to(words):
            name = "(own => own.ariaLabel || own.innerText)(document.activeElement)"
            assert any(keys.press("Tab") or tab.page.evaluate(name) == words for _ in range(30))

        tab_to("Time now")
        keys.type("2026-03-14 06:30")
        tab_to("North")
        keys.press("Enter")
        tab_to("Waiting now")
        keys.type("80")
        tab_to("Start")
        with tab.moving_on():
            keys.press("Enter")
        tab.shows("Finished")
        expect(tab.page.frame_locator("iframe").locator("body")).to_contain_text("North")
        assert not tab.is_too_wide()
    [record] = folder.glob("study/results/*-forecast/job.json")
    arguments = json.loads(record.read_text())["request"]["arguments"]
    assert arguments == {"now": "2026-03-14 06:30", "queues": {"North": 80}}


def test_a_planner_gathers_two_results_into_a_brief(browser, site):
    folder, address = site
    study = ts.load_study(folder / "study")
    ts.save(ts.run(study), folder / "study/usual-day")
    ts.save(ts.check(study), folder / "study/checked")
    with Planner(browser, f"{address}/study/study/results", PHONE) as tab:
        tab.unfold("Make a brief")
        tab.press("Download the brief")
        expect(tab.fault).to_contain_text("A brief needs at least one result")
        for title in ("usual-day", "checked"):
            tab.page.get_by_role("checkbox", name=title).check()
        page = tab.download("Download the brief", folder).read_text()
        assert not tab.is_too_wide()
    assert page == brief_page(ts.brief([folder / "study/usual-day", folder / "study/checked"]))


def test_a_calibration_outlives_a_restart_and_a_sleep_and_a_cancelled_one_replaces_nothing(browser, tmp_path):
    arguments = study_with_counts(tmp_path)
    port = free_port()
    with served(tmp_path, *arguments, port=port) as address:
        tab = Planner(browser, f"{address}/study/study/ask/calibrate")
        tab.type("Simulations", 300)
        tab.type("Name of the result", "First")
        start(tab)
        tab.shows("Running")

    with served(tmp_path, *arguments, port=port):
        laptop = browser.browser.new_context()
        asleep = Planner(laptop, f"{address}/study/study/results")
        laptop.set_offline(True)
        asleep.page.evaluate("window.socket.io.engine.close()")
        wakes = time.monotonic() + RECONNECT_S + 2
        expect(asleep.page.locator("#popup")).to_have_attribute("aria-hidden", "false")

        tab.press("Use this fit")  # the tab has found the new server by itself
        tab.shows("This fit is in use")
        tab.go_to("Ask")
        tab.follow("What do our counts say")
        tab.type("Simulations", 100_000)
        tab.type("Name of the result", "Second")
        start(tab)
        tab.shows(re.compile(r"Learning preferences: \d{3}"))
        tab.reload()
        tab.press("Cancel")
        tab.shows("Cancelled")
        expect(tab.button("Continue")).to_be_visible()
        tab.go_to("Start")
        tab.shows("The fit in use is “First”")

        time.sleep(max(0, wakes - time.monotonic()))
        laptop.set_offline(False)
        asleep.shows(re.compile("Second.*Cancelled.*First.*This fit is in use", re.DOTALL))
        laptop.close()
        tab.page.close()
    first = min(tmp_path.glob("study/results/*"))
    assert json.loads((first / "summary.json").read_text())["budget"] == 300


@needs_other_host
def test_another_address_needs_the_printed_token(browser, tmp_path):
    log = tmp_path / "log"
    with serving(log, "serve", write_study(tmp_path / "study"), "--host", OTHER_HOST, "--port", 0) as address:
        bare, token = address.split("?token=")
        assert ask(bare).status == ask(bare, SOCKET, WEBSOCKET).status == 403
        rebound = {"Host": "elsewhere.test", "Origin": "http://elsewhere.test"}
        assert ask(bare, "/", rebound).status == ask(bare, f"/?token={token}", rebound).status == 403
        with Planner(browser, address) as tab:
            tab.shows("The schedule has 2 flights")
            assert token not in tab.page.url
        opened = re.search(r"OPENED \S+(/\?token=\w+)", log.read_text())[1]
        assert [ask(bare, opened).status for _ in range(2)] == [307, 403]
    assert log.read_text().count(token) == 1
    assert not re.search("OUTWARD|Traceback", log.read_text())
