"""A model that is changed while it runs, and what it tells of itself on the way."""

import numpy as np
import pandas as pd
import pytest
from builders import by_area, small, study_of, write_study
from hypothesis import given, settings
from hypothesis import strategies as st

import terminal_sim as ts

FACILITIES = st.sampled_from(["North", "South", "Desks", "Cafe", "Gate"])
NAMES = st.one_of(FACILITIES, st.just("security"))
ACTS = st.one_of(
    st.tuples(st.sampled_from(["close", "reopen"]), NAMES),
    st.tuples(st.just("limit"), NAMES, st.integers(0, 4)),
    st.tuples(st.just("resize"), FACILITIES, st.integers(0, 4)),
    st.tuples(st.just("delay"), st.just("XA 2"), st.integers(1, 200)),
)


def replayed(model, study, folder, *before, seed=0):
    (folder / "changes.yaml").write_text(model.changes_as_scenario(), encoding="utf-8")
    return ts.run(study, scenario=[*before, folder / "changes.yaml"], seed=seed)


def test_any_changes_give_the_visits_of_their_scenario_file(tmp_path):
    study = study_of(tmp_path, slow=[{"close": "South", "from": "06:00", "to": "06:45"}])

    @settings(max_examples=15)
    @given(st.lists(st.tuples(st.sampled_from([0, 0.25, 7, 30]), ACTS), min_size=1, max_size=6))
    def holds(steps):
        model = ts.TerminalModel(study, scenario="slow", rng=4)
        model.run_for(170)
        for minutes, (act, *arguments) in steps:
            if minutes:
                model.run_for(minutes)
            getattr(model, act)(*arguments)
            model.measured()
        model.run_model()
        run = replayed(model, study, tmp_path, "slow", seed=4)
        pd.testing.assert_frame_equal(model.visits(), run.visits(), check_exact=True)
        totals = model.totals()
        assert totals == pytest.approx({name: run.totals[name] for name in totals}, rel=0, abs=0, nan_ok=True)

    holds()


def test_a_closed_lanes_queue_goes_to_the_other(tmp_path):
    terminal = small()
    terminal["facilities"][1]["service_s"] = terminal["facilities"][2]["service_s"] = 90
    model = ts.TerminalModel(study_of(tmp_path, terminal))
    model.run_for(235)
    before = model.queues().waiting
    model.close("north")
    assert model.queues().servers["North"] == 0
    model.run_for(1.5)
    after = model.queues().waiting
    assert before["North"] > 10 and after["North"] == 0
    assert after["South"] == pytest.approx(before["North"] + before["South"], abs=6)
    assert model.changes == ("At 06:55, North closes.",)


def test_an_announced_delay_leaves_the_past_alone_and_gets_the_seated_up(tmp_path):
    study = study_of(tmp_path, late=[{"delay": "XA 1", "minutes": 120, "announced": "07:10"}])
    before, after = (ts.run(study, scenario=name).visits() for name in ("baseline", "late"))
    at_s, columns = 4 * 3600 + 600, ["passenger", "facility", "set_off_s"]  # the period starts at 03:00
    pd.testing.assert_frame_equal(*(side[side.set_off_s < at_s][columns] for side in (before, after)))
    seated = before.query("flight == 'XA 1' and kind == 'gate' and arrived_s < @at_s")
    got_up = after.query("outcome == 'chose_again' and left_s == @at_s")
    assert len(seated) > 50 and sorted(got_up.passenger) == sorted(seated.passenger)
    boarding = after.query("flight == 'XA 1' and outcome == 'boarded'")
    assert boarding.started_s.min() == 6 * 3600 + 25 * 60  # 35 minutes before 10:00
    assert len(boarding) == before.query("flight == 'XA 1'").passenger.nunique()


def test_a_delay_is_for_the_next_flight_of_its_name_and_survives_a_clock_change(tmp_path):
    flights = "flight,std,seats\n" + "".join(f"XA 1,2026-10-{day} 04:30,60\n" for day in (24, 25, 26))
    study = study_of(tmp_path, small(timezone="Europe/Berlin"), flights)
    model = ts.TerminalModel(study)
    while model.now.isoformat() != "2026-10-25T02:50:00+02:00":
        model.run_for(10)
    model.close("North")
    model.run_for(20)  # to the second 02:10
    model.reopen("North")
    model.delay("xa1", 45)
    model.run_for(1)
    assert f"{model.departures()['XA 1']:%d %H:%M}" == "25 05:15"
    model.run_model()
    run = replayed(model, study, tmp_path)
    pd.testing.assert_frame_equal(model.visits(), run.visits(), check_exact=True)
    assert [flight.actual_s - flight.scheduled_s for flight in run.study.flights] == [0, 2700, 0]


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (("close", "Nort"), "Did you mean 'North'"),
        (("resize", "security", 1), "holds 2 facilities: North, South"),
        (("limit", "Hall", 3), "servers of several kinds"),
        (("resize", "North", -1), "between 0 and"),
        (("resize", "North", 1.5), "whole"),
        (("delay", "XA 2", 0), "over 0"),
        (("delay", "XA 1", 10), "No flight 'XA 1' has yet to leave"),
    ],
)
def test_a_change_that_cannot_be_made_leaves_the_model_as_it_was(study, act, message):
    model = ts.TerminalModel(study)
    model.run_for(310)
    with pytest.raises(ts.InputError, match=message):
        getattr(model, act[0])(*act[1:])
    model.run_model()
    assert not model.changes and model.totals().items() <= ts.run(study).totals.items()


