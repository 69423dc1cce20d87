"""A small airport with departures, arrivals and connections, and its border alone as a terminal."""

import copy

from builders import study_of

FLIGHTS = """flight,direction,date,scheduled,seats,sector,gate,connecting
XA 10,arrival,2026-03-14,07:00,150,international,A1,30
XB 12,arrival,2026-03-14,07:20,120,domestic,B1,0
XA 14,arrival,2026-03-14,09:30,150,international,A2,0
XA 11,departure,2026-03-14,08:05,150,international,A1,20
XA 13,departure,2026-03-14,08:15,120,domestic,A2,10
XB 15,departure,2026-03-14,10:30,100,domestic,B1,0
"""
ARRIVALS = "".join(line for line in FLIGHTS.splitlines(keepends=True) if ",departure," not in line)


def _area(name, floor_m2, x_m, y_m, inside=None):
    return {"id": name, "floor_m2": floor_m2, "x_m": x_m, "y_m": y_m} | ({"inside": inside} if inside else {})


def _links(*triples, one_way=False):
    return [{"from": start, "to": end, "length_m": m, "one_way": one_way} for start, end, m in triples]


BORDER = {
    "name": "Border",
    "areas": [
        _area("Corridor", 1500, 100, 120),
        _area("Booths", 300, 80, 80, "Corridor"),
        _area("E-gates", 100, 120, 80, "Corridor"),
        _area("Reclaim", 900, 100, 40),
        _area("North belt", 150, 70, 30, "Reclaim"),
        _area("South belt", 150, 130, 30, "Reclaim"),
        _area("Customs", 100, 100, 10),
        _area("Way out", 500, 100, -20),
    ],
    "links": [
        *_links(("Corridor", "Booths", 60), ("Corridor", "E-gates", 60)),
        *_links(("Reclaim", "North belt", 20), ("Reclaim", "South belt", 20), ("Reclaim", "Customs", 30)),
        *_links(("Booths", "Reclaim", 30), ("E-gates", "Reclaim", 30), one_way=True),
        *_links(("Customs", "Way out", 20), one_way=True),
    ],
    "facilities": [
        {"area": "Booths", "kind": "immigration", "servers": 8, "service_s": 40, "priority_for": "citizen"},
        {"area": "E-gates", "kind": "immigration", "servers": 3, "service_s": 20}
        | {"only_for": "citizen", "rejects": 0.1},
        {"area": "North belt", "kind": "reclaim", "servers": 1},
        {"area": "South belt", "kind": "reclaim", "servers": 1},
        {"area": "Customs", "kind": "customs", "servers": 2},
        {"area": "Way out", "kind": "exit"},
    ],
    "stages": [{"id": "immigration", "one_way": True}, {"id": "reclaim"}, {"id": "customs"}, {"id": "exit"}],
    "passenger_types": [
        {"id": "inbound", "stages": ["immigration", "reclaim", "customs", "exit"], "entrances": ["Corridor"]}
    ],
    "traits": {"passport": {"citizen": "rest", "visitor": 0.4}},
    "party_sizes": {1: 0.6, 2: 0.3, 4: 0.1},
    "rules": [{"gate": "A*", "use": "North belt"}, {"gate": "B*", "use": "South belt"}],
    "demand": {"load_factor": 1},
}


def border(**changes):
    return copy.deepcopy(BORDER) | changes


def junction(**changes):
    terminal = border(name="Junction")
    terminal["areas"] += [
        _area("Hall", 2000, 0, 0),
        _area("Security", 200, 0, 40, "Hall"),
        _area("Transfer", 100, 50, 110, "Corridor"),
        _area("Pier", 2000, 0, 100),
    ]
    terminal["links"] += [
        *_links(("Hall", "Security", 40), ("Corridor", "Transfer", 80)),
        *_links(("Security", "Pier", 60), ("Transfer", "Pier", 60), one_way=True),
    ]
    terminal["facilities"] += [
        {"area": "Security", "kind": "security", "servers": 4},
        {"area": "Transfer", "kind": "transfer-security", "servers": 2},
        {"area": "Pier", "kind": "gate", "servers": 6},
    ]
    terminal["stages"] += [
        {"id": "security"},
        {"id": "transfer-security", "one_way": True},
        {"id": "boarding", "process": "gate"},
    ]
    terminal["passenger_types"] += [
        {"id": "outbound", "stages": ["security", "boarding"], "entrances": ["Hall"]},
        {"id": "transfer", "journey": "connecting", "entrances": ["Corridor"]}
        | {"stages": ["transfer-security", "boarding"]},
    ]
    return terminal | changes


def junction_study(folder, **scenarios):
    return study_of(folder, junction(), FLIGHTS, **scenarios)


def border_study(folder, **scenarios):
    return study_of(folder, border(), ARRIVALS, **scenarios)
