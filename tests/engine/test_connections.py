"""Those who change planes: when they miss the second one, and what is said to be the cause."""

import pandas as pd
import pytest
from builders import checkpoint, study_of

import terminal_sim as ts

HEADER = "flight,direction,std,sta,seats,connecting\n"
INBOUND = "XA 1,arrival,,2026-03-14 08:00,50,10\n"
OUTBOUND = "XA 2,departure,2026-03-14 {},,40,10\n"


def hub(*steps, **facility):
    """Ten who connect come in together, walk 12 minutes, and pass a lane that takes one a minute."""
    terminal = checkpoint()
    terminal["areas"] += [{"id": area, "floor_m2": 1e5, "x_m": 0, "y_m": 0} for area in ("Stand", "Transfer")]
    terminal["links"] += [
        {"from": "Stand", "to": "Transfer", "length_m": 720},
        {"from": "Transfer", "to": "Pier", "length_m": 60, "one_way": True},
    ]
    lane = {"area": "Transfer", "kind": "transfer-security", "servers": 1, "service_s": 60}
    terminal["facilities"] += [
        lane | {"distribution": "fixed"} | facility,
        {"id": "Belt", "area": "Stand", "kind": "reclaim", "servers": 1},
        {"id": "Way out", "area": "Stand", "kind": "exit"},
    ]
    terminal["stages"] += [{"id": "transfer-security", "one_way": True}, {"id": "reclaim"}, {"id": "exit"}]
    connects = [*steps, "transfer-security", "boarding"]
    terminal["passenger_types"] += [
        {"id": "inbound", "stages": ["exit"], "entrances": "Stand"},
        {"id": "transfer", "journey": "connecting", "stages": connects, "entrances": "Stand"},
    ]
    return terminal | {"deboarding": {"by": "bus", "after_min": 0}, "connections": {"shortest_min": 5}}


def missed(folder, leaves, changes=(), **facility):
    study = study_of(folder, hub(**facility), HEADER + INBOUND + OUTBOUND.format(leaves), own=list(changes))
    result = ts.run(study, scenario="own")
    assert result.totals["missed_connections"] == result.missed.passengers.sum()
    assert result.by_flight.missed_connections.tolist() == [result.totals["missed_connections"]] * 2
    assert set(zip(result.missed.inbound, result.missed.flight, strict=True)) <= {("XA 1", "XA 2")}
    return dict(zip(result.missed.cause, result.missed.passengers, strict=True))


def late(minutes, flight="XA 1", **more):
    return {"delay": flight, "minutes": minutes, **more}


@pytest.mark.parametrize(
    ("leaves", "changes", "causes"),
    [
        # They reach the gate 14 to 23 minutes after the aircraft arrives. It closes 10 before departure.
        ("09:00", [], {}),
        ("09:00", [late(26.5)], {}),
        ("09:00", [late(30.5)], {"late inbound flight": 4}),
        ("09:00", [late(30.5, announced="07:59")], {"late inbound flight": 4}),
        ("09:00", [late(300)], {"late inbound flight": 10}),
        ("09:00", [late(60), late(40, "XA 2")], {}),
        ("08:20", [], {"short connection": 10}),
        ("08:20", [late(60)], {"short connection": 10}),
        ("08:29:30", [], {"transfer-security queue": 4}),
    ],
)
def test_a_missed_connection_has_its_cause_and_both_flights(tmp_path, leaves, changes, causes):
    assert missed(tmp_path, leaves, changes) == causes


@pytest.mark.parametrize("minutes", [2, 15])
def test_a_slightly_late_flight_is_not_blamed_for_a_shut_lane(tmp_path, minutes):
    changes = [late(minutes), {"close": "Transfer"}]
    assert set(missed(tmp_path, "09:00", changes)) == {"transfer-security queue"}


@pytest.mark.parametrize(("cancelled", "passengers"), [("XA 1", 30), ("XA 2", 40)])
def test_those_who_connect_do_not_come_if_either_flight_is_cancelled(tmp_path, cancelled, passengers):
    study = study_of(
        tmp_path, hub(), HEADER + INBOUND + OUTBOUND.format("09:00"), own=[{"cancel": cancelled}]
    )
    totals = ts.run(study, scenario="own").totals
    assert totals["connecting"] == 0
    assert totals["passengers"] == totals["boarded"] + totals["exited"] == pytest.approx(passengers, abs=8)


def test_those_whose_first_flight_is_not_in_the_schedule_find_their_bags_ready(tmp_path):
    result = ts.run(study_of(tmp_path, hub("reclaim"), HEADER + OUTBOUND.format("09:00")))
    assert (result.totals["connecting"], result.totals["missed"], result.totals["inside"]) == (10, 0, 0)
    assert result.visits().query("kind == 'reclaim'").wait_s.tolist() == [0] * 10


def test_a_connection_over_midnight_belongs_to_the_day_of_its_departure(tmp_path):
    flights = HEADER + "XA 1,arrival,,2026-03-13 19:00,50,10\n" + OUTBOUND.format("06:00")
    whole = ts.run(study_of(tmp_path, hub(), flights))
    first, second = (
        ts.run(ts.load_study(tmp_path, first_day=day, last_day=day)) for day in ("2026-03-13", "2026-03-14")
    )
    assert (first.totals["connecting"], second.totals["connecting"]) == (0, 10)
    pd.testing.assert_series_equal(
        pd.concat([first.by_flight, second.by_flight], ignore_index=True).passengers,
        whole.by_flight.passengers,
    )


def test_whoever_is_in_time_for_a_kiosk_but_not_for_the_next_stage_came_late(tmp_path):
    terminal = checkpoint()
    kiosk = {"id": "Kiosk", "area": "Hall", "kind": "kiosk", "servers": 9, "service_s": 300}
    terminal["facilities"].append(kiosk | {"distribution": "fixed"})
    terminal["stages"] = [{"id": "kiosk"}, {"id": "security", "closes_min": 117}, terminal["stages"][1]]
    terminal["passenger_types"][0]["stages"].insert(0, "kiosk")
    result = ts.run(study_of(tmp_path, terminal, "flight,std,seats\nXA 1,2026-03-14 08:00,5\n"))
    assert result.missed[["cause", "passengers"]].to_numpy().tolist() == [["late show-up", 5]]


def test_a_full_flight_has_exactly_its_seats_with_those_who_connect(tmp_path):
    study = study_of(tmp_path, hub(), HEADER + INBOUND + OUTBOUND.format("09:00"))
    for seed in range(5):
        assert ts.run(study, seed=seed).by_flight.passengers.tolist() == [50, 40]
