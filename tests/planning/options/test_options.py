"""Options side by side, on a checkpoint whose waits can be worked out by hand.

A hundred passengers reach the lanes at once, and each takes 30 s. A lane serves 21 within ten minutes,
and the target is that 90 are.
"""

import json
import math

import numpy as np
import pandas as pd
import pytest
import yaml
from builders import checkpoint, write_study

import terminal_sim as ts
from terminal_sim.planning.options.flips import find_flip
from terminal_sim.planning.options.rule import Price, choose, difference, in_order
from terminal_sim.report.findings import findings
from terminal_sim.scenarios.scenario import Cost

FLIGHT = "flight,date,std,seats\nXA 1,2026-03-14,08:05,100\n"
OPTIONS = ["two", "five", "eight"]


def lanes(servers, **cost):
    return {"cost": cost, "changes": [{"resize": "Lanes", "servers": servers}]}


SCENARIOS = {
    "two": lanes(2, running_per_year=100),
    "five": lanes(5, capital=9000, life_years=10, running_per_year=100),
    "eight": lanes(8, running_per_year=1500),
    "quick": {"cost": {"running_per_year": 10}, "changes": [{"service": "Lanes", "service_s": 6}]},
    "busier": {"changes": [{"add_flight": {"flight": "XA 2", "std": "08:05", "seats": 50}}]},
    "shut": {"changes": [{"close": "Lanes"}]},
    "nobody": {"changes": [{"grow": "-100%"}]},
    "dear-shop": {"cost": {"capital": 5}, "changes": [{"service": "Gate", "factor": 0.5}]},
}


def written(folder, flights=FLIGHT):
    write_study(folder, checkpoint(staff=2), flights)
    for name, document in SCENARIOS.items():
        (folder / "scenarios" / f"{name}.yaml").write_text(yaml.safe_dump(document))
    return folder


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return ts.load_study(written(tmp_path_factory.mktemp("options")))


@pytest.fixture(scope="module")
def ranked(study):
    return ts.whatif(study, OPTIONS, growth=0.04, discount=0, replications=4, workers=1)


def quickly(study, options, **settings):
    return ts.whatif(study, options, **({"replications": 3, "vary_capacity": False, "workers": 1} | settings))


def test_the_cheapest_option_that_meets_the_target_is_first(ranked):
    options = ranked.ranking.options.set_index("option")
    assert options.index.tolist() == ["five", "eight", "two", "baseline"]
    assert options["shortfall"].tolist() == pytest.approx([0, 0, 90 - 42, 90 - 21])
    assert options["cost_per_year"].tolist() == [9000 / 10 + 100, 1500, 100, 0]
    assert options["mean_wait_min"]["baseline"] == pytest.approx(99 / 2 * 0.5, abs=0.02)
    first, *others = findings(ranked)
    [second] = (line for line in others if "leaves a shortfall" in line)
    assert first.startswith("Choose 'five': it is the cheapest of the options that serve")
    assert "'eight' leaves a shortfall of 0 and costs 1,500 a year, and its service cannot be told" in second
    assert second.count("cannot be told apart") == 1


def test_years_of_capacity_follow_from_the_lanes(ranked):
    """Five lanes serve 105 in time, and eight 168. They are full when that is 90% of those who come."""
    options = ranked.ranking.options.set_index("option")
    for name, in_time in (("five", 105), ("eight", 168)):
        assert options["years_until_full"][name] == pytest.approx(math.log(in_time / 90, 1.04), abs=1)
    assert options["years_bought"]["five"] == pytest.approx(math.log(5, 1.04), abs=2)
    assert "If nothing is done, Lanes is full already." in " ".join(findings(ranked))


def test_flip_points_are_those_worked_by_hand(ranked):
    """Each of five lanes must begin on its 18th passenger within 600 s, so it may take 600 / 17 s for one."""
    flips = ranked.ranking.flips.table.set_index(["assumption", "subject", "direction"])
    slower = flips.loc["service time", "security", "higher"]
    assert slower.flips_at_s == pytest.approx(600 / 17, abs=0.4)
    assert (slower.then, slower.facility, slower.measure_at.hour) == ("eight", "Lanes", 6)
    assert flips.flips_at["traffic", "", "higher"] == pytest.approx(105 / 90, abs=0.06)
    assert flips.flips_at["cost", "five", "higher"] == pytest.approx(1500 / 1000, abs=0.001)
    assert flips.flips_at["cost", "eight", "lower"] == pytest.approx(1000 / 1500, abs=0.001)
    assert flips.flips_at.notna().sum() == 4
    assert "'five' is the choice unless" in " ".join(findings(ranked))


def test_the_time_that_an_option_promises_has_a_flip_point_of_its_own(study):
    """One lane must begin on its 90th passenger within 600 s."""
    result = quickly(study, ["quick", "eight"], vary_capacity=True)
    flips = result.ranking.flips.table.set_index(["assumption", "subject", "direction"])
    promise = flips.loc["promised time", "quick", "higher"]
    assert (promise.assumed_s, promise.flips_at_s) == pytest.approx((6, 600 / 89), abs=0.1)


