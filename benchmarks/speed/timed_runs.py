"""Times whichever version of the package it imports. It uses only what the manual promises to keep.

For each study that is named on a line of its input, it prints the processor's microseconds a passenger.
"""

import sys
import time
from functools import cache

import terminal_sim as ts

RUNS = 15

load_study = cache(ts.load_study)

if __name__ == "__main__":
    print(ts.__file__, flush=True)
    for line in sys.stdin:
        study = load_study(line.strip())
        started = time.process_time()
        totals = ts.run(study, rewards="paper", replications=RUNS, workers=1).totals
        print(1e6 * (time.process_time() - started) / (RUNS * totals["passengers"]), flush=True)
