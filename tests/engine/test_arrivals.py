"""Getting off, the border and the belts, against sums done by hand."""

import numpy as np
import pytest
from builders import arrivals, arrivals_hall, by_area, seconds_after, study_of

import terminal_sim as ts

BOOTH = {"id": "Booth", "kind": "immigration", "service_s": 60}
BELT = {"id": "Belt", "kind": "reclaim", "first_bag_min": 10, "last_bag_min": 30}
EIGHT = 8 * 60


def minutes_of(study, column, kind, scenario=None):
    """Returns a time of each visit to a kind of facility, by flight, in minutes after 08:00."""
    result = ts.run(study, scenario=scenario)
    visits = result.visits().query("kind == @kind and outcome != 'chose_again'").set_index("flight")
    return seconds_after(result.study, EIGHT, visits[column]) / 60


@pytest.mark.parametrize(("doors", "last_min"), [(1, 3 + 100), (2, 3 + 50)])
def test_passengers_get_off_evenly_at_the_rate_of_the_doors(tmp_path, doors, last_min):
    terminal = arrivals_hall(BOOTH, deboarding={"doors": doors, "per_door_min": 18})
    came_min = minutes_of(study_of(tmp_path, terminal, arrivals([EIGHT], 1800)), "set_off_s", "immigration")
    assert came_min.quantile([0, 0.5, 1]).tolist() == pytest.approx([3, (3 + last_min) / 2, last_min], abs=3)
    assert 3 <= came_min.min() < came_min.max() <= last_min


def test_a_rule_sends_buses_of_which_the_last_is_part_full(tmp_path):
    rule = {"flight": "XA 2", "deboarding": {"by": "bus", "bus_passengers": 400}}
    terminal = arrivals_hall(BOOTH, deboarding={"after_min": 1}, rules=[rule])
    study = study_of(tmp_path, terminal, arrivals([EIGHT, EIGHT], 1000))
    came_min = minutes_of(study, "set_off_s", "immigration")
    assert came_min["XA 2"].value_counts().to_dict() == pytest.approx({10: 400, 14: 400, 18: 200}, abs=45)
    assert came_min["XA 1"].nunique() == 1000


@pytest.mark.parametrize("eta", ["06:20", "08:00", "11:40"])
def test_an_arrival_counts_in_the_period_however_early_or_late_it_is(tmp_path, eta):
    flights = f"flight,sta,eta,seats\nXA 1,2026-03-14 08:00,2026-03-14 {eta},10\n"
    result = ts.run(study_of(tmp_path, arrivals_hall(BOOTH), flights))
    assert (result.totals["passengers"], result.totals["exited"]) == (10, 10)
    assert result.by_flight.passengers.tolist() == [10]
    assert result.by_flight.mean_wait_min.tolist() == [4.5]


def test_the_rejected_queue_again_and_their_two_waits_add_up(tmp_path):
    """Three stand at an e-gate that takes 20 s and rejects all. The booth is shut until they have come."""
    booth = BOOTH | {"open": [{"from": "08:05", "to": "12:00"}]}
    e_gate = {"id": "E-gate", "kind": "immigration", "service_s": 20, "rejects": 1}
    result = ts.run(study_of(tmp_path, arrivals_hall(booth, e_gate), arrivals([EIGHT], 3)))
    visits = result.visits()
    assert visits.query("facility == 'E-gate'").outcome.tolist() == ["rejected"] * 3
    served = visits.query("facility == 'Booth' and outcome == 'served'")
    assert served.wait_s.tolist() == [240 - 20, 300 - 20, 360 - 20]
    assert (result.totals["immigration_passengers"], result.totals["immigration_wait_min"]) == (3, 280 / 60)
    assert by_area(result.throughput)["Hall"].sum() == 3


