"""All that a search is given of a truth: a study of six mornings, and their counts."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from truths import TrueSimulator, Truth

import terminal_sim as ts
from calibration.storage.writing import write
from terminal_sim.domain.counts import Counts, long_table
from terminal_sim.io.bundled import BUNDLED
from terminal_sim.io.loaded_study import LoadedStudy
from terminal_sim.metrics.measures import Meter

SHUANGLIU = BUNDLED / "shuangliu"
DAYS = 6
INTERVAL_MIN = 5
COUNTED_HOURS = range(3, 12)
SHORT_HOUR = ("07:00", "08:00")
SHORT_SERVERS = {"Q11": 4, "Q12": 12, "Q13": 1, "Q14": 1}
"""That leaves 16 desks of 24, and 4 lanes of 7. Nothing closes."""


def write_problem(truth: Truth, folder: Path) -> None:
    """Writes a study without scenarios, with `openings.csv` and `counts.csv` beside it."""
    morning = pd.read_csv(SHUANGLIU / "flights.csv")
    dates = pd.date_range(morning["date"].iloc[0], periods=DAYS).strftime("%Y-%m-%d")
    flights = pd.concat(morning.assign(date=date) for date in dates)
    short_date = dates[truth.rng_for("short day").integers(DAYS)]
    start, end = (f"{short_date} {time}" for time in SHORT_HOUR)
    openings = pd.DataFrame(
        {"facility": list(SHORT_SERVERS), "start": start, "end": end, "servers": SHORT_SERVERS.values()}
    )
    _write_terminal(truth, folder)
    write(folder / "flights.csv", flights.to_csv(index=False))
    write(folder / "openings.csv", openings.to_csv(index=False))
    write(folder / "counts.csv", _counts(truth, _load(folder)).to_csv(index=False))


@cache
def problem_of(truth: Truth) -> tuple[LoadedStudy, Counts]:
    """Returns the study and its counts, read from files as a user's are."""
    with _temporary_folder() as folder:
        write_problem(truth, folder)
        study = _load(folder)
        return study, ts.read_counts(folder / "counts.csv", study)


def one_morning(truth: Truth) -> LoadedStudy:
    """Returns the bundled morning, in the terminal that the search was given."""
    with _temporary_folder() as folder:
        _write_terminal(truth, folder)
        return ts.load_study(folder, flights=SHUANGLIU / "flights.csv")


def _write_terminal(truth: Truth, folder: Path) -> None:
    terminal = yaml.safe_load((SHUANGLIU / "terminal.yaml").read_text())
    for facility in terminal["facilities"]:
        if facility["area"] in truth.unknown_services:
            facility["service_s"] = "unknown"
    write(folder / "terminal.yaml", yaml.safe_dump(terminal, sort_keys=False))


def _load(folder: Path) -> LoadedStudy:
    return ts.load_study(folder, openings=folder / "openings.csv")


def _counts(truth: Truth, study: LoadedStudy) -> pd.DataFrame:
    meter = Meter(study, study.time_bins(INTERVAL_MIN))
    measures = meter.measure(TrueSimulator(truth, study).run(truth.seed_for("counting")))
    counts = truth.as_counted(measures.occupancy)
    counts[:, ~np.isin(meter.bins.hours, COUNTED_HOURS)] = np.nan
    return long_table(meter.bins, measures.areas, "occupancy", counts).dropna()


@contextmanager
def _temporary_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as name:
        yield Path(name)
