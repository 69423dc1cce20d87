"""An invented hub, of any number of like halls in a row. Each has 20 areas and 25,000 passengers a day."""

from datetime import datetime, timedelta
from itertools import pairwise
from pathlib import Path

import yaml

from terminal_sim.domain.parts import STOP_KINDS

FLIGHTS_A_HALL, SEATS = 150, 200

# By main area: the kind, number and servers of the facilities inside it.
PARTS = {
    "Door": [("food", 1, 250), ("shop", 1, 150), ("restroom", 1, 30)],
    "Hall": [("check-in", 3, 17), ("security", 2, 7)],
    "Concourse": [("food", 1, 400), ("shop", 1, 250), ("restroom", 1, 40)],
    "Pier": [("gate", 5, 3)],
}


def write_hub(
    folder: Path,
    halls: int,
    days: int = 1,
    *,
    outlets: int = 1,
    assigned: bool = True,
    flights_a_hall: int = FLIGHTS_A_HALL,
    areas_a_link: int = 0,
) -> Path:
    """An assigned flight has its hall's desks and lanes, and one gate. Any end may use them all.

    Each area of restaurants, shops or restrooms is divided among so many outlets. With other flights a day
    than usual, a hall's desks, lanes and seats are in proportion to them. Each two-way link leads through
    so many further areas.
    """
    traffic = flights_a_hall / FLIGHTS_A_HALL
    areas, links, facilities, flights = [], [], [], ["flight,std,seats,zone,gate"]
    for hall in range(halls):
        for row, (main, inside) in enumerate(PARTS.items()):
            place = {"x_m": 150 * hall, "y_m": 80 * row}
            areas.append({"id": f"{main}{hall}", "floor_m2": 8000, **place})
            for kind, number, servers in ((k, n, s) for k, count, s in inside for n in range(count)):
                name = f"{main}{hall}-{kind}{number}"
                areas.append({"id": name, "floor_m2": 600, "inside": f"{main}{hall}", **place})
                links.append({"from": f"{main}{hall}", "to": name, "length_m": 30 + 5 * number})
                parts = outlets if kind in STOP_KINDS else 1
                needed = servers if kind == "gate" else round(servers * traffic)
                facilities += [
                    {"id": f"{name}.{part}", "area": name, "kind": kind, "servers": max(1, needed // parts)}
                    for part in range(parts)
                ]
                if kind == "security":
                    links.append({"from": name, "to": f"Concourse{hall}", "length_m": 40, "one_way": True})
        pairs = [(f"Door{hall}", f"Hall{hall}"), (f"Concourse{hall}", f"Pier{hall}")]
        pairs += [(f"{main}{hall - 1}", f"{main}{hall}") for main in ("Door", "Concourse") if hall]
        links += [{"from": start, "to": end, "length_m": 100} for start, end in pairs]
        for day in range(days):
            for number in range(flights_a_hall):
                minutes = round(7 * number / traffic) + hall % 7
                std = datetime(2026, 3, 2, 6) + timedelta(days=day, minutes=minutes)
                places = f"Z{hall},Pier{hall}-gate{number % 5}" if assigned else ","
                flights.append(f"H{hall} {number},{std},{SEATS},{places}")
    if areas_a_link:
        links = [part for link in links for part in _divided(link, areas_a_link, areas)]
    doors, stages = [f"Door{hall}" for hall in range(halls)], ["check-in", "security", "boarding"]
    terminal = {
        "name": "Hub",
        "areas": areas,
        "links": links,
        "facilities": facilities,
        "stages": [{"id": "check-in"}, {"id": "security"}, {"id": "boarding", "process": "gate"}],
        "passenger_types": [
            {"id": "desk", "share": 0.6, "stages": stages, "entrances": doors},
            {"id": "online", "share": 0.4, "stages": stages[1:], "entrances": list(doors)},
        ],
        "zones": {f"Z{hall}": [f"Hall{hall}", f"Pier{hall}"] for hall in range(halls)},
    }
    folder.mkdir(parents=True)
    (folder / "terminal.yaml").write_text(yaml.safe_dump(terminal))
    (folder / "flights.csv").write_text("\n".join(flights))
    return folder


def _divided(link: dict, count: int, areas: list[dict]) -> list[dict]:
    """Adds so many areas along a two-way link, and returns the links through them."""
    if link.get("one_way"):
        return [link]
    start = next(area for area in areas if area["id"] == link["from"])
    names = [f"{link['from']}-to-{link['to']}-{number}" for number in range(count)]
    areas += [{"id": name, "floor_m2": 600, "x_m": start["x_m"], "y_m": start["y_m"]} for name in names]
    length_m = link["length_m"] / (count + 1)
    steps = pairwise([link["from"], *names, link["to"]])
    return [{"from": before, "to": after, "length_m": length_m} for before, after in steps]
