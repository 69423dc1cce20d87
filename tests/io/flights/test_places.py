"""Columns that decide which stages, halls and piers a flight's passengers use."""

import pytest
from builders import small, write_study

import terminal_sim as ts


def two_piers(**changes):
    """The small terminal, with desks in an annex, bus gates, and a pier behind passport control."""
    terminal = small(airport="ZRH", **changes)
    for name in ("Annex", "Bus", "Border", "Pier B", "Desks 2"):
        terminal["areas"].append({"id": name, "floor_m2": 500, "x_m": 0, "y_m": 0})
    terminal["areas"][-1]["inside"] = "Annex"
    for start, end in (("Hall", "Annex"), ("Annex", "Desks 2"), ("Pier", "Bus"), ("Pier", "Border")):
        terminal["links"].append({"from": start, "to": end, "length_m": 30})
    terminal["links"].append({"from": "Border", "to": "Pier B", "length_m": 30, "one_way": True})
    terminal["facilities"][3]["id"] = "Gates A"
    for area, kind in (("Desks 2", "check-in"), ("Bus", "gate"), ("Border", "passport"), ("Pier B", "gate")):
        terminal["facilities"].append({"area": area, "kind": kind, "servers": 4})
    terminal["stages"].insert(2, {"id": "passport"})
    domestic = terminal["passenger_types"][0] | {"flights": "domestic"}
    abroad = {"id": "abroad", "flights": "international", "stages": [s["id"] for s in terminal["stages"]]}
    return terminal | {"passenger_types": [domestic, domestic | abroad]}


def schedule(header, *cells):
    rows = "".join(f"XA {n},2027-02-01 0{n}:00,100,{own}\n" for n, own in enumerate(cells, 1))
    return f"flight,std,seats,{header}\n{rows}"


def load(folder, *table, terminal=None, **options):
    return ts.load_study(write_study(folder, terminal or two_piers(), schedule(*table)), **options)


def proposals(folder, *table, **options):
    with pytest.raises(ts.InputError) as raised:
        load(folder, *table, **options)
    return {question.key: question.proposed for question in raised.value.questions}


EXPORT = ("Schengen,Gate,Check-in Hall", "S,A1,Hall", "N,B12,Annex", "S,C3,Annex", "S,A14,Hall")


def test_one_run_asks_for_the_sectors_and_every_pier_and_proposes_each(tmp_path):
    assert proposals(tmp_path, *EXPORT, terminal=two_piers(skip=["Gate"])) == {
        ("columns", "international"): "Schengen",
        ("columns", "gate"): "Gate",
        ("values", "gate", "A*"): "Gates A",
        ("values", "gate", "B*"): "Pier B",
        ("values", "gate", "C*"): "Bus",
    }


@pytest.mark.parametrize(
    ("header", "inland", "abroad"),
    [
        ("Schengen", "S", "N"),
        ("Schengen", "Y", "N"),
        ("Non-Schengen", "N", "Y"),
        ("Domestic", "1", "0"),
        ("Sector", "Schengen", "Non-Schengen"),
        ("Dest", "FRA", "LHR"),
    ],
)
def test_the_column_that_fills_an_empty_stage_is_proposed_and_read(tmp_path, header, inland, abroad):
    assert proposals(tmp_path, header, inland, abroad) == {("columns", "international"): header}
    study = load(tmp_path, header, inland, abroad, columns={"international": header})
    assert [flight.sector == "international" for flight in study.flights] == [False, True]


def test_a_stage_that_no_column_could_fill_is_only_noted(tmp_path):
    study = load(tmp_path, "Stand", "11", "12")
    assert "nobody would use the stage passport, Pier B" in study.notices[0]


def test_a_column_of_halls_is_read_and_a_skipped_one_of_gates_is_not(tmp_path):
    study = load(tmp_path, *EXPORT, columns={"international": "Schengen"}, skip="Gate")
    assert [sorted(flight.allowed) for flight in study.flights] == [
        ["Desks"],
        ["Desks 2"],
        ["Desks 2"],
        ["Desks"],
    ]


def test_an_unread_column_of_piers_is_a_question(tmp_path):
    assert proposals(tmp_path, "intl,Concourse", "0,A", "1,B") == {
        ("columns", "gate"): "Concourse",
        ("values", "gate", "A"): "Gates A",
        ("values", "gate", "B"): "Pier B",
    }


def test_gate_numbers_need_no_answer_where_there_is_only_one_place_to_board(tmp_path):
    assert len(load(tmp_path, "Gate", "A1", "B7", terminal=small()).flights) == 2


def test_the_accepted_answers_put_each_flight_at_its_pier_and_hall(tmp_path):
    folder = write_study(tmp_path, two_piers(skip=["Gate"]), schedule(*EXPORT))
    ts.check_files(folder, accept=True)
    assert [
        (flight.sector == "international", sorted(flight.allowed)) for flight in ts.load_study(folder).flights
    ] == [
        (False, ["Desks", "Gates A"]),
        (True, ["Desks 2", "Pier B"]),
        (False, ["Bus", "Desks 2"]),
        (False, ["Desks", "Gates A"]),
    ]
