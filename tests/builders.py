"""Small studies, written as files and read back as a user's would be."""

import copy
from datetime import UTC, datetime, timedelta

import yaml

import terminal_sim as ts

DAY = datetime(2026, 3, 14)
FLIGHTS = "flight,date,std,seats\nXA 1,2026-03-14,08:00,150\nXA 2,2026-03-14,09:00,150\n"

SMALL = {
    "name": "Small",
    "areas": [
        {"id": "Hall", "floor_m2": 2000, "x_m": 0, "y_m": 0},
        {"id": "Desks", "floor_m2": 100, "x_m": -20, "y_m": 0, "inside": "Hall"},
        {"id": "Cafe", "floor_m2": 100, "x_m": 20, "y_m": 0, "inside": "Hall"},
        {"id": "North", "floor_m2": 60, "x_m": -10, "y_m": 30, "inside": "Hall"},
        {"id": "South", "floor_m2": 60, "x_m": 10, "y_m": 30, "inside": "Hall"},
        {"id": "Pier", "floor_m2": 2000, "x_m": 0, "y_m": 80},
        {"id": "Gate", "floor_m2": 600, "x_m": 0, "y_m": 120, "inside": "Pier"},
    ],
    "links": [
        {"from": "Hall", "to": "Desks", "length_m": 20},
        {"from": "Hall", "to": "Cafe", "length_m": 20},
        {"from": "Hall", "to": "North", "length_m": 30},
        {"from": "Hall", "to": "South", "length_m": 40},
        {"from": "North", "to": "Pier", "length_m": 50, "one_way": True},
        {"from": "South", "to": "Pier", "length_m": 50, "one_way": True},
        {"from": "Pier", "to": "Gate", "length_m": 40},
    ],
    "facilities": [
        {"area": "Desks", "kind": "check-in", "servers": 12},
        {"area": "North", "kind": "security", "servers": 1},
        {"area": "South", "kind": "security", "servers": 1},
        {"area": "Gate", "kind": "gate", "servers": 2},
        {"area": "Cafe", "kind": "food", "servers": 80},
    ],
    "stages": [{"id": "check-in"}, {"id": "security"}, {"id": "boarding", "process": "gate"}],
    "passenger_types": [
        {"id": "all", "share": 1, "stages": ["check-in", "security", "boarding"], "entrances": ["Hall"]}
    ],
}


def small(**changes):
    return copy.deepcopy(SMALL) | changes


def checkpoint(**lanes):
    """One lane that takes 30 s, a minute's walk from the door. Everyone enters two hours before departure."""
    facility = {"area": "Lanes", "kind": "security", "servers": 1, "service_s": 30, "passage_s": 0}
    return {
        "name": "Checkpoint",
        "areas": [
            {"id": "Hall", "floor_m2": 1000, "x_m": 0, "y_m": 0},
            {"id": "Lanes", "inside": "Hall", "floor_m2": 60, "x_m": 0, "y_m": 30},
            {"id": "Pier", "floor_m2": 1000, "x_m": 0, "y_m": 80},
        ],
        "walking_m_s": 1,
        "links": [
            {"from": "Hall", "to": "Lanes", "length_m": 60},
            {"from": "Lanes", "to": "Pier", "length_m": 60, "one_way": True},
        ],
        "facilities": [
            facility | {"distribution": "fixed"} | lanes,
            {"id": "Gate", "area": "Pier", "kind": "gate", "servers": 10, "service_s": 1},
        ],
        "stages": [{"id": "security"}, {"id": "boarding", "process": "gate"}],
        "passenger_types": [
            {"id": "all", "share": 1, "stages": ["security", "boarding"], "entrances": ["Hall"]}
        ],
        "demand": {"load_factor": 1, "show_up": {"percent_by_min": {119.99: 0, 120: 100}}},
    }


