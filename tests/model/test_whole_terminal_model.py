"""The Mesa model of a terminal with arrivals, connections and parties."""

import copy

import pandas as pd
import pytest
from builders import arrivals, arrivals_hall, study_of

import terminal_sim as ts


def test_live_changes_give_the_visits_and_moves_of_their_scenario(tmp_path):
    study = ts.load_study("regional")
    model = ts.TerminalModel(study, rewards="paper", rng=5)
    model.run_until(4 * 60 + 50)  # 05:50
    model.delay("XI 104", 45)
    model.run_until(5 * 60 + 45)
    model.delay("XI 104", 15)
    model.delay("XA 111", 5)
    assert f"{model.arrivals()['XI 104']:%H:%M}" == "07:05"
    model.run_until(6 * 60 + 12.5)
    assert model.queues().waiting["Booths"] > 0
    model.close("E-gates")
    model.limit("Booths", 3)
    model.close("Belts")
    model = copy.deepcopy(model)
    model.run_for(25)
    model.reopen("Belts")
    model.run_model()

    (tmp_path / "live.yaml").write_text(model.changes_as_scenario())
    run = ts.run(study, scenario=tmp_path / "live.yaml", rewards="paper", seed=5)
    pd.testing.assert_frame_equal(model.visits(), run.visits(), check_exact=True)
    pd.testing.assert_frame_equal(model.moves(), run.moves(), check_exact=True)
    missed = run.missed.query("cause == 'late inbound flight'")
    assert set(zip(missed.inbound, missed.flight, strict=True)) == {
        ("XI 104", "XA 111"),
        ("XI 104", "XI 113"),
    }
    last = model.datacollector.get_model_vars_dataframe().iloc[-1]
    assert [last[name] for name in ("boarded", "exited", "missed", "inside")] == [
        run.totals[name] for name in ("boarded", "exited", "missed", "inside")
    ]


def test_a_party_can_be_removed_at_a_belt(tmp_path):
    terminal = arrivals_hall({"id": "Belt", "kind": "reclaim"}, party_sizes={3: 1})
    model = ts.TerminalModel(study_of(tmp_path, terminal, arrivals([8 * 60], 12)))
    model.run_for(5)
    party = model.passenger(0)
    assert (party.status, party.party_size, party.journey, party.inbound) == (
        "at_belt",
        3,
        "arriving",
        "XA 1",
    )
    assert party.free_time_min == 7
    party.remove()
    assert model.queues().waiting["Belt"] == model.totals()["inside"] == 9
    model.run_model()
    assert model.visits(0).outcome.tolist() == ["removed"]
    assert [model.totals()[name] for name in ("passengers", "exited", "removed")] == [12, 9, 3]
    assert model.queues().waiting["Belt"] == 0
    assert model.measured("occupancy").iloc[-1].tolist() == pytest.approx([0, 0, 0])
    assert model.measured("throughput")["Hall"].sum() == 9
