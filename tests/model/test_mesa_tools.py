"""The model with Mesa's own tools: each works, or is refused."""

import gc
from collections import Counter
from datetime import timedelta

import mesa
import numpy as np
import pandas as pd
import pytest
from mesa.discrete_space import CellAgent
from mesa.time import Schedule

import terminal_sim as ts


@pytest.fixture
def busy(study):
    model = ts.TerminalModel(study)
    model.run_for(240)
    return model


def test_agents_step_and_then_advance_once_a_minute_while_they_are_inside(study):
    steps, advances = Counter(), Counter()

    class Counting(ts.Passenger):
        def step(self):
            assert self.model.now.second == 0 and self.cell is not None
            steps[self.number] += 1

        def advance(self):
            advances[self.number] = steps[self.number]

    model = ts.TerminalModel(study, passenger_class=Counting)
    while model.running:
        model.run_for(7.3)
    visits = model.visits().groupby("passenger")
    minutes = visits.left_s.max() // 60 - visits.set_off_s.min() // 60
    assert steps == advances == minutes.to_dict()
    pd.testing.assert_frame_equal(model.visits(), ts.run(study).visits())


def test_agents_of_another_kind_step_and_move_and_are_not_passengers(study):
    class Guard(CellAgent):
        def step(self):
            self.move_to(self.model.grid["Pier"])

    model = ts.TerminalModel(study)
    Guard.create_agents(model, 2)
    model.run_model()
    assert model.grid["Pier"].agents == model.agents.to_list() == model.agents_by_type[Guard].to_list()
    assert model.datacollector.model_vars["inside"][-1] == 0


@pytest.mark.parametrize("run", [ts.TerminalModel.run_model, lambda model: model.run_for(400)])
def test_an_event_between_two_steps_acts_at_its_own_second(study, run):
    by_hand, model = ts.TerminalModel(study), ts.TerminalModel(study)
    by_hand.run_for(240.9)
    by_hand.close("North")
    model.schedule_event(lambda: model.close("North"), at=240.9)
    gc.collect()
    run(by_hand)
    run(model)
    assert model.changes_as_scenario() == by_hand.changes_as_scenario()
    assert ":00:54" in model.changes_as_scenario()
    pd.testing.assert_frame_equal(model.visits(), by_hand.visits())


def test_recurring_events_observers_and_a_models_own_step_see_the_present(study):
    lags = []

    class Looking(ts.TerminalModel):
        def look(self, *_):
            lags.append(self.now - start - timedelta(seconds=round(60 * self.time)))

        step = look

    model = Looking(study)
    start = model.now
    model.schedule_recurring(model.look, Schedule(interval=0.4))
    model.observe("time", "changed", model.look)
    model.run_until(3.5)
    assert len(lags) > 20 and set(lags) == {timedelta(0)}


def test_an_event_can_stop_the_run(study):
    model = ts.TerminalModel(study)
    model.schedule_event(lambda: setattr(model, "running", False), at=10.5)
    model.run_model()
    assert model.time == 11


def test_data_are_collected_at_each_minute_of_the_period_and_no_later(study):
    model = ts.TerminalModel(study)
    model.run_for(2000)
    assert len(model.datacollector.get_model_vars_dataframe()) == 1 + (study.end_s - study.start_s) / 60


def test_agent_reporters_and_agent_sets_agree_with_the_models_tables(study):
    model = ts.TerminalModel(study)
    assert not model.agents_by_type[ts.Passenger]
    model.datacollector = mesa.DataCollector(
        agent_reporters={"passenger": "number", "status": "status", "area": "area"}
    )
    model.run_for(240)
    reported = model.datacollector.get_agent_vars_dataframe().loc[240]
    people = model.people()
    assert reported.to_numpy().tolist() == people[reported.columns].to_numpy().tolist()
    assert model.agents_by_type[ts.Passenger].groupby("status").count() == Counter(people.status)


@pytest.mark.parametrize(
    "make_rng", [np.random.default_rng, np.random.SeedSequence, np.random.PCG64, lambda seed: [seed, 2]]
)
def test_every_kind_of_rng_gives_a_seed_that_repeats_the_run(study, make_rng):
    model, same, other = (ts.TerminalModel(study, rng=make_rng(seed)) for seed in (1, 1, 2))
    assert model.seed == same.seed != other.seed
    model.run_model()
    pd.testing.assert_frame_equal(model.visits(), ts.run(study, seed=model.seed).visits())