@pytest.mark.parametrize("measure", ["occupancy", "throughput", "wait"])
def test_the_measures_kept_up_on_the_way_are_those_of_the_whole_run(tmp_path, measure):
    study = study_of(tmp_path, shut=[{"close": "security", "from": "06:30", "to": "07:10"}])
    model = ts.TerminalModel(study, scenario="shut")
    while model.running:
        model.run_for(7.3)
        kept = model.measured(measure)
    whole = by_area(getattr(ts.run(study, scenario="shut"), measure))
    pd.testing.assert_frame_equal(kept, whole[kept.columns], check_freq=False, atol=1e-6)


def test_the_people_in_a_queue_are_served_in_the_order_shown(tmp_path):
    model = ts.TerminalModel(study_of(tmp_path, slow=[{"service": "security", "factor": 3}]), scenario="slow")
    model.run_for(230)
    people = model.people()
    assert people.area.tolist() == [model.passenger(number).cell.coordinate for number in people.passenger]
    queue = people.query("facility == 'North' and status == 'queueing'").sort_values("ahead")
    assert queue.ahead.tolist() == list(range(model.queues().waiting["North"])) and len(queue) > 5
    model.run_model()
    assert (
        model.visits()
        .query("facility == 'North'")
        .set_index("passenger")
        .started_s[queue.passenger]
        .is_monotonic_increasing
    )


def test_a_walker_is_as_far_along_as_their_speed_takes_them(study):
    model = ts.TerminalModel(study)
    model.run_for(220)
    walking = "from_area == 'Pier' and to_area == 'Gate'"
    while not len(before := model.people().query(f"{walking} and walked < 0.5")):
        model.run_for(0.25)
    model.run_for(10 / 60)
    after = model.people().set_index("passenger").walked[before.passenger]
    assert after.to_numpy() - before.walked.to_numpy() == pytest.approx(10 * 1.36 / 40)


def test_those_with_a_taste_for_food_are_those_who_eat(study):
    model, tastes = ts.TerminalModel(study, rewards="paper"), {}
    while model.running:
        model.run_for(5)
        for agent in model.agents:
            tastes[agent.number] = agent.tastes["food"]
            assert agent.last_choice == max(agent.last_options, key=lambda option: option.value)
    eats = np.isin(list(tastes), model.visits().query("kind == 'food'").passenger)
    assert np.corrcoef(list(tastes.values()), eats)[0, 1] > 0.2


def test_reopening_outside_its_hours_says_so_and_needs_servers(tmp_path):
    terminal = small()
    terminal["facilities"][1]["open"], terminal["facilities"][4]["servers"] = [{"from": "06:00"}], 0
    model = ts.TerminalModel(study_of(tmp_path, terminal))
    model.reopen("North")
    assert model.changes == ("At 03:00, North opens, and stays open at all hours.",)
    with pytest.raises(ts.InputError, match="Set their number"):
        model.reopen("Cafe")


def test_live_changes_take_the_names_of_scenarios_and_follow_the_roster(tmp_path):
    terminal = small()
    terminal["facilities"][1] |= {"id": "security", "servers": 6}
    (tmp_path / "roster.csv").write_text(
        "facility,start,end,servers\nNorth,03:00,04:00,5\nNorth,04:00,09:00,1\n"
    )
    model = ts.TerminalModel(ts.load_study(write_study(tmp_path, terminal), openings=tmp_path / "roster.csv"))

    def lanes_after(minutes):
        model.run_for(minutes)
        return model.queues().servers[["security", "South"]].tolist()

    with pytest.raises(ts.InputError, match="'facility security' for security, or 'kind security' for"):
        model.close("SECURITY")
    model.close("kind security")
    assert lanes_after(1) == [0, 0]
    model.reopen("kind security")
    model.limit("kind security", 3)
    assert lanes_after(1) == [2, 1]
    model.limit("kind security", 4)
    assert lanes_after(1) == [3, 1]
    model.reopen("security")
    model.resize("security", 4)
    assert (lanes_after(1), lanes_after(60)) == ([4, 1], [1, 1])
    model.resize("security", 3)
    assert lanes_after(1) == [3, 1]
    assert model.changes[-4:] == (
        "At 03:02, at most 4 are open in all at security, South.",
        "At 03:03, security is open as usual.",
        "At 03:03, security has at most 4 open.",
        "At 04:04, security has 3 open.",
    )
