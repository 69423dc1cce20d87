"""What a calibration found out about its sensors, in sentences and as a table."""

from collections.abc import Iterator

import pandas as pd

from calibration.errors import some
from terminal_sim.fitting.outcome import Calibration
from terminal_sim.report.places import area_name
from terminal_sim.report.words import ReportTable

BACKGROUND_UNITS = {"occupancy": "people", "throughput": "people an hour", "wait": "s"}
VISIBLE_SHARE = 0.1
"""A detection share that is nearer to 100% than this is not worth a sentence."""
VISIBLE_BACKGROUND = {"occupancy": 0.5, "throughput": 1, "wait": 5}


def of_sensors(calibration: Calibration) -> list[str]:
    """Returns a paragraph on the errors that the fit ascribes to the sensors, if there are any."""
    sensors = _in_readers_units(calibration.sensors)
    sensors["area"] = [area_name(calibration.study.terminal, area) for area in sensors["area"]]
    sentences = [
        sentence
        for measure, own in sensors.groupby("measure", sort=False)
        for sentence in _of_measure(str(measure), own)
    ]
    if not sentences:
        return []
    sentences.append(
        "Runs, what-ifs and plans show real passengers and waits, and not what the sensors would read."
    )
    return [" ".join(sentences)]


def table(calibration: Calibration) -> ReportTable | None:
    """Returns each sensor's errors, or None if all were taken to be exact."""
    rows = [
        (
            area_name(calibration.study.terminal, row["area"]),
            row["measure"],
            _with_interval(row, "share", ".0%"),
            f"{_with_interval(row, 'background', ',.1f')} {BACKGROUND_UNITS[row['measure']]}",
            "yes" if row["counting"] or row["relative_sd"] else "no",
            f"1 in {1 / row['spike_share']:,.0f}" if row["spike_share"] else "none",
        )
        for _, row in _in_readers_units(calibration.sensors).iterrows()
    ]
    headers = ("Place", "Measure", "Share seen", "Read without passengers", "Noise", "Spikes")
    return ReportTable(headers, rows, text_columns=2) if rows else None


def _in_readers_units(sensors: pd.DataFrame) -> pd.DataFrame:
    """Returns the table with the offsets of waits in seconds."""
    sensors = sensors.copy()
    sensors.loc[sensors["measure"] == "wait", ["background", "background_low", "background_high"]] *= 60
    return sensors


def _of_measure(measure: str, sensors: pd.DataFrame) -> Iterator[str]:
    if ((sensors["share"] - 1).abs() > VISIBLE_SHARE).any():
        yield (
            f"The sensors of {measure} count {_range(sensors['share'], '.0%')} as many people as the "
            "schedule brings, and the fit blames the sensors. If yours are exact, correct the schedule or "
            "the load factor, and calibrate with sensors set to 'trust'."
        )
    adding = sensors[sensors["background"] >= VISIBLE_BACKGROUND[measure]]
    if len(adding):
        number = _range(adding["background"], ",.0f")
        amount = f"{number} {BACKGROUND_UNITS[measure]}"
        cause = "such as the walk through an empty queue" if measure == "wait" else "who are not passengers"
        if number == "1" and measure != "wait":
            amount, cause = amount.replace("people", "person"), "who is no passenger"
        yield f"The readings of {measure} at {some(adding['area'])} include {amount}, {cause}."
    if len(spiking := sensors[sensors["spike_share"] > 0]):
        yield (
            f"At {some(spiking['area'])}, up to one reading of {measure} in "
            f"{1 / spiking['spike_share'].max():,.0f} is an isolated spike, which the fit leaves out."
        )


def _range(values: pd.Series, pattern: str) -> str:
    least, most = format(values.min(), pattern), format(values.max(), pattern)
    return least if least == most else f"{least} to {most}"


def _with_interval(row: pd.Series, name: str, pattern: str) -> str:
    value, low, high = (format(row[f"{name}{end}"], pattern) for end in ("", "_low", "_high"))
    return value if low == high else f"{value} ({low} to {high})"
