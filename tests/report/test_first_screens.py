"""Each kind of report fits a phone and opens without jargon, and its workbook opens in LibreOffice.

The demo and paper have their own tests.
"""

import json
from functools import cached_property

import numpy as np
import pandas as pd
import pytest
import yaml
from browser import chromium, needs_chromium
from builders import small, study_of
from first_screens import assert_fits, assert_opens_plainly, first_screen_of, parted_in_print
from libreoffice import needs_libreoffice, sheets_as_opened

import terminal_sim as ts
from terminal_sim.domain.counts import MEASURES
from terminal_sim.report.executive_summary import read_executive_summary
from terminal_sim.report.findings import findings

QUICK = {"replications": 3, "vary_capacity": False}
LONG_NAME = "Sicherheitskontrolle_Abflughalle_Suedost_Terminal_2_Ebene_4"
FORMULA = "=6*7"
SEASON = "flight,std,seats\n" + "".join(f"X,2026-03-{day:02} 09:00,{9 * day + 240}\n" for day in range(2, 16))


class Inputs:
    """The studies that the kinds of report are made from."""

    def __init__(self, folder, request):
        self.folder, self.request = folder, request

    @cached_property
    def regional(self):
        return ts.load_study("regional")

    @cached_property
    def small(self):
        terminal = yaml.safe_load(
            yaml.safe_dump(small()).replace("South", LONG_NAME).replace("Desks", FORMULA)
        )
        lanes = {f"lanes-{n}": [{"resize": "North", "servers": n}] for n in range(2, 8)}
        return study_of(self.folder / "small", terminal, north=[{"close": "North"}], **lanes)

    def counts_of_two_zones(self):
        study = ts.load_study("bwi")
        served = ts.run(study, interval_min=60).throughput.query("area.str.endswith('Checkpoint')")
        served.to_csv(self.folder / "bwi.csv", index=False)
        return study, ts.read_counts(self.folder / "bwi.csv", study)

    @cached_property
    def season(self):
        return study_of(self.folder / "season", small(), SEASON, north=[{"close": "North"}])

    def shifts(self):
        path = self.folder / "shifts.csv"
        path.write_text("length_h,break_min,cost_per_h\n4,0,36\n")
        return path

    @property
    def calibration(self):
        return self.request.getfixturevalue("calibrated")[1]


KINDS = {
    "check": lambda given: ts.check(given.regional),
    "run": lambda given: ts.run(given.regional),
    "whatif": lambda given: ts.whatif(given.regional, "fog", **QUICK),
    "whatif of several": lambda given: ts.whatif(given.small, ["north", "lanes-2"], replications=3),
    "options": lambda given: ts.whatif(
        given.small, [f"lanes-{n}" for n in (2, 4, 7)], staff_cost=30, **QUICK
    ),
    "calibrate": lambda given: given.calibration,
    "validate": lambda given: ts.validate(
        given.calibration.study, given.calibration.observed, replications=3
    ),
    "validate of totals": lambda given: ts.validate(*given.counts_of_two_zones(), replications=2),
    "works": lambda given: ts.works(given.season, "north", 1, replications=2),
    "sensors": lambda given: ts.rank_sensors(given.small, "north", draws=50),
    "capacity": lambda given: ts.capacity(given.small, growth="4%", replications=2),
    "roster": lambda given: ts.plan(given.small, kinds="security", shifts=given.shifts(), replications=10),
    "plan that misses": lambda given: ts.plan(given.small, max_staff=3, replications=10),
    "forecast": lambda given: ts.forecast(given.small, now="2026-03-14 06:00", queues={"North": 90}),
}
"""To check another kind of report, add a line that makes its result."""


@pytest.fixture(scope="module")
def saved(request, tmp_path_factory):
    """Returns the folder of a kind's result, which is made once."""
    given = Inputs(tmp_path_factory.mktemp("reports"), request)

    def folder_of(kind):
        folder = given.folder / kind
        return folder if folder.exists() else ts.save(KINDS[kind](given), folder)

    return folder_of


@pytest.fixture(scope="module")
def browser():
    with chromium() as context:
        yield context


@pytest.mark.parametrize("kind", KINDS)
def test_the_first_screen_has_an_answer_key_figures_and_a_picture_without_jargon(saved, kind):
    assert_opens_plainly(saved(kind))


@needs_chromium
@pytest.mark.parametrize("kind", KINDS)
def test_no_report_is_wider_than_a_phone_or_a_sheet_of_a4(saved, browser, kind):
    assert_fits(browser, saved(kind))


@needs_chromium
@pytest.mark.parametrize("kind", ["options", "sensors", "works", "roster"])
def test_in_print_no_heading_is_parted_from_its_table(saved, browser, kind):
    assert parted_in_print(browser, saved(kind)) == []


@needs_chromium
def test_without_the_rules_for_print_headings_would_be_parted(saved, browser):
    assert parted_in_print(browser, saved("roster"), "* { break-after: auto !important }")


@needs_libreoffice
def test_libreoffice_reads_each_workbook_as_its_csv_files_have_it(saved, tmp_path):
    folders = {kind: saved(kind) for kind in KINDS if kind != "check"}
    opened = sheets_as_opened({kind: own / "results.xlsx" for kind, own in folders.items()}, tmp_path)
    for kind, folder in folders.items():
        sheets = opened[kind]
        assert read_executive_summary(folder).summary.answer in sheets["findings"]["findings"].tolist()
        with_files = [name for name in sheets if (folder / f"{name}.csv").exists() and name not in MEASURES]
        assert with_files
        for name in with_files:
            written = pd.read_csv(folder / f"{name}.csv")
            assert (list(sheets[name]), len(sheets[name])) == (list(written), len(written))
            numbers = written.select_dtypes("number").replace(np.inf, np.nan)
            np.testing.assert_allclose(sheets[name][list(numbers)].astype(float), numbers, 1e-6, 6e-4)
    assert FORMULA in opened["capacity"]["capacity"]["facility"].tolist()
    assert opened["forecast"]["queues"]["time"][0] == "2026-03-14 06:00"


def test_fog_is_told_as_a_crowd_at_gates_a(saved):
    answer = read_executive_summary(saved("whatif")).summary.answer
    assert answer.startswith("With 'fog', the crowd at Domestic gates (Gates A) peaks at about")
    assert answer in first_screen_of(saved("whatif"))


def test_a_plan_names_the_checkpoint_that_it_never_opens(saved):
    opened = set(pd.read_csv(saved("roster") / "openings.csv").query("servers > 0")["facility"])
    [shut] = {"North", LONG_NAME} - opened
    assert (
        f"The plan keeps {shut} shut throughout." in read_executive_summary(saved("roster")).summary.actions
    )


def test_the_stored_summary_is_what_the_command_prints(study, tmp_path):
    run = ts.run(study)
    stored = read_executive_summary(ts.save(run, tmp_path / "out"))
    assert (stored.format, stored.command, stored.terminal) == (1, "run", "Small")
    assert stored.summary.lines() == findings(run)


def test_a_summary_that_is_missing_or_of_a_later_version_is_refused(study, tmp_path):
    path = ts.save(ts.run(study), tmp_path / "out") / "executive_summary.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 2}))
    with pytest.raises(ts.InputError, match="later version"):
        read_executive_summary(path.parent)
    with pytest.raises(ts.InputError, match="Name the folder of a result"):
        read_executive_summary(tmp_path)
