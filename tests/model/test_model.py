import gc
import weakref
from collections import Counter

import mesa
import numpy as np
import pandas as pd
import pytest
from builders import by_area, study_of

import terminal_sim as ts


@pytest.mark.parametrize("scenario", ["baseline", "q15-q16-closed"])
def test_both_drivers_give_identical_visits(shuangliu, scenario):
    model = ts.TerminalModel(shuangliu, scenario=scenario, rewards="paper", rng=11)
    model.run_model()
    compiled = ts.run(shuangliu, scenario=scenario, rewards="paper", seed=11).visits()
    assert len(compiled) > 10_000
    pd.testing.assert_frame_equal(model.visits(), compiled, check_exact=True)


def test_both_drivers_agree_when_lanes_flicker_and_the_visit_table_must_grow(tmp_path):
    flicker = [
        {"close": ["North", "South"][m % 2], "from": f"{h:02}:{m:02}", "to": f"{h:02}:{m:02}:59"}
        for h in (6, 7)
        for m in range(60)
    ]
    study = study_of(tmp_path, flicker=flicker)
    by_mesa, compiled = (
        ts.run(study, scenario="flicker", engine=name, replications=2) for name in ("mesa", "compiled")
    )
    assert len(compiled.visits()) > 7 * compiled.totals["passengers"]
    pd.testing.assert_frame_equal(by_mesa.visits(), compiled.visits(), check_exact=True)
    pd.testing.assert_frame_equal(by_mesa.occupancy, compiled.occupancy, check_exact=True)


def test_agents_stand_in_the_cells_where_the_measures_count_them(tmp_path):
    study = study_of(tmp_path, shut=[{"close": "North"}, {"close": "South", "from": "06:30", "to": "07:10"}])
    model, seen = ts.TerminalModel(study, scenario="shut"), Counter()
    assert isinstance(model.grid, mesa.discrete_space.Network)
    while model.running:
        model.step()
        for cell in model.grid.all_cells:
            seen.update(dict.fromkeys(study.terminal.enclosing(cell.coordinate), len(cell.agents)))
    counted = by_area(ts.run(study, scenario="shut", interval_min=1).occupancy).sum()
    assert dict(seen) == pytest.approx(counted.to_dict(), rel=0.02)
    assert not model.agents
    assert model.datacollector.get_model_vars_dataframe().boarded.iloc[-1] == model.totals()["boarded"]


def test_a_subclass_decides_for_itself(study):
    class Southerner(ts.Passenger):
        def choose(self, options):
            assert self.cell is not None and self.flight in ("XA 1", "XA 2") and self.free_time_min > 10
            return super().choose([option for option in options if option.facility not in ("North", "Cafe")])

    model = ts.TerminalModel(study, passenger_class=Southerner)
    model.run_model()
    assert set(model.visits().facility) == {"Desks", "South", "Gate"}


def test_a_subclass_cannot_break_the_hard_rules(study):
    class Cheat(ts.Passenger):
        def choose(self, options):
            return options[0]._replace(facility="Gate")

    with pytest.raises(ValueError, match="one of the options"):
        ts.TerminalModel(study, passenger_class=Cheat).run_model()


def test_the_clock_shows_local_time(shuangliu):
    model = ts.TerminalModel(shuangliu, rng=np.int64(3))
    model.run_for(90)
    assert model.now.isoformat() == "2026-03-14T04:30:00+08:00"


def test_a_model_that_is_let_go_leaves_nothing_behind(study):
    model = ts.TerminalModel(study)
    model.run_for(240)
    parts = [weakref.ref(part) for part in (model, model.agents[0], model._world.visits)]
    del model
    gc.collect()
    assert [part() for part in parts] == [None] * 3
