"""The calendar of events, against Python's own heap."""

import heapq
from itertools import count

import numpy as np
import pytest

import terminal_sim as ts
from terminal_sim.behaviour.paper_rewards import paper_rewards
from terminal_sim.engine import events
from terminal_sim.engine.simulator import Simulator


@pytest.mark.parametrize("bucket_s", [0.5, 40, 5000])
def test_events_come_by_time_and_then_in_the_order_of_scheduling(shuangliu, monkeypatch, bucket_s):
    monkeypatch.setattr(events, "bucket_length_s", lambda peak_per_s: bucket_s)
    simulator = Simulator(shuangliu)
    world = simulator.start(paper_rewards(simulator.actions), 0)
    world = world._replace(
        clock=np.array([world.clock]).view(np.recarray)[0], passengers=world.passengers.view(np.recarray)
    )
    world.clock.now_s = 0.0
    rng, order, heap = np.random.default_rng(1), count(), []

    def schedule(who):
        due_s = world.clock.now_s + rng.choice([0, 1, 30, 9000], p=[0.3, 0.3, 0.38, 0.02]) * rng.integers(3)
        events.schedule(world, who, due_s)
        heapq.heappush(heap, (due_s, next(order), who))

    for who in range(60):
        schedule(who)
    for _ in range(400):
        due_s, _, who = heapq.heappop(heap)
        world.clock.now_s = events.first_due_s(world, 1e6)
        assert (world.clock.now_s, events.pop(world)) == (due_s, who)
        schedule(who)
        *_, cancelled = heap.pop(rng.integers(len(heap)))
        heapq.heapify(heap)
        events.cancel(world, cancelled)
        schedule(cancelled)


def test_a_day_with_delays_is_the_same_with_far_longer_buckets(monkeypatch):
    study = ts.load_study("regional")
    usual = ts.run(study, scenario="fog").visits()
    monkeypatch.setattr(events, "bucket_length_s", lambda peak_per_s: 900.0)
    assert ts.run(study, scenario="fog").visits().equals(usual)
