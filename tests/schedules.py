"""A small terminal with departing, arriving and connecting passengers, and ways to read schedules for it."""

import pytest
import yaml
from builders import small, write_study

import terminal_sim as ts

ARRIVING = {"id": "inbound", "journey": "arriving", "stages": ["reclaim", "exit"], "entrances": ["Pier"]}
CONNECTING = {"id": "transfer", "journey": "connecting", "stages": ["boarding"], "entrances": ["Pier"]}


def whole(**changes):
    """The small terminal with a second gate, two belts and an exit."""
    terminal = small(airport="ZRH", timezone="Europe/Zurich")
    for name in ("Bus", "Reclaim", "Kerb"):
        terminal["areas"].append({"id": name, "floor_m2": 500, "x_m": 0, "y_m": 0})
    terminal["links"] += [
        {"from": "Pier", "to": "Bus", "length_m": 30},
        {"from": "Pier", "to": "Reclaim", "length_m": 30, "one_way": True},
        {"from": "Reclaim", "to": "Kerb", "length_m": 30, "one_way": True},
    ]
    terminal["facilities"] += [
        {"area": "Bus", "kind": "gate", "servers": 2},
        {"id": "Belt 3", "area": "Reclaim", "kind": "reclaim", "servers": 1},
        {"id": "Belt 13", "area": "Reclaim", "kind": "reclaim", "servers": 1},
        {"area": "Kerb", "kind": "exit"},
    ]
    terminal["stages"] += [{"id": "reclaim"}, {"id": "exit"}]
    terminal["passenger_types"] += [ARRIVING, CONNECTING]
    return terminal | changes


def load(folder, text, terminal=None, profile=None, **options):
    write_study(folder, terminal or whole(), text)
    if profile:
        (folder / "profiles").mkdir(exist_ok=True)
        (folder / "profiles" / "flights.yaml").write_text(yaml.safe_dump(profile))
    return ts.load_study(folder, **options)


def asked(*args, **options):
    """Returns the key of each open question."""
    with pytest.raises(ts.InputError) as raised:
        load(*args, **options)
    return [question.key for question in raised.value.questions]


def flown(study):
    return [f"{f.direction[0].upper()} {f.name} {f.scheduled:%d %H:%M}" for f in study.flights]
