"""The scores of many trials as tables."""

import numpy as np
import pandas as pd
from scipy.stats import gmean

from terminal_sim.metrics.intervals import mean_with_interval

DEFAULT = "dparmg"
ERRORS = ("whatif_error", "energy_score")
AVERAGES = dict.fromkeys(ERRORS, gmean) | dict.fromkeys(("coverage", "width", "seconds"), "mean")


def averages(scores: pd.DataFrame) -> pd.DataFrame:
    """Returns each entrant's scores over all truths."""
    return scores.groupby("entrant", sort=False).agg(AVERAGES)


def by_family(scores: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Returns one score by entrant and family."""
    return scores.pivot_table(measure, "entrant", "family", AVERAGES[measure], sort=False)


def ratios(scores: pd.DataFrame, measure: str, default: str = DEFAULT) -> pd.DataFrame:
    """Returns the default's error over each other entrant's, paired by truth, with its 90% interval."""
    logs = np.log(scores.pivot(index="truth", columns="entrant", values=measure))
    rows = {}
    for entrant in scores["entrant"].unique():
        if entrant != default:
            differences = logs[default] - logs[entrant]
            rows[entrant] = [*_geometric_interval(differences), int((differences < 0).sum())]
    return pd.DataFrame.from_dict(rows, orient="index", columns=["ratio", "low", "high", "wins"])


def _geometric_interval(logs: pd.Series) -> np.ndarray:
    if len(logs) == 1:
        return np.exp([logs.iloc[0], np.nan, np.nan])
    return np.exp(mean_with_interval(logs))


def summary(scores: pd.DataFrame) -> str:
    """Returns all tables of one budget as text."""
    tables = {"Over all truths": averages(scores)}
    if DEFAULT in set(scores["entrant"]):
        tables |= {f"{name}: {DEFAULT}'s over each entrant's": ratios(scores, name) for name in ERRORS}
    tables |= {f"{name} by family": by_family(scores, name) for name in (*ERRORS, "coverage")}
    return "\n\n".join(
        f"{title}\n{table.round(3).to_string()}" for title, table in tables.items() if not table.empty
    )
