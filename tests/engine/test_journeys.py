import tempfile
from pathlib import Path

import numpy as np
import pytest
from builders import by_area, small, study_of
from hypothesis import given
from hypothesis import strategies as st

import terminal_sim as ts


def test_one_passenger_counts_in_each_area_for_as_long_as_a_sum_by_hand_says(tmp_path):
    terminal = small(
        walking_m_s=1, demand={"load_factor": 1, "show_up": {"percent_by_min": {59.99: 0, 60: 100}}}
    )
    terminal["facilities"] = [facility | {"distribution": "fixed"} for facility in terminal["facilities"][:4]]
    terminal["areas"][0]["background"] = 2
    result = ts.run(
        study_of(tmp_path, terminal, "flight,std,seats,security\nXA 1,2026-03-14 08:00,1,north\n")
    )
    occupancy = by_area(result.occupancy)
    occupancy["Hall"] -= 2
    landside = 20 + 150 + 20 + 30 + 120 + 25
    expected = {"Hall": landside, "Desks": 150, "North": 145, "South": 0, "Cafe": 0}
    expected |= {"Pier": 25 * 60 + 8 - landside, "Gate": 25 * 60 + 8 - landside - 25 - 40}
    assert (occupancy.sum() * 300).to_dict() == pytest.approx(expected, abs=0.7)
    assert by_area(result.throughput).sum().to_dict() == dict.fromkeys(expected, 1) | {"South": 0, "Cafe": 0}


def test_passenger_types_take_their_own_stages(shuangliu):
    visits = ts.run(shuangliu).visits()
    assert visits.groupby("type").stage.agg(set).to_dict() == {
        "desk": {"check-in", "security", "boarding"},
        "online": {"security", "boarding"},
        "transfer": {"boarding"},
    }
    shares = visits.groupby("passenger").type.first().value_counts(normalize=True).to_dict()
    assert shares == pytest.approx({"desk": 0.6, "online": 0.35, "transfer": 0.05}, abs=0.025)


def test_nobody_crosses_security_for_a_stop_or_makes_one_twice_on_a_side(shuangliu):
    stops = ts.run(shuangliu, rewards="paper").visits().query("kind in ['food', 'shop', 'restroom']")
    stops["airside"] = stops.facility.str.endswith("airside")
    assert (stops.airside == (stops.stage == "boarding")).all()
    assert stops.groupby(["passenger", "kind", "airside"]).size().max() == 1
    assert stops.groupby(["passenger", "kind"]).size().max() == 2


def test_passport_control_is_only_data(tmp_path):
    terminal = small()
    terminal["areas"] += [
        {"id": area, "floor_m2": 100, "x_m": 0, "y_m": 100} for area in ("Passports", "Abroad")
    ]
    terminal["links"] += [
        {"from": "Pier", "to": "Passports", "length_m": 20},
        {"from": "Passports", "to": "Abroad", "length_m": 20, "one_way": True},
    ]
    terminal["facilities"] += [
        {"area": "Passports", "kind": "passport", "servers": 3, "service_s": 30},
        {"area": "Abroad", "kind": "gate", "servers": 2},
    ]
    terminal["stages"].insert(2, {"id": "passport", "one_way": True})
    everyone = terminal["passenger_types"].pop()
    terminal["passenger_types"] = [
        everyone | {"id": "home", "flights": "domestic"},
        everyone | {"id": "away", "flights": "international", "stages": ["security", "passport", "boarding"]},
    ]
    flights = "flight,std,seats,international\nHome,2026-03-14 08:00,99,0\nAway,2026-03-14 09:00,99,1\n"
    visits = ts.run(study_of(tmp_path, terminal, flights)).visits().query("kind not in ['food', 'security']")
    assert set(visits.groupby(["flight", "passenger"]).facility.agg(tuple).droplevel(1).items()) == {
        ("Home", ("Desks", "Gate")),
        ("Away", ("Passports", "Abroad")),
    }


def test_nobody_starts_to_board_after_departure(tmp_path):
    terminal = small()
    terminal["facilities"][3] |= {"servers": 1, "service_s": 60, "distribution": "fixed"}
    totals = ts.run(study_of(tmp_path, terminal, "flight,std,seats\nXA 1,2026-03-14 08:00,150\n")).totals
    assert totals["boarded"] in (35, 36)  # one a minute, from when boarding opens
    assert totals["missed"] == totals["passengers"] - totals["boarded"]


