"""A queue that the planner types in is there at that moment, whoever it is modelled on."""

from datetime import timedelta

import numpy as np
import pytest
from builders import DAY, arrivals, arrivals_hall, study_of

import terminal_sim as ts
from terminal_sim.behaviour.paper_rewards import paper_rewards
from terminal_sim.engine.drivers import play
from terminal_sim.engine.simulator import Simulator
from terminal_sim.planning.forecast.typed_in import with_queues

BOOTHS = {"id": "Booths", "kind": "immigration", "service_s": 60}
QUICK = {"hours": 1, "replications": 10, "remedy": False, "workers": 1}


def queues_of(result, facility):
    return list(result.queues.query("facility == @facility")["queue"])


def test_it_does_not_spread_to_an_empty_queue_while_nothing_changes(tmp_path):
    """One booth serves 15 in each quarter of an hour."""
    terminal = arrivals_hall(BOOTHS, BOOTHS | {"id": "Others"})
    study = study_of(tmp_path, terminal, arrivals([6 * 60, 12 * 60], 20))
    result = ts.forecast(study, now=DAY + timedelta(hours=8), queues={"Booths": 60}, **QUICK)
    assert queues_of(result, "Booths") == pytest.approx([60, 45, 30, 15], abs=6)
    assert queues_of(result, "Others") == [0] * 4


@pytest.mark.parametrize("change", [{"close": "Booths", "to": "08:00"}, {"close": "Others", "to": "08:00"}])
def test_it_is_there_although_a_facility_opens_at_that_very_moment(tmp_path, change):
    terminal = arrivals_hall(BOOTHS, BOOTHS | {"id": "Others"})
    study = study_of(tmp_path, terminal, arrivals([6 * 60, 12 * 60], 20), opening=[change])
    now = DAY + timedelta(hours=8)
    result = ts.forecast(study, now=now, queues={"Booths": 60}, scenario="opening", **QUICK)
    assert queues_of(result, "Booths")[0] == 60


def test_its_wait_is_reported_although_nobody_joins_it(tmp_path):
    """The 60 wait from 0 to 60 minutes, and the 45 who are left after a quarter from 15 to 60."""
    study = study_of(tmp_path, arrivals_hall(BOOTHS), arrivals([6 * 60, 12 * 60], 20))
    result = ts.forecast(study, now=DAY + timedelta(hours=8), queues={"Booths": 60}, **QUICK)
    assert list(result.queues["wait_min"]) == pytest.approx([30, 37.5, 45, 52.5], rel=0.15)


def test_it_is_there_at_once_although_the_flight_of_its_models_is_delayed(tmp_path):
    late = [{"delay": "XA 1", "minutes": 120, "announced": "06:30"}]
    study = study_of(tmp_path, arrivals_hall(BOOTHS), arrivals([7 * 60], 20), late=late)
    now = DAY + timedelta(hours=7, minutes=30)
    result = ts.forecast(study, now=now, queues={"Booths": 40}, scenario="late", **QUICK)
    assert queues_of(result, "Booths")[0] == 40


def test_its_people_get_their_bags_although_their_models_have_not_landed(tmp_path):
    belts = {"id": "Belt", "kind": "reclaim", "first_bag_min": 10, "last_bag_min": 20}
    study = study_of(tmp_path, arrivals_hall(BOOTHS, belts), arrivals([7 * 60], 20))
    simulator = Simulator(study)
    world = simulator.start(paper_rewards(simulator.actions), 0)
    landing_s = world.flights["on_blocks_s"][0]
    now_s = landing_s - 1800
    world = with_queues(play(world, now_s - 0.01), {0: 5}, now_s)
    visits = play(world, landing_s + 3600).visits[: world.clock["visits"]]
    bags_s = visits["served_s"][(visits["facility"] == 1) & (visits["passenger"] < 6)] - landing_s
    assert len(bags_s) == 6
    assert np.all((bags_s >= 600) & (bags_s <= 1200))
