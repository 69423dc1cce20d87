"""Every search against twelve hidden truths. It takes hours; stop it at will, and repeat it to continue.

uv run --group benchmarks python benchmarks/searches/main.py [--budget N ...] [--only NAME ...] [--tuning]

After changing the code, use another --out.
"""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor, as_completed
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
from entrants import ENTRANTS
from trial import trial
from truths import SCORED, TUNING, Truth

import terminal_sim as ts
from calibration import METHODS
from calibration.storage.writing import write
from terminal_sim.experiments.cache import cached_result
from terminal_sim.experiments.evaluator import identity
from terminal_sim.metrics.intervals import mean_with_interval

HEADLINE_BUDGET = 1000
"""sbi and the ablations run at this one alone."""


def score(truth: Truth, name: str, budget: int, out: Path) -> dict[str, object]:
    """A larger budget extends the search of a smaller one, so its time is added to that one's."""
    folder, searcher = out / truth.name / name, ENTRANTS[name]
    inputs = {"searcher": repr(searcher)} | identity(ts.load_study("shuangliu"))
    if cached_result(folder / "settings.json", {}, lambda: inputs) != inputs:
        raise ts.InputError(
            f"{folder} was begun with other settings or another terminal. Choose another --out."
        )

    def compute() -> dict[str, float]:
        # The clock holds the budget reached and the time taken. A search that was cut off has lost its time.
        clock = folder / "clock.txt"
        reached, earlier_s = map(float, clock.read_text().split()) if clock.exists() else (0, 0)
        if budget > reached:
            write(clock, f"{budget} nan")
        scores = trial(truth, name, searcher, budget, log_folder=folder)
        scores["seconds"] += earlier_s if budget > reached else np.nan
        if budget > reached:
            write(clock, f"{budget} {scores['seconds']}")
        return scores

    scores = cached_result(folder / f"scores-{budget}.json", inputs, compute)
    return {"truth": truth.name, "kind": truth.kind, "method": name, "budget": budget} | scores


def summary(scores: pd.DataFrame) -> pd.DataFrame:
    """What-if errors are geometric means. A ratio is the default's at 1,000 over the row's."""
    logs = np.log(scores.pivot(index="truth", columns=["budget", "method"], values="whatif_error"))
    groups = scores.groupby(["budget", "method"], sort=False)
    table = groups[["behaviour_error", "coverage", "width", "seconds"]].mean()
    table["timed"] = groups["seconds"].count()
    table.insert(0, "whatif_error", np.exp(logs.mean()))
    if (default := (HEADLINE_BUDGET, "dparmg")) in logs:
        ratios = [np.exp(mean_with_interval(logs[default] - logs[row])) for row in table.index]
        table[["ratio", "low", "high"]] = ratios
        table["default_wins"] = [int((logs[default] < logs[row]).sum()) for row in table.index]
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("out/searches"))
    parser.add_argument("--budget", type=int, nargs="+", default=[250, HEADLINE_BUDGET, 4000])
    parser.add_argument("--only", nargs="+", choices=ENTRANTS, default=list(ENTRANTS))
    parser.add_argument("--tuning", action="store_true", help="use the truths on which settings may be tried")
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()

    rows = []
    with ProcessPoolExecutor(options.workers, get_context("spawn")) as pool:
        try:
            for budget in sorted(set(options.budget)):
                futures = [
                    pool.submit(score, truth, name, budget, options.out)
                    for name in dict.fromkeys(options.only)
                    if name in METHODS or budget == HEADLINE_BUDGET
                    for truth in (TUNING if options.tuning else SCORED)
                ]
                for done, future in enumerate(as_completed(futures), 1):
                    future.result()
                    print(f"{budget} simulations: {done}/{len(futures)}", file=sys.stderr, flush=True)
                rows += [future.result() for future in futures]
        finally:
            pool.shutdown(cancel_futures=True)

    scores = pd.DataFrame(rows)
    write(options.out / "scores.csv", scores.to_csv(index=False))
    print(summary(scores).round(3).to_string(), end="\n\n")
    by_kind = scores.groupby(["budget", "method", "kind"], sort=False)
    print(
        by_kind["whatif_error"]
        .agg(lambda errors: np.exp(np.log(errors).mean()))
        .unstack()
        .round(2)
        .to_string()
    )
    print(by_kind["coverage"].mean().unstack().dropna().round(2).to_string())


if __name__ == "__main__":
    main()
