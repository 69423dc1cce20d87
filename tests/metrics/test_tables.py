"""The planner's tables against the same sums made slowly from the visit table, and against theory."""

import numpy as np
import pytest
from builders import queues_in_line, small, study_of

import terminal_sim as ts
from terminal_sim.domain.standards import level_of_service, standard_for


@pytest.fixture(scope="module")
def busy(tmp_path_factory):
    flights = "flight,std,seats\nXA 1,2026-03-14 08:00,330\nXA 2,2026-03-14 08:20,330\n"
    return ts.run(study_of(tmp_path_factory.mktemp("busy"), flights=flights), rewards="paper")


def test_an_hour_has_the_waits_of_everyone_who_stood_in_the_queue_during_it(busy):
    visits = busy.visits().dropna(subset="wait_s")
    end_s = visits.joined_s + visits.wait_s
    hourly = busy.hourly.assign(start_s=3600 * busy.hourly.groupby("facility").cumcount())
    assert hourly.max_wait_min.max() > 15
    assert (hourly.queued > hourly.passengers).any()
    for row in hourly.itertuples():
        came = (visits.facility == row.facility) & (visits.joined_s < row.start_s + 3600)
        joined = came & (visits.joined_s >= row.start_s)
        own = visits[joined | (came & (end_s > row.start_s))]
        assert (row.passengers, row.queued) == (joined.sum(), len(own))
        if len(own):
            waits_min, is_served = own.wait_s / 60, own.started_s.notna()
            p95_s = np.quantile(own.wait_s, 0.95, method="inverted_cdf").round()  # to the second
            is_in_time = is_served & (waits_min <= (20 if row.facility == "Desks" else 10))
            assert row.never_served == (~is_served).sum()
            assert (row.mean_wait_min, row.max_wait_min) == pytest.approx((waits_min.mean(), waits_min.max()))
            assert row.p95_wait_min == pytest.approx(min(p95_s / 60, waits_min.max()))
            assert row.within_target == pytest.approx(is_in_time.mean())


def test_queues_and_utilisation_are_those_counted_every_second(busy):
    north, seconds = busy.visits().query("facility == 'North'"), np.arange(6 * 3600) + 0.5

    def number(start_s, end_s):
        started, ended = (np.searchsorted(np.sort(edge_s.dropna()), seconds) for edge_s in (start_s, end_s))
        return (started - ended).reshape(6, -1)

    queue = number(north.joined_s, north.started_s.fillna(north.left_s).where(north.joined_s.notna()))
    hourly = busy.hourly.query("facility == 'North'")
    assert hourly.mean_queue.to_numpy() == pytest.approx(queue.mean(axis=1), abs=0.02)
    assert hourly.max_queue.to_numpy() == pytest.approx(queue.max(axis=1), abs=1)
    assert hourly.utilisation.to_numpy() == pytest.approx(
        number(north.started_s, north.served_s).mean(axis=1), abs=0.002
    )


def test_an_m_m_1_queue_has_the_figures_of_theory(tmp_path):
    """At 60% load and 30 s, P(wait > t) = 0.6 exp(-0.4 t / 30), and the mean queue is 0.9."""
    study = queues_in_line(
        tmp_path, [{"servers": 1, "service_s": 30, "distribution": "exponential"}], 72, 600
    )
    row, share_of_period = (
        ts.run(study, interval_min=1440).facilities.iloc[0],
        600 * 3600 / (study.end_s - study.start_s),
    )
    assert row.utilisation == pytest.approx(0.6 * share_of_period, rel=0.02)
    assert row.mean_queue == pytest.approx(0.9 * share_of_period, rel=0.08)
    assert row.p95_wait_min == pytest.approx(30 / 0.4 * np.log(0.6 / 0.05) / 60, rel=0.08)
    assert row.stay_min == pytest.approx(0.5, rel=0.02)


def test_missed_flights_add_up_and_blame_the_queue_that_caused_them(tmp_path):
    result = ts.run(
        study_of(tmp_path, shut=[{"close": "security", "from": "07:00", "to": "08:00"}]), scenario="shut"
    )
    assert result.missed.passengers.sum() == result.totals["missed"]
    worst = result.missed.loc[result.missed.passengers.idxmax()]
    assert (worst.flight, worst.cause, worst.passengers > 10) == ("XA 1", "security queue", True)


def test_time_in_restaurants_is_that_of_the_visits(busy):
    meals = busy.visits().query("kind == 'food'").dropna(subset="served_s")
    assert busy.totals["food_share"] == pytest.approx(len(meals) / busy.totals["passengers"])
    assert busy.totals["food_min"] == pytest.approx(
        (meals.served_s - meals.started_s).sum() / 60 / busy.totals["passengers"]
    )


def test_level_of_service_takes_the_worse_of_space_and_waiting():
    """Security's optimum is 1.0 to 1.2 m² and 5 to 10 minutes. The third number is the share never served."""
    cases = {
        (np.nan, np.nan, np.nan): "over-design",
        (3, 1, 0): "over-design",
        (1.1, 1, 0): "optimum",
        (3, 7, 0.04): "optimum",
        (0.9, 7, 0): "sub-optimum",
        (3, 11, 0): "sub-optimum",
        (0.9, 11, 0): "under-provided",
        (3, 1, 0.06): "under-provided",
    }
    levels = level_of_service(standard_for("security", None), *np.transpose(list(cases)))
    assert levels.tolist() == list(cases.values())


def test_a_hall_is_judged_by_its_fullest_quarter_of_an_hour(tmp_path):
    terminal = small()
    terminal["areas"][5]["floor_m2"] = 200
    result = ts.run(study_of(tmp_path, terminal), interval_min=15)
    pier = result.level_of_service.query("area == 'Pier'")
    people = result.occupancy.query("area == 'Pier'").occupancy.to_numpy().reshape(-1, 4).max(axis=1)
    assert (pier.level == "sub-optimum").tolist() == (people > 100).tolist()
    assert (people > 100).any()
