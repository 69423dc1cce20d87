import json
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import fishbait
from fishbait import Effort, run_batch
from fishbait.cli import main
from fishbait.grid import VALUES, Designer, distinct_rewards, evaluations
from fishbait.searches import medians, on_grid

SMALL = Effort(
    values=(-1, -0.07, -0.02, -0.01, 0.04, 1),
    runs=17,
    fresh_runs=32,
    epsilons=(0.01, 0.4),
    budgets=(30, 60),
    repeats=1,
)


def agrees_with_the_paper(summary, epsilons):
    assert 23_000 <= summary["crossover"] <= 28_000
    assert 37_000 <= summary["confounded_crossover"] <= 43_000
    assert 400 <= summary["late_advantage"] <= 560
    assert summary["late_advantage_low"] < summary["late_advantage"] < summary["late_advantage_high"]
    assert (np.diff(epsilons["break_even"]) > 0).all()


@pytest.mark.slow
def test_the_full_study_agrees_with_the_paper():
    study = fishbait.study()
    agrees_with_the_paper(study.summary, study.panels["f"])


def test_the_command_writes_a_small_study_that_agrees_too(monkeypatch, tmp_path, capsys):
    def command():
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code

    monkeypatch.setattr(Effort, "quick", lambda: SMALL)
    monkeypatch.setattr(sys, "argv", ["fishbait", "study", "--quick", "--searches", "--out", str(tmp_path)])
    assert command() == 0
    tables = {path.stem: pd.read_csv(path) for path in tmp_path.glob("*.csv")}
    assert set(tables) == {*(f"panel_{letter}" for letter in "abcdef"), "winners", "searches"}
    summary = json.loads((tmp_path / "summary.json").read_text())
    agrees_with_the_paper(summary, tables["panel_f"])
    assert f"fishes from a horizon of {summary['crossover']:,}" in capsys.readouterr().out
    assert (tmp_path / "figure2.png").read_bytes().startswith(b"\x89PNG")

    early, late = tables["panel_d"].set_index("horizon").loc[[15_000, 50_000]].itertuples()
    assert (early.fish_low, early.fish_high, early.fish_effect) == (-1, 1, pytest.approx(0, abs=1))
    assert late.bait_high < late.hungry_low < 0 < late.fish_low

    searches = tables["searches"]
    assert set(searches.horizon) == {20_000, 50_000}
    assert (searches.evaluations.notna() == (searches.utility >= 0.99 * searches.grid_utility)).all()
    assert command() == 2
    assert "is not empty" in capsys.readouterr().err


def test_a_study_too_short_for_fishing_says_so(tmp_path):
    effort = replace(SMALL, horizons=range(500, 1001, 500), exhaustive=True)
    alone = fishbait.study(effort, workers=1)
    world = fishbait.World(**json.loads(json.dumps(alone.summary["world"])))
    other = fishbait.study(effort, world=world, objective=(4, 0.16, 0), workers=3)
    assert other.winners.hungry.equals(alone.winners.hungry)
    assert other.winners.utility.to_numpy() == pytest.approx(4 * alone.winners.utility.to_numpy())
    assert json.loads((alone.save(tmp_path) / "summary.json").read_text())["crossover"] is None
    assert {path.name for path in tmp_path.glob("[!.]*")} == set(fishbait.experiment.FILES)
    (tmp_path / ".terminal-sim.json").unlink()  # as version 0.1 left it
    (tmp_path / "searches.csv").write_text("of the earlier study")
    assert not (alone.save(tmp_path, overwrite=True) / "searches.csv").exists()
    assert "has not turned to fish" in str(alone)


def test_the_grid_is_the_papers():
    assert len(VALUES) == 39
    assert len(distinct_rewards(VALUES)) == 39_963
    assert Effort().stages(3000, 500)[1:] == [(3000, 48), (500, 200)]
    assert evaluations(39_963, Effort().stages(3000, 500)) == 39_963 * 12 + 3000 * 36 + 500 * 152
    assert evaluations(39_963, Effort(exhaustive=True).stages(3000, 500)) == 39_963 * 200


def test_halving_gives_its_finalists_the_scores_of_the_exhaustive_search():
    designer, rewards = Designer(np.array([300, 1000, 2000])), distinct_rewards((-0.1, 0, 0.1, 1))
    halved, full = (
        designer.search(rewards, stages, "") for stages in ([(99, 4), (20, 8), (6, 16)], [(99, 16)])
    )
    is_kept = np.isfinite(halved.utility)
    assert is_kept.sum(axis=0).tolist() == [6, 6, 6]
    assert halved.utility[is_kept] == pytest.approx(full.utility[is_kept])


def test_winners_are_scored_on_seeds_that_the_search_never_saw(monkeypatch):
    seen = []
    monkeypatch.setattr(
        "fishbait.grid.run_batch", lambda *a, **k: seen.append(set(a[1])) or run_batch(*a, **k)
    )
    designer = Designer(np.array([10]))
    designer.rescore(designer.search(np.eye(3), [(3, 50)], "").winners, 50)
    assert len(seen[0] | seen[1]) == 100


def test_the_searches_prior_makes_every_value_equally_likely():
    drawn = on_grid(np.random.default_rng(0).standard_normal(390_000), VALUES)
    assert np.unique(drawn, return_counts=True)[1] == pytest.approx(np.full(39, 10_000), rel=0.04)
    assert on_grid(np.array([-99, 99]), VALUES).tolist() == [-1, 1]


def test_searches_that_never_came_near_count_against_the_median():
    needed = [100, 400, np.nan, 100, np.nan, np.nan]
    table = medians(pd.DataFrame({"horizon": 1, "method": list("aaabbb"), "evaluations": needed}))
    assert table["median_evaluations"].tolist() == pytest.approx([400, np.nan], nan_ok=True)
    assert table["reached"].tolist() == [2, 1]
