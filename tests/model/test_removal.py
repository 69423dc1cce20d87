import numpy as np
import pandas as pd
import pytest
from builders import checkpoint, small, study_of

import terminal_sim as ts
from terminal_sim.engine.state import Status

STATUSES = ["walking", "queueing", "in_service", "passing", "seated"]


def first_with(model, status):
    while not (found := model.agents.select(lambda agent: agent.status == status)):
        assert model.running
        model.run_for(0.25)
    return found.to_list()[0]


def assert_in_order(model):
    """The facilities' counts, the agents, the cells and the totals all tell of the same people."""
    people, totals = model.people(), model.totals()
    assert set(people.passenger) == set(model.agents.get("number"))
    assert set(model.grid.agents) == set(model.agents)
    counted = pd.crosstab(people.facility, people.status, dropna=False)
    counted = counted.reindex(index=model.queues().index, columns=STATUSES, fill_value=0)
    assert model.queues().waiting.tolist() == counted.queueing.tolist()
    assert model.queues().in_service.tolist() == counted.in_service.tolist()
    assert model._world.facilities["heading_work"].tolist() == counted.walking.tolist()
    assert totals["inside"] == len(people)
    last_outcomes = model.visits().groupby("passenger").outcome.last()
    assert (last_outcomes == "unfinished").sum() == len(people)
    assert (last_outcomes == "boarded").sum() == totals["boarded"]


@pytest.mark.parametrize("status", STATUSES)
def test_a_removed_passenger_never_boards_and_every_table_says_so(study, status):
    model = ts.TerminalModel(study)
    model.run_for(100)
    agent = first_with(model, status)
    removed_s = model.time * 60
    agent.remove()
    agent.remove()  # Mesa allows a second call
    assert (agent.status, agent.cell, model.passenger(agent.number)) == ("removed", None, None)
    assert_in_order(model)

    model.run_model()
    last = model.visits(agent.number).iloc[-1]
    assert (last.outcome, last.left_s) == ("removed", removed_s)
    assert model.totals()["removed"] == 1
    assert model.totals()["boarded"] == ts.run(study).totals["boarded"] - 1
    assert model.datacollector.get_model_vars_dataframe().removed.iloc[-1] == 1
    assert_in_order(model)


def test_the_next_in_the_queue_takes_a_removed_passengers_lane_at_once(tmp_path):
    model = ts.TerminalModel(study_of(tmp_path, checkpoint(), "flight,std,seats\nXA 1,2026-03-14 08:00,3\n"))
    first_with(model, "in_service").remove()
    removed_s = model.time * 60
    model.run_model()
    lanes = model.visits().query("facility == 'Lanes'").sort_values("started_s")
    assert lanes.outcome.tolist() == ["removed", "served", "served"]
    assert lanes.started_s.tolist()[1:] == [removed_s, removed_s + 30]
    assert model.measured("throughput")["Lanes"].sum() == 2


def test_occupancy_counts_people_until_they_are_removed_and_no_longer(tmp_path):
    study = study_of(tmp_path, small(), shut=[{"close": "North", "from": "06:30", "to": "07:10"}])
    model, seen = ts.TerminalModel(study, scenario="shut"), set()
    while model.running:
        model.run_for(2.3)
        for agent in model.agents.shuffle().select(at_most=1):
            seen.add(agent.status)
            agent.remove()
        model.measured()
    assert seen == set(STATUSES)
    assert_in_order(model)
    stays = model.visits().groupby("passenger").agg({"set_off_s": "min", "left_s": "max"})
    occupancy = model.measured()
    assert occupancy[["Hall", "Pier"]].sum().sum() * 300 == pytest.approx(
        (stays.left_s - stays.set_off_s).sum()
    )
    assert not model._world.facilities["waiting_inside"].any()


def test_a_passenger_removed_on_a_walk_never_reaches_the_next_area(tmp_path):
    model = ts.TerminalModel(study_of(tmp_path, checkpoint(), "flight,std,seats\nXA 1,2026-03-14 08:00,1\n"))
    first_with(model, "walking").remove()
    model.run_model()
    assert model.measured("occupancy")["Lanes"].sum() == 0
    assert model.measured("throughput").sum().to_dict() == {"Hall": 1, "Lanes": 0, "Pier": 0}


@pytest.mark.parametrize(
    "empty",
    [
        ts.TerminalModel.remove_all_agents,
        lambda model: model.agents.shuffle_do("remove"),
        lambda model: model.agents.do(model.deregister_agent),
    ],
)
def test_an_evacuation_empties_the_terminal_and_later_passengers_still_come(study, empty):
    model = ts.TerminalModel(study)
    model.run_for(240)
    inside, started = len(model.agents), model.visits().started_s.count()
    empty(model)
    assert not model.agents and not model.grid.agents
    assert model.visits().started_s.count() == started
    model.run_model()
    assert model.totals()["removed"] == inside > 50
    assert model.totals()["boarded"] == ts.run(study).totals["passengers"] - inside > 0
    assert_in_order(model)


def test_passengers_may_leave_from_within_choose_and_take_others_along(tmp_path):
    class Balker(ts.Passenger):
        def choose(self, options):
            assert self.number in self.model.people().passenger.to_numpy()
            if self.number % 7 == 0 or (self.status == "queueing" and self.number % 2):
                self.remove()
                self.model.agents.select(lambda other: other.status == "queueing", at_most=1).do("remove")
                return None
            return super().choose(options)

    study = study_of(
        tmp_path, small(), shut=[{"close": "North", "to": "06:45"}, {"close": "South", "to": "06:40"}]
    )
    model = ts.TerminalModel(study, scenario="shut", passenger_class=Balker)
    model.run_model()
    visits = model.visits()
    assert not (visits.passenger % 7 == 0).any()
    is_last = ~visits.passenger.duplicated(keep="last")
    assert is_last[visits.outcome == "removed"].all()
    assert model.totals()["removed"] == np.sum(model._world.passengers["status"] == Status.REMOVED) > 50
    assert_in_order(model)


def test_taking_an_agent_out_of_the_models_own_set_is_refused(study):
    model = ts.TerminalModel(study)
    model.agents.remove(first_with(model, "walking"))
    with pytest.raises(ts.InputError, match=r"agent\.remove\(\)"):
        model.step()
