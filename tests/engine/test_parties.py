"""Parties at a desk, in a lane and in a restaurant, against sums done by hand."""

import pytest
from builders import by_area, checkpoint, study_of

import terminal_sim as ts

NINE_SEATS = "flight,std,seats\nXA 1,2026-03-14 08:00,9\n"


def in_threes(kind="security", **settings):
    terminal = checkpoint(kind=kind, **settings) | {"party_sizes": {3: 1}}
    terminal["stages"][0] |= {"process": kind, "one_way": True}
    return terminal


@pytest.mark.parametrize(
    ("kind", "settings", "held_s"),
    [("check-in", {}, 30), ("security", {}, 90), ("check-in", {"party_factor": 0.5}, 60)],
)
def test_a_desk_serves_a_party_at_once_and_a_lane_one_by_one(tmp_path, kind, settings, held_s):
    result = ts.run(study_of(tmp_path, in_threes(kind, **settings), NINE_SEATS))
    served = result.visits().query("facility == 'Lanes'")
    assert (served.served_s - served.started_s).tolist() == pytest.approx([held_s] * 3)
    assert served.wait_s.tolist() == pytest.approx([0, held_s, 2 * held_s], abs=1)
    lanes = result.facilities.set_index("facility").loc["Lanes"]
    assert (lanes.passengers, lanes.max_queue, result.totals["boarded"]) == (9, 6, 9)
    assert lanes.utilisation * lanes.server_hours * 3600 == pytest.approx(3 * held_s)
    assert by_area(result.throughput)["Lanes"].sum() == 9


@pytest.mark.parametrize(("kind", "wait_min"), [("check-in", 1.5), ("security", 3.5)])
def test_a_queue_is_judged_by_its_work_and_not_by_its_heads(tmp_path, kind, wait_min):
    """Two parties wait, and whoever is being served counts as one passenger."""
    model = ts.TerminalModel(study_of(tmp_path, in_threes(kind), NINE_SEATS))
    model.run_for(3 * 60 + 1.25)  # the period begins at 03:00, and they reach the lane at 06:01
    assert model.queues().wait_min["Lanes"] == wait_min
    assert sorted(model.people().ahead.dropna()) == [0, 3]


class Hungry(ts.Passenger):
    def choose(self, options):
        return next((option for option in options if option.kind == "food"), options[0])


@pytest.mark.parametrize(
    ("seats", "waits_min"), [(9, [0, 0, 0]), (8, [0, 0, 10]), (5, [0, 10, 20]), (2, [0, 10, 20])]
)
def test_a_party_waits_for_a_seat_for_each_or_else_for_an_empty_room(tmp_path, seats, waits_min):
    terminal = in_threes()
    cafe = {"id": "Cafe", "area": "Hall", "kind": "food", "servers": seats, "service_s": 600}
    terminal["facilities"].append(cafe | {"distribution": "fixed"})
    terminal["stages"][1]["stops"] = []
    model = ts.TerminalModel(study_of(tmp_path, terminal, NINE_SEATS), passenger_class=Hungry)
    model.run_model()
    meals = model.visits().query("kind == 'food'")
    assert (meals.wait_s / 60).tolist() == pytest.approx(waits_min, abs=0.02)
    assert (model.totals()["food_share"], model.totals()["food_min"]) == (1, pytest.approx(10))


def test_parties_have_their_sizes_and_leave_the_types_their_shares_of_people(tmp_path):
    terminal = checkpoint(servers=500) | {"party_sizes": {1: 0.5, 2: 0.3, 4: 0.2}}
    usual = terminal["passenger_types"][0] | {"share": 0.7}
    terminal["passenger_types"] = [usual, usual | {"id": "tour", "share": 0.3, "party_sizes": {10: 1}}]
    terminal["demand"]["load_factor"] = 0.8
    flights = "flight,std,seats\n" + "".join(f"XA {n},2026-03-14 {n}:00,2000\n" for n in range(4, 24))
    parties = ts.run(study_of(tmp_path, terminal, flights)).visits().drop_duplicates("passenger")
    people = parties.groupby("type").party_size.sum()
    assert people.tolist() == pytest.approx([0.7 * 32_000, 0.3 * 32_000], rel=0.06)
    sizes = parties.query("type == 'all'").party_size.value_counts(normalize=True)
    assert sizes[[1, 2, 4]].tolist() == pytest.approx([0.5, 0.3, 0.2], abs=0.015)
