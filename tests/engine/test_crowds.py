"""Walking in a crowd, against Weidmann's relation between density, speed and flow."""

import numpy as np
import pytest
from builders import arrivals, arrivals_hall, study_of
from scipy.optimize import brentq, minimize_scalar

import terminal_sim as ts

FREE_M_S, LENGTH_M, WIDTH_M = 1.34, 100, 8
FLIGHTS, SEATS = 8, 2000


def speed_m_s(density):
    return FREE_M_S * (1 - np.exp(-1.913 * (1 / density - 1 / 5.4)))


CRITICAL = minimize_scalar(lambda density: -density * speed_m_s(density), bounds=(0.5, 5)).x
CAPACITY = CRITICAL * speed_m_s(CRITICAL)
"""In people a second, for each metre of width."""


def through_corridor(folder, flow, **changes):
    """Returns the speed of each passenger who is sent through a corridor at a steady flow, in their order."""
    per_min = float(60 * WIDTH_M * flow)
    terminal = arrivals_hall(walking_m_s=FREE_M_S, deboarding={"per_door_min": per_min}, **changes)
    terminal["areas"][1]["floor_m2"] = LENGTH_M * WIDTH_M
    for link in terminal["links"]:
        link["length_m"] = LENGTH_M
    minutes = 480 + np.arange(FLIGHTS) * SEATS / per_min
    result = ts.run(study_of(folder, terminal, arrivals(minutes, SEATS)))
    assert result.totals["exited"] == FLIGHTS * SEATS
    moves = result.moves().set_index("passenger")
    return LENGTH_M / (moves.query("from_area == 'Hall'").time_s - moves.query("to_area == 'Hall'").time_s)


def test_the_capacity_is_the_published_one():
    assert pytest.approx((1.22, 1.75), abs=0.01) == (CAPACITY, CRITICAL)


@pytest.mark.parametrize("load", [0.1, 0.5, 0.9])
def test_below_its_capacity_a_corridor_settles_at_weidmanns_speed(tmp_path, load):
    flow = load * CAPACITY
    density = brentq(lambda density: density * speed_m_s(density) - flow, 0.01, CRITICAL)
    speeds = through_corridor(tmp_path, flow).sort_index()
    assert speeds[2 * SEATS :].mean() == pytest.approx(speed_m_s(density), rel=0.01)


def test_above_its_capacity_it_jams_but_everyone_gets_through(tmp_path):
    speeds = through_corridor(tmp_path, 1.15 * CAPACITY).sort_index()
    assert speeds.iloc[0] == pytest.approx(FREE_M_S)
    assert speeds[-SEATS:].to_numpy() == pytest.approx(0.2 * FREE_M_S)


def test_crowds_can_be_turned_off(tmp_path):
    assert through_corridor(tmp_path, 1.15 * CAPACITY, slowest_walk=1).to_numpy() == pytest.approx(FREE_M_S)
