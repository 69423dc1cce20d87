"""Microseconds a passenger, on one thread, with MAXQ at its defaults. Compilation is not timed."""

import time

import terminal_sim as ts

for name, engine, replications in (
    ("shuangliu", "compiled", 100),
    ("bwi", "compiled", 100),
    ("shuangliu", "mesa", 2),
):
    study, timings = ts.load_study(name), []
    for _ in range(6):
        start = time.perf_counter()
        result = ts.run(study, rewards="paper", engine=engine, replications=replications, workers=1)
        timings.append((time.perf_counter() - start) / replications / result.totals["passengers"])
    print(f"{name}, {engine} driver: {1e6 * sorted(timings[1:])[2]:.1f} µs a passenger, measures included")
