"""The tallies that read a run a chunk at a time, against sums done by hand or slowly."""

from unittest.mock import patch
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from builders import small, study_of

import terminal_sim as ts
from terminal_sim.domain.clock import TimeBins
from terminal_sim.domain.passengers import MOST_IN_PARTY
from terminal_sim.domain.study import MAX_DAYS
from terminal_sim.domain.terminal import MAX_FACILITIES
from terminal_sim.metrics import longest_queues, wait_figures
from terminal_sim.metrics.binning import Bins
from terminal_sim.metrics.longest_queues import LongestQueues
from terminal_sim.metrics.wait_figures import WaitTally
from terminal_sim.metrics.waits import Waits, in_intervals

HOURS = TimeBins(0, 3600, 3, ZoneInfo("UTC"))


def waits(*stays):
    """Each stay is a whole wait: a facility, a start and an end in seconds, and people."""
    facility, start_s, end_s, people = np.array(stays, float).T.copy()
    yes = np.ones(len(stays), bool)
    return Waits(
        passenger=np.arange(len(stays), dtype="i4"),
        people=people.astype("i4"),
        facility=facility.astype("i4"),
        stage=np.zeros(len(stays), "i1"),
        start_s=start_s,
        end_s=end_s,
        wait_s=end_s - start_s,
        was_there_s=np.full(len(stays), -np.inf),
        is_never_served=~yes,
        is_within_target=yes,
        is_first=yes.copy(),
    )


def test_the_percentile_of_many_chunks_is_that_of_all_their_people():
    """Over a thousand people share each length of wait, which is more than one key holds."""
    rng = np.random.default_rng(0)
    stays = [(rng.integers(2), 0, rng.integers(40), rng.integers(1, 61)) for _ in range(4000)]
    tally = WaitTally(2)
    with patch.object(wait_figures, "FEW_KEYS", 100):
        for first in range(0, len(stays), 200):
            tally.add_once(waits(*stays[first : first + 200]), np.arange(2, dtype="i4"))
    for facility, p95_min in enumerate(tally.figures().p95_wait_min):
        each_s = [end_s for at, _, end_s, people in stays if at == facility for _ in range(people)]
        assert 60 * p95_min == pytest.approx(np.quantile(each_s, 0.95, method="inverted_cdf"))


def test_the_longest_queue_spans_chunks_and_whoever_leaves_makes_room_at_that_moment():
    longest = LongestQueues(Bins.of(HOURS), 2)
    longest.add(waits((0, -50, 100, 2), (0, 100, 7300, 3), (1, 60, 60, 9)))
    longest.finish(1)
    longest.add(waits((0, 4000, 4001, 4), (1, 7200, 7200.001, 60)))
    longest.finish(3)
    assert longest.most.T.tolist() == [[3, 7, 3], [0, 0, 60]]


def test_the_keys_have_room_for_the_largest_study():
    assert MAX_FACILITIES <= 2**longest_queues.FACILITY_BITS
    assert min(longest_queues.NO_CHANGE, wait_figures.MOST_PEOPLE) > MOST_IN_PARTY
    assert MAX_DAYS * 86_400 < wait_figures.MOST_SECONDS
    assert MAX_DAYS * 24 * MAX_FACILITIES < 2 ** (63 - wait_figures.GROUP_SHIFT)


def test_an_entry_touches_each_hour_that_it_has_not_been_there_in():
    """The first ends as an hour does, the second takes no time, and the last comes back after an absence."""
    entries = waits((0, -10, 3600, 1), (0, 3600, 3600, 1), (0, 4000, 7300, 1))
    entries.was_there_s[2] = 3700
    assert np.transpose(in_intervals(entries, HOURS)).tolist() == [[0, 0], [1, 1], [2, 2]]


def test_areas_three_deep_hold_and_let_out_those_whom_the_moves_say(tmp_path):
    terminal = small()
    terminal["areas"][0]["inside"] = "Landside"
    terminal["areas"].append({"id": "Landside", "floor_m2": 1e5, "x_m": 0, "y_m": 0, "background": 3})
    terminal["links"].append({"from": "Landside", "to": terminal["areas"][0]["id"], "length_m": 10})
    run = ts.run(study_of(tmp_path, terminal), interval_min=7)
    terminal, bins, moves = run.study.terminal, run.mean.bins, run.moves()
    assert max(len(terminal.enclosing(area)) for area in terminal.area_index) == 3
    edges_s = np.append(bins.starts_s, bins.end_s) - run.study.start_s
    share_after = ((edges_s[1:, None] - moves.time_s.to_numpy()) / bins.step_s).clip(0, 1)
    for row, area in enumerate(terminal.areas):
        inner = [name for name in terminal.area_index if area.id in terminal.enclosing(name)]
        was_in, is_in = moves.from_area.isin(inner), moves.to_area.isin(inner)
        background = 3 if area.id == "Landside" else 0
        present = share_after @ (is_in.astype(int) - was_in)
        assert run.mean.occupancy[row] == pytest.approx(background + present, abs=1e-6)
        if not any(facility.area == area.id for facility in terminal.facilities):
            exits = np.histogram(moves.time_s[was_in & ~is_in], edges_s)[0]
            assert run.mean.throughput[row].tolist() == exits.tolist()
