"""The queues, against results that we did not write."""

import math

import ciw
import numpy as np
import pytest
from builders import by_area, queues_in_line

import terminal_sim as ts


def erlang_c(arrivals_per_s, service_s, servers):
    """The chance of waiting and the mean wait in M/M/c."""
    load = arrivals_per_s * service_s
    all_busy = load**servers / math.factorial(servers) / (1 - load / servers)
    chance = all_busy / (sum(load**k / math.factorial(k) for k in range(servers)) + all_busy)
    return chance, chance * service_s / (servers - load)


def mean_and_error(values):
    """By batch means, since one wait is much like the next."""
    batches = [batch.mean() for batch in np.array_split(np.asarray(values, dtype=float), 25)]
    return np.mean(batches), np.std(batches, ddof=1) / 5


def assert_agrees(values, expected, expected_error=0.0):
    mean, error = mean_and_error(values)
    error = math.hypot(error, expected_error)
    assert error < 0.06 * expected, "too noisy to tell"
    assert abs(mean - expected) < 3 * error


@pytest.mark.parametrize(("servers", "service_s"), [(1, 36), (4, 170)])
def test_waits_agree_with_erlang_c(tmp_path, servers, service_s):
    station = {"servers": servers, "service_s": service_s, "distribution": "exponential"}
    waits = (
        ts.run(queues_in_line(tmp_path, [station], 60, 900), interval_min=60)
        .visits()
        .query("facility == 'S0'")
        .wait_s
    )
    chance, mean_s = erlang_c(1 / 60, service_s, servers)
    assert_agrees(waits, mean_s)
    assert_agrees(waits > 0, chance)


def test_a_lane_is_free_again_while_its_passenger_is_still_passing(tmp_path):
    """So waits are those of M/D/1 at the lane interval, by the Pollaczek-Khinchine formula."""
    lane = {"servers": 1, "service_s": 25, "distribution": "fixed", "passage_s": 95}
    visits = (
        ts.run(queues_in_line(tmp_path, [lane], 100, 300), interval_min=60).visits().query("facility == 'S0'")
    )
    load = 25 * 100 / 3600
    assert_agrees(visits.wait_s, 25 * load / (2 * (1 - load)))
    assert (visits.left_s - visits.started_s).to_numpy() == pytest.approx(120)


def test_waits_agree_with_ciw_on_the_same_network(tmp_path):
    stations = [
        {"servers": 4, "service_s": 150, "service_cv": 0.5},
        {"servers": 1, "service_s": 32, "service_cv": 0.8},
        {"servers": 2, "service_s": 70, "distribution": "fixed"},
    ]

    def lognormal(mean, cv):
        variance = math.log(1 + cv**2)
        return ciw.dists.Lognormal(math.log(mean) - variance / 2, math.sqrt(variance))

    ciw.seed(1)
    peer = ciw.Simulation(
        ciw.create_network(
            arrival_distributions=[ciw.dists.Exponential(72 / 3600), None, None],
            service_distributions=[lognormal(150, 0.5), lognormal(32, 0.8), ciw.dists.Deterministic(70)],
            number_of_servers=[4, 1, 2],
            routing=[[0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [0.0, 0.0, 0.0]],
        )
    )
    peer.simulate_until_max_time(1200 * 3600)
    records = sorted(peer.get_all_records(), key=lambda record: record.arrival_date)

    visits = ts.run(queues_in_line(tmp_path, stations, 72, 1200), interval_min=60).visits()
    for number in range(3):
        theirs = mean_and_error([record.waiting_time for record in records if record.node == number + 1])
        assert_agrees(visits[visits.facility == f"S{number}"].wait_s, *theirs)


def test_littles_law_holds_between_the_three_measures(tmp_path):
    study = queues_in_line(tmp_path, [{"servers": 3, "service_s": 150, "distribution": "fixed"}], 60, 50)
    result = ts.run(study, interval_min=60)
    served, people = by_area(result.throughput)["S0"], by_area(result.occupancy)["S0"]
    stay_s = result.totals["S0_wait_min"] * 60 + 150 + 10 / 1.36  # half of each of its two links
    assert result.totals["S0_wait_min"] > 1
    assert people.mean() == pytest.approx(served.mean() / 3600 * stay_s)


def test_littles_law_holds_for_the_agents_that_are_queueing(tmp_path):
    study = queues_in_line(tmp_path, [{"servers": 2, "service_s": 110}], 60, 10)
    model, queueing = ts.TerminalModel(study), []
    while model.time < 13 * 60:
        model.step()
        queueing.append(sum(agent.status == "queueing" for agent in model.agents))
    waits_s = model.visits().query("facility == 'S0'").wait_s
    assert np.mean(queueing) == pytest.approx(len(waits_s) / (13 * 3600) * waits_s.mean(), rel=0.05)


def test_service_is_first_come_first_served(shuangliu):
    visits = ts.run(shuangliu, scenario="q11-closed").visits().dropna(subset="started_s")
    for _, at_one in visits.groupby("facility"):
        assert at_one.sort_values(["joined_s", "started_s"]).started_s.is_monotonic_increasing
