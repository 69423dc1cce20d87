"""Every result names what it rests on, and what it left out."""

import pytest
from builders import FLIGHTS, write_study

import terminal_sim as ts
from terminal_sim.report.basis import basis


def details(result):
    return {name: (status, detail) for name, status, detail in basis(result).rows}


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