def test_a_late_flight_brings_its_passengers_on_time_and_keeps_them(tmp_path):
    visits = {
        delay: ts.run(
            study_of(tmp_path, flights=f"flight,std,seats,delay_min\nXA 1,2026-03-14 08:00,99,{delay}\n")
        ).visits()
        for delay in (0, 90)
    }
    assert visits[0].set_off_s.min() == visits[90].set_off_s.min()
    assert (
        visits[90].query("kind == 'gate'").started_s.min() - visits[0].query("kind == 'gate'").started_s.min()
        == 5400
    )


def test_a_period_includes_those_who_come_for_the_next_days_flights(tmp_path):
    study_of(tmp_path, flights="flight,std,seats\nXA 1,2026-03-14 12:00,100\nXA 2,2026-03-15 00:30,100\n")
    result = ts.run(ts.load_study(tmp_path, first_day="2026-03-14", last_day="2026-03-14"), interval_min=60)
    served = by_area(result.throughput)["Desks"]
    assert len(served) == 24
    assert served.iloc[20:].sum() > 60
    assert result.totals["passengers"] == served.iloc[:12].sum()


def clock(minutes):
    return f"{minutes // 60:02}:{minutes % 60:02}"


CHANGES = st.builds(
    lambda name, servers, start, length: {
        "open" if servers else "close": name,
        **({"servers": servers} if servers else {}),
        "from": clock(start),
        "to": clock(start + length),
    },
    st.sampled_from([["Desks"], ["North"], ["South"], ["Gate"], ["Cafe"], ["North", "South"]]),
    st.sampled_from([0, 0, 0, 1, 5]),
    st.integers(300, 540),
    st.integers(1, 180),
)


@given(st.lists(CHANGES, max_size=12), st.integers(0, 1000))
def test_whatever_opens_and_closes_everyone_is_accounted_for(changes, seed):
    with tempfile.TemporaryDirectory() as folder:
        result = ts.run(study_of(Path(folder), chaos=changes), scenario="chaos", seed=seed, rewards="paper")
    totals, visits, occupancy = result.totals, result.visits(), by_area(result.occupancy)
    assert totals["passengers"] == totals["boarded"] + totals["missed"] == visits.passenger.nunique()
    assert (
        (visits.outcome == "boarded").sum() == by_area(result.throughput)["Gate"].sum() == totals["boarded"]
    )

    assert (result.mean.wait * result.mean.waiters)[[0, 5]].sum() * 60 == pytest.approx(
        (visits.started_s.fillna(visits.left_s) - visits.joined_s)[
            (visits.kind != "food") | (visits.outcome != "chose_again")
        ].sum()
    )

    # Each journey is unbroken, and the time spent on them all is the area under the occupancy.
    journeys = visits.groupby("passenger")
    assert (journeys.set_off_s.shift(-1) - visits.left_s).dropna().eq(0).all()
    assert (occupancy["Hall"] + occupancy["Pier"]).sum() * 300 == pytest.approx(
        (visits.left_s - visits.set_off_s).sum()
    )
    assert (occupancy[["Desks", "Cafe", "North", "South"]].sum(axis=1) <= occupancy["Hall"] + 1e-6).all()
    boarded = visits[
        visits.passenger.isin(visits.query("outcome == 'boarded'").passenger) & visits.served_s.notna()
    ]
    assert (boarded.query("kind != 'food'").groupby("passenger").size() == 3).all()

    # No service starts without a free server.
    day_s = result.study.start_s % 86_400
    for facility in result.study.terminal.facilities:
        served = visits[visits.facility == facility.id].dropna(subset="started_s")
        started = served.started_s.to_numpy()
        busy = ((started[:, None] >= started) & (started[:, None] < served.served_s.to_numpy())).sum(axis=1)
        servers = np.full(len(served), facility.servers)
        for change in changes:
            if facility.id in change.get("open", change.get("close")):
                start, end = (
                    3600 * int(change[key][:2]) + 60 * int(change[key][3:]) - day_s for key in ("from", "to")
                )
                servers[(start <= started) & (started < end)] = change.get("servers", 0)
        assert (busy <= servers).all()
