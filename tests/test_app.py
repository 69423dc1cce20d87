import re

from browser import KERNEL, WEBSOCKET, Tab, ask, chromium, needs_chromium, serving
from playwright.sync_api import expect

from terminal_sim import app


def test_the_app_offers_the_studys_scenarios(shuangliu):
    assert app.model_params["scenario"]["values"] == list(shuangliu.scenarios)
    assert "short-staffed" in app.params_for("sfo")["scenario"]["values"]


@needs_chromium
def test_the_app_steps_and_resets_with_no_internet_and_is_guarded(tmp_path):
    log = tmp_path / "log"
    with serving(log, script=app.__file__) as address, chromium() as context:
        tab = Tab(context, address)
        plan = tab.page.locator("img[src^='blob:']").first
        expect(tab.page.get_by_text("time is 03:00")).to_be_visible()
        expect(plan).to_be_visible()
        tab.press("Step")
        expect(tab.page.get_by_text("time is 03:15")).to_be_visible()

        other = Tab(context, address)
        expect(other.page.get_by_text("time is 03:00")).to_be_visible()

        tab.choose("Scenario", "q11-closed")
        tab.press("Reset")
        expect(tab.page.get_by_text("time is 03:00")).to_be_visible()
        expect(plan).to_be_visible()
        assert ask(address, KERNEL, WEBSOCKET | {"Origin": "http://elsewhere.test"}).status == 403
        tab.page.close()
        other.page.close()
    assert not tab.faults
    assert all(re.match(r"(http|ws)://127\.0\.0\.1:|data:|blob:", url) for url in tab.requests)
    assert not re.search("OUTWARD|Traceback", log.read_text())
