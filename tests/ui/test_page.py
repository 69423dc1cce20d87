"""The page in a real browser. Every test also checks that nothing failed or left the machine."""

import json
import re
import shlex
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from browser import (
    KERNEL,
    OTHER_HOST,
    WEBSOCKET,
    Tab,
    ask,
    chromium,
    free_port,
    needs_chromium,
    needs_other_host,
    serving,
)
from builders import FLIGHTS, small, write_study
from playwright.sync_api import expect

import terminal_sim as ts

pytestmark = needs_chromium

ODD_NAME = "<img src=x onerror=alert(1)>{{7*7}}"
EXAMPLE = Path(__file__).parents[2] / "examples/solara_page.py"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The small terminal with slow lanes, an area of an odd name, and counts."""
    folder, terminal = tmp_path_factory.mktemp("page"), small()
    terminal["facilities"][1]["service_s"] = terminal["facilities"][2]["service_s"] = 60
    terminal = json.loads(json.dumps(terminal).replace("Cafe", ODD_NAME))
    study = ts.load_study(write_study(folder / "study", terminal, north=[{"close": "North"}]))
    ts.save(ts.run(study, rewards="paper", seed=77), folder / "truth")
    return folder


@pytest.fixture(scope="module")
def served(folder):
    with (
        serving(folder / "log", "serve", folder / "study", "--port", 0, "--no-open") as address,
        chromium() as context,
    ):
        yield context, address


@pytest.fixture
def tab(served, folder):
    tab = Tab(*served)
    yield tab
    assert not tab.page.locator("img[src=x]").count()
    tab.page.close()
    assert not tab.faults
    assert served[1].startswith("http://127.0.0.1:")
    assert all(re.match(r"(http|ws)://127\.0\.0\.1:|data:|blob:", url) for url in tab.requests)
    assert not re.search("OUTWARD|Traceback", (folder / "log").read_text())


def test_it_plays_at_the_highest_speed_pauses_and_plays_to_the_end(tab):
    tab.choose("Speed", "30 min a second")
    tab.press("Play")
    expect(tab.clock).to_contain_text(re.compile("0[67]:"))
    tab.press("Pause")
    expect(tab.button("Play")).to_be_visible()
    tab.page.wait_for_timeout(500)
    paused = tab.clock.inner_text(), tab.dots()
    tab.page.wait_for_timeout(1500)
    assert (tab.clock.inner_text(), tab.dots()) == paused
    assert len(paused[1]) == int(tab.total("inside").inner_text()) > 0
    tab.press("Play")
    expect(tab.clock).to_contain_text("over")
    expect(tab.total("inside")).to_have_text("0")
    assert not tab.dots()


def test_a_closed_lanes_queue_moves_and_the_command_line_gives_the_same_numbers(tab, command, tmp_path):
    tab.type("Seed", "5")
    tab.go_to("Change")
    tab.choose("Facility", "North")
    tab.skip_to("07:00")
    before = {lane: len(tab.dots("queueing", lane)) for lane in ("North", "South")}
    assert before["North"] >= 5
    tab.press("Close")
    expect(tab.area("North")).to_contain_text("CLOSED")
    tab.skip_to("07:02")
    assert not tab.dots("queueing", "North")
    assert len(tab.dots("queueing", "South")) > before["South"] + before["North"] / 2

    tab.choose("Flight", "XA 1, 08:00")
    tab.press("Delay")
    tab.skip_to("07:32")
    tab.type("Lanes, desks or seats", "2")
    tab.press("Set")
    expect(tab.area("North")).to_contain_text("2 open")
    tab.download("Save as a scenario", tmp_path)
    line = shlex.split(tab.page.locator(".command").inner_text())
    tab.skip_to("10:00")
    expect(tab.clock).to_contain_text("over")

    assert command(" ".join(line[1:]))[0] == 0
    summary = json.loads((tmp_path / "results/summary.json").read_text())
    for name in ("boarded", "missed"):
        expect(tab.total(name)).to_have_text(f"{summary[name]:.0f}")
    for name in ("security_wait_min", "security_p95_wait_min", "security_max_wait_min", "check-in_wait_min"):
        expect(tab.total(name)).to_have_text(f"{summary[name]:.1f}")


def test_two_resets_keep_the_settings_and_the_changes(tab):
    expect(tab.clock).to_contain_text(":")
    tab.choose("Speed", "1 min a second")
    tab.choose("Scenarios", "north")
    expect(tab.area("North")).to_contain_text("CLOSED")
    tab.type("Seed", "3")
    tab.go_to("Change")
    tab.choose("Facility", "Desks")
    tab.press("Close")
    expect(tab.area("Desks")).to_contain_text("CLOSED")
    pictures = []
    for _ in range(2):
        tab.skip_to("07:00")
        tab.press("Reset")
        expect(tab.clock).not_to_contain_text("07:00")
        expect(tab.area("Desks")).to_contain_text("12 open")
        tab.skip_to("06:30")
        pictures.append(tab.dots())
    assert pictures[0] == pictures[1] != []
    expect(tab.area("North")).to_contain_text("CLOSED")
    expect(tab.page.get_by_label("Seed")).to_have_value("3")
    expect(tab.page.locator(".speed")).to_contain_text("1 min a second")
    tab.choose("Scenarios", "changes")
    expect(tab.area("Desks")).to_contain_text("CLOSED")


def test_a_clicked_dot_is_followed_to_the_gate(tab, folder):
    tab.skip_to("06:50")
    x, y = max(tab.dots("queueing", "North"))
    on_screen = tab.page.locator(".stage > svg").evaluate(
        "(svg, [x, y]) => new DOMPoint(x, y).matrixTransform(svg.getScreenCTM()).toJSON()", [x, y]
    )
    tab.page.mouse.click(on_screen["x"], on_screen["y"])
    card = tab.page.locator(".passenger")
    expect(card).to_contain_text("Queueing, in North")
    model = ts.TerminalModel(folder / "study")
    model.run_for(230)
    agent = model.passenger(int(re.search(r"Passenger (\d+)", card.inner_text())[1]))
    expect(card).to_contain_text(f"flight {agent.flight}")
    expect(card).to_contain_text(f"{agent.free_time_min:.0f} min of free time")
    expect(card.locator(".chosen td").last).to_have_text(f"{agent.last_choice.value:.1f}".replace("-", "−"))
    expect(tab.page.locator(".followed")).to_be_visible()
    tab.skip_to("09:20")
    expect(card).to_contain_text("Has boarded")


def test_a_bad_upload_is_explained_and_loses_nothing(tab, tmp_path):
    (tmp_path / "good.csv").write_text(FLIGHTS + "XA 3,2026-03-14,09:30,77\n")
    (tmp_path / "bad.csv").write_text(FLIGHTS + "XA 3,2026-03-14,09:30,many\n")
    (tmp_path / "fit.zip").write_text("no zip")
    tab.go_to("Data")
    understood, alert = tab.page.locator(".understood"), tab.page.get_by_role("alert")
    expect(understood).to_contain_text(ODD_NAME)
    tab.upload("Flights", tmp_path / "good.csv")
    expect(understood).to_contain_text("seats: 377")
    tab.upload("Flights", tmp_path / "bad.csv")
    expect(alert).to_have_text(re.compile(r"^\s*bad.csv, row 4.*many"))
    expect(understood).to_contain_text("seats: 377")
    tab.press("Go back to those inputs")
    expect(tab.page.locator(".file")).to_contain_text("good.csv")
    tab.upload("A fit", tmp_path / "fit.zip")
    expect(alert).to_contain_text("fit.zip is not a zip")
    tab.go_to("Live")
    tab.go_to("Change")
    tab.choose("Facility", ODD_NAME)
    tab.choose("Flight", "XA 3, 09:30")
    expect(tab.button("Delay")).to_be_enabled()


def test_a_small_calibration_gives_a_fit_to_use_and_to_download(tab, folder, tmp_path):
    tab.go_to("Data")
    tab.upload("Counts", folder / "truth/occupancy.csv")
    expect(tab.page.locator(".understood")).to_contain_text("Counts: occupancy every 5 minutes")
    tab.go_to("Calibrate")
    tab.type("Simulations", "120")
    tab.press("Start")
    tab.press("Use this fit")
    expect(tab.page.locator(".top")).to_contain_text("Preferences: fitted")
    heights = tab.page.locator(".history circle").evaluate_all(
        "dots => dots.map(dot => dot.cy.baseVal.value)"
    )
    expect(tab.page.frame_locator(".report").locator("h1")).to_have_text("Calibration: Small")
    zipfile.ZipFile(tab.download("Download the fit", tmp_path)).extractall(tmp_path)
    history = pd.read_csv(tmp_path / "fit/history.csv").delta_q
    assert heights == pytest.approx(list(165 - 150 * history / history.max()), abs=0.01)

    tab.go_to("Live")
    tab.skip_to("07:00")
    model = ts.TerminalModel(folder / "study", fit=tmp_path / "fit")
    model.run_for(240)
    assert len(tab.dots("at_a_stop")) == model.queues().in_service[ODD_NAME]
    expect(tab.page.get_by_role("img", name="Counted heat map")).to_be_visible()
    counted = ts.read_counts(folder / "truth/occupancy.csv", model.study).values[0, 47]
    expect(tab.page.locator(".counted tr").nth(1)).to_have_text(
        f"Hall{model.measured()['Hall'].iloc[-1]:.0f}{counted:.0f}"
    )


def test_the_page_plays_during_a_calibration_which_can_be_cancelled(tab, folder):
    tab.go_to("Data")
    tab.upload("Counts", folder / "truth/occupancy.csv")
    tab.go_to("Calibrate")
    tab.type("Simulations", "100000")
    tab.press("Start")
    expect(tab.page.locator(".history circle").first).to_be_visible()
    tab.go_to("Live")
    tab.skip_to("06:30")
    tab.go_to("Calibrate")
    expect(tab.page.locator(".history circle").nth(1)).to_be_visible()
    tab.press("Cancel")
    expect(tab.button("Use this fit")).to_be_visible()
    expect(tab.button("Start")).to_be_enabled()
    expect(tab.page.locator(".form")).to_contain_text("its search was stopped after")
    tab.press("Use this fit")
    expect(tab.page.locator(".top")).to_contain_text(re.compile(r"fitted \((stopped early|failed)\)"))
    for view in ("Live", "Compare"):
        tab.go_to(view)
        expect(tab.page.locator(".fit-warnings")).to_contain_text("its search was stopped after")
        expect(tab.page.get_by_text("its search was stopped after")).to_have_count(1)


def test_a_comparison_shows_the_librarys_intervals_and_its_report_downloads(tab, folder, tmp_path):
    tab.go_to("Compare")
    tab.type("Replications", "20")
    tab.press("Start")
    row = tab.page.frame_locator(".report").get_by_role("row", name="Mean security wait").first
    wait = ts.whatif(ts.load_study(folder / "study"), "north", replications=20).figures("north")
    wait = wait.loc["(terminal)", "security_wait_min"]
    expect(row).to_contain_text(
        f"{wait.baseline:.1f}{wait.value:.1f}{wait.difference:+.1f}{wait.low:+.1f} to {wait.high:+.1f}"
    )
    assert "<h1>What if: Small</h1>" in tab.download("Download the report", tmp_path).read_text(
        encoding="utf-8"
    )


def test_two_tabs_stay_apart(tab, served):
    other = Tab(*served)
    expect(other.clock).to_contain_text(":")
    start = other.clock.inner_text()
    tab.go_to("Change")
    tab.choose("Facility", "South")
    tab.press("Close")
    tab.page.bring_to_front()
    tab.skip_to("07:00")
    other.page.bring_to_front()
    assert other.clock.inner_text() == start
    other.skip_to("06:30")
    expect(other.area("South")).to_contain_text("1 open")
    expect(tab.area("South")).to_contain_text("CLOSED")
    expect(tab.clock).to_contain_text("07:00")
    other.page.close()


@pytest.mark.parametrize(
    "headers", [{"Origin": "http://elsewhere.test"}, {"Host": "elsewhere.test"}, {"Origin": "null"}]
)
def test_the_server_answers_only_its_own_page(served, headers):
    assert ask(served[1], "/readyz", headers).status == 403
    assert ask(served[1], KERNEL, headers | WEBSOCKET).status == 403


@needs_other_host
def test_another_address_needs_the_printed_token(served, folder, tmp_path):
    log = tmp_path / "log"
    with serving(log, "serve", folder / "study", "--host", OTHER_HOST, "--port", 0) as address:
        bare, token = address.split("?token=")
        assert ask(bare).status == ask(bare, KERNEL, WEBSOCKET).status == 403
        rebound = {"Host": "elsewhere.test", "Origin": "http://elsewhere.test"}
        assert ask(bare, "/", rebound).status == ask(bare, f"/?token={token}", rebound).status == 403

        tab = Tab(served[0], address)
        tab.skip_to("06:30")
        assert tab.page.url == bare
        tab.page.close()

        opened = re.search(r"OPENED \S+(/\?token=\w+)", log.read_text())[1]
        assert [ask(bare, opened).status for _ in range(2)] == [200, 403]
    assert not tab.faults
    assert log.read_text().count(token) == 1
    assert "Whoever has it can run code as you" in log.read_text()
    assert not re.search("OUTWARD|Traceback", log.read_text())


def try_the_example(context, address, log):
    tab = Tab(context, address)
    tab.page.get_by_role("button", name="Step").click()
    expect(tab.page.get_by_text("Time: 15")).to_be_visible()
    expect(tab.area("Q11")).to_contain_text("6 open")
    tab.choose("Scenario", "q11-closed")
    tab.page.get_by_role("button", name="Reset").click()
    expect(tab.area("Q11")).to_contain_text("CLOSED")
    tab.page.close()
    assert all(re.match(r"(http|ws)://127\.0\.0\.\d:|data:|blob:", url) for url in tab.requests)
    assert "OUTWARD" not in log.read_text()


def test_the_example_page_steps_reports_to_nobody_and_is_guarded(served, tmp_path):
    with serving(tmp_path / "log", script=EXAMPLE) as address:
        assert address.startswith("http://127.0.0.1:")
        try_the_example(served[0], address, tmp_path / "log")
        assert ask(address, KERNEL, WEBSOCKET | {"Origin": "http://elsewhere.test"}).status == 403


@needs_other_host
def test_the_example_page_is_as_safe_when_solara_starts_it(served, tmp_path):
    flags = ["--no-check-version", "--no-open", "--port", free_port()]
    with serving(tmp_path / "log", "run", EXAMPLE, *flags, module="solara.__main__") as address:
        assert address.startswith(f"http://{OTHER_HOST}:")
        try_the_example(served[0], address, tmp_path / "log")
        assert ask(address, KERNEL, WEBSOCKET).status == 403
