"""Calibrate on two mornings' counts, one fit each, and see how far their predictions agree.

Usage: python batch_calibration.py [BUDGET]
"""

import sys
from pathlib import Path
from tempfile import mkdtemp

import pandas as pd

import terminal_sim as ts

budget = int(sys.argv[1]) if len(sys.argv) > 1 else 500
folder = Path(mkdtemp(prefix="batch-", dir="."))
study = ts.load_study("shuangliu")

predictions = {}
for morning in (1, 2):
    # Synthetic counts stand in for your sensors' export.
    counted = ts.save(ts.run(study, rewards="paper", seed=1000 + morning), folder / f"counts-{morning}")
    counts = ts.read_counts(counted / "occupancy.csv", study)

    calibration = ts.calibrate(study, counts, budget=budget)
    ts.save(calibration, folder / f"fit-{morning}")
    print(f"Morning {morning}: distance {calibration.delta_q:.0f}, noise floor {calibration.noise_floor:.0f}")

    comparison = ts.whatif(
        study, "q15-q16-closed", fit=calibration.fit, replications=19, vary_capacity=False
    ).comparison
    predictions[morning] = comparison.query("measure == 'security_wait_min'").set_index("measure")

print(pd.concat(predictions, names=["morning"])[["baseline", "value", "low", "high"]].round(1))
print(f"The fits and their reports are in {folder}")
