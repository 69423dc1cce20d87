"""What a calibration found out about its sensors, in sentences and as a table."""

from collections.abc import Iterator

import pandas as pd

from calibration.errors import some
from terminal_sim.fitting.outcome import Calibration
from terminal_sim.report.words import ReportTable

BACKGROUND_UNITS = {"occupancy": "people", "throughput": "people an hour", "wait": "s"}
VISIBLE_SHARE = 0.1
"""A detection share that is nearer to 100% than this is not worth a sentence."""
VISIBLE_BACKGROUND = {"occupancy": 0.5, "throughput": 1, "wait": 5}


def of_sensors(calibration: Calibration) -> list[str]:
    """Returns a paragraph on the errors that the fit ascribes to the sensors, if there are any."""
    sentences = [
        sentence
        for measure, own in _in_readers_units(calibration.sensors).groupby("measure", sort=False)
        for sentence in _of_measure(str(measure), own)
    ]
    if not sentences:
        return []
    sentences.append("Predictions are of passengers and their waits, without these errors.")
    return [" ".join(sentences)]


def table(calibration: Calibration) -> ReportTable | None:
    """Returns each sensor's errors, or None if all were taken to be exact."""
    rows = [
        (
            row["area"],
            row["measure"],
            _with_interval(row, "share", ".0%"),
            f"{_with_interval(row, 'background', ',.1f')} {BACKGROUND_UNITS[row['measure']]}",
            f"{row['spike_share']:.1%}",
        )
        for _, row in _in_readers_units(calibration.sensors).iterrows()
    ]
    headers = ("Area", "Measure", "Share seen", "Added to each reading", "Wild readings")
    return ReportTable(headers, rows, text_columns=2) if rows else None


def _in_readers_units(sensors: pd.DataFrame) -> pd.DataFrame:
    """Returns the table with the offsets of waits in seconds."""
    sensors = sensors.copy()
    sensors.loc[sensors["measure"] == "wait", ["background", "background_low", "background_high"]] *= 60
    return sensors


def _of_measure(measure: str, sensors: pd.DataFrame) -> Iterator[str]:
    if ((sensors["share"] - 1).abs() > VISIBLE_SHARE).any():
        yield (
            f"The sensors of {measure} seem to see {_range(sensors['share'], '.0%')} of the passengers. If "
            "yours count everyone, check the schedule and the load factor, and calibrate with "
            "sensors set to 'trust'."
        )
    adding = sensors[sensors["background"] >= VISIBLE_BACKGROUND[measure]]
    if len(adding):
        amount = f"{_range(adding['background'], ',.0f')} {BACKGROUND_UNITS[measure]}"
        cause = "such as the walk through an empty queue" if measure == "wait" else "who are no passengers"
        yield f"The readings of {measure} at {some(adding['area'])} include {amount}, {cause}."
    spiking = sensors[sensors["spike_share"] > 0]
    if len(spiking):
        yield (
            f"At {some(spiking['area'])}, {_range(spiking['spike_share'], '.1%')} of the readings of "
            f"{measure} are wild, and the fit leaves them out."
        )


def _range(values: pd.Series, pattern: str) -> str:
    least, most = format(values.min(), pattern), format(values.max(), pattern)
    return least if least == most else f"{least} to {most}"


def _with_interval(row: pd.Series, name: str, pattern: str) -> str:
    value, low, high = (format(row[f"{name}{end}"], pattern) for end in ("", "_low", "_high"))
    return value if low == high else f"{value} ({low} to {high})"