def arrivals_hall(*facilities, **changes):
    """Facilities in one hall, a minute's walk from the pier and from the way out. Their times are fixed.

    Each kind is a stage. A flight's passengers all come in at the moment when it arrives.
    """
    kinds = [*dict.fromkeys(facility["kind"] for facility in facilities), "exit"]
    return {
        "name": "Arrivals",
        "walking_m_s": 1,
        "areas": [{"id": area, "floor_m2": 1e5, "x_m": 0, "y_m": 0} for area in ("Pier", "Hall", "Out")],
        "links": [
            {"from": "Pier", "to": "Hall", "length_m": 60, "one_way": True},
            {"from": "Hall", "to": "Out", "length_m": 60, "one_way": True},
        ],
        "facilities": [
            *({"area": "Hall", "servers": 1, "distribution": "fixed"} | facility for facility in facilities),
            {"area": "Out", "kind": "exit"},
        ],
        "stages": [{"id": kind} for kind in kinds],
        "passenger_types": [{"id": "all", "stages": kinds, "entrances": ["Pier"]}],
        "deboarding": {"by": "bus", "after_min": 0, "bus_passengers": 2000},
        "demand": {"load_factor": 1},
    } | changes


def arrivals(minutes, seats):
    """A schedule of arrivals XA 1, XA 2 and so on, so many minutes after midnight."""
    times = (DAY + timedelta(seconds=round(60 * minute)) for minute in minutes)
    return "flight,sta,seats\n" + "".join(f"XA {n},{time},{seats}\n" for n, time in enumerate(times, 1))


def seconds_after(study, minute, seconds):
    """Times of a visit table, counted from so many minutes after midnight."""
    return seconds + study.start_s - DAY.replace(tzinfo=UTC).timestamp() - 60 * minute


def write_study(folder, terminal=SMALL, flights=FLIGHTS, **scenarios):
    (folder / "scenarios").mkdir(parents=True, exist_ok=True)
    (folder / "terminal.yaml").write_text(yaml.safe_dump(terminal, sort_keys=False, default_flow_style=None))
    (folder / "flights.csv").write_text(flights)
    for name, changes in scenarios.items():
        (folder / "scenarios" / f"{name}.yaml").write_text(yaml.safe_dump({"changes": changes}))
    return folder


def study_of(folder, terminal=SMALL, flights=FLIGHTS, **scenarios):
    return ts.load_study(write_study(folder, terminal, flights, **scenarios))


def queues_in_line(folder, stations, arrivals_an_hour, hours):
    """Poisson arrivals through stations in a row, given as facility settings.

    Each seat is taken with a chance of one in ten, by a passenger who comes at any time in two hours. The
    flights' two hours follow each other, so the stream is all but Poisson.
    """
    names = [f"S{number}" for number in range(len(stations))]
    areas = ["Door", *names, "Gate"]
    terminal = {
        "name": "Queues",
        "areas": [{"id": area, "floor_m2": 1e5, "x_m": 0, "y_m": 0} for area in areas],
        "links": [{"from": a, "to": b, "length_m": 10} for a, b in zip(areas, areas[1:], strict=False)],  # noqa: RUF007
        "facilities": [
            *({"area": name, "kind": name, **station} for name, station in zip(names, stations, strict=True)),
            {"area": "Gate", "kind": "gate", "servers": 1000},
        ],
        "stages": [*({"id": name} for name in names), {"id": "gate"}],
        "passenger_types": [{"id": "all", "share": 1, "stages": [*names, "gate"], "entrances": ["Door"]}],
        "demand": {"load_factor": 0.1, "show_up": {"percent_by_min": {1080: 0, 1200: 100}}},
    }
    rows = (f"F{hour},{DAY + timedelta(hours=hour)},{20 * arrivals_an_hour}" for hour in range(0, hours, 2))
    return study_of(folder, terminal, "\n".join(["flight,std,seats", *rows]))


def by_area(table):
    """A run's table as [time, area]."""
    return table.pivot(index="time", columns="area", values=table.columns[-1])
