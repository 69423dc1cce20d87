"""The Mesa visualization, in a real browser."""

from browser import KERNEL, WEBSOCKET, Tab, ask, chromium, needs_chromium, serving
from playwright.sync_api import expect

import terminal_sim as ts
from terminal_sim import app

SAME_AS_THE_SLIDERS = """
changes:
  - grow: 10%
  - {close: Q13, from: "06:00", to: "08:00"}
"""


@needs_chromium
def test_the_app_plays_its_sliders_scenario_at_the_shortest_interval_and_is_guarded(shuangliu, tmp_path):
    (file := tmp_path / "same.yaml").write_text(SAME_AS_THE_SLIDERS)
    totals = ts.run(shuangliu, scenario=file, seed=1).totals
    assert totals["missed"] > 0
    with serving(tmp_path / "log", script=app.__file__) as address, chromium() as context:
        tab = Tab(context, address)
        page = tab.page
        expect(page.get_by_text("It is 03:00")).to_be_visible()
        expect(page.locator("img[src^='blob:']")).to_have_count(3)
        tab.slide("Demand", "ArrowRight", 2)
        tab.slide("Lanes closed at Security west", "End")
        tab.slide("Closures begin", "ArrowRight", 6)
        tab.slide("Closures last", "Home")
        tab.slide("Closures last", "ArrowRight")
        tab.slide("Seed", "ArrowRight")
        tab.slide("Play Interval", "Home")
        tab.expect_value("Demand", "110")

        tab.press("▶")
        expect(page.get_by_text("It is 03:00")).to_be_hidden()
        tab.press("Reset")
        expect(page.locator(".changes")).to_have_text(
            "There are 10% more passengers. Security west is closed from 06:00 to 08:00."
        )
        tab.slide("Render Interval", "End")
        tab.press("Step", 2)
        expect(page.get_by_text("It is 06:20")).to_be_visible()
        expect(page.get_by_role("row", name="Security west")).to_contain_text("closed")

        tab.press("▶")
        expect(page.get_by_text("The run is over.")).to_be_visible()
        expect(page.locator(".totals")).to_have_text(
            f"Passengers: 0 inside, {totals['boarded']:,.0f} boarded, {totals['missed']:,.0f} missed."
        )

        tab.choose("Study", "San Francisco")
        tab.expect_value("Booths closed at Hall A", "0")
        expect(page.locator(".totals")).to_have_text("Passengers: 0 inside, 0 exited.")
        tab.expect_to_fit_a_phone()
        assert ask(address, KERNEL, WEBSOCKET | {"Origin": "http://elsewhere.test"}).status == 403
    tab.expect_no_fault_and_nothing_sent_out(tmp_path / "log")
