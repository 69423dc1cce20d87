"""The queues, against results that we did not write."""

import math

import ciw
import numpy as np
import pytest
from builders import arrivals, arrivals_hall, by_area, queues_in_line, study_of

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


def lognormal(mean, cv):
    variance = math.log(1 + cv**2)
    return ciw.dists.Lognormal(math.log(mean) - variance / 2, math.sqrt(variance))


def waits_in_ciw(network, hours):
    """Returns by node the mean wait and its error."""
    ciw.seed(1)
    peer = ciw.Simulation(network)
    peer.simulate_until_max_time(hours * 3600)
    records = sorted(peer.get_all_records(), key=lambda record: record.arrival_date)
    return [
        mean_and_error([record.waiting_time for record in records if record.node == node + 1])
        for node in range(network.number_of_nodes)
    ]


def one_a_minute(folder, terminal, flights):
    """Returns the visits of a stream that is all but Poisson: half-full flights, one after another."""
    terminal = terminal | {"deboarding": {"per_door_min": 1}, "demand": {"load_factor": 0.5}}
    study = study_of(folder, terminal, arrivals(1000 * np.arange(flights), seats=2000))
    return ts.run(study, interval_min=60).visits().dropna(subset="started_s")


@pytest.mark.parametrize(("servers", "service_s"), [(1, 36), (4, 170)])
def test_waits_agree_with_erlang_c(tmp_path, servers, service_s):
    station = {"servers": servers, "service_s": service_s, "distribution": "exponential"}
    waits = (
        ts.run(queues_in_line(tmp_path, [station], 60, 1800), interval_min=60)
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

    network = ciw.create_network(
        arrival_distributions=[ciw.dists.Exponential(72 / 3600), None, None],
        service_distributions=[lognormal(150, 0.5), lognormal(32, 0.8), ciw.dists.Deterministic(70)],
        number_of_servers=[4, 1, 2],
        routing=[[0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [0.0, 0.0, 0.0]],
    )
    visits = ts.run(queues_in_line(tmp_path, stations, 72, 1200), interval_min=60).visits()
    for number, theirs in enumerate(waits_in_ciw(network, 1200)):
        assert_agrees(visits[visits.facility == f"S{number}"].wait_s, *theirs)


def test_busloads_wait_as_ciws_batches_do(tmp_path):
    booths = {"kind": "immigration", "servers": 3, "service_s": 60, "distribution": "lognormal"}
    minutes = np.random.default_rng(0).exponential(6, 3000).cumsum()
    study = study_of(tmp_path, arrivals_hall(booths, demand={"load_factor": 0.8}), arrivals(minutes, 10))
    network = ciw.create_network(
        arrival_distributions=[ciw.dists.Exponential(1 / 360)],
        batching_distributions=[ciw.dists.Binomial(10, 0.8)],
        service_distributions=[lognormal(60, 0.5)],
        number_of_servers=[3],
    )
    visits = ts.run(study, interval_min=60).visits().query("kind == 'immigration'")
    assert_agrees(visits.wait_s, *waits_in_ciw(network, 300)[0])


def test_e_gates_that_send_some_on_to_the_booths_agree_with_ciw(tmp_path):
    """The booths are so far off that no citizen goes there by choice."""
    common = {"kind": "immigration", "distribution": "lognormal"}
    terminal = arrivals_hall(
        common | {"id": "E-gates", "service_s": 45, "only_for": "citizen", "rejects": 0.25},
        common | {"id": "Booths", "area": "Annex", "servers": 2, "service_s": 150},
        traits={"passport": {"citizen": 0.7, "visitor": "rest"}},
    )
    terminal["areas"].append({"id": "Annex", "floor_m2": 1e5, "x_m": 0, "y_m": 0})
    terminal["links"].append({"from": "Hall", "to": "Annex", "length_m": 3000})
    visits = one_a_minute(tmp_path, terminal, flights=60)
    network = ciw.create_network(
        arrival_distributions=[ciw.dists.Exponential(0.7 / 60), ciw.dists.Exponential(0.3 / 60)],
        service_distributions=[lognormal(45, 0.5), lognormal(150, 0.5)],
        number_of_servers=[1, 2],
        routing=[[0.0, 0.25], [0.0, 0.0]],
    )
    for name, theirs in zip(("E-gates", "Booths"), waits_in_ciw(network, 800), strict=True):
        own = visits[visits.facility == name]
        assert_agrees(own.started_s - own.joined_s, *theirs)
    assert_agrees(visits.query("facility == 'E-gates'").outcome == "rejected", 0.25)


def test_priority_waits_agree_with_cobhams_formula(tmp_path):
    booth = {"kind": "immigration", "service_s": 48, "distribution": "lognormal", "priority_for": "citizen"}
    terminal = arrivals_hall(
        booth | {"service_factor": {"citizen": 0.5}},
        traits={"passport": {"citizen": 0.4, "visitor": "rest"}},
    )
    visits = one_a_minute(tmp_path, terminal, flights=80).query("kind == 'immigration'")
    rates, means_s = np.array([0.4, 0.6]) / 60, np.array([24, 48])
    residual_s = rates @ (means_s**2 * (1 + 0.5**2)) / 2
    first_load, whole_load = np.cumsum(rates * means_s)
    waits_s = visits.groupby("trait_passport").wait_s
    assert_agrees(waits_s.get_group("citizen"), residual_s / (1 - first_load))
    assert_agrees(waits_s.get_group("visitor"), residual_s / (1 - first_load) / (1 - whole_load))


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
