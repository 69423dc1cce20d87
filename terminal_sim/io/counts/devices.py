"""Which device took each count, and how the devices of one area are combined."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from calibration.errors import InputError, Message, Place, some
from terminal_sim.domain.counts import Measure, Missing
from terminal_sim.domain.errors import choices
from terminal_sim.domain.terminal import Terminal
from terminal_sim.domain.values import spelling
from terminal_sim.io.profiles.profile import SKIP_ROWS
from terminal_sim.io.profiles.questions import skip_setting
from terminal_sim.io.tabular.tables import MOST_VALUES_ASKED, Table


class Device(NamedTuple):
    area: int
    name: str = ""
    """It is empty for the count of the whole area."""


def known_devices(terminal: Terminal) -> dict[str, Device]:
    """Returns the devices by each name: an area's id, name and sensors, and the id of its only facility."""
    areas_by_name = Counter(spelling(area.name) for area in terminal.areas)
    facilities_by_area = Counter(facility.area for facility in terminal.facilities)
    known = {}
    for index, area in enumerate(terminal.areas):
        if area.name and areas_by_name[spelling(area.name)] == 1:
            known[spelling(area.name)] = Device(index)
    for facility in terminal.facilities:
        if facilities_by_area[facility.area] == 1:
            known[spelling(facility.id)] = Device(terminal.area_index[facility.area])
    for index, area in enumerate(terminal.areas):
        for sensor in area.sensors:
            known[spelling(sensor)] = Device(index, spelling(sensor) if len(area.sensors) > 1 else "")
    for index, area in enumerate(terminal.areas):
        known[spelling(area.id)] = Device(index)
    return known


def names_an_area(table: Table, name: str, known: dict[str, Device]) -> bool:
    """Returns whether the terminal or the table's profile knows a name as an area's or a sensor's."""
    return spelling(table.profile.value_of("area", name)) in known


def read_devices(table: Table, terminal: Terminal) -> list[Device | None]:
    """Returns each record's device, or None if the terminal does not know its area."""
    known = known_devices(terminal)

    def device_of(area: str, written: str, name: str) -> Device | None:
        device = known.get(spelling(area))
        if device is None or device.name or spelling(name) in table.words.lists["all_devices"]:
            return device
        if not name and spelling(written) not in known:  # The profile has put this sensor in the area.
            name = written
        return Device(device.area, spelling(name))

    cells = list(zip(table.cells("area"), table.as_written("area"), table.cells("device"), strict=True))
    devices = {names: device_of(*names) for names in set(cells)}
    return [devices[names] for names in cells]


def ask_about_unknown_areas(table: Table, terminal: Terminal) -> None:
    known = known_devices(terminal)
    areas = table.cells("area")
    unknown = [area for area in dict.fromkeys(areas) if spelling(area) not in known]
    for area in unknown[:MOST_VALUES_ASKED]:
        record = areas.index(area)
        if not (written := table.as_written("area")[record]):
            table.report(table.error(record, "the area is missing.", "Fill it in, or delete the row."))
            continue
        advice = choices(area, terminal.area_index)
        table.ask(
            f"unknown area '{area}'. {advice}" if advice.endswith("?") else f"unknown area '{area}'.",
            ("values", "area", written),
            [SKIP_ROWS, *terminal.area_index],
            record=record,
            remedy=Message(
                "Or list it under an area's 'sensors' in terminal.yaml, or pass {}.", skip_setting(written)
            ),
        )


def ask_about_unnamed_devices(table: Table, frame: pd.DataFrame, *, is_polled: bool) -> None:
    """Asks about the unread columns that tell apart the different values of one device and time."""
    key = ["area", "device", "moment_s"]
    distinct = frame.dropna().drop_duplicates([*key, "value"])
    clashes = distinct[distinct.duplicated(key, keep=False)]
    if clashes.empty or (is_polled and 2 * len(clashes) < len(distinct)):
        return
    headers = []
    for header, cells in table.others:
        named = clashes.assign(name=[cells[record] for record in clashes.index])
        names_recur = 2 * len(set(cells)) <= len(cells)
        if header and names_recur and not named.duplicated([*key, "name"]).any():
            headers.append(header)
    if not headers or table.is_stated("device"):
        return
    table.ask(
        f"this area and time have several values, which differ in {some(headers)}. "
        "Does that name the area's devices, whose people are added up and whose waits are averaged?",
        ("columns", "device"),
        headers,
        record=int(clashes.index[0]),
        remedy="If only some of the rows are meant, list their cells under 'keep' in the file's profile.",
    )
    table.stop_if_open()


