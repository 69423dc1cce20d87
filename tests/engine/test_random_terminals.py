"""What must hold in any terminal, on any day."""

from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from builders import by_area
from hypothesis import given, settings
from hypothesis import strategies as st
from random_terminals import random_study

import terminal_sim as ts
from terminal_sim.behaviour.prior import prior_mean
from terminal_sim.domain.counts import MEASURES
from terminal_sim.domain.parts import STOP_KINDS
from terminal_sim.engine.simulator import Simulator
from terminal_sim.engine.state import Status

SEEDS = st.integers(0, 10**6)
TABLES = (*MEASURES, "facilities", "hourly", "level_of_service", "missed", "by_flight")


def assert_nobody_is_lost(run, visits):
    totals = run.totals
    ends = {name: totals.get(name, 0) for name in ("boarded", "exited", "missed", "inside")}
    assert totals["passengers"] == sum(ends.values()) > 0
    for outcome in ("boarded", "exited"):
        assert visits.party_size[visits.outcome == outcome].sum() == ends[outcome]
    assert run.missed.passengers.sum() == run.by_flight.missed.sum() == totals["missed"]
    assert not (visits.filter(regex="_s$").drop(columns="wait_s").ffill(axis=1).diff(axis=1) < 0).any().any()
    assert not (visits.set_off_s - visits.groupby("passenger").left_s.shift()).dropna().any()


def assert_queues_are_fair(terminal, visits):
    """Nobody is overtaken without priority, or served by a server too many."""
    for facility in terminal.facilities:
        own = visits[visits.facility == facility.id].dropna(subset="started_s")
        if terminal.is_belt(facility.kind):
            continue
        if not facility.priority_for:
            assert own.sort_values(["joined_s", "started_s"]).started_s.is_monotonic_increasing
        held = own.party_size.clip(upper=facility.servers if facility.kind in STOP_KINDS else 1).to_numpy()
        moments_s, steps = np.append(own.served_s, own.started_s), np.append(-held, held)
        assert steps[np.argsort(moments_s, kind="stable")].cumsum().max(initial=0) <= facility.servers


def assert_moves_join_up(run, visits):
    """Each move starts where the last ended, and the time inside is that of the visits: Little's law."""
    moves = run.moves()
    assert moves.time_s.is_monotonic_increasing
    assert (moves.groupby("passenger").to_area.shift(fill_value="") == moves.from_area).all()
    outermost = [area.id for area in run.study.terminal.areas if not area.inside]
    counted_s = 300 * by_area(run.occupancy)[outermost].to_numpy().sum()
    spent_s = visits.left_s.fillna(run.study.end_s - run.study.start_s) - visits.set_off_s
    assert counted_s == pytest.approx(spent_s @ visits.party_size)


def assert_counts_are_those_of_the_tables(model):
    """The engine's running counts of people and of work are those that follow from its tables."""
    world, terminal, people = model._world, model.study.terminal, model.people()
    last = model.moves().drop_duplicates("passenger", keep="last").query("to_area != ''")
    counted = dict.fromkeys(terminal.area_index, 0)
    for area, size in last.groupby("to_area").party_size.sum().items():
        for outer in terminal.enclosing(area):
            counted[outer] += size
    assert world.areas["people"].tolist() == list(counted.values())
    assert dict(zip(last.passenger, last.to_area, strict=True)) == {a.number: a.area for a in model.agents}
    waiting = people[people.status.isin(["queueing", "at_belt"])].groupby("facility", observed=False)
    assert model.queues().waiting.tolist() == waiting.party_size.sum().tolist()
    for status, field in ((Status.WALKING, "heading_work"), (Status.QUEUEING, "waiting_work")):
        own = world.passengers[world.passengers["status"] == status]
        work = 1 + world.facilities["party_factor"][own["facility"]] * (own["size"] - 1)
        expected = np.bincount(own["facility"], work, len(world.facilities))
        assert world.facilities[field] == pytest.approx(expected, abs=1e-9)


@settings(max_examples=12)
@given(SEEDS)
def test_nobody_is_lost_overtaken_or_served_by_a_server_too_many(tmp_path_factory, seed):
    study = random_study(tmp_path_factory.mktemp("random"), seed)
    run = ts.run(study, scenario="trouble", rewards="paper", seed=seed)
    visits = run.visits()
    visits["party_size"] = visits.get("party_size", 1)
    assert_nobody_is_lost(run, visits)
    assert_queues_are_fair(run.study.terminal, visits)
    assert_moves_join_up(run, visits)


@settings(max_examples=6)
@given(SEEDS, st.sampled_from([1, 200]))
def test_a_run_in_chunks_is_the_whole_run(tmp_path_factory, seed, size):
    study = random_study(tmp_path_factory.mktemp("random"), seed)
    whole = ts.run(study, scenario="trouble", interval_min=7)
    with patch("terminal_sim.engine.chunks.CHUNK_PASSENGERS", size):
        pieced, simulator = ts.run(study, scenario="trouble", interval_min=7), Simulator(study)
        assert len(list(simulator.in_chunks(prior_mean(simulator.actions), 0))) > 2
    assert pieced.totals == pytest.approx(whole.totals, nan_ok=True)
    for name in TABLES:
        pd.testing.assert_frame_equal(getattr(pieced, name), getattr(whole, name), atol=1e-6, obj=name)


@settings(max_examples=2)
@given(SEEDS.filter(lambda seed: seed % 5))
def test_the_mesa_model_is_the_compiled_run_at_every_moment(tmp_path_factory, seed):
    study = random_study(tmp_path_factory.mktemp("random"), seed)
    run = ts.run(study, scenario="trouble", rewards="paper", seed=seed, interval_min=15)
    model = ts.TerminalModel(study, scenario="trouble", rewards="paper", rng=seed)
    while model.running:
        model.run_for(173.5)
        model.measured("wait", 15)
        assert_counts_are_those_of_the_tables(model)
    pd.testing.assert_frame_equal(model.visits(), run.visits(), check_exact=True)
    pd.testing.assert_frame_equal(model.moves(), run.moves(), check_exact=True)
    for measure in MEASURES:
        assert model.measured(measure, 15).to_numpy() == pytest.approx(run.mean.of(measure).T, abs=1e-6)
