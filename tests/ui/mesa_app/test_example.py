"""examples/solara_page.py, in a real browser."""

from pathlib import Path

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
from playwright.sync_api import expect

import terminal_sim as ts

pytestmark = needs_chromium

EXAMPLE = Path(__file__).parents[3] / "examples/solara_page.py"


@pytest.fixture(scope="module")
def context(shuangliu):
    ts.TerminalModel(shuangliu).step()  # so that no page has to wait for the compiler
    with chromium() as context:
        yield context


def try_the_example(context, address):
    tab = Tab(context, address)
    island = tab.page.locator('[data-area="Q11"]')
    tab.press("Step")
    expect(tab.page.get_by_text("Time: 15")).to_be_visible()
    expect(island).to_contain_text("6 open")
    tab.choose("Scenario", "q11-closed")
    tab.press("Reset")
    expect(island).to_contain_text("CLOSED")
    tab.page.close()
    return tab


def test_the_example_page_steps_reports_to_nobody_and_is_guarded(context, tmp_path):
    with serving(tmp_path / "log", script=EXAMPLE) as address:
        assert address.startswith("http://127.0.0.1:")
        tab = try_the_example(context, address)
        assert ask(address, KERNEL, WEBSOCKET | {"Origin": "http://elsewhere.test"}).status == 403
    tab.expect_no_fault_and_nothing_sent_out(tmp_path / "log")


@needs_other_host
def test_the_example_page_is_as_safe_when_solara_starts_it(context, tmp_path):
    flags = ["--no-check-version", "--no-open", "--port", free_port()]
    with serving(tmp_path / "log", "run", EXAMPLE, *flags, module="solara.__main__") as address:
        assert address.startswith(f"http://{OTHER_HOST}:")
        tab = try_the_example(context, address)
        assert ask(address, KERNEL, WEBSOCKET).status == 403
    tab.expect_no_fault_and_nothing_sent_out(tmp_path / "log")
