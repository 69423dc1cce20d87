"""Fast track, passport control, transfers, pace and closing times."""

import numpy as np
import pytest
from builders import small, study_of

import terminal_sim as ts


@pytest.fixture(scope="module")
def regional():
    return ts.run(ts.load_study("regional"), seed=4).visits()


def test_only_business_passengers_take_the_fast_track(regional):
    assert set(regional.query("facility == 'Fast track'").trait_cabin) == {"business"}


def test_exactly_those_who_fly_abroad_pass_passport_control(regional):
    boarded = regional.query("outcome == 'boarded'")
    stamped = regional.query("kind == 'passport' and outcome == 'served'").passenger
    assert set(boarded.passenger[boarded.flight.str.startswith("XI")]) == set(stamped) & set(
        boarded.passenger
    )


def test_transfers_never_come_landside(regional):
    used = set(regional.query("type == 'transfer'").kind)
    assert used == {"immigration", "transfer-security", "passport", "food", "shop", "restroom", "gate"}
    assert "Cafe" not in set(regional.query("type == 'transfer'").facility)


def test_a_trait_with_its_own_curve_comes_by_it(regional):
    study = ts.load_study("regional")
    leaves_s = {flight.name: flight.scheduled_s - study.start_s for flight in study.flights}
    first = regional.query("type == 'local'").drop_duplicates("passenger")
    leads_min = (first.flight.map(leaves_s) - first.set_off_s) / 60
    medians_min = leads_min.groupby([first.trait_cabin, first.flight.str[:2]]).median()
    assert medians_min[[("business", "XA"), ("economy", "XA"), ("economy", "XI")]].tolist() == pytest.approx(
        [75, 95, 125], rel=0.06
    )


def test_pace_and_service_time_are_each_types_own(tmp_path):
    terminal = small()
    terminal["facilities"][0] |= {"service_s": 100, "distribution": "fixed"}
    usual = terminal["passenger_types"][0] | {"share": 0.5}
    terminal["passenger_types"] = [usual, usual | {"id": "slow", "walking_m_s": 0.5, "service_factor": 2}]
    first = (
        ts.run(study_of(tmp_path, terminal))
        .visits()
        .drop_duplicates("passenger")
        .query("facility == 'Desks'")
    )
    for kind, speed, service_s in (("all", 1.36, 100), ("slow", 0.5, 200)):
        own = first[first.type == kind]
        assert np.ptp(own.arrived_s - own.set_off_s) < 1e-3
        assert (own.arrived_s - own.set_off_s).mean() == pytest.approx(20 / speed)
        assert (own.served_s - own.started_s).mean() == pytest.approx(service_s)


def test_whoever_comes_after_check_in_closes_misses_the_flight_and_nobody_else(tmp_path):
    terminal = small(demand={"show_up": {"percent_by_min": {45: 0, 120: 100}}})
    terminal["stages"][0]["closes_min"] = 60
    terminal["facilities"][0]["servers"] = 99
    study = study_of(tmp_path, terminal, "flight,std,seats\nXA 1,2026-03-14 08:00,150\n")
    result, closes_s = ts.run(study, rewards="paper"), study.flights[0].scheduled_s - 3600 - study.start_s
    desks = result.visits().query("facility == 'Desks'")
    assert desks.started_s.max() < closes_s
    assert result.totals["missed"] == result.totals["passengers"] - desks.started_s.count()
    assert result.totals["missed"] / result.totals["passengers"] == pytest.approx(15 / 75, abs=0.08)
    assert set(result.missed.cause) == {"late show-up"}


def test_both_drivers_agree_with_every_feature_in_use():
    study = ts.load_study("regional")
    compiled, mesa = (
        ts.run(study, scenario="works+fog", engine=engine).visits() for engine in ("compiled", "mesa")
    )
    assert compiled.equals(mesa)
