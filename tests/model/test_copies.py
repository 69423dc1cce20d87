import copy
import gc
import pickle
import subprocess
import sys
from functools import partial

import mesa
import pandas as pd
import pytest
from mesa.time import Schedule

import terminal_sim as ts

COPIERS = [copy.deepcopy, copy.copy, lambda model: pickle.loads(pickle.dumps(model))]


class Fickle(ts.Passenger):
    """Draws from both of the model's generators."""

    def choose(self, options):
        return self.random.choice(options)

    def step(self):
        if self.rng.random() < 0.001:
            self.remove()


def close_north(model):
    model.close("North")


def states(model):
    return model.agents.get(
        ["unique_id", "number", "status", "stage", "area", "free_time_min", "last_choice"]
    )


def assert_same(model, other):
    assert (model.time, model.steps, model.changes) == (other.time, other.steps, other.changes)
    assert states(model) == states(other)
    assert model.datacollector.model_vars == other.datacollector.model_vars
    pd.testing.assert_frame_equal(model.visits(), other.visits(), check_exact=True)
    pd.testing.assert_frame_equal(model.measured(), other.measured())


@pytest.mark.parametrize("copier", COPIERS)
def test_a_copy_goes_on_exactly_as_the_original_does(study, copier):
    model = ts.TerminalModel(study, passenger_class=Fickle, rng=None)
    model.schedule_event(partial(close_north, model), at=260.5)
    model.schedule_recurring(partial(model.delay, "XA 2", 5), Schedule(interval=25, count=12))
    model.run_for(240.4)
    model.measured()
    twin = copier(model)
    gc.collect()
    before = states(model)
    twin.run_for(50)
    assert states(model) == before != states(twin)
    model.run_for(50)
    assert_same(model, twin)
    assert all(agent.model is twin and agent.cell is twin.grid[agent.area] for agent in twin.agents)

    for each in (model, twin):
        each.reopen("North")
        each.run_model()
    assert_same(model, twin)
    assert len(twin.changes) == 14


def test_a_branch_made_in_an_event_gives_the_scenario_and_leaves_the_original_alone(study, tmp_path):
    model, branches = ts.TerminalModel(study, rng=2), []
    model.schedule_event(lambda: branches.append(copy.deepcopy(model)), at=250)
    model.run_model()
    [branch] = branches
    branch.close("North")
    branch.run_model()
    (scenario := tmp_path / "branch.yaml").write_text(branch.changes_as_scenario())
    pd.testing.assert_frame_equal(branch.visits(), ts.run(study, scenario=scenario, seed=2).visits())
    pd.testing.assert_frame_equal(model.visits(), ts.run(study, seed=2).visits())
    assert branch.steps == model.steps


def test_a_pickle_goes_on_in_another_process_with_its_events_in_order(study, tmp_path):
    model = ts.TerminalModel(study, rng=3)
    model.run_for(240)
    model.schedule_event(partial(model.close, "North"), at=250.5)
    (tmp_path / "model").write_bytes(pickle.dumps(model))
    script = (
        "import pathlib, pickle; file = pathlib.Path('model'); model = pickle.loads(file.read_bytes());"
        "model.schedule_event(lambda: model.reopen('North'), at=250.5);"
        "model.run_for(60); file.write_bytes(pickle.dumps(model))"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    model.schedule_event(lambda: model.reopen("North"), at=250.5)
    model.run_for(60)
    assert_same(model, pickle.loads((tmp_path / "model").read_bytes()))


def test_a_copied_passenger_belongs_to_a_copied_model(study):
    model = ts.TerminalModel(study)
    model.run_for(240)
    agent = model.agents.to_list()[0]
    twin = copy.deepcopy(agent)
    twin.model.run_model()
    assert twin.status == "boarded" != agent.status
    with pytest.raises(ts.InputError, match="Copy the model"):
        copy.copy(agent)


def test_an_observer_that_is_part_of_the_model_watches_its_own_copy(study):
    class Watched(ts.TerminalModel):
        def note(self, signal):
            self.seen.append(self.now)

    model = Watched(study)
    model.seen = []
    model.observe("time", "changed", model.note)
    twin = copy.deepcopy(model)
    twin.step()
    assert (model.seen, twin.seen) == ([], [twin.now])


@pytest.mark.parametrize("use", ["event", "helper", "recurring", "reporter"])
def test_a_copy_that_would_act_on_the_original_is_refused(study, use):
    model = ts.TerminalModel(study)

    def shut(*_):
        model.close("North")

    if use == "event":
        model.schedule_event(shut, at=100)
    elif use == "helper":
        model.schedule_event(partial(lambda name: shut(name), "North"), at=100)
    elif use == "recurring":
        model.schedule_recurring(shut, Schedule(interval=100))
    else:
        model.datacollector = mesa.DataCollector({"shut": shut})
    with pytest.raises(ts.InputError, match="uses the original"):
        copy.deepcopy(model)


def test_a_function_that_does_not_use_the_model_is_called_by_both(study):
    model, calls = ts.TerminalModel(study), []
    model.schedule_event(lambda: calls.append(1), at=1)
    for each in (copy.deepcopy(model), model):
        each.step()
    assert calls == [1, 1]


@pytest.mark.parametrize(("method", "words"), [("choose", "within `choose`"), ("step", "middle of a step")])
def test_a_copy_in_the_middle_of_a_move_is_refused(study, method, words):
    copier = type("Copier", (ts.Passenger,), {method: lambda self, *_: copy.deepcopy(self.model)})
    with pytest.raises(ts.InputError, match=words):
        ts.TerminalModel(study, passenger_class=copier).run_model()
