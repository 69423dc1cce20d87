"""Traits are independent, follow a flight's shares, and each has a random stream of its own."""

import pandas as pd
import pytest
from builders import arrivals_hall, checkpoint, study_of
from scipy.stats import chi2_contingency

import terminal_sim as ts

TRAITS = {
    "passport": {"visitor": 0.4, "resident": 0.1, "citizen": "rest"},
    "cabin": {"business": {"share": {"domestic": 0.3, "international": 0.1}}, "economy": "rest"},
}
HEADER = "flight,sta,seats,international,share_visitor\n"
BOOTHS = {"kind": "immigration", "servers": 2000, "distribution": "lognormal"}


def passengers(folder, rows, traits=TRAITS, **changes):
    """Returns each party's visit to the booths, by their flight and the moment when they came in."""
    terminal = arrivals_hall(BOOTHS, traits=traits, deboarding={"doors": 4}, **changes)
    visits = ts.run(study_of(folder, terminal, HEADER + rows)).visits().query("kind == 'immigration'")
    return visits.set_index(["flight", "set_off_s"]).drop(columns="passenger")


def test_traits_follow_the_sector_and_the_flights_own_shares_and_not_each_other(tmp_path):
    found = passengers(tmp_path, "XA 1,2026-03-14 08:00,2000,no,\nXA 2,2026-03-14 08:00,2000,yes,70%\n")
    for flight, passports, business in (("XA 1", [0.5, 0.1, 0.4], 0.3), ("XA 2", [0.25, 0.05, 0.7], 0.1)):
        counts = pd.crosstab(found.trait_passport[flight], found.trait_cabin[flight])
        assert (counts.sum(axis=1) / 2000).tolist() == pytest.approx(passports, abs=0.035)
        assert counts.business.sum() / 2000 == pytest.approx(business, abs=0.035)
        assert chi2_contingency(counts).pvalue > 0.01


def test_a_flights_share_changes_only_that_trait_of_some_on_that_flight(tmp_path):
    rows = "XA 1,2026-03-14 08:00,300,no,\nXA 2,2026-03-14 08:00,300,no,{}\n"
    sizes = {1: 0.6, 3: 0.4}
    before, after = (passengers(tmp_path, rows.format(share), party_sizes=sizes) for share in ("", "70%"))
    pd.testing.assert_frame_equal(before.loc["XA 1"], after.loc["XA 1"])
    pd.testing.assert_frame_equal(before.drop(columns="trait_passport"), after.drop(columns="trait_passport"))
    assert (after.trait_passport[before.trait_passport == "visitor"] == "visitor").all()
    assert (after.trait_passport != before.trait_passport).any()


def test_a_further_trait_or_flight_changes_nobodys_draws(tmp_path):
    rows = "XA 1,2026-03-14 08:00,300,no,\n"
    before = passengers(tmp_path, rows)
    traits = {"diet": {"vegan": 0.2, "other": "rest"}} | TRAITS
    after = passengers(tmp_path, "XA 0,2026-03-14 08:00,300,no,\n" + rows, traits)
    pd.testing.assert_frame_equal(before.loc["XA 1"], after.loc["XA 1"].drop(columns="trait_diet"))


def test_a_row_that_gives_every_value_nought_has_the_usual_shares(tmp_path):
    study = study_of(tmp_path, arrivals_hall(BOOTHS, traits=TRAITS), HEADER + "XA 1,2026-03-14 08:00,9,no,\n")
    market = study.cohorts[0].market
    shares = study.layout.population.shares(market, (("business", 0), ("economy", 0)))
    assert shares[-1].tolist() == pytest.approx([0.3, 0.7])


def test_service_factors_multiply_and_the_slowest_walk_holds(tmp_path):
    booth = {"kind": "immigration", "servers": 99, "service_s": 10}
    traits = {
        "mobility": {
            "assisted": {"share": 0.5, "walking_m_s": 0.5, "service_factor": 2},
            "unassisted": "rest",
        },
        "passport": {"visitor": {"share": 0.5, "walking_m_s": 0.75}, "citizen": "rest"},
    }
    terminal = arrivals_hall(
        booth | {"service_factor": {"visitor and not assisted": 7, "visitor": 3}}, traits=traits
    )
    study = study_of(tmp_path, terminal, "flight,sta,seats\nXA 1,2026-03-14 08:00,60\n")
    visits = ts.run(study).visits().query("kind == 'immigration'")
    times = visits.assign(
        walk_s=visits.arrived_s - visits.set_off_s, held_s=visits.served_s - visits.started_s
    )
    times = times[["trait_mobility", "trait_passport", "walk_s", "held_s"]].round(3)
    assert set(times.itertuples(index=False, name=None)) == {
        ("assisted", "citizen", 120, 20),
        ("assisted", "visitor", 120, 60),
        ("unassisted", "citizen", 60, 10),
        ("unassisted", "visitor", 80, 210),
    }


def test_a_passenger_type_that_is_called_like_a_sector_keeps_the_name(tmp_path):
    terminal = checkpoint()
    usual = terminal["passenger_types"][0] | {"share": 0.5}
    terminal["passenger_types"] = [usual, usual | {"id": "domestic"}]
    terminal["facilities"][0]["id"] = "Main"
    terminal["facilities"].append(terminal["facilities"][0] | {"id": "Own", "only_for": "domestic"})
    visits = ts.run(study_of(tmp_path, terminal)).visits()
    assert set(visits.query("facility == 'Own'").type) == {"domestic"}
