"""What to measure next."""

import numpy as np
import pandas as pd
import pytest
from builders import arrivals, arrivals_hall, checkpoint, study_of, write_study

import terminal_sim as ts
from terminal_sim.planning.sensors.narrowing import Narrowing, features, normal_scores
from terminal_sim.report.findings import findings, report_of

FLIGHT = "flight,date,std,seats\nXA 1,2026-03-14,08:05,100\n"
SLOWER = [{"service": "Lanes", "factor": 1.5}]


def test_an_interval_narrows_as_theory_says():
    """A reading with as much noise as signal leaves half the variance, and two such readings a third."""
    signal, *noises = np.random.default_rng(0).standard_normal((3, 4000, 1))
    narrowing = Narrowing(signal[:, 0])
    readings = [(signal + noise) / np.sqrt(2) for noise in noises]
    widths = [narrowing.given(readings[:count]).width for count in range(3)]
    assert widths == pytest.approx(2 * 1.645 * np.sqrt([1, 1 / 2, 1 / 3]), rel=0.05)


@pytest.mark.parametrize("known", [0, 2, 12])
def test_a_further_sensor_gives_the_errors_of_regressions_that_each_leave_a_draw_out(monkeypatch, known):
    """With twelve sensors, there are more features than draws."""
    monkeypatch.setattr("terminal_sim.planning.sensors.narrowing.PENALTIES", (0.3,))
    rng = np.random.default_rng(0)
    answers = rng.normal(size=30)
    blocks = [features(rng.gamma(5, size=(30, 6))) for _ in range(known + 1)]
    design = np.hstack([np.ones((30, 1)), *blocks])
    penalties = np.diag([0] + [0.3 * 30] * (design.shape[1] - 1))
    scores = normal_scores(answers)

    def error(draw):
        others = np.delete(design, draw, axis=0)
        weights = np.linalg.solve(others.T @ others + penalties, others.T @ np.delete(scores, draw))
        return scores[draw] - design[draw] @ weights

    narrowing = Narrowing(answers)
    for prediction in (narrowing.given(blocks), *narrowing.with_each(blocks[:-1], blocks[-1:])):
        assert prediction.errors == pytest.approx([error(draw) for draw in range(30)])


def test_readings_of_pure_noise_gain_nothing_out_of_sample():
    rng = np.random.default_rng(0)
    narrowing = Narrowing(rng.lognormal(size=200))
    blocks = [features(rng.gamma(5, size=(200, 20))) for _ in range(15)]
    nothing, everything = narrowing.given([]), narrowing.given(blocks)
    assert everything.errors.std() > 0.98 * nothing.errors.std()
    assert not any(narrowing.given([block]).is_clearly_better_than(nothing) for block in blocks)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Only the lane's service time is in doubt, and nothing before the lane depends on it."""
    terminal = checkpoint() | {"measured": ["load factor", "show-up"]}
    terminal["areas"].append({"id": "Door", "floor_m2": 500, "x_m": 0, "y_m": -30})
    terminal["links"].append({"from": "Door", "to": "Hall", "length_m": 60})
    terminal["passenger_types"][0]["entrances"] = ["Door"]
    return study_of(tmp_path_factory.mktemp("sensors"), terminal, FLIGHT, slower=SLOWER)


@pytest.fixture(scope="module")
def ranking(study):
    return ts.rank_sensors(study, "slower", draws=150, workers=1)


def test_the_first_sensor_watches_what_is_in_doubt_and_one_before_it_gains_little(ranking):
    first = ranking.sensors.iloc[0]
    assert first.area != "Door"
    assert first.gain > 0.6
    assert ranking.candidates.query("area == 'Door'")["gain"].max() < 0.1
    assert ranking.sensors["gain"].is_monotonic_decreasing
    assert ranking.sensors["gain"].sum() == pytest.approx(
        1 - ranking.steps.width_min.iloc[-1] / ranking.width_min
    )
    summary = report_of(ranking).summary
    gain = 1 - ranking.steps["width_min"][0] / ranking.width_min
    assert summary.answer.startswith("Measure ")
    assert f"take away {gain:.0%} of the doubt" in summary.answer
    assert f"from {ranking.steps['start'][0]:%H:%M} to" in summary.answer
    assert summary.key_figures[0].value == "12 minutes"  # half of 49.5 service times of half a minute


