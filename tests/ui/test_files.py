"""The screens Studies and Files in a real browser, as a planner with unedited exports meets them."""

import pytest
import xlsxwriter
from browser import chromium, needs_chromium
from planner_page import PHONE, Planner, served
from playwright.sync_api import expect

import terminal_sim as ts
from terminal_sim.io.bundled import BUNDLED

pytestmark = needs_chromium

ODD_HEADER = "<img src=x onerror=alert(1)>{{7*7}}"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    with served(folder, "regional") as address, chromium() as browser:
        yield browser, address, folder / "studies"


def written(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    return path


def seasons(path):
    with xlsxwriter.Workbook(path) as book:
        for name, flights in (("Summer", ["XA 1"]), ("Winter", ["XA 2", "ZZ 9"])):
            sheet = book.add_worksheet(name)
            sheet.write_row(0, 0, ["flight", "date", "std", "seats", ODD_HEADER])
            for row, flight in enumerate(flights, 1):
                sheet.write_row(row, 0, [flight, "2026-03-14", "08:00", 100, 42])
    return path


def wide(path, value):
    rows = "".join(f"2026-03-14 0{hour}:00,{value + hour % 2},{value}\n" for hour in (6, 7, 8))
    return written(path, f"time,Q15,Q16\n{rows}")


def press_for(planner, name, button):
    planner.page.get_by_role("group", name=name, exact=True).get_by_role("button", name=button).click()


def test_from_a_terminal_file_to_a_study_that_the_commands_read(site, tmp_path):
    browser, address, home = site
    with Planner(browser, address) as planner:
        planner.go_to("Studies")
        planner.upload("Choose a terminal file", written(tmp_path / "bad.yaml", "name: [oops"))
        expect(planner.fault).to_contain_text("bad.yaml, line 1")
        planner.type("Name of the study", "mine")
        with planner.moving_on():
            planner.upload("Choose a terminal file", BUNDLED / "shuangliu/terminal.yaml")
        planner.shows("The next step is to add a schedule")
        expect(planner.fault).to_have_count(0)

        planner.upload("Add a schedule", seasons(tmp_path / "seasons.xlsx"))
        planner.follow("Answer 1 question")
        planner.choose("Sheet", "Winter")
        planner.reload()
        planner.press("Save my answers")
        planner.shows("It has 2 flights")
        planner.shows(ODD_HEADER)
        planner.unfold("Change how this file is read")
        planner.choose(ODD_HEADER, "Passengers")
        planner.unfold("Leave out rows")
        planner.choose("Choose rows by the column", "flight")
        planner.type("Their cells", "XA*")
        planner.press("Save the changes")
        planner.shows("It has 1 flight")
        understood = planner.page.get_by_role("region", name="The first rows as understood")
        expect(understood.get_by_role("cell")).to_have_text(
            ["2", "XA 2", "departure", "Sat 14 Mar 2026, 08:00", "100", "42", "domestic"]
        )

        planner.page.set_viewport_size(PHONE)
        assert not planner.is_too_wide()
        planner.follow("All files")
        scans, waits = wide(tmp_path / "a/export.csv", 100), wide(tmp_path / "b/export.csv", 5)
        planner.upload("Add counts", scans, written(tmp_path / "empty.csv", "\n"), waits)
        planner.shows("export.csv was added as export-2.csv.")
        expect(planner.fault).to_have_text("empty.csv is empty. Export it again.")
        assert not planner.is_too_wide()
        planner.follow("Open export.csv")
        planner.choose("What was counted", "Passengers served")
        planner.press("Save my answers")
        planner.shows("It has passengers served at Security")
        assert planner.download("Download", tmp_path).read_bytes() == scans.read_bytes()
        planner.follow("All files")
        planner.follow("Open export-2.csv")
        planner.shows("Proposed, as for export.csv: Passengers served")
        planner.choose("What was counted", "Waits")
        planner.press("Take the proposed answers")
        planner.shows("It has waits at Security")
        planner.follow("All files")
        planner.shows("All files in use can be read")

    study = ts.load_study(home / "mine")
    observed = ts.read_observed(sorted((home / "mine/uploads").glob("*.csv")), study)
    assert [flight.name for flight in study.flights] == ["XA 2"]
    assert {own.measure: own.to_frame().iloc[0, 2] for own in observed} == {"throughput": 100, "wait": 5}


def test_two_tabs_change_one_studys_files_and_a_copy_has_them_all(site, tmp_path):
    browser, address, home = site
    plan = written(tmp_path / "roster.csv", "facility,start,end,lanes\nSecurity,06:00,07:00,2\n")
    with Planner(browser, address) as planner, Planner(browser, address) as other:
        other.go_to("Files")
        planner.go_to("Files")
        planner.upload("Add an opening plan", plan)
        other.shows("It says what is open at Security")
        press_for(other, "roster.csv", "Take out of use")
        press_for(planner, "roster.csv", "Put in use")
        planner.type("First day", "soon")
        planner.press("Save the days")
        expect(planner.fault).to_contain_text("'soon' is not a date")
        planner.type("First day", "2026-03-16")
        planner.press("Save the days")
        other.shows("it runs from 2026-03-16")

        planner.go_to("Studies")
        with planner.moving_on():
            planner.press("Make a copy")
        planner.go_to("Files")
        planner.shows("it runs from 2026-03-16")
        press_for(planner, "roster.csv", "Remove")
        planner.shows("roster.csv has been moved")
        assert (home / "regional copy/removed/roster.csv").read_text() == plan.read_text()
        other.reload()
        expect(other.page.get_by_role("group", name="roster.csv")).to_contain_text("In use")

        planner.go_to("Studies")
        planner.type("Name of the terminal", "New pier")
        planner.press("Start drawing")
        expect(planner.fault).to_contain_text("Time zone")
        planner.field("Time zone").press_sequentially("Zuri", delay=50)
        planner.page.keyboard.press("Tab")
        with planner.moving_on():
            planner.press("Start drawing")
        assert "/New%20pier/terminal" in planner.page.url
        assert "Europe/Zurich" in (home / "New pier/terminal.yaml").read_text()
        planner.go_to("Files")
        planner.upload("Add an opening plan", plan)
        planner.shows("It is read once the terminal is complete.")
        expect(planner.fault).to_have_count(0)
