"""Building, mending and uploading scenarios in a real browser."""

import pytest
from browser import chromium, needs_chromium
from planner_page import PHONE, Planner, served
from playwright.sync_api import expect

import terminal_sim as ts

pytestmark = needs_chromium

ODD_TEXT = "<img src=x onerror=alert(1)>{{7*7}}"
TWO_LANES = "At most 3 may be open at Security from 05:00 to 09:00 each day."


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    """Yields a browser, the page's address and the study's folder."""
    folder = tmp_path_factory.mktemp("page")
    with served(folder, "regional") as address, chromium() as context:
        yield context, f"{address.rstrip('/')}/study/regional/scenarios", folder / "studies" / "regional"


def submit(planner, button):
    with planner.moving_on():
        planner.press(button)


def test_a_closure_is_built_in_forms_edited_and_led_to_the_what_if(page):
    context, address, study = page
    with Planner(context, address) as planner:
        planner.type("Name of a new scenario", "fog")
        planner.press("Make it")
        expect(planner.fault).to_contain_text("There is already a scenario called “fog”")
        planner.type("Name of a new scenario", "Früh")
        submit(planner, "Make it")

        planner.follow("Close some lanes or desks")
        planner.choose("Where", "Security: 5 lanes")
        planner.shows("Security has 5 lanes.")
        planner.type("From", "05:00")
        planner.type("Until", "09:00")
        planner.press("Add the change")
        expect(planner.fault).to_contain_text("How many close: Fill this in")
        planner.type("How many close", "7")
        planner.press("Add the change")
        expect(planner.fault).to_contain_text("at most the 5 that it has")
        planner.reload()
        expect(planner.field("Until")).to_have_value("09:00")
        planner.type("How many close", "2")
        submit(planner, "Add the change")
        planner.shows(TWO_LANES)

        planner.follow("More or less traffic")
        planner.type("More passengers", "10")
        planner.choose("Flights", "All flights of XI")
        expect(planner.select("Flights")).not_to_contain_text("All flights All")
        submit(planner, "Add the change")
        planner.follow("Edit change 2")
        planner.type("More passengers", "-5")
        submit(planner, "Save the change")
        planner.button("Move change 2 up").press("Enter")
        changes = planner.main.get_by_role("listitem")
        expect(changes.first).to_contain_text("5% fewer passengers on the flights of the airline XI.")
        expect(planner.button("Move change 1 down")).to_be_focused()

        with Planner(context, planner.page.url) as other:
            other.press("Take out change 1")
            expect(changes).to_have_count(1)

        planner.follow("Name, description and cost")
        planner.type("Name", "Two lanes")
        planner.type("Description", ODD_TEXT)
        planner.type("Capital cost", "2500000")
        submit(planner, "Save")
        planner.shows(ODD_TEXT)
        planner.shows("It needs 2,500,000 in capital, over 15 years.")
        submit(planner, "Ask what it does")
        expect(planner.select("Scenarios")).to_contain_text("Two lanes")

    stored = ts.load_study(study).scenario("Two lanes")
    assert (stored.description, [listed.change.most for listed in stored.changes]) == (ODD_TEXT, [3])


def test_a_faulty_upload_beside_a_good_one_is_named_and_mended_on_a_phone(page, tmp_path):
    context, address, _ = page
    by_hand = "# Ours.\nchanges:\n  - close: Gone  # for repairs\n    from: 10:00\n"
    written = {"fog.yaml": "changes: [{close: Cafe}]", "old.yaml": by_hand, "torn.yaml": "changes: [{"}
    for name, text in written.items():
        (tmp_path / name).write_text(text)
    with Planner(context, address, PHONE) as planner:
        planner.upload("Upload scenario files", *(tmp_path / name for name in written))
        planner.shows("fog.yaml is now the scenario “fog-2”.")
        expect(planner.fault.first).to_contain_text(
            "old.yaml is now the scenario “old”, which must be mended"
        )
        expect(planner.fault.first).to_contain_text("torn.yaml, line 1")
        planner.reload()
        planner.shows("Change 1: 'Gone' is neither a facility")
        assert not planner.is_too_wide()

        planner.follow("old")
        planner.follow("Edit change 1")
        planner.choose("Where", "Cafe", "Gone")
        assert not planner.is_too_wide()
        submit(planner, "Save the change")
        planner.shows("Nothing is open at Cafe from 10:00 to midnight each day.")
        assert planner.download("Download", tmp_path / "out").read_text() == by_hand.replace("Gone", "Cafe")
        submit(planner, "Make a copy")
        planner.shows("old copy")

        planner.unfold("Other changes")
        planner.follow("Another mix of passengers")
        planner.choose("Passengers (row 1)", "visitor")
        planner.type("Share (row 1)", "60")
        planner.press("Add a row to New shares")
        planner.choose("Passengers (row 2)", "business")
        planner.type("Share (row 2)", "20")
        submit(planner, "Add the change")
        planner.shows("60% are 'visitor' and 20% are 'business'")

        planner.follow("All scenarios")
        planner.follow("torn")
        submit(planner, "Remove")
        planner.unfold("Removed scenarios")
        submit(planner, "Put back torn")
        planner.follow("Mend it in the file's text")
        planner.type("torn.yaml", "changes: [{grow: 5%}]")
        submit(planner, "Save")
        planner.shows("There are 5% more passengers on all flights.")
