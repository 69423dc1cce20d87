"""The cost of one step under Fish-or-Bait's two drivers, on one thread."""

import time

import numpy as np

from fishbait import FishOrBait, run_batch
from fishbait.grid import VALUES

STEPS = 50_000

rewards = np.random.default_rng(0).choice(VALUES, (1600, 3))
run_batch(rewards[0], 0, 1)  # compiles

started = time.process_time()
meals = run_batch(rewards, 0, STEPS, workers=1)
compiled_ns = (time.process_time() - started) / len(rewards) / STEPS * 1e9

started = time.process_time()
for own, expected in zip(rewards[:4], meals, strict=False):
    model = FishOrBait(own, rng=0)
    model.run_for(STEPS)
    assert model.meals == expected[0].tolist()
mesa_ns = (time.process_time() - started) / 4 / STEPS * 1e9

print(f"compiled {compiled_ns:.0f} ns, Mesa {mesa_ns:,.0f} ns: {mesa_ns / compiled_ns:,.0f} times as fast")
