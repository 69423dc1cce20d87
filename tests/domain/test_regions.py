"""Where people can walk: regions, checkpoints, and the ways round them."""

import pytest
from builders import small, study_of

import terminal_sim as ts

FLIGHTS = (
    "flight,direction,std,sta,seats\nXA 1,departure,2026-03-14 08:00,,99\nXA 2,arrival,,2026-03-14 07:00,99\n"
)


def link(start, end, length_m=10, **more):
    return {"from": start, "to": end, "length_m": length_m, **more}


def with_arrivals(*links, **exit_stage):
    """Arrivals leave from the pier to the hall, by a corridor that is longer than the way through a shop."""
    terminal = small()
    terminal["areas"][0]["region"] = "landside"
    terminal["areas"][5]["region"] = "airside"
    terminal["areas"] += [
        {"id": "Corridor", "floor_m2": 500, "x_m": 50, "y_m": 50},
        {"id": "Shop", "floor_m2": 500, "x_m": 30, "y_m": 50, "inside": "Pier"},
    ]
    terminal["links"] += [
        link("Gate", "Corridor", 300, one_way=True),
        link("Corridor", "Hall", 300, one_way=True),
        link("Pier", "Shop"),
        link("Shop", "Hall", one_way=True),
        *links,
    ]
    terminal["facilities"] += [
        {"id": "Doors", "area": "Hall", "kind": "exit"},
        {"area": "Shop", "kind": "shop", "servers": 99},
    ]
    terminal["stages"].append({"id": "exit", **exit_stage})
    terminal["passenger_types"].append({"id": "inbound", "stages": ["exit"], "entrances": "Gate"})
    return terminal


@pytest.mark.parametrize(
    ("regions", "areas", "stops"),
    [
        ([], {"Gate", "Pier", "Shop", "Hall", "Cafe"}, {"Shop", "Cafe"}),
        (["landside"], {"Gate", "Corridor", "Hall", "Cafe"}, {"Cafe"}),
    ],
)
def test_a_stages_regions_bound_its_walks_and_its_stops(tmp_path, regions, areas, stops):
    result = ts.run(study_of(tmp_path, with_arrivals(regions=regions), FLIGHTS))
    visits, moves = result.visits().query("type == 'inbound'"), result.moves()
    assert set(visits.facility) == stops | {"Doors"}
    assert set(moves.to_area[moves.passenger.isin(visits.passenger)]) == areas | {""}


def test_an_exit_to_the_front_of_security_takes_no_departing_passenger_back(tmp_path):
    result = ts.run(study_of(tmp_path, with_arrivals(), FLIGHTS))
    visits = result.visits().query("type == 'all'")
    assert set(visits.query("stage == 'boarding'").facility) == {"Shop", "Gate"}
    assert "Shop" not in set(visits.query("stage != 'boarding'").facility)
    assert result.totals["passengers"] == result.totals["boarded"] + result.totals["exited"]


@pytest.mark.parametrize("way", [link("Hall", "Pier"), link("Cafe", "Shop", one_way=True)])
@pytest.mark.parametrize("regions", [[], ["landside"]])
def test_a_real_way_round_security_is_refused_whatever_securitys_own_regions(tmp_path, way, regions):
    terminal = with_arrivals(way)
    terminal["stages"][1]["regions"] = regions
    with pytest.raises(ts.InputError, match=r"could walk back round 'North' \(North > Pier > .*North\)"):
        study_of(tmp_path, terminal, FLIGHTS)


def test_those_who_wait_for_a_shut_facility_stay_within_their_regions(tmp_path):
    terminal = with_arrivals(regions=["arrivals"])
    terminal["areas"].append(
        {"id": "Way out", "floor_m2": 50, "x_m": 0, "y_m": 0, "inside": "Hall", "region": "arrivals"}
    )
    terminal["links"] += [link("Corridor", "Way out", one_way=True), link("Way out", "Hall")]
    terminal["facilities"][-2]["area"] = "Way out"
    study = study_of(tmp_path, terminal, FLIGHTS, shut=[{"close": "Doors", "from": "06:00", "to": "07:30"}])
    totals = ts.run(study, scenario="shut").totals
    assert totals["exited"] == totals["arriving"] > 50