def test_a_whole_number_of_any_size_is_the_seed(study):
    assert ts.TerminalModel(study, rng=np.uint64(2**64 - 1)).seed == 2**64 - 1


@pytest.mark.parametrize("rng", [-1, 1.5, "7"])
def test_a_bad_rng_is_refused_by_its_own_name(study, rng):
    with pytest.raises(ts.InputError, match="`rng` cannot be"):
        ts.TerminalModel(study, rng=rng)


def test_the_generator_can_be_rewound_but_a_new_seed_is_refused(busy):
    first = busy.rng.random()
    busy.reset_rng()
    assert busy.rng.random() == first
    for reset in (busy.reset_rng, busy.reset_randomizer):
        with pytest.raises(ts.InputError, match="Make a new model"):
            reset(5)


def test_batch_run_works_at_its_defaults(study):
    [row] = mesa.batch_run(ts.TerminalModel, {"study": study})
    assert row["finished"] and row["inside"] == 0 and row["boarded"] > 200


def test_a_batch_that_stops_before_the_periods_end_says_so(study):
    [row] = mesa.batch_run(ts.TerminalModel, {"study": study}, max_steps=5)
    assert not row["finished"]


def test_batch_run_in_several_processes_gives_the_totals_of_run(study):
    rows = mesa.batch_run(ts.TerminalModel, {"study": study}, rng=np.arange(3), number_processes=2)
    boarded = {row["rng"]: row["boarded"] for row in rows}
    assert boarded == {seed: ts.run(study, seed=seed).totals["boarded"] for seed in range(3)}


@pytest.mark.parametrize(
    "move",
    [
        lambda agent, cell: setattr(agent, "cell", cell),
        lambda agent, cell: setattr(agent, "cell", None),
        lambda agent, cell: agent.move_to(cell),
        lambda agent, cell: agent.move_relative(next(iter(agent.cell.connections))),
        lambda agent, cell: cell.add_agent(agent),
        lambda agent, cell: agent.cell.remove_agent(agent),
        lambda agent, cell: agent.model.grid.move_agent(agent, 0),
    ],
)
def test_moving_a_passenger_by_hand_is_refused(busy, move):
    agent = busy.grid["Cafe"].agents[0]
    with pytest.raises(ts.InputError, match="cannot be moved"):
        move(agent, busy.grid["Pier"])
    assert agent in busy.grid["Cafe"].agents and agent not in busy.grid["Pier"].agents


def test_changing_the_grid_is_refused(busy):
    with pytest.raises(ts.InputError, match="in a scenario"):
        busy.grid.remove_connection(busy.grid["Hall"], busy.grid["Cafe"])


@pytest.mark.parametrize("arguments", [(), (0,), (200,)])
def test_creating_passengers_by_hand_is_refused(busy, arguments):
    before = busy.agents.to_list()
    with pytest.raises(ts.InputError, match="cannot be created by hand"):
        ts.Passenger.create_agents(busy, 2, *arguments)
    assert busy.agents.to_list() == before


@pytest.mark.parametrize("time", [100, 300])
def test_setting_the_clock_back_or_past_a_step_is_refused(busy, time):
    with pytest.raises(ts.InputError, match="never goes back or skips a step"):
        busy.time = time
    busy.step()
    assert busy.time == 241


@pytest.mark.parametrize("act", [lambda model: model.close("North"), lambda model: model.run_for(1)])
def test_changing_or_running_the_model_from_within_choose_is_refused(study, act):
    meddler = type("Meddler", (ts.Passenger,), {"choose": lambda self, _: act(self.model)})
    with pytest.raises(ts.InputError, match="within `choose`"):
        ts.TerminalModel(study, passenger_class=meddler).run_model()


@pytest.mark.parametrize("method", ["choose", "step"])
def test_a_run_that_an_error_broke_off_does_not_go_on_as_if_it_had_not(study, method):
    faulty = type("Faulty", (ts.Passenger,), {method: lambda *_: 1 / 0})
    model = ts.TerminalModel(study, passenger_class=faulty)
    with pytest.raises(ZeroDivisionError):
        model.run_model()
    with pytest.raises(ts.InputError, match="start from a new model"):
        model.step()
