"""How near to the bound a roster comes in the hard case, in which someone is needed round the clock.

uv run python benchmarks/rosters.py [CASE...]

A case such as 1,4,3 is the people needed at night, those at noon, and the number of days.
"""

import sys
import time

import numpy as np

from terminal_sim.domain.shifts import Shift
from terminal_sim.planning.roster.cheapest import DAY_SLOTS, cheapest_cover

SHIFTS = [Shift(480, 30, 20), Shift(360, 15, 21), Shift(240, 0, 24)]
CASES = ["1,1,1", "2,2,1", "5,5,1", "1,2,1", "1,1,3", "2,2,3", "5,5,3", "9,9,3", "1,2,3", "1,4,3", "5,40,3"]

for case in sys.argv[1:] or CASES:
    at_night, at_noon, days = map(int, case.split(","))
    daily_peak = np.sin(np.pi * np.arange(days * DAY_SLOTS) / DAY_SLOTS) ** 4
    needed = np.round(at_night + (at_noon - at_night) * daily_peak).astype(int)
    started = time.process_time()
    cover = cheapest_cover(needed, SHIFTS)
    gap = cover.cost / cover.bound - 1
    cpu_s = time.process_time() - started
    print(
        f"{at_night} to {at_noon} people for {days} days: {gap:.2%} over the bound, in {cpu_s:.0f} s of CPU",
        flush=True,
    )
