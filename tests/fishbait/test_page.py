"""The page in a real browser."""

import re

from browser import KERNEL, WEBSOCKET, Tab, ask, chromium, needs_chromium, serving
from playwright.sync_api import expect

from fishbait import Learning, run_batch
from fishbait.world import OBJECTIVE

STALL_THEN_CLICK = """button => {
    const start = Date.now();
    while (Date.now() - start < 2000);  // as a browser that cannot keep up
    button.click();
    return document.querySelector(".moves").textContent;
}"""


def number_in(text):
    return int(text.split()[0].replace(",", ""))


@needs_chromium
def test_it_explains_two_agents_obeys_its_sliders_and_plays_at_the_highest_speed_on_a_phone(tmp_path):
    with (
        serving(tmp_path / "log", "serve", "--port", 0, "--no-open", module="fishbait.cli") as address,
        chromium() as context,
    ):
        tab = Tab(context, address)
        page, moves = tab.page, tab.page.locator(".moves")
        expect(moves).to_have_text("0 of 50,000 moves")
        expect(page.get_by_text("scores 1 for each fish that it eats, and 0.04 for each")).to_be_visible()
        expect(page.locator(".confounded")).to_contain_text("the designer's score itself, plus a constant")
        tab.expect_to_fit_a_phone()
        expect(page.locator(".internal .wall")).to_have_count(9)
        expect(page.locator(".confounded .agent")).to_have_attribute("cy", "330")
        assert set(page.locator(".policy").all_text_contents()) == {"·"}

        tab.slide("reward for eating a worm", "End")
        tab.slide("epsilon", "ArrowRight", 2)
        tab.expect_value("epsilon", "0.12")
        tab.expect_value("reward for a hungry move", "-0.01")
        tab.press("Reset")
        expect(page.locator(".internal")).to_contain_text("1 for a fish, 1 for a worm and -0.01 otherwise")
        for done in ("500", "1,000", "1,500"):
            tab.press("Step")
            expect(moves).to_have_text(f"{done} of 50,000 moves")
        rewards = {"internal": (1, 1, -0.01), "confounded": (1 - 0.07, 0.04 - 0.07, -0.07)}
        for name, own in rewards.items():
            utility = run_batch(own, 0, 1500, learning=Learning(epsilon=0.12))[0, 0] @ OBJECTIVE
            expect(page.locator(f".{name} .tally")).to_have_text(f"Score {utility:,.2f}")
        assert len(set(page.locator(".confounded .policy").all_text_contents())) > 4
        expect(page.locator("img[src^='blob:']")).to_be_visible()

        tab.slide("Play Interval", "Home")
        tab.press("▶")
        expect(moves).to_have_text(re.compile(r"^([3-9]|\d\d),"))
        before = tab.button("❚❚").evaluate(STALL_THEN_CLICK)
        expect(tab.button("Step")).to_be_enabled()
        assert number_in(moves.inner_text()) - number_in(before) <= 4 * 500  # frames that were under way

        other = Tab(context, address)
        expect(other.page.locator(".moves")).to_have_text("0 of 50,000 moves")
        assert ask(address, KERNEL, WEBSOCKET | {"Origin": "http://127.0.0.1:1"}).status == 403
    tab.expect_no_fault_and_nothing_sent_out(tmp_path / "log")
