"""Every result names what it rests on, and what it left out."""

import pytest
from builders import FLIGHTS, study_of, write_study
from junction import FLIGHTS as JUNCTION_FLIGHTS
from junction import junction

import terminal_sim as ts
from terminal_sim.report.findings import findings, report_of


def details(result):
    return {name: (status, detail) for name, status, detail in report_of(result).basis()}


@pytest.mark.parametrize(
    "make",
    [
        lambda study: ts.run(study, scenario="north"),
        lambda study: ts.whatif(study, "north", replications=2, vary_capacity=False),
        lambda study: ts.plan(study, scenario="north", kinds="security", replications=10),
    ],
    ids=["run", "whatif", "plan"],
)
def test_a_prediction_names_its_study_period_scenario_roster_and_what_was_skipped(tmp_path, make):
    flights = FLIGHTS.replace("seats\n", "seats,status\n") + "XA 3,2026-03-14,09:30,150,Cancelled\n"
    folder = write_study(tmp_path / "mine", flights=flights, north=[{"close": "North"}])
    roster = tmp_path / "roster.csv"
    roster.write_text("facility,start,end,servers\nDesks,2026-03-14 04:00,2026-03-14 09:00,10\n")
    found = details(
        make(ts.load_study(folder, openings=roster, first_day="2026-03-14", last_day="2026-03-14"))
    )
    assert found["Study"][1] == "Small, from mine/terminal.yaml and flights.csv."
    assert found["Period"][1] == "2026-03-14 00:00 to 2026-03-15 00:00."
    assert found["Scenario"][1].startswith("north, which changes the inputs below. Nothing is open at North.")
    assert "roster.csv" in found["Opening hours"][1]
    assert found["Passengers' preferences"][0] == "Assumed"
    assert found["Rows of the files"] == ("Left out", "flights.csv: skipped as cancelled: row 4.")


def test_a_good_fit_is_named_with_how_well_it_matched(calibrated):
    folder, calibration = calibrated
    _, detail = details(ts.run(calibration.study, fit=folder / "fit"))["Passengers' preferences"]
    ratio = calibration.delta_q / calibration.noise_floor
    assert detail.startswith("From the fit 'fit', made from the counts of 2026-03-14")
    assert "The fit reproduces the counts" in detail
    assert f"{ratio:.2f} times what chance alone gives" in detail


def test_a_validation_names_its_gaps_and_the_areas_that_nothing_checks(tmp_path, study):
    counts = ts.run(study, interval_min=60).occupancy.query("area == 'Hall'")
    counts.drop(counts.index[2]).to_csv(tmp_path / "counts.csv", index=False)
    found = details(ts.validate(study, ts.read_counts(tmp_path / "counts.csv", study), replications=1))
    assert f"Gaps, which are left out: 1 of {len(counts)}." in found["Counts of occupancy"][1]
    assert "Desks, Cafe, North, South, Pier, Gate" in found["Areas without counts"][1]


def test_a_whole_terminal_lists_what_it_assumes_of_its_passengers(tmp_path):
    terminal = junction()
    terminal["facilities"][0]["pace"] = {"elasticity": 0.5}
    found = details(ts.run(study_of(tmp_path, terminal, JUNCTION_FLIGHTS)))
    expected = {
        "Traits": "Passport: citizen 60%, visitor 40%.",
        "Parties": "60% are of 1, 30% are of 2 and 10% are of 4.",
        "Deboarding": "through 1 door, at 18 a minute for each door",
        "Connections": "this period's departures number 30.",
        "Crowds": "to no less than 20% of",
        "Pace of service": "At Booths, twice as many open do 41% more work.",
        "Capacity: immigration": "E-gates (3 at 20 s, rejecting 10%)",
        "Capacity: reclaim": "bags from 12 to 27 minutes after",
    }
    for name, words in expected.items():
        assert found[name][0] == "Assumed" and words in found[name][1]


def test_a_border_rests_on_no_show_up_and_says_who_is_left_out():
    whatif = ts.whatif(ts.load_study("sfo"), "short-staffed", replications=1, vary_capacity=False)
    found = details(whatif)
    assert "Show-up" not in found and "Connections" not in found
    assert found["Other people"][1].startswith("Departing and connecting passengers")
    said = " ".join(findings(whatif))
    assert "the reported wait at Hall G reaches" in said
    assert "The reported wait at Hall A, Hall G includes the time to get off the aircraft" in said