def test_those_with_priority_go_ahead_but_interrupt_nobody(tmp_path):
    terminal = arrivals_hall(
        BOOTH | {"priority_for": "crew", "queue_places": 1}, traits={"role": {"crew": 0, "other": "rest"}}
    )
    flights = "flight,sta,seats,share_crew\nXA 1,2026-03-14 08:00,3,0%\nXA 2,2026-03-14 08:00:30,2,100%\n"
    started_min = minutes_of(study_of(tmp_path, terminal, flights), "started_s", "immigration")
    assert (sorted(started_min["XA 1"]), sorted(started_min["XA 2"])) == ([1, 4, 5], [2, 3])


@pytest.mark.parametrize(("bags", "party"), [(1, 1), (3, 1), (1, 4), (2, 2)])
def test_the_last_of_n_bags_comes_after_n_in_n_plus_one_of_the_delivery(tmp_path, bags, party):
    terminal = arrivals_hall(BELT, party_sizes={party: 1})
    terminal["passenger_types"][0]["bags"] = bags
    study = study_of(tmp_path, terminal, arrivals(EIGHT + 60 * np.arange(4), 2000))
    result, n = ts.run(study), bags * party
    waits_min = result.visits().query("kind == 'reclaim'").wait_s / 60
    assert waits_min.mean() == pytest.approx(10 - 1 + 20 * n / (n + 1), abs=3 * waits_min.sem())
    assert waits_min.std() == pytest.approx(20 * np.sqrt(n / (n + 2)) / (n + 1), rel=0.06)
    assert result.by_flight.bag_wait_min.mean() == pytest.approx(waits_min.mean())


def test_whoever_has_no_bag_passes_the_belts_and_whoever_comes_late_finds_theirs(tmp_path):
    traits = {"luggage": {"hand": {"share": 0.5, "bags": 0}, "hold": "rest"}}
    study = study_of(tmp_path, arrivals_hall(BOOTH, BELT, traits=traits), arrivals([EIGHT], 80))
    visits = ts.run(study).visits()
    at_belt = visits.query("kind == 'reclaim'")
    assert set(at_belt.passenger) == set(visits.query("trait_luggage == 'hold'").passenger)
    is_late = seconds_after(study, EIGHT, at_belt.joined_s) >= 30 * 60
    assert is_late.any()
    assert not at_belt.wait_s[is_late].any()


@pytest.mark.parametrize(("belts", "firsts_min"), [(1, [10, 30, 50]), (2, [10, 11, 30]), (3, [10, 11, 12])])
def test_a_flight_waits_for_a_belt_when_all_are_taken(tmp_path, belts, firsts_min):
    terminal = arrivals_hall(BELT | {"servers": belts})
    study = study_of(tmp_path, terminal, arrivals([EIGHT, EIGHT + 1, EIGHT + 2], 600))
    had_bags_min = minutes_of(study, "left_s", "reclaim").groupby("flight")
    assert had_bags_min.min().tolist() == pytest.approx(firsts_min, abs=0.3)
    assert had_bags_min.max().tolist() == pytest.approx(np.add(firsts_min, 20), abs=0.3)
    belt = ts.run(study).facilities.set_index("facility").loc["Belt"]
    assert belt.utilisation * belt.server_hours == pytest.approx(1)


def test_nobody_has_their_bags_while_the_only_reclaim_is_shut(tmp_path):
    shut = [{"close": "Belt", "from": "07:00", "to": "09:00"}]
    study = study_of(tmp_path, arrivals_hall(BELT), arrivals([EIGHT], 50), shut=shut)
    assert minutes_of(study, "left_s", "reclaim", "shut").tolist() == [60] * 50


