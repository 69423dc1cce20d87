"""Each kind of change does what it says, and leaves everyone else as they were."""

import numpy as np
import pytest
from builders import FLIGHTS, by_area, small, study_of, write_study

import terminal_sim as ts


def pair(folder, *changes, terminal=None):
    study = study_of(folder, terminal or small(), change=list(changes))
    runs = ts.whatif(study, "change", replications=1, vary_capacity=False).runs
    return runs["baseline"].visits(), runs["change"].visits()


def arrivals_s(visits, flight):
    return visits[visits.flight == flight].groupby("passenger").set_off_s.min().to_numpy()


def test_a_delay_moves_boarding_but_not_the_show_up(tmp_path):
    before, after = pair(tmp_path, {"delay": "xa2", "minutes": 90})
    assert arrivals_s(after, "XA 2") == pytest.approx(arrivals_s(before, "XA 2"))
    opens_s = [side.query("flight == 'XA 2' and kind == 'gate'").started_s.min() for side in (before, after)]
    assert opens_s[1] - opens_s[0] == pytest.approx(5400)
    assert "unfinished" not in set(after.outcome)


def test_cancelling_and_adding_leave_the_other_flight_as_it_was(tmp_path):
    new = {"flight": "XB 9", "std": "11:00", "seats": 100, "load_factor": "100%"}
    before, after = pair(tmp_path, {"cancel": "XA 2"}, {"add_flight": new})
    assert set(after.flight) == {"XA 1", "XB 9"}
    assert len(arrivals_s(after, "XB 9")) == 100
    assert arrivals_s(after, "XA 1") == pytest.approx(arrivals_s(before, "XA 1"))


def test_a_flight_can_replace_the_whole_schedule(tmp_path):
    new = {"flight": "XB 9", "std": "11:00", "seats": 100}
    assert set(pair(tmp_path, {"cancel": "all"}, {"add_flight": new})[1].flight) == {"XB 9"}


def test_changes_to_flights_choose_them_over_midnight_and_add_up(tmp_path):
    flights = "flight,std,seats\nXA 1,2026-03-14 21:00,9\nXA 2,2026-03-14 23:30,9\nXA 3,2026-03-15 00:30,9\n"
    changes = [
        {"delay": "all", "minutes": 40, "from": "23:00", "to": "01:00"},
        {"delay": "XA 3", "minutes": 5},
    ]
    run = ts.run(study_of(tmp_path, small(), flights, night=changes), scenario="night")
    assert [flight.actual_s - flight.scheduled_s for flight in run.study.flights] == [0, 2400, 2700]
    assert run.study.end_s > run.study.flights[-1].actual_s


def test_no_more_lanes_serve_at_once_than_a_limit_allows(tmp_path):
    terminal = small()
    terminal["facilities"][1]["servers"] = terminal["facilities"][2]["servers"] = 4
    most_at_once = []
    for visits in pair(tmp_path, {"limit": "security", "servers": 3}, terminal=terminal):
        lanes = visits.query("kind == 'security' and outcome == 'served'")
        most_at_once.append(
            max(((lanes.started_s <= s) & (s < lanes.served_s)).sum() for s in lanes.started_s)
        )
    assert most_at_once[0] > most_at_once[1] == 3


def test_a_plan_keeps_to_a_limit_and_its_file_gives_the_same_run(tmp_path):
    changes = [
        {"add_facility": {"id": "New", "area": "South", "kind": "security", "servers": 4}},
        {"resize": "North", "servers": 4},
        {"limit": "security", "servers": 1, "from": "06:00", "to": "07:00"},
    ]
    write_study(tmp_path, flights=FLIGHTS.replace("150", "300"), change=changes)
    (tmp_path / "roster.csv").write_text("facility,start,end,servers\nDesks,00:00,24:00,11\n")
    study = ts.load_study(tmp_path, openings=tmp_path / "roster.csv")
    result = ts.plan(study, scenario="change", kinds="security", replications=10)
    limited = [slot for slot, start in enumerate(result.slots.starts) if start.hour == 6]
    assert result.servers[limited].sum().max() == 1 < result.servers.sum().max()

    [written] = ts.save(result, tmp_path / "plan").glob("*openings*.csv")
    again = ts.run(ts.load_study(tmp_path, openings=written), scenario="change").totals
    for figure in ("security_server_hours", "check-in_server_hours"):
        assert again[figure] == pytest.approx(result.run.totals[figure])