def without_repeats(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Returns the filled records, each only once, and notices about the rows that repeat another."""
    key = ["area", "device", "moment_s"]
    filled = frame.dropna()
    is_repeat = filled.duplicated([*key, "value"]).to_numpy()
    notices = [
        f"{Path(str(file)).name}: skipped as repeats: row {some(map(str, dict.fromkeys(rows)))}."
        for file, rows in filled[is_repeat].groupby("file")["row"]
    ]
    filled = filled[~is_repeat]
    if (clashes := filled[filled.duplicated(key)]).size:
        clash = clashes.iloc[0]
        first = filled[(filled[key] == clash[key]).all(axis=1)].iloc[0]
        where = "" if first["file"] == clash["file"] else f" of {first['file']}"
        raise InputError(
            f"this area and time are in row {first['row']}{where} too, with another count.",
            "Keep one. If they are from two devices, name those in a column called 'device'.",
            place_of(clash),
        )
    return filled, notices


def by_area(
    frame: pd.DataFrame, measure: Measure, missing: Missing, terminal: Terminal
) -> tuple[pd.DataFrame, list[str]]:
    """Returns one `value` and `is_masked` for each `area` and `moment_s`, and notices about how it was made.

    Waits are averaged over the devices that have one. People are added up, so there is no sum where
    a device is masked, nor where one is missing, unless that means that it was shut.
    """
    filled, notices = without_repeats(frame)
    _refuse_totals_beside_parts(filled)
    sound = filled[~filled["is_masked"]]
    values = sound.groupby(["area", "moment_s"])["value"].agg("mean" if measure == "wait" else "sum")
    for index, own in frame[frame["device"] != ""].groupby("area"):
        area = terminal.areas[index]
        devices = list(own["device"].unique())
        files = ", ".join(Path(file).name for file in own["file"].unique())
        if measure == "wait":
            if len(devices) > 1:
                notices.append(f"{files}: the wait of {area.id} is the mean of its {len(devices)} devices.")
            continue
        absent = [sensor for sensor in area.sensors if spelling(sensor) not in devices]
        is_listed = len(absent) < len(area.sensors)
        if absent and is_listed:
            notices.append(f"{files}: the {measure} of {area.id} has nothing from {some(absent)}.")
        present = own.dropna().groupby("moment_s")["device"].nunique()
        take_turns = not is_listed and present.max() == 1
        incomplete_s = present.index[present < len(devices)]
        if len(incomplete_s) and missing == "gap" and not take_turns:
            values = values.drop([(index, moment_s) for moment_s in incomplete_s], errors="ignore")
            notices.append(
                f"{files}: one of the {len(devices)} devices of {area.id} has no count in "
                f"{len(incomplete_s):,} of the intervals, so those are gaps."
            )
    is_masked = frame.groupby(["area", "moment_s"], sort=False)["is_masked"].any()
    areas = pd.DataFrame({"value": values.reindex(is_masked.index), "is_masked": is_masked})
    if measure != "wait":
        areas["value"] = areas["value"].mask(is_masked)
    return areas.reset_index(), notices


def place_of(record: pd.Series) -> Place:
    return Place(record["file"], row=record["row"])


def _refuse_totals_beside_parts(filled: pd.DataFrame) -> None:
    is_total = filled["device"] == ""
    beside = filled[~is_total].merge(filled.loc[is_total, ["area", "moment_s"]])
    if len(beside):
        raise InputError(
            "this is one of an area's sensors, and the area's own count is there too.",
            "Keep one.",
            place_of(beside.iloc[0]),
        )
