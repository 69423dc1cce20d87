"""Masks the records of dead and stuck devices, and says what was masked and what is only doubted."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

from calibration.errors import Place, some
from terminal_sim.domain.clock import TimeBins, span_in_words
from terminal_sim.domain.counts import Measure, Missing
from terminal_sim.domain.study import Study
from terminal_sim.domain.terminal import Terminal
from terminal_sim.domain.values import spelling
from terminal_sim.io.counts.binning import numbered_intervals, require_few_counts
from terminal_sim.io.counts.devices import Device
from terminal_sim.io.counts.flat_stretches import FlatStretch, Verdict, flat_stretches

MOST_STRETCHES_LISTED = 5

_NOTICES = {
    Verdict.DEAD: "{device} seems dead. It stays at {stretches}, unlike on other days and although "
    "passengers are due. Those values are left out. If it was shut, say so in an opening plan.",
    Verdict.STUCK: "{device} seems stuck. It stays at {stretches}, unlike on other days. "
    "Those values are left out.",
    Verdict.SHUT: "{device} stays at {stretches}, unlike on other days, but the other counts allow that "
    "it was shut or idle. Those values are {kept}. If it was dead, empty those cells.",
    Verdict.SUSPECT: "{device} stays at {stretches}, while passengers are due there. Too few other days show "
    "what is usual, so those values are kept. If it was dead, empty those cells. If it was shut, say so in "
    "an opening plan.",
}


def with_faults_masked(
    frame: pd.DataFrame, measure: Measure, step_s: float, missing: Missing, study: Study
) -> tuple[pd.DataFrame, list[str]]:
    """Returns the devices' records with a column `is_masked`, and notices.

    If a missing count means closed, the people of a device that seems shut are emptied, to mean the same.
    """
    bins, intervals = numbered_intervals(frame["moment_s"].to_numpy(), step_s, study.terminal.timezone)
    written = frame["value"].to_numpy(copy=True)
    by_device = frame.groupby(["area", "device"]).indices
    records = {Device(*key): rows[~np.isnan(written[rows])] for key, rows in by_device.items()}
    require_few_counts(bins, len(records), Place(frame["file"].iloc[0]))
    values = {device: np.full(bins.size, np.nan) for device in records}
    for device, rows in records.items():
        values[device][intervals[rows]] = written[rows]

    stretches = flat_stretches(values, measure, bins, study)
    shut_is_closed = missing == "closed" and measure != "wait"
    is_masked = np.zeros(len(frame), bool)
    for stretch in stretches:
        rows = records[stretch.device]
        rows = rows[(intervals[rows] >= stretch.intervals.start) & (intervals[rows] < stretch.intervals.stop)]
        if stretch.is_faulty:
            is_masked[rows] = True
        elif stretch.verdict == Verdict.SHUT and shut_is_closed:
            written[rows] = np.nan
    files = ", ".join(Path(file).name for file in frame["file"].unique())
    notices = in_words(stretches, bins, study, kept="taken as closed" if shut_is_closed else "kept")
    return frame.assign(value=written, is_masked=is_masked), [f"{files}: {notice}" for notice in notices]


def in_words(stretches: list[FlatStretch], bins: TimeBins, study: Study, kept: str = "kept") -> list[str]:
    """Returns a notice for each device and verdict. Outside the period, only faults are worth one."""
    described = defaultdict(list)
    for stretch in stretches:
        start_s = bins.start_s + bins.step_s * stretch.intervals.start
        end_s = bins.start_s + bins.step_s * stretch.intervals.stop
        if stretch.is_faulty or (start_s < study.end_s and study.start_s < end_s):
            span = span_in_words(start_s, end_s, bins.zone)
            described[stretch.device, stretch.verdict].append(f"{stretch.value:g} from {span}")
    return [
        _NOTICES[verdict].format(
            device=_name_of(device, study.terminal), stretches=some(own, MOST_STRETCHES_LISTED), kept=kept
        )
        for (device, verdict), own in described.items()
    ]


def _name_of(device: Device, terminal: Terminal) -> str:
    area = terminal.areas[device.area]
    if not device.name:
        return f"the sensor of {area.id}"
    listed = {spelling(sensor): sensor for sensor in area.sensors}
    return f"the device {listed.get(device.name, device.name)} of {area.id}"
