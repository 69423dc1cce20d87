"""Random terminals with every feature, and a troubled day and a half in each."""

import numpy as np
import pandas as pd
from builders import DAY, study_of

KINDS_BY_SIDE = {
    "Land": ("check-in", "security", "food", "shop"),
    "Air": ("gate", "food", "restroom"),
    "Border": ("immigration",),
    "Bags": ("reclaim", "restroom", "exit"),
}
LEADS_TO = {"security": "Air0", "immigration": "Bags0"}
FLIGHTS = 16


def random_study(folder, seed):
    """Too few servers, closures and delays are common. One terminal in five has only lone departures."""
    rng = np.random.default_rng(seed)
    is_whole = seed % 5 > 0
    terminal = _floor(rng, list(KINDS_BY_SIDE)[: 4 if is_whole else 2])
    stages = ["check-in", "security", "boarding"]
    terminal["stages"] = [{"id": "check-in"}, {"id": "security"}, {"id": "boarding", "process": "gate"}]
    terminal["passenger_types"] = [
        {"id": "desk", "share": 0.5, "stages": stages, "entrances": ["Land0"]},
        {"id": "online", "share": 0.5, "stages": stages[1:], "entrances": ["Land0"]},
    ]
    if is_whole:
        _add_arrivals(rng, terminal)
        _add_traits(rng, terminal)
    times = pd.Timestamp(DAY) + pd.to_timedelta(rng.integers(36 * 60, size=FLIGHTS), "min")
    schedule = _schedule(rng, times, is_whole)
    return study_of(folder, terminal, schedule, trouble=_trouble(rng, terminal, times, is_whole))


def _link(start, end, length_m=30, **more):
    return {"from": start, "to": end, "length_m": length_m, **more}


def _floor(rng, sides):
    """Each side is a tree of halls, with facilities hung on them. Some halls are small enough to crowd."""
    areas, links, facilities = [], [], []

    def add(name, joined_to, **more):
        areas.append({"id": name, "floor_m2": int(rng.integers(5, 100)), "x_m": 0, "y_m": 0} | more)
        if joined_to:
            links.append(_link(joined_to, name, int(rng.integers(1, 300))))

    for side in sides:
        halls = []
        for number in range(rng.integers(1, 4)):
            floor_m2 = int(rng.choice([60, 9000]))
            add(f"{side}{number}", halls and str(rng.choice(halls)), floor_m2=floor_m2, region=side)
            halls.append(f"{side}{number}")
        for kind in KINDS_BY_SIDE[side]:
            for number in range(rng.integers(1, 4)):
                name, hall = f"{side}-{kind}{number}", str(rng.choice(halls))
                add(name, hall, **({"inside": hall} if rng.random() < 0.7 else {}))
                facilities.append({"area": name, "kind": kind, "servers": int(rng.integers(1, 5))})
                if kind in LEADS_TO:
                    links.append(_link(name, LEADS_TO[kind], one_way=True))
    links += [_link("Land0", "Land-food0"), _link("Land-food0", "Land-security0")]  # a detour, for closures
    links += [_link("Land0", "Land-shop0"), _link("Land-shop0", "Land-food0")]
    return {"name": "Random", "areas": areas, "links": links, "facilities": facilities}


def _add_arrivals(rng, terminal):
    """Those from abroad who connect take their bags, go landside and pass security again."""
    terminal["links"] += [_link("Air0", "Bags0", one_way=True), _link("Bags0", "Land0", one_way=True)]
    terminal["stages"] += [
        {"id": "immigration", "one_way": True},
        {"id": "reclaim", "regions": ["Air", "Bags"] if rng.random() < 0.5 else []},
        {"id": "exit", "stops": ["restroom"]},
    ]
    abroad = [
        {"stage": name, "only_for": "from international"} for name in ("immigration", "reclaim", "security")
    ]
    terminal["passenger_types"] += [
        {"id": "inbound", "stages": [abroad[0], "reclaim", "exit"], "entrances": ["Air0", "Border0"]},
        {"id": "transfer", "journey": "connecting", "stages": [*abroad, "boarding"], "entrances": ["Air0"]},
    ]
    terminal["passenger_types"][-1]["entrances"].append("Border0")
    terminal["connections"] = {"shortest_min": 15, "usual_min": 40}
    terminal["rules"] = [
        {"direction": "arrival", "sector": "international", "entrance": "Border0"},
        {"flight": ["XA 1", "XA 3", "XA 5"], "deboarding": {"by": "bus", "bus_passengers": 30}},
        {"flight": ["XA 2", "XA 7"], "use": ["Air-gate0", "Bags-reclaim0"]},
    ]
    for area in terminal["areas"]:
        if rng.random() < 0.3:
            area["waits_filed_under"] = str(rng.choice(["leaving", "flight"]))
            area["waits_include_deboarding"] = bool(rng.random() < 0.5)


def _add_traits(rng, terminal):
    terminal["party_sizes"] = {1: 0.6, 2: 0.25, 5: 0.15}
    terminal["traits"] = {
        "passport": {"visitor": 0.4, "citizen": "rest"},
        "luggage": {"hand": {"share": 0.3, "bags": 0}, "heavy": {"bags": 2, "walking_m_s": 0.9}},
    }
    for facility in terminal["facilities"]:
        is_first = facility["area"].endswith("0")
        if facility["kind"] in ("immigration", "security", "gate") and not is_first and rng.random() < 0.6:
            facility |= {"rejects": 0.2, "only_for": "citizen"}
        if rng.random() < 0.3:
            facility["priority_for"] = ["connecting", "hand and not visitor"]
        if rng.random() < 0.2:
            by_hour = rng.uniform(0.5, 2, 24).round(2).tolist()
            facility |= {
                "party_factor": 0.3,
                "pace": {"by_hour": by_hour, "speed_up": 0.3, "elasticity": 0.7},
            }


def _schedule(rng, times, is_whole):
    """In a whole terminal, the flights with odd numbers arrive."""
    rows = ["flight,direction,std,sta,seats,international,connecting"]
    for number, time in enumerate(times):
        when = f"arrival,,{time}" if is_whole and number % 2 else f"departure,{time},"
        seats = rng.integers(1, 150)
        rows.append(f"XA {number},{when},{seats},{rng.choice(['yes', 'no'])},{rng.integers(1 + seats // 2)}")
    return "\n".join(rows)


def _trouble(rng, terminal, times, is_whole):
    def for_hours():
        hour = rng.integers(18)
        return {"from": f"{hour}:00", "to": f"{hour + 5}:10"}

    def delay(number, minutes):
        announced = times[number] - pd.Timedelta(minutes=5)
        return {"delay": f"XA {number}", "minutes": minutes, "announced": f"{announced:%Y-%m-%d %H:%M}"}

    names = [facility["area"] for facility in terminal["facilities"]]
    changes = [{"close": str(name)} | for_hours() for name in rng.choice(names, 4)]
    changes += [delay(0, 400), {"close_link": ["Land0", "Land-food0"]} | for_hours(), {"cancel": "XA 4"}]
    if is_whole:
        belts = {"id": "New belts", "area": "Bags0", "kind": "reclaim", "servers": 1}
        changes += [delay(1, 90), delay(3, 200), {"cancel": "XA 9"}, {"add_facility": belts}]
    return changes
