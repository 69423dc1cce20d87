"""The benchmarks: the searches' truths, what they are shown and their scores, and the measure of scaling."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from terminal_sim.behaviour.fit import Fit
from terminal_sim.behaviour.rewards import actions_of
from terminal_sim.domain.parts import STOP_KINDS
from terminal_sim.engine.drivers import OFFER
from terminal_sim.engine.simulator import Simulator
from terminal_sim.io.studies import load_study
from terminal_sim.metrics.measures import Meter

sys.path.insert(0, str(Path(__file__).parents[1] / "benchmarks" / "searches"))
import logit
from problem import one_morning, problem_of
from scores import coverage_and_width, energy_score, score
from summary import ratios
from truths import FAMILIES, SCORED, TUNING, TrueSimulator, Truth

SPEED = Path(__file__).parents[1] / "benchmarks" / "speed"


def test_each_family_has_four_scored_truths_and_tuning_has_other_seeds():
    table = pd.DataFrame(SCORED).groupby("family", sort=False)["sees_shares"].agg(["size", "sum"])
    assert tuple(table.index) == FAMILIES
    assert table.to_dict("list") == {"size": [4] * 6, "sum": [0, 4, 2, 2, 2, 2]}
    assert len({truth.seed for truth in SCORED + TUNING}) == 36


def test_a_search_gets_six_mornings_with_one_short_hour_and_nothing_of_the_truth():
    study, counts = problem_of(Truth("half", 1))
    assert np.isfinite(counts.values).sum() == 10 * 6 * 9 * 12
    assert len({(opening.start_s, opening.end_s) for opening in study.openings}) == 1
    assert all(opening.servers > 0 for opening in study.openings)
    assert list(study.scenarios) == ["baseline"]
    guesses_s = [facility.service_s for facility in study.terminal.facilities if facility.fit_service]
    assert guesses_s == [150, 150, 25, 25, 25, 25]


def test_true_service_times_differ_but_leave_nine_tenths_of_the_capacity(shuangliu):
    for truth in SCORED:
        true_s = truth.service_s(shuangliu.terminal)
        assert len(set(true_s.values())) == 6
        assert 6 / true_s["Q11"] + 18 / true_s["Q12"] > 0.899 * 24 / 150
        assert 3 / true_s["Q13"] + 2 / true_s["Q14"] + 1 / true_s["Q15"] + 1 / true_s["Q16"] > 0.899 * 7 / 25


def test_sensors_see_a_share_by_area_with_binomial_noise():
    counts = Truth("shares", 1, sees_shares=True, most_background=0).as_counted(np.full((1000, 200), 100.0))
    shares = counts.mean(axis=1) / 100
    assert np.quantile(shares, [0.159, 0.5, 0.841]) == pytest.approx(0.6 * np.exp([-0.3, 0, 0.3]), rel=0.05)
    assert counts.var(axis=1).mean() == pytest.approx(np.mean(100 * shares * (1 - shares)), rel=0.03)


def test_the_logit_rule_has_logit_odds_and_ignores_what_follows():
    offers = np.zeros(2, OFFER)
    offers["facility"] = [0, 1]
    offers["completion"] = [50, 0]
    offers["value"] = [50, logit.TEMPERATURE_MIN * np.log(3)]
    rng = np.random.default_rng(0)
    assert np.mean([logit.choose(offers, rng) for _ in range(4000)]) == pytest.approx(0.75, abs=0.02)


@pytest.mark.parametrize(("family", "is_ours"), [("paper", True), ("logit", False), ("shapes", False)])
def test_two_families_lie_outside_the_simulator(shuangliu, family, is_ours):
    truth = Truth(family, 1)
    rewards = truth.rewards(actions_of(shuangliu.layout))
    ours = Simulator(shuangliu).run(rewards, 0, service_s=truth.service_s(shuangliu.terminal))
    true = TrueSimulator(truth, shuangliu).run(0)
    meter = Meter(shuangliu, shuangliu.time_bins(5))
    assert np.array_equal(meter.measure(ours).occupancy, meter.measure(true).occupancy) == is_ours


def test_the_truth_scores_zero_and_the_default_assumptions_one(tmp_path):
    truth = Truth("likely", 1)
    morning = one_morning(truth)
    rewards = truth.rewards(actions_of(morning.layout))
    service_s = {name: (true_s,) * 3 for name, true_s in truth.service_s(morning.terminal).items()}
    fit = Fit(rewards, (rewards, rewards), morning.terminal.behaviour, {}, service_s=service_s)
    with np.errstate(divide="ignore"):
        assert score(truth, fit, tmp_path) == {
            "whatif_error": 0,
            "energy_score": 0,
            "coverage": 1,
            "width": 0,
        }
    assumed = score(truth, None, tmp_path)
    assert (assumed["whatif_error"], assumed["energy_score"]) == pytest.approx((1, 1))


def test_the_energy_score_rewards_spread_and_is_the_distance_for_one_member():
    members = np.array([[3.0, 4.0], [-3.0, 4.0]])
    assert energy_score(members, np.zeros(2)) == 5 - 6 / 2
    assert energy_score(members[:1], np.zeros(2)) == 5


def test_nineteen_members_cover_nine_further_draws_in_ten():
    draws = np.random.default_rng(0).random((20, 10_000))
    assert coverage_and_width(draws[1:], draws[0]) == pytest.approx((0.9, 0.9), abs=0.01)


def test_ratios_are_paired_by_truth():
    scores = pd.DataFrame(
        {"truth": list("abba"), "entrant": ["dparmg", "dparmg", "cma", "cma"], "error": [0.1, 0.4, 0.8, 0.2]}
    )
    assert ratios(scores, "error").loc["cma"].tolist() == pytest.approx([0.5, 0.5, 0.5, 2])


@pytest.mark.skipif(sys.platform != "linux", reason="it reads Linux's figures of memory")
def test_the_measure_of_scaling_counts_only_a_jobs_own_memory():
    """In a process of its own, since a fork is safe only where no other test has left threads."""
    script = (
        "from functools import partial; import numpy as np, scaling; ballast = np.ones(20_000_000);"
        "print(*(scaling.cost_of(partial(np.ones, size)).peak_mb for size in (2_500_000, 25_000_000)))"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=SPEED, text=True)
    assert list(map(float, printed.split())) == pytest.approx([20, 200], abs=8)


def test_each_axis_of_scaling_has_ten_times_as_much_of_its_kind(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(SPEED)
    from scaling import Size, inputs

    def flights_areas_and_stops(size):
        study = load_study(inputs(tmp_path, size) / "hub")
        stops = [facility for facility in study.terminal.facilities if facility.kind in STOP_KINDS]
        return len(study.flights), len(study.terminal.areas), len(stops)

    assert flights_areas_and_stops(Size()) == (15, 20, 6)
    assert flights_areas_and_stops(Size(flights=10)) == (150, 20, 6)
    assert flights_areas_and_stops(Size(days=10)) == (150, 20, 6)
    assert flights_areas_and_stops(Size(areas=10)) == (15, 200, 6)
    assert flights_areas_and_stops(Size(halls=10)) == (150, 200, 60)
    assert flights_areas_and_stops(Size(stops=10)) == (15, 20, 60)
