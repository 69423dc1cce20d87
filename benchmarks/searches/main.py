"""The searches against 24 hidden truths. It takes hours; stop it at will, and repeat it to continue.

uv run --group benchmarks python benchmarks/searches/main.py [--budget N ...] [--only NAME ...] [--tuning]

After changing the code, use another --out.
"""

import argparse
import sys
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
from entrants import ENTRANTS
from problem import problem_of
from summary import summary
from trial import DEFAULT_BUDGET, trial
from truths import FAMILIES, SCORED, TUNING, Truth

import terminal_sim as ts
from calibration.storage.writing import write
from terminal_sim.experiments.cache import cached_result

USUAL_ENTRANTS = [name for name in ENTRANTS if name != "sbi"]
"""sbi takes twice as long as any other, so it runs only when it is named."""


def stored_trial(truth: Truth, name: str, budget: int, out: Path) -> dict[str, object]:
    """Returns a row of scores. A search that continues a log has no time of its own."""
    method, searcher = ENTRANTS[name]
    folder = out / truth.name
    log_folder = folder / method
    study, counts = problem_of(truth)
    inputs = {"searcher": repr(searcher), "counts": counts.files[0].sha256} | study.inputs
    if cached_result(folder / f"{name}-settings.json", {}, lambda: inputs) != inputs:
        raise ts.InputError(f"{folder} was begun with other settings or counts. Choose another --out.")

    def compute() -> dict[str, float]:
        is_continued = log_folder.exists()
        scores = trial(truth, method, searcher, budget, log_folder=log_folder)
        return scores | {"seconds": np.nan} if is_continued else scores

    scores = cached_result(folder / f"{name}-{budget}.json", inputs, compute)
    return {"truth": truth.name, "family": truth.family, "entrant": name, "budget": budget} | scores


def trials(truth: Truth, names: list[str], budgets: list[int], out: Path) -> list[dict[str, object]]:
    """Runs one truth's trials in turn, since they share logs. A larger budget extends a smaller one."""
    return [stored_trial(truth, name, budget, out) for budget in budgets for name in names]


def first_of_each(truths: Sequence[Truth], families: Sequence[str], count: int | None) -> list[Truth]:
    """Returns the first truths of some families. The families take turns, so a part is a fair sample."""
    by_family = [[truth for truth in truths if truth.family == family][:count] for family in families]
    return [truth for turn in zip(*by_family, strict=True) for truth in turn]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("out/searches"))
    parser.add_argument("--budget", type=int, nargs="+", default=[DEFAULT_BUDGET])
    parser.add_argument("--only", nargs="+", choices=ENTRANTS, default=USUAL_ENTRANTS)
    parser.add_argument("--family", nargs="+", choices=FAMILIES, default=FAMILIES)
    parser.add_argument("--truths", type=int, help="use only so many of each family")
    parser.add_argument("--tuning", action="store_true", help="use the truths on which settings may be tried")
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    truths = first_of_each(TUNING if options.tuning else SCORED, options.family, options.truths)
    names = [name for name in ENTRANTS if name in options.only]
    budgets = sorted(set(options.budget))

    with ProcessPoolExecutor(options.workers, get_context("spawn")) as pool:
        try:
            futures = [pool.submit(trials, truth, names, budgets, options.out) for truth in truths]
            for done, future in enumerate(as_completed(futures), 1):
                future.result()
                print(f"{done} of {len(futures)} truths", file=sys.stderr, flush=True)
        finally:
            pool.shutdown(cancel_futures=True)

    scores = pd.DataFrame([row for future in futures for row in future.result()])
    write(options.out / "scores.csv", scores.to_csv(index=False))
    for budget, at_budget in scores.groupby("budget"):
        print(f"{budget:,} simulations\n\n{summary(at_budget)}\n")


if __name__ == "__main__":
    main()