def test_the_base_lies_under_every_option_and_changes_the_choice(study):
    result = quickly(study, OPTIONS, base="busier")
    assert [run.totals["passengers"] for run in result.runs.values()] == [150] * 4
    assert result.ranking.recommended == "eight"
    assert result.ranking.options.set_index("option")["shortfall"]["five"] == pytest.approx(135 - 105)


def test_staff_hours_are_priced_over_a_year_and_costs_of_combined_files_add_up(study):
    result = quickly(study, ["five", "two+quick"], staff_cost=30, discount=0)
    options = result.ranking.options.set_index("option")
    hours = (study.end_s - study.start_s) / 3600
    assert options["staff_hours_per_day"]["five"] == pytest.approx(5 * 2 * hours)
    assert options["cost_per_year"]["two+quick"] == pytest.approx(110 + 2 * hours * 30 * 365)


def test_of_several_days_the_hardest_is_tried_and_figures_are_for_one_day(tmp_path):
    flights = FLIGHT + "XA 0,2026-03-13,08:05,10\nXA 3,2026-03-15,08:05,10\n"
    study = ts.load_study(written(tmp_path, flights), first_day="2026-03-13", last_day="2026-03-15")
    ranking = quickly(study, ["five"], vary_capacity=True).ranking
    assert ranking.flips.day.day == 14
    assert ranking.options["shortfall"].tolist() == pytest.approx([0, 69 / 3])


@pytest.mark.parametrize(("base", "shortfall"), [("shut", 90 + 100), ("nobody", 0)])
def test_nothing_is_bought_for_a_terminal_that_is_shut_or_empty(study, tmp_path, base, shortfall):
    result = quickly(study, ["quick", "dear-shop"], base=base, growth=0.03, vary_capacity=True)
    assert findings(result)[0].startswith("Do nothing")
    assert result.ranking.options["shortfall"].tolist() == pytest.approx([shortfall] * 3)
    assert "nan" not in " ".join(findings(result)).lower()
    ts.save(result, tmp_path / "out")


def test_a_plain_whatif_is_not_ranked(study):
    assert quickly(study, "busier").ranking is None


def test_capital_is_repaid_as_an_annuity():
    assert Cost(capital=1000, life_years=10).capital_per_year(0.05) == pytest.approx(129.50, abs=0.01)


def test_paired_days_tell_apart_what_their_spread_would_hide():
    days = np.array([100.0, 500, 900, 300])
    assert difference(days + np.array([19, 20, 21, 20]), days, passengers=1000).is_clear
    assert not difference(days + np.array([90, -50, 80, -40]), days, passengers=1000).is_clear
    assert not difference(days + 20, days, passengers=100_000).is_clear


def test_a_queue_that_no_option_helps_does_not_justify_the_dearest():
    elsewhere = np.array([400.0, 420, 380])
    shortfalls = {"none": elsewhere + 50, "small": elsewhere, "large": elsewhere - 0.1}
    prices = {"none": Price(0, 0), "small": Price(1, 0), "large": Price(9, 0)}
    assert choose(shortfalls, prices, 1000) == "small"
    assert in_order(shortfalls, prices, 1000) == ["small", "large", "none"]


def test_bisection_finds_the_first_of_two_changes():
    def choice_at(factor):
        return "a" if factor < 1.07 else "b" if factor < 1.2 else "c"

    flip = find_flip(choice_at, 1.3, 0.001)
    assert (flip.factor, flip.then) == (pytest.approx(1.07, abs=0.001), "b")
    assert find_flip(choice_at, 0.7, 0.001) is None


def test_the_command_writes_the_ranking_beside_the_comparison(command, tmp_path):
    written(tmp_path / "study")
    status, out, _ = command(
        "whatif study --base busier --scenario five --scenario eight --discount 0% --replications 3 --out out"
    )
    assert (status, out[:15]) == (0, "Choose 'eight':")
    assert pd.read_csv(tmp_path / "out/options.csv")["option"].tolist() == ["eight", "five", "baseline"]
    assert all((tmp_path / "out" / f"{name}.csv").exists() for name in ("comparison", "flip_points"))
    assert "base busier" in json.loads((tmp_path / "out/summary.json").read_text())["inputs"]
    assert "What would change the choice" in (tmp_path / "out/report.html").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--scenario five --growth 0%", "--growth must be above 0%"),
        ("--scenario five --staff-cost -3", "--staff-cost must be 0 or more"),
        ("--scenario five --replications 1", "cannot be told apart on one"),
        ("--scenario baseline --base busier", "no option but to do nothing"),
        ("--scenario five --base busyer", "busier"),
    ],
)
def test_bad_settings_are_refused(command, tmp_path, options, message):
    written(tmp_path / "study")
    status, _, errors = command(f"whatif study {options} --out out")
    assert status == 2
    assert message in errors
