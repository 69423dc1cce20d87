"""Sectors that the user names, the traits' shares, and the rules that send flights to facilities."""

import pytest
from schedules import asked, load, whole

import terminal_sim as ts

SCHENGEN = ["Schengen", "non-Schengen"]
TRAITS = {"passport": {"citizen": "rest", "visitor": 0.4, "crew": 0.1}}
RULES = [{"gate": "A*", "use": "Gate"}, {"gate": "C*", "use": "Bus"}, {"airline": "ZZ", "use": "South"}]


def schedule(headers, *rows):
    """Arrivals and departures take turns, starting with an arrival."""
    lines = (f"XA {n},{'DA'[n % 2]},2026-03-14 0{n}:00,100,{row}\n" for n, row in enumerate(rows, 1))
    return f"flight,A/D,time,seats,{headers}\n{''.join(lines)}"


def sectors(*args, **options):
    return [flight.sector for flight in load(*args, **options).flights]


@pytest.mark.parametrize(
    "columns",
    [
        ("sector", "schengen", "Non Schengen"),
        ("Sector", "S", "NS"),
        ("Schengen", "S", "N"),
        ("Schengen", "Y", "N"),
        ("Non-Schengen", "N", "Y"),
        ("Non-Schengen", "S", "N"),
        ("international", "0", "1"),
        ("Dom/Int", "D", "I"),
        ("Dom/Int,Schengen", "I,S", "I,N"),
    ],
)
def test_a_sector_is_known_by_its_name_its_initials_or_its_meaning(tmp_path, columns):
    assert sectors(tmp_path, schedule(*columns), whole(sectors=SCHENGEN)) == SCHENGEN


def test_a_cell_that_two_sectors_fit_is_a_question(tmp_path):
    terminal = whole(sectors=["Domestic", "Schengen", "Rest", "Regional"])
    text = schedule("sector", "D", "R", "")
    assert asked(tmp_path, text, terminal) == [("values", "sector", "R"), ("defaults", "sector")]
    profile = {"values": {"sector": {"R": "Rest"}}, "defaults": {"sector": "Schengen"}}
    assert sectors(tmp_path, text, terminal, profile) == ["Domestic", "Rest", "Schengen"]
    assert asked(tmp_path, schedule("intl", "0", "1"), terminal) == [("values", "international", "1")]


def test_a_profile_that_maps_international_still_holds(tmp_path):
    profile = {"columns": {"international": "Raum"}, "values": {"international": {"N": "no", "S": "yes"}}}
    assert sectors(tmp_path, schedule("Raum", "N", "S"), whole(sectors=SCHENGEN), profile) == SCHENGEN


@pytest.mark.parametrize(
    ("names", "meant"),
    [
        (SCHENGEN, ["non-Schengen", "Schengen", "Schengen"]),
        (["domestic", "Schengen", "other"], ["other", "Schengen", "domestic"]),
        (["domestic", "international"], ["international", "international", "domestic"]),
    ],
)
def test_an_arrivals_sector_goes_by_its_origin(tmp_path, names, meant):
    text = schedule("origin,dest", "LHR,ZRH", "ZRH,FRA", "GVA,ZRH")
    assert sectors(tmp_path, text, whole(sectors=names), columns={"sector": "dest"}) == meant


def test_named_sectors_are_not_left_unread(tmp_path):
    text = schedule("Raum", "S", "N")
    assert asked(tmp_path, text, whole(sectors=SCHENGEN)) == [("columns", "sector")]
    assert "by sector: Schengen 1, non-Schengen 1" in str(ts.check_files(tmp_path, accept=True))


def test_a_row_gives_the_shares_of_a_traits_values(tmp_path):
    text = schedule("share_visitor,Share crew (%),share_pets", "0.26,0.5,1", "26%,,1", ",,1")
    study = load(tmp_path, text, whole(traits=TRAITS))
    assert [dict(flight.trait_shares) for flight in study.flights] == [
        {"visitor": 0.26, "crew": 0.005},
        {"visitor": 0.26},
        {},
    ]
    assert "'share_pets' names no value of a trait" in study.notices[0]