def test_growth_adds_passengers_to_those_who_came_anyway(tmp_path):
    before, after = pair(tmp_path, {"grow": "100%", "from": "08:30", "to": "10:00"})
    assert len(arrivals_s(after, "XA 1")) == len(arrivals_s(before, "XA 1"))
    assert len(arrivals_s(after, "XA 2")) == pytest.approx(2 * 0.835 * 150, abs=18)
    assert set(arrivals_s(before, "XA 2")) < set(arrivals_s(after, "XA 2"))


def test_show_up_shifts_by_the_minutes_given(tmp_path):
    before, after = pair(tmp_path, {"show_up_earlier_min": 25})
    assert arrivals_s(before, "XA 1") - arrivals_s(after, "XA 1") == pytest.approx(1500)


def test_a_service_time_changes_between_two_times(tmp_path):
    terminal = small()
    terminal["facilities"][0] |= {"distribution": "fixed"}
    changes = [
        {"service": "Desks", "service_s": 60, "from": "06:00", "to": "07:00"},
        {"service": "check-in", "factor": 2},
    ]
    desks = pair(tmp_path, *changes, terminal=terminal)[1].query(
        "facility == 'Desks' and outcome == 'served'"
    )
    is_inside = desks.started_s.between(3 * 3600, 4 * 3600)  # the period starts at 03:00
    assert (desks.served_s - desks.started_s).to_numpy() == pytest.approx(np.where(is_inside, 120, 300))


def test_a_flight_moves_to_a_gate_that_the_scenario_adds(tmp_path):
    after = pair(
        tmp_path,
        {"add_area": {"id": "Far", "floor_m2": 500, "x_m": 0, "y_m": 200}},
        {"add_link": {"from": "Pier", "to": "Far", "length_m": 300}},
        {"add_facility": {"area": "Far", "kind": "gate", "servers": 2}},
        {"move": "XA 1", "gate": "Far"},
    )[1]
    assert set(after.query("flight == 'XA 1' and kind == 'gate'").facility) == {"Far"}


def test_a_new_checkpoint_is_compared_with_nothing_and_reported(tmp_path):
    result = ts.whatif(ts.load_study("regional"), "new-checkpoint", replications=2)
    served = result.figures("new-checkpoint").loc["Security west", "throughput"]
    assert (served.baseline, served.value > 300) == (0, True)
    assert "Security west: passengers served" in (ts.save(result, tmp_path) / "report.html").read_text()


def test_a_closed_corridor_sends_everyone_the_long_way_for_as_long_as_it_is_closed():
    result = ts.run(ts.load_study("regional"), scenario="works")
    gallery = by_area(result.throughput)["Gallery"]
    assert gallery.between_time("00:00", "04:55").sum() == gallery.between_time("14:10", "23:00").sum() == 0
    straight = result.visits().query("facility == 'Gates A' and 4.1 * 3600 < set_off_s < 13 * 3600")
    walks_s = (straight.arrived_s - straight.set_off_s)[straight.type == "local"]
    assert walks_s.min() == pytest.approx((45 + 110 + 90) / 1.36)


def test_closing_the_link_behind_a_checkpoint_moves_its_queue_to_the_other(tmp_path):
    after = pair(tmp_path, {"close_link": ["North", "Pier"], "from": "06:00", "to": "07:00"})[1]
    started_s = after.query("facility == 'North'").started_s
    assert not started_s.between(3 * 3600 + 1, 4 * 3600).any()
    assert (started_s > 4 * 3600).any()
    assert "unfinished" not in set(after.outcome)


def test_scenarios_combine_by_name_or_as_a_list():
    study = ts.load_study("regional")
    joined, listed = (ts.run(study, scenario=given).totals for given in ("summer+fog", ["summer", "fog"]))
    assert joined == listed
    assert (
        ts.run(study).totals["passengers"]
        < joined["passengers"]
        < ts.run(study, scenario="summer").totals["passengers"]
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"close_link": ["Pier", "Gate"]}, "have no way to their gate"),
        ({"close_link": ["Hall", "Gate"]}, "no link joins 'Hall' and 'Gate'"),
        ({"delay": "XA 3", "minutes": 5}, "'XA 3' is no flight"),
        ({"grow": 10}, "'10' can be read two ways"),
        ({"cancel": "all"}, "leaves no flight"),
        ({"move": "XA 1", "gate": "Cafe"}, "'Cafe' is no gate"),
        ({"add_facility": {"area": "Nowhere", "kind": "gate", "servers": 1}}, "unknown area 'Nowhere'"),
        ({"shut": "North"}, "this is no change that a scenario can make"),
    ],
)
def test_a_change_that_cannot_be_made_is_refused(tmp_path, change, message):
    with pytest.raises(ts.InputError, match=message):
        pair(tmp_path, change)
