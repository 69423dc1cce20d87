"""A name means all that it plainly names, or is refused with the ways to write each meaning."""

import json
import re

import pytest
from builders import small, study_of, write_study

import terminal_sim as ts
from terminal_sim.scenarios.applying import with_scenario


def with_checkpoints(main, **changes):
    """The small terminal, with its two checkpoints called `main` and Priority."""
    return json.loads(json.dumps(small(**changes)).replace("North", main).replace("South", "Priority"))


def closed(folder, terminal, *changes):
    study = study_of(folder, terminal, change=list(changes))
    return [override.facilities[0] for override in with_scenario(study, study.scenario("change")).overrides]


@pytest.mark.parametrize(
    ("main", "name", "meant"),
    [
        ("Security", "security", ["Security", "Priority"]),
        ("Security", "Security", ["Security"]),
        ("Main", "SECURITY", ["Main", "Priority"]),
        ("security", "kind security", ["security", "Priority"]),
        ("security", "facility security", ["security"]),
        ("Area Hall", "area hall", ["Area Hall"]),
    ],
)
def test_a_plain_name_means_all_that_it_names(tmp_path, main, name, meant):
    assert closed(tmp_path, with_checkpoints(main), {"close": name}) == meant


@pytest.mark.parametrize(("main", "name"), [("Security", "SECURITY"), ("security", "security")])
def test_a_name_with_two_meanings_is_refused_with_names_that_work(tmp_path, main, name):
    with pytest.raises(ts.InputError, match="more than one meaning") as refusal:
        closed(tmp_path, with_checkpoints(main), {"close": name})
    offered = re.findall(r"'([^']+)' for", str(refusal.value))
    meant = [closed(tmp_path, with_checkpoints(main), {"close": choice}) for choice in offered]
    assert meant == [[main], [main, "Priority"]]


def test_an_area_that_gains_a_facility_no_longer_names_the_old_one_alone(tmp_path):
    added = {"add_facility": {"id": "New", "area": "North", "kind": "security", "servers": 1}}
    with pytest.raises(ts.InputError, match="'facility North' for North, or 'area North' for North, New"):
        closed(tmp_path, small(), added, {"close": "North"})


def test_closing_a_kind_lets_nobody_through_a_checkpoint_of_another_name(tmp_path):
    study = study_of(tmp_path, with_checkpoints("Security"), shut=[{"close": "security"}])
    totals = ts.run(study, scenario="shut").totals
    assert (totals["boarded"], totals["security_server_hours"]) == (0, 0)
    assert totals["missed"] == totals["passengers"] > 200


def test_the_bundled_works_slow_the_fast_track_too():
    assert "1.25 times as long at Security and Fast track." in str(ts.check(ts.load_study("regional")))


@pytest.mark.parametrize(
    ("main", "row", "meant"),
    [
        ("Security", "security,06:00,07:00,0", {"Security", "Priority"}),
        ("Security", "SECURITY,06:00,07:00,1", {"Security"}),
        ("security", "security,06:00,07:00,0", {"security"}),
    ],
)
def test_an_opening_plan_names_places_first(tmp_path, main, row, meant):
    write_study(tmp_path, with_checkpoints(main))
    (tmp_path / "roster.csv").write_text(f"facility,start,end,servers\n{row}\n")
    assert {
        row.facility for row in ts.load_study(tmp_path, openings=tmp_path / "roster.csv").openings
    } == meant


def test_an_opening_plan_cannot_give_one_number_to_a_kind(tmp_path):
    write_study(tmp_path, with_checkpoints("Security"))
    (tmp_path / "roster.csv").write_text("facility,start,end,servers\nsecurity,06:00,07:00,1\n")
    with pytest.raises(ts.InputError, match="row 2: 'security' names 2 facilities: Security, Priority"):
        ts.load_study(tmp_path, openings=tmp_path / "roster.csv")


def test_a_measured_kind_covers_all_its_facilities(tmp_path):
    terminal = study_of(tmp_path, with_checkpoints("Security", measured=["security"])).terminal
    assert [f.id for f in terminal.facilities if terminal.is_measured(f)] == ["Security", "Priority"]


def left_after_cancelling(folder, name):
    """The flight A1 is at the gate B, and XA 2 at the gate A1. The zone B has XA 3, at the gate A1."""
    terminal = small(zones={"B": ["A1"]})
    terminal["facilities"][3:4] = [
        {"id": gate, "area": "Gate", "kind": "gate", "servers": 1} for gate in ("A1", "B")
    ]
    flights = "flight,std,seats,gate,zone\n" + "".join(
        f"{flight},2026-03-14 08:00,9,{place}\n"
        for flight, place in (("A1", "B,"), ("XA 2", "A1,"), ("XA 3", ",B"))
    )
    study = study_of(folder, terminal, flights, change=[{"cancel": name}])
    return [flight.name for flight in with_scenario(study, study.scenario("change")).flights]


@pytest.mark.parametrize(
    ("name", "left"),
    [("A1", [["XA 2", "XA 3"], ["A1"]]), ("B", [["A1", "XA 2"], ["XA 2", "XA 3"]])],
)
def test_a_name_of_a_flight_or_zone_and_of_a_gate_is_refused_with_names_that_work(tmp_path, name, left):
    with pytest.raises(ts.InputError, match="more than one meaning") as refusal:
        left_after_cancelling(tmp_path, name)
    offered = re.findall(r"'([^']+)' for", str(refusal.value))
    assert [left_after_cancelling(tmp_path, choice) for choice in offered] == left


def test_a_moved_flight_goes_by_its_new_zone(tmp_path):
    flights = "flight,std,seats,zone\n" + "".join(
        f"XA {n},2026-03-14 08:00,9,{zone}\n" for n, zone in enumerate("AAB")
    )
    changes = [{"move": "XA 1", "zone": "B"}, {"cancel": "B"}]
    study = study_of(tmp_path, small(zones={"A": ["North"], "B": ["South"]}), flights, change=changes)
    assert [flight.name for flight in with_scenario(study, study.scenario("change")).flights] == ["XA 0"]