@pytest.mark.parametrize("shut_from", ["07:00", "08:00:30"])
def test_a_flight_whose_belt_is_shut_has_its_bags_at_another(tmp_path, shut_from):
    terminal = arrivals_hall(BELT, BELT | {"id": "Other"})
    shut = [{"close": "Belt", "from": shut_from, "to": "23:00"}]
    study = study_of(tmp_path, terminal, arrivals([EIGHT], 50), shut=shut)
    assert set(ts.run(study).visits().query("kind == 'reclaim'").facility) == {"Belt"}
    result = ts.run(study, scenario="shut")
    assert set(result.visits().query("kind == 'reclaim' and outcome == 'served'").facility) == {"Other"}
    assert result.totals["exited"] == 50
    assert minutes_of(study, "left_s", "reclaim", "shut").between(10, 30).all()


def test_a_rule_gives_a_flight_its_belt(tmp_path):
    terminal = arrivals_hall(BELT, BELT | {"id": "Other"}, rules=[{"flight": "XA*", "use": "Other"}])
    study = study_of(tmp_path, terminal, arrivals([EIGHT, EIGHT], 50))
    assert set(ts.run(study).visits().query("kind == 'reclaim'").facility) == {"Other"}
    assert minutes_of(study, "left_s", "reclaim").max() > 45


def test_with_everything_shut_nobody_leaves_and_nobody_is_lost(tmp_path):
    shut = [{"close": ["Booth", "Belt", "Out"]}]
    study = study_of(tmp_path, arrivals_hall(BOOTH, BELT), arrivals([EIGHT], 20), shut=shut)
    totals = ts.run(study, scenario="shut").totals
    assert (totals["passengers"], totals["inside"], totals["immigration_never_served"]) == (20, 20, 20)


@pytest.mark.parametrize("engine", ["compiled", "mesa"])
def test_flights_without_passengers_make_empty_tables(tmp_path, engine):
    flights = "flight,sta,seats,load_factor\nXA 1,2026-03-14 08:00,100,0%\n"
    result = ts.run(study_of(tmp_path, arrivals_hall(BOOTH, BELT), flights), engine=engine)
    assert (result.totals["passengers"], len(result.visits()), len(result.moves())) == (0, 0, 0)
    assert result.by_flight.passengers.tolist() == [0]


def test_a_period_of_one_day_counts_its_own_flights_and_queues_the_others(tmp_path):
    """Sixty land at 23:30 on each of two days, and the booth takes one a minute."""
    study_of(tmp_path, arrivals_hall(BOOTH), arrivals([23.5 * 60, 47.5 * 60], 60))
    totals = ts.run(ts.load_study(tmp_path, first_day="2026-03-15", last_day="2026-03-15")).totals
    assert (totals["passengers"], totals["exited"], totals["inside"]) == (60, 27, 33)
    assert totals["of_other_flights"] == 33


@pytest.mark.parametrize(
    ("pace", "service_s"),
    [
        ({"by_hour": [2 if hour == 8 else 1 for hour in range(24)]}, 120),
        ({"by_weekday": [1, 1, 1, 1, 1, 1.5, 1]}, 90),  # the day is a Saturday
        ({"elasticity": 0.5, "at_servers": 1}, 120),  # four booths have twice the capacity of one
    ],
)
def test_the_pace_follows_the_clock_and_the_open_servers(tmp_path, pace, service_s):
    study = study_of(tmp_path, arrivals_hall(BOOTH | {"servers": 4, "pace": pace}), arrivals([EIGHT], 8))
    served = ts.run(study).visits().query("facility == 'Booth'")
    assert (served.served_s - served.started_s).tolist() == [service_s] * 8


def test_a_booth_speeds_up_with_the_queue_behind_its_passenger_to_twice_its_pace(tmp_path):
    study = study_of(tmp_path, arrivals_hall(BOOTH | {"pace": {"speed_up": 0.5}}), arrivals([EIGHT], 40))
    served = ts.run(study).visits().query("facility == 'Booth'").sort_values("started_s")
    behind = np.arange(39)[::-1]  # the first finds the booth free
    expected_s = 60 / np.minimum(2, 1 + 0.5 * behind / 10)
    assert (served.served_s - served.started_s).tolist() == pytest.approx([60, *expected_s])