def test_the_answers_are_those_of_the_queue(ranking):
    """Half as long again adds half to a mean wait of 99 / 2 service times, whose logarithm is off by 0.16."""
    assert np.median(ranking.answers_min) == pytest.approx(0.5 * 49.5 * 0.5, rel=0.05)
    assert np.log(ranking.answers_min).std() == pytest.approx(0.16, abs=0.03)


def test_a_sensor_that_exists_is_not_offered_and_leaves_less_to_gain(study, ranking, tmp_path):
    first = ranking.sensors.iloc[0]
    counted = getattr(ts.run(study), first.measure)
    counted[counted["area"] == first.area].to_csv(tmp_path / "counts.csv", index=False)
    observed = ts.read_observed([tmp_path / "counts.csv"], study)
    after = ts.rank_sensors(study, "slower", observed, draws=150, add=2, workers=2)
    assert after.width_min == pytest.approx(ranking.steps["width_min"][0])
    assert after.steps["width_min"].tolist() == pytest.approx(ranking.steps["width_min"][1:].tolist())
    assert len(after.candidates) == len(ranking.candidates) - 1


def test_no_sensor_is_recommended_for_a_scenario_without_effect(tmp_path):
    terminal = arrivals_hall({"kind": "immigration", "service_s": 10})
    study = study_of(tmp_path, terminal, arrivals([480], 30), idle=[{"service": "immigration", "factor": 1}])
    ranking = ts.rank_sensors(study, "idle", draws=50, add=50, workers=1)
    assert not ranking.sensors["gain"].any()
    assert findings(ranking)[0].startswith("No further sensor is needed")
    assert report_of(ranking).summary.actions == ("Add no sensor for the sake of 'idle'.",)
    assert report_of(ranking).picture() is None
    ts.save(ranking, tmp_path / "out")


def test_the_command_takes_the_day_that_the_scenario_changes_and_allows_for_new_facilities(command, tmp_path):
    flights = FLIGHT + "XA 2,2026-03-16,08:05,60\n"
    changes = [
        {"add_facility": {"id": "Spare", "area": "Lanes", "kind": "security", "servers": 0}},
        {"close": "security", "from": "2026-03-16 06:00", "to": "2026-03-16 06:30"},
    ]
    write_study(tmp_path / "study", checkpoint(), flights, monday=changes)
    status, out, _ = command("sensors study --scenario monday --add 2 --draws 50 --out out")
    table = pd.read_csv(tmp_path / "out/sensors.csv")
    assert (status, list(table), table["rank"].tolist()) == (0, ["rank", "area", "measure", "gain"], [1, 2])
    report = (tmp_path / "out/report.html").read_text()
    assert "2026-03-16 00:00 to" in report
    assert "The intervals do not allow" not in report
    assert out.startswith("Measure ")


@pytest.mark.parametrize(
    ("scenario", "settings", "message"),
    [("baseline", {}, "changes nothing"), ("slower", {"add": 0}, "add"), ("slower", {"draws": 5}, "draws")],
)
def test_bad_settings_are_refused(study, scenario, settings, message):
    with pytest.raises(ts.InputError, match=message):
        ts.rank_sensors(study, scenario, **settings)


def test_more_draws_than_can_be_kept_are_refused(study, monkeypatch):
    each_draw = 3 * 4 * study.time_bins(15).size  # measures, areas and intervals
    monkeypatch.setattr("terminal_sim.planning.sensors.ranking.MAX_KEPT_CELLS", 300 * each_draw)
    with pytest.raises(ts.InputError, match="Use draws=300 or fewer"):
        ts.rank_sensors(study, "slower")