def test_a_misspelt_share_is_a_question(tmp_path):
    assert asked(tmp_path, schedule("share_visitors", "0.2"), whole(traits=TRAITS)) == [
        ("columns", "share_visitor")
    ]
    assert ts.check_files(tmp_path, accept=True).study.flights[0].trait_shares == (("visitor", 0.2),)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (("share_visitor,share_crew", "0.5,0.5", "0.7,0.4"), "row 3: the shares of 'passport' add up to 1.1"),
        (("pax,Transfer Pax", "50,50", "50,51"), "row 3: more passengers connect than the flight has"),
        (("connecting", "5", "12%"), "row 3: the connecting passengers must be a whole number"),
    ],
)
def test_more_than_all_passengers_are_refused(tmp_path, columns, message):
    with pytest.raises(ts.InputError, match=message):
        load(tmp_path, schedule(*columns), whole(traits=TRAITS))


@pytest.mark.parametrize("header", ["Gate", "Stand", "Pier"])
def test_the_rules_read_the_gates_unasked(tmp_path, header):
    study = load(tmp_path, schedule(header, "a 12", "C3", ""), whole(rules=RULES))
    assert [(f.gate, set(f.allowed)) for f in study.flights] == [
        ("a 12", {"Gate"}),
        ("C3", {"Bus"}),
        ("", set()),
    ]


def test_only_the_gates_that_no_rule_covers_are_asked(tmp_path):
    assert asked(tmp_path, schedule("Gate", "A1", "B2", "B3"), whole(rules=RULES)) == [
        ("values", "gate", "B*")
    ]


def test_a_belt_is_known_by_its_number_and_concerns_only_arrivals(tmp_path):
    study = load(tmp_path, schedule("Belt,check-in", "3,nowhere", "99,", "03/13,"))
    assert [set(flight.allowed) for flight in study.flights] == [{"Belt 3"}, set(), {"Belt 3", "Belt 13"}]
    assert asked(tmp_path, schedule("Belt", "1")) == [("values", "reclaim", "1")]


def test_an_arrival_without_a_way_out_is_refused_with_its_row(tmp_path):
    terminal = whole(rules=[{"gate": "K*", "entrance": "Kerb"}, *RULES])
    with pytest.raises(ts.InputError, match=r"flights\.csv, row 4: the way out cannot be reached"):
        load(tmp_path, schedule("Gate", "A1", "A1", "K1"), terminal)


def test_check_describes_the_journeys_the_traits_and_the_rules(tmp_path):
    text = schedule("Gate,pax,connecting", "A1,90,10", "C2,80,4")
    said = str(ts.check(load(tmp_path, text, whole(rules=RULES, traits=TRAITS))))
    for words in (
        "inbound passengers, 100% of those arriving: reclaim > exit",
        "passport: 50% citizen, 40% visitor, 10% crew",
        "arrivals: 1, with 90 passengers",
        "connecting: 10 on arrivals and 4 on departures; 4 of those who arrive are matched",
        "2. Flights at the gate C* use Bus. It fits 1 flight.",
        "No flight of the period fits rule 3.",
        "For 6 of the arrivals' connecting passengers",
    ):
        assert words in said


def test_a_flight_without_its_other_airport_does_not_go_by_this_one(tmp_path):
    text = schedule("origin,dest", ",ZRH", "ZRH,FRA")
    options = {"terminal": whole(sectors=SCHENGEN), "columns": {"sector": "dest"}}
    assert asked(tmp_path, text, **options) == [("defaults", "sector")]
    profile = {"defaults": {"sector": "non-Schengen"}}
    assert sectors(tmp_path, text, profile=profile, **options) == ["non-Schengen", "Schengen"]
