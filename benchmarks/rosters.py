"""How near to the solver's bound a roster comes when the need is the same round the clock.

uv run python benchmarks/rosters.py
"""

import time

import numpy as np

from terminal_sim.domain.shifts import Shift
from terminal_sim.planning.roster.long_periods import DAY_SLOTS, cover_of_part

SHIFTS = [Shift(480, 30, 20), Shift(360, 15, 21), Shift(240, 0, 24)]

for people, days in ((1, 1), (2, 1), (5, 1), (9, 3)):
    needed = np.full(days * DAY_SLOTS, people)
    started = time.process_time()
    cover = cover_of_part(needed, slice(0, len(needed)), SHIFTS)
    gap = cover.cost / cover.bound - 1
    cpu_s = time.process_time() - started
    print(f"{people} people for {days} days: {gap:.1%} over the bound, in {cpu_s:.0f} s of CPU")
