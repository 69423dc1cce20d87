"""Fits of format 1 hold no verdict. It is worked out from the files that were written beside them."""

import csv
import html
import json
import re
from pathlib import Path
from typing import Any

from terminal_sim.behaviour.verdict import Verdict, is_near, reproduces_counts
from terminal_sim.io.files import read_bytes

CLOSE = 1.2
"""ΔQ over the noise floor. It stands in for the smoothed error, which format 1 did not measure."""
LEAST_GAIN = 0.05
"""By how much ΔQ must be below that of the default assumptions, as a share of the noise floor."""


def with_verdict(index: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Return the content of a fit.json of format 1 as format 2 has it."""
    try:
        verdict = _verdict(folder)
    except (ValueError, KeyError, TypeError):  # the fit was copied without its summary
        verdict = None
    return index | {"format": 2, "verdict": verdict}


def _verdict(folder: Path) -> Verdict | None:
    summary = json.loads(read_bytes(folder / "summary.json"))
    if summary["command"] != "calibrate":
        return None
    delta_q = summary["delta_q"]
    noise_floor = summary["noise_floor"]
    held_out = summary["held_out"]
    default_delta_q = _first_delta_q(folder)
    beats_defaults = None
    if default_delta_q is not None:
        beats_defaults = default_delta_q - delta_q > LEAST_GAIN * noise_floor
    return Verdict(
        simulations=summary["simulations"],
        budget=summary["budget"],
        was_stopped=summary["simulations"] < summary["budget"],
        delta_q=delta_q,
        noise_floor=noise_floor,
        default_delta_q=default_delta_q,
        reproduces_counts=reproduces_counts(delta_q, noise_floor, default_delta_q),
        beats_defaults=beats_defaults,
        is_close=delta_q <= CLOSE * noise_floor,
        holds_on_held_out_time=held_out and is_near(held_out["delta_q"], held_out["noise_floor"]),
        out_of_reach=summary["out_of_reach"],
        unexplained=_unexplained(folder),
    )


def _first_delta_q(folder: Path) -> float | None:
    """Return the ΔQ of the default assumptions, with which a search's history starts."""
    try:
        lines = read_bytes(folder / "history.csv").decode("utf-8-sig").splitlines()
        return float(next(csv.DictReader(lines))["delta_q"])
    except (ValueError, KeyError, StopIteration):
        return None


def _unexplained(folder: Path) -> tuple[str, ...]:
    """Return the areas whose counts the schedule did not explain. Only the report names them."""
    path = folder / "report.html"
    report = read_bytes(path).decode(errors="replace") if path.is_file() else ""
    found = re.search("The schedule does not explain the counts at (.+?): it leaves", report)
    return tuple(html.unescape(found[1]).split(", ")) if found else ()
