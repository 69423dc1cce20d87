"""summary.json: what made a result, and its headline figures."""

import json
import math
from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from terminal_sim.domain.clock import local_time
from terminal_sim.domain.counts import Counts
from terminal_sim.report.document import Report

FORMAT = 1


def summary(report: Report[Any]) -> str:
    """Returns the text of a result's summary.json."""
    result = report.result
    study = report.study
    figures = report.figures()
    zone = study.terminal.timezone
    document = {
        "format": FORMAT,
        "command": result.command,
        "versions": _versions(),
        "terminal": study.terminal.name,
        "period": [local_time(moment, zone).isoformat() for moment in (study.start_s, study.end_s)],
        "chosen_days": [day and day.isoformat() for day in study.chosen_days],
        **figures,
        "inputs": study.inputs | figures.get("inputs", {}),
        "notices": result.notices,
    }
    return json.dumps(_without_nan(document), indent=1, ensure_ascii=False, default=np.generic.item) + "\n"


@cache
def _versions() -> dict[str, str]:
    return {name: version(name) for name in ("terminal-sim", "numpy", "numba", "mesa", "torch")}


def _without_nan(value: Any) -> Any:
    """Returns a document with None for each NaN, which JSON lacks."""
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_nan(item) for item in value]
    return None if isinstance(value, float) and math.isnan(value) else value


def fingerprints_of(observed: Sequence[Counts]) -> dict[str, str]:
    """Returns by role the SHA-256 of the counts' files and of their profiles."""
    hashes = {}
    for number, file in enumerate(dict.fromkeys(file for counts in observed for file in counts.files), 1):
        hashes[f"observed {number}"] = file.sha256
        if file.profile_sha256:
            hashes[f"observed {number} profile"] = file.profile_sha256
    return hashes


def rows_of(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Returns a table's rows, with None for NaN, which JSON lacks."""
    return json.loads(table.to_json(orient="records"))
