"""Finds when a terminal is full at 4% growth, and checks that with plain runs of the grown design day.

python benchmarks/capacity_year.py STUDY SCHEDULE OUT
"""

import sys
import tempfile
import time
from pathlib import Path

import terminal_sim as ts
from terminal_sim.planning.capacity.strain import QUIET_HOUR

GROWTH = 0.04
CHECKED = 3
"""How many of the facilities that fill first."""
DAYS, OTHER_SEED = 60, 1


def main(folder: str, schedule: str, out: str) -> None:
    answer = ts.capacity(ts.load_study(folder, flights=schedule), growth=GROWTH)
    ts.save(answer, out, overwrite=True)
    print(
        answer.limits.to_string(),
        answer.until_full.dropna().to_string(),
        f"That took {time.process_time():.0f} s of CPU time.",
        sep="\n",
        flush=True,
    )
    day = str(answer.design_day.day)
    study = ts.load_study(folder, flights=schedule, first_day=day, last_day=day)
    with tempfile.TemporaryDirectory() as scratch:
        grown = Path(scratch) / "grown.yaml"
        for own in answer.limits.dropna().head(CHECKED).itertuples():
            for year in range(own.full_in_year - 1, own.full_in_year + 2):
                grown.write_text(f"changes: [{{grow: {(1 + GROWTH) ** year - 1:.2%}}}]")
                hourly = ts.run(study, scenario=grown, replications=DAYS, seed=OTHER_SEED).hourly
                is_judged = (hourly["facility"] == own.facility) & (hourly["queued"] >= QUIET_HOUR)
                worst = hourly.loc[is_judged, "within_target"].min()
                print(
                    f"{own.facility}, year {year}: {worst:.1%} within target in the worst hour.", flush=True
                )


if __name__ == "__main__":
    main(*sys.argv[1:])
