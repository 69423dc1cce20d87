"""What must hold in any terminal, on any day."""

from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from builders import DAY, study_of
from hypothesis import given, settings
from hypothesis import strategies as st

import terminal_sim as ts
from terminal_sim.behaviour.prior import prior_mean
from terminal_sim.engine.simulator import Simulator

LAND, AIR = ("check-in", "security", "food", "shop"), ("gate", "food", "restroom")


def random_study(folder, seed):
    """Two trees of halls, with facilities hung on them. Too few servers, closures and delays are common."""
    rng, areas, links, facilities = np.random.default_rng(seed), [], [], []

    def add(name, joined_to, **more):
        areas.append({"id": name, "floor_m2": int(rng.integers(5, 100)), "x_m": 0, "y_m": 0} | more)
        links.extend(
            [{"from": joined_to, "to": name, "length_m": int(rng.integers(1, 300))}] * bool(joined_to)
        )

    for side, kinds in (("Land", LAND), ("Air", AIR)):
        halls = []
        for number in range(rng.integers(1, 4)):
            add(f"{side}{number}", halls and str(rng.choice(halls)), floor_m2=9000)
            halls.append(f"{side}{number}")
        for name, kind in ((f"{side}-{kind}{n}", kind) for kind in kinds for n in range(rng.integers(1, 4))):
            add(name, hall := str(rng.choice(halls)), **({"inside": hall} if rng.random() < 0.7 else {}))
            facilities.append({"area": name, "kind": kind, "servers": int(rng.integers(1, 5))})
            links.extend(
                [{"from": name, "to": "Air0", "length_m": 30, "one_way": True}] * (kind == "security")
            )
    stages = ["check-in", "security", "boarding"]
    terminal = {
        "name": "Random",
        "areas": areas,
        "links": links,
        "facilities": facilities,
        "stages": [{"id": "check-in"}, {"id": "security"}, {"id": "boarding", "process": "gate"}],
        "passenger_types": [
            {"id": "desk", "share": 0.5, "stages": stages, "entrances": ["Land0"]},
            {"id": "online", "share": 0.5, "stages": stages[1:], "entrances": ["Land0"]},
        ],
    }
    times = pd.Timestamp(DAY) + pd.to_timedelta(rng.integers(36 * 60, size=10), "min")
    rows = (f"XA {number},{time},{rng.integers(1, 200)}" for number, time in enumerate(times))
    hour, late = rng.integers(20), times[0] - pd.Timedelta(minutes=5)
    changes = [
        {
            "close": str(rng.choice([facility["area"] for facility in facilities])),
            "from": f"{hour}:00",
            "to": f"{hour + 3}:10",
        },
        {"delay": "XA 0", "minutes": 400, "announced": f"{late:%Y-%m-%d %H:%M}"},
    ]
    return study_of(folder, terminal, "\n".join(["flight,std,seats", *rows]), trouble=changes)


@settings(max_examples=15)
@given(st.integers(0, 10**6))
def test_nobody_is_lost_overtaken_or_served_by_a_server_too_many(tmp_path_factory, seed):
    study = random_study(tmp_path_factory.mktemp("random"), seed)
    run = ts.run(study, scenario="trouble", rewards="paper", seed=seed)
    visits, totals = run.visits(), run.totals
    assert totals["passengers"] == totals["boarded"] + totals["missed"] + totals["inside"] > 0
    assert (visits.outcome == "boarded").sum() == totals["boarded"]
    assert run.missed.passengers.sum() == totals["missed"]
    assert not (visits.filter(regex="_s$").drop(columns="wait_s").ffill(axis=1).diff(axis=1) < 0).any().any()
    assert not (visits.set_off_s - visits.groupby("passenger").left_s.shift()).dropna().any()
    for facility in study.terminal.facilities:
        own = (
            visits[visits.facility == facility.id]
            .dropna(subset="started_s")
            .sort_values(["joined_s", "started_s"])
        )
        assert own.started_s.is_monotonic_increasing
        busy = np.arange(1, len(own) + 1) - np.searchsorted(np.sort(own.served_s), own.started_s, "right")
        assert busy.max(initial=0) <= facility.servers

    outermost = [area.id for area in study.terminal.areas if not area.inside]
    counted_s = 300 * run.occupancy.occupancy[run.occupancy.area.isin(outermost)].sum()
    spent_s = (visits.left_s.fillna(run.study.end_s - run.study.start_s) - visits.set_off_s).sum()
    assert counted_s == pytest.approx(spent_s)


@settings(max_examples=10)
@given(st.integers(0, 10**6), st.sampled_from([1, 200]))
def test_a_run_in_chunks_is_the_whole_run(tmp_path_factory, seed, size):
    study = random_study(tmp_path_factory.mktemp("random"), seed)
    whole = ts.run(study, scenario="trouble", interval_min=7)
    with patch("terminal_sim.engine.chunks.CHUNK_PASSENGERS", size):
        pieced, simulator = ts.run(study, scenario="trouble", interval_min=7), Simulator(study)
        assert len(list(simulator.in_chunks(prior_mean(simulator.actions), 0))) > 2
    assert pieced.totals == pytest.approx(whole.totals)
    for name in ("occupancy", "throughput", "wait", "facilities", "hourly", "level_of_service", "missed"):
        pd.testing.assert_frame_equal(getattr(pieced, name), getattr(whole, name), atol=1e-6, obj=name)
