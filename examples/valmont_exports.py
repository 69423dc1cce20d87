"""Writes practice exports for the invented airport Valmont, in the shapes that real systems give them.

    python examples/valmont_exports.py FOLDER

The flights are drawn at random. The counts come from a simulation in which a security lane takes 23 s for a
passenger, where the terminal file guesses 20, and are then spoilt as real sensors spoil them.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import terminal_sim as ts

STUDY = Path(__file__).with_name("valmont")
DAYS = pd.date_range("2026-05-04", "2026-06-07")
DEPARTURES_BY_HOUR = dict(enumerate([14, 8, 5, 5, 5, 6, 5, 4, 4, 5, 5, 6, 6, 5, 4, 3], start=6))
SEATS = {"E90": 100, "319": 144, "320": 180, "738": 189}
TRUE_LANES = "changes: [{service: Security, service_s: 23}]"
ROSTER = """\
facility,start,end,servers
Security,00:00,03:30,1
Security,03:30,04:15,4
Security,04:15,06:30,8
Security,06:30,10:30,5
Security,10:30,18:00,4
Security,18:00,21:00,3
Security,21:00,24:00,1
"""

rng = np.random.default_rng(1)


def daily_flights() -> pd.DataFrame:
    """Returns each aircraft's arrival and departure. Those of the first wave come in the evening before."""
    rows = []
    hours = [hour for hour, flights in DEPARTURES_BY_HOUR.items() for _ in range(flights)]
    for number, hour in enumerate(hours):
        leaves_min = 60 * hour + 5 * rng.integers(12)
        arrives_min = leaves_min - 55 if hour >= 8 else leaves_min + 15 * 60
        airline = rng.choice(["VM", "U2"], p=[0.6, 0.4])
        is_schengen = rng.random() < 0.8
        aircraft = rng.choice(list(SEATS))
        pier = rng.choice(["A", "C"], p=[0.9, 0.1]) if is_schengen else "B"
        both = {
            "Airline": airline,
            "Schengen": "S" if is_schengen else "N",
            "A/C Type": aircraft,
            "Seats": SEATS[aircraft],
        }
        departure = {
            "A/D": "D",
            "Flight No": 100 + 2 * number,
            "minute": leaves_min,
            "Gate": f"{pier}{rng.integers(1, 9)}",
            "Check-in Hall": "Hall 1" if airline == "VM" else "Hall 2",
        }
        arrival = {"A/D": "A", "Flight No": 101 + 2 * number, "minute": arrives_min}
        rows += [departure | both, arrival | both]
    return pd.DataFrame(rows)


def movements() -> pd.DataFrame:
    """Returns every day's flights with their bookings. Only the home airline's passengers connect."""
    flights = pd.DataFrame({"day": DAYS}).merge(daily_flights(), how="cross")
    flights.insert(0, "Sched Time", flights.pop("day") + pd.to_timedelta(flights.pop("minute"), unit="min"))
    flights["Booked Pax"] = rng.binomial(flights["Seats"], rng.beta(17, 3, len(flights)))
    flights["Transfer Pax"] = rng.binomial(flights["Booked Pax"], 0.15).clip(max=40)
    flights.loc[flights["Airline"] != "VM", "Transfer Pax"] = 0
    return flights


def scans(throughput: pd.DataFrame) -> pd.DataFrame:
    """Returns the counts of two boarding-pass readers, of which the second is dead for one morning."""
    passed = throughput[throughput["area"] == "BP gates"]
    people = passed["throughput"].to_numpy(int)
    first = rng.binomial(people, 0.6)
    readers = pd.DataFrame({"Timestamp": passed["time"], "BPG-1": first, "BPG-2": people - first})
    readers.loc[readers["Timestamp"].between("2026-05-13 04:00", "2026-05-13 10:45"), "BPG-2"] = 0
    return readers.melt("Timestamp", var_name="Reader", value_name="Scans")


def sensor_waits(wait: pd.DataFrame) -> pd.DataFrame:
    """Returns the readings of two queue sensors, which add the walk through the empty queue, and noise."""
    sensors = wait["area"].map({"Security": "XOVIS-SEC", "Fast track": "XOVIS-FT"})
    seconds = (60 * wait["wait_min"] + 50) * rng.lognormal(sigma=0.15, size=len(wait))
    readings = pd.DataFrame(
        {"Timestamp": wait["time"], "Sensor": sensors, "Avg Waiting Time (s)": seconds.round()}
    )
    return readings[sensors.notna() & wait["time"].dt.hour.between(3, 20)]


def write_exports(folder: Path) -> None:
    """Writes the schedule and the roster, and then what the sensors would have read on those days."""
    folder.mkdir(parents=True)
    movements().to_excel(folder / "aodb-may.xlsx", index=False)
    (folder / "roster.csv").write_text(ROSTER)
    study = ts.load_study(
        STUDY,
        flights=folder / "aodb-may.xlsx",
        openings=folder / "roster.csv",
        first_day=DAYS[0].date(),
        last_day=DAYS[-1].date(),
    )
    with TemporaryDirectory() as scratch:
        truth = Path(scratch, "truth.yaml")
        truth.write_text(TRUE_LANES)
        run = ts.run(study, scenario=truth, rewards="paper", interval_min=15)
    scans(run.throughput).to_excel(folder / "scans.xlsx", index=False)
    sensor_waits(run.wait).to_csv(folder / "waits.csv", sep=";", index=False, date_format="%d.%m.%Y %H:%M")
    print(f"Wrote aodb-may.xlsx, roster.csv, scans.xlsx and waits.csv into {folder}.")


if __name__ == "__main__":
    if len(sys.argv) != 2 or Path(sys.argv[1]).exists():
        sys.exit("Name a folder that does not exist yet, as in: python examples/valmont_exports.py exports")
    write_exports(Path(sys.argv[1]))
