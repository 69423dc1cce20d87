"""Ranks a season's weeks for some works, and checks the best and the worst with a full what-if.

python benchmarks/works_season.py STUDY SCHEDULE SCENARIO OUT [FIT]
"""

import sys
import time
from datetime import timedelta

import terminal_sim as ts
from terminal_sim.planning.whatif import WHOLE


def main(folder: str, schedule: str, scenario: str, out: str, fit: str | None = None) -> None:
    answer = ts.works(ts.load_study(folder, flights=schedule), scenario, 1, fit=fit)
    ts.save(answer, out, overwrite=True)
    print(answer.ranking.to_string(), answer.relief.to_string(), sep="\n")
    print(f"Ranking took {time.process_time():.0f} s of CPU time.", flush=True)
    for name, start in (
        ("Best", answer.ranking["start"].iloc[0]),
        ("Worst", answer.ranking["start"].iloc[-1]),
    ):
        week = ts.load_study(
            folder, flights=schedule, first_day=str(start), last_day=str(start + timedelta(6))
        )
        result = ts.whatif(week, scenario, fit=fit, vary_capacity=False, seed=1)
        figures = result.figures(result.scenarios[0]).loc[WHOLE]
        added = figures.loc["missed", "difference"]
        print(f"{name} week, from {start}: {added:,.1f} more miss their flight.")
        for stage in week.terminal.queue_stages:
            passengers, within = (figures.loc[f"{stage.id}_{n}"] for n in ("passengers", "within_target"))
            before, after = (passengers[column] * (1 - within[column]) for column in ("baseline", "value"))
            print(f"  {after - before:,.0f} more wait longer than the target at {stage.id}.", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
