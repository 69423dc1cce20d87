"""Changes to arrivals, traits and groups do what they say, and leave everyone else as they were."""

import pandas as pd
import pytest
from builders import small, study_of
from junction import ARRIVALS, FLIGHTS, border, junction, junction_study

import terminal_sim as ts
from terminal_sim.scenarios.applying import with_scenario
from terminal_sim.scenarios.words import changes_in_words

ARRIVING = {"XA 10", "XB 12", "XA 14"}
DEPARTING = {"XA 11", "XA 13", "XB 15"}


def changed(folder, *changes, terminal=None, flights=FLIGHTS):
    study = study_of(folder, terminal or junction(), flights, change=list(changes))
    return with_scenario(study, study.scenario("change"))


def pair(folder, *changes, terminal=None, flights=FLIGHTS):
    study = study_of(folder, terminal or junction(), flights, change=list(changes))
    runs = ts.whatif(study, "change", replications=1, vary_capacity=False).runs
    return runs["baseline"].visits(), runs["change"].visits()


def came_in_s(visits, inbound):
    return visits[visits.inbound == inbound].groupby("passenger").set_off_s.min().to_numpy()


def people(visits):
    return visits.drop_duplicates("passenger").party_size.sum()


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("all", ARRIVING | DEPARTING),
        ("arrivals", ARRIVING),
        ("Departures", DEPARTING),
        ("international", {"XA 10", "XA 14", "XA 11"}),
        ("sector domestic", {"XB 12", "XA 13", "XB 15"}),
        ("XB", {"XB 12", "XB 15"}),
        ("international arrivals", {"XA 10", "XA 14"}),
        ("airline XA departures", {"XA 11", "XA 13"}),
        ("gate A1", {"XA 10", "XA 11"}),
    ],
)
def test_flights_are_named_by_direction_sector_airline_and_gate(tmp_path, name, expected):
    study = changed(tmp_path, {"delay": name, "minutes": 10})
    assert {flight.name for flight in study.flights if flight.delay_s} == expected


def test_with_departures_alone_a_zone_that_is_called_like_a_sector_or_direction_is_the_zone(tmp_path):
    terminal = small(zones={"domestic": ["North"], "Departures": ["South"]})
    flights = "flight,std,seats,zone\nXA 1,2026-03-14 08:00,9,domestic\nXA 2,2026-03-14 09:00,9,Departures\n"
    changes = {"delay": "domestic", "minutes": 1}, {"delay": "departures", "minutes": 2}
    study = changed(tmp_path, *changes, terminal=terminal, flights=flights)
    assert [flight.delay_s for flight in study.flights] == [60, 120]


def test_a_late_inbound_brings_the_same_people_later_and_they_miss_their_connections(tmp_path):
    before, after = pair(tmp_path, {"delay": "XA 10", "minutes": 60})
    assert came_in_s(after, "XA 10").min() == pytest.approx(came_in_s(before, "XA 10").min() + 3600)
    assert came_in_s(after, "XA 14") == pytest.approx(came_in_s(before, "XA 14"))
    boarded = [people(side.query("inbound == 'XA 10' and outcome == 'boarded'")) for side in (before, after)]
    assert boarded == [30, 0]


def test_a_delay_announced_while_the_model_runs_is_that_of_the_scenario_it_saves(tmp_path):
    study = junction_study(tmp_path, late=[{"delay": "XA 10", "minutes": 60}])
    model = ts.TerminalModel(study)
    model.run_until((pd.Timestamp("2026-03-14 06:50Z").timestamp() - study.start_s) / 60)
    model.delay("XA 10", 60)
    assert f"{model.arrivals()['XA 10']:%H:%M}" == "08:00"
    model.run_model()
    (tmp_path / "live.yaml").write_text(model.changes_as_scenario())
    run = ts.run(study, scenario=tmp_path / "live.yaml")
    pd.testing.assert_frame_equal(model.visits(), run.visits())
    assert model.totals()["missed_connections"] == 30
    assert run.missed.query("inbound == 'XA 10'").cause.unique().tolist() == ["late inbound flight"]


def test_a_flight_that_arrives_and_leaves_under_one_name_is_delayed_one_way_only(tmp_path):
    model = ts.TerminalModel(study_of(tmp_path, junction(), FLIGHTS.replace("XA 11", "XA 10")))
    model.delay("XA 10 departure", 20)
    model.delay("XA 10", 5)
    assert [f"{times['XA 10']:%H:%M}" for times in (model.arrivals(), model.departures())] == [
        "07:05",
        "08:25",
    ]


def test_arrivals_are_cancelled_grown_and_added(tmp_path):
    new = {"flight": "XB 99", "sta": "11:00", "seats": 80, "sector": "domestic", "gate": "B7"}
    before, after = pair(
        tmp_path, {"cancel": "XB 12"}, {"grow": "100%", "flights": "XA 14"}, {"add_flight": new}
    )
    assert "XB 12" not in set(after.flight)
    assert [people(after[after.flight == name]) for name in ("XA 14", "XB 99")] == [300, 80]
    assert set(after.query("flight == 'XB 99' and kind == 'reclaim'").facility) == {"South belt"}
    assert came_in_s(after, "XA 10") == pytest.approx(came_in_s(before, "XA 10"))


@pytest.mark.parametrize("where", [{"use": "South belt"}, {"gate": "B4"}], ids=str)
def test_an_arrival_moves_to_a_belt_by_name_or_by_the_rule_of_its_new_gate(tmp_path, where):
    belts = [
        set(side.query("flight == 'XA 14' and kind == 'reclaim'").facility)
        for side in pair(tmp_path, {"move": "XA 14", **where})
    ]
    assert belts == [{"North belt"}, {"South belt"}]


def test_show_up_leaves_arrivals_alone_and_says_so_if_it_names_nothing_else(tmp_path):
    study = changed(tmp_path, {"show_up_earlier_min": 20}, {"show_up_earlier_min": 5, "flights": "XA 10"})
    assert {flight.name for flight in study.flights if flight.earlier_s} == DEPARTING
    assert "no such departure is scheduled" in study.notices[-1]


def test_a_larger_share_turns_some_into_visitors_and_changes_nobody_else(tmp_path):
    sides = pair(tmp_path, {"share": {"visitor": "80%"}, "flights": "XA 14"})
    before, after = (side.drop_duplicates("passenger").set_index("passenger").sort_index() for side in sides)
    assert before[["set_off_s", "party_size"]].equals(after[["set_off_s", "party_size"]])
    is_other = before.trait_passport != after.trait_passport
    assert set(after[is_other].flight) == {"XA 14"} and set(after[is_other].trait_passport) == {"visitor"}
    assert (after.query("flight == 'XA 14'").trait_passport == "visitor").mean() == pytest.approx(
        0.8, abs=0.1
    )


def test_the_values_that_a_share_does_not_name_keep_the_proportions_of_the_flights_row(tmp_path):
    terminal = border(traits={"passport": {"citizen": "rest", "resident": 0.1, "visitor": 0.4}})
    flights = "flight,sta,seats,gate,share_citizen,share_resident\nXA 1,2026-03-14 07:00,9,A1,0.2,0.6\n"
    [flight] = changed(tmp_path, {"share": {"visitor": 0.6}}, terminal=terminal, flights=flights).flights
    assert dict(flight.trait_shares) == pytest.approx({"citizen": 0.1, "resident": 0.3, "visitor": 0.6})


def test_a_groups_service_takes_exactly_so_much_longer_and_only_once(tmp_path):
    change = {"service": "Booths", "factor": 1.5, "for": ["visitor", "visitor and international"]}
    sides = (side.query("facility == 'Booths' and outcome == 'served'") for side in pair(tmp_path, change))
    before, after = (
        side.assign(took_s=side.served_s - side.started_s).set_index("passenger") for side in sides
    )
    ratios = (after.took_s / before.took_s).groupby(before.trait_passport)
    assert ratios.max()["visitor"] == pytest.approx(1.5) == ratios.min()["visitor"]
    assert ratios.median()["citizen"] == pytest.approx(1)


def test_e_gates_can_let_in_visitors_and_reject_nobody(tmp_path):
    sides = pair(tmp_path, {"change_facility": "E-gates", "only_for": [], "rejects": 0})
    before, after = (side[side.facility == "E-gates"] for side in sides)
    assert set(before.trait_passport) == {"citizen"} and "rejected" in set(before.outcome)
    assert set(after.trait_passport) == {"citizen", "visitor"} and "rejected" not in set(after.outcome)


def test_one_flights_bags_come_later(tmp_path):
    sides = pair(tmp_path, {"bags_later_min": 25, "flights": "XA 14"})
    before, after = (side.query("kind == 'reclaim'").groupby("flight").served_s.max() for side in sides)
    assert (after - before).to_dict() == pytest.approx({"XA 10": 0, "XB 12": 0, "XA 14": 1500})


def test_passengers_can_come_in_by_bus(tmp_path):
    buses = {"by": "bus", "bus_passengers": 50, "bus_every_min": 6}
    before, after = pair(tmp_path, {"deboarding": buses, "from": "09:00"})
    landed_s = came_in_s(before, "XA 14").min() - 180  # or a few seconds sooner
    assert sorted(set(came_in_s(after, "XA 14") - landed_s)) == pytest.approx([600, 960, 1320], abs=30)
    assert came_in_s(after, "XA 10") == pytest.approx(came_in_s(before, "XA 10"))


def test_a_new_facility_serves_the_flights_whose_rule_names_the_area_around_it(tmp_path):
    terminal = border(rules=[{"airline": "XA", "use": "Reclaim"}, {"airline": "XB", "use": "South belt"}])
    study = changed(
        tmp_path,
        {"add_area": {"id": "West belt", "inside": "Reclaim", "floor_m2": 90, "x_m": 0, "y_m": 0}},
        {"add_link": {"from": "Reclaim", "to": "West belt", "length_m": 20}},
        {"add_facility": {"area": "West belt", "kind": "reclaim", "servers": 1}},
        terminal=terminal,
        flights=ARRIVALS,
    )
    assert {flight.name for flight in study.flights if "West belt" in flight.allowed} == {"XA 10", "XA 14"}


def test_each_change_has_its_sentence(tmp_path):
    sentences = {
        "There is a delay of 60 minutes for all arrivals.": {"delay": "arrivals", "minutes": 60},
        "The scenario cancels domestic flights.": {"cancel": "domestic"},
        "The scenario moves XA 10 to South belt.": {"move": "XA 10", "use": "South belt"},
        "Passengers come 5 minutes earlier for all departures.": {"show_up_earlier_min": 5},
        "Of the passengers on all flights, 70% are 'visitor'.": {"share": {"visitor": 0.7}},
        "Bags come 10 minutes later for all arrivals.": {"bags_later_min": 10},
        "Passengers of all arrivals get off through 2 doors.": {"deboarding": {"doors": 2}},
        "Serving 'visitor' passengers takes 2 times as long at Booths.": {"service": "Booths", "factor": 2}
        | {"for": "visitor"},
        "Delivering a flight's bags takes 2 times as long at North belt.": {"service": "North belt"}
        | {"factor": 2},
        "At E-gates, everyone is let in, and 20% are rejected.": {"change_facility": "E-gates"}
        | {"only_for": [], "rejects": "20%"},
    }
    study = junction_study(tmp_path, change=list(sentences.values()))
    assert changes_in_words(study.scenario("change"), study.terminal) == list(sentences)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"share": {"vistor": 0.5}}, "'vistor' is no value of a trait. Did you mean 'visitor'"),
        ({"share": {"visitor": 0.8, "citizen": 0.8}}, "the shares of 'passport' add up to 1.6"),
        ({"service": "Booths", "factor": 2, "for": "vistor"}, "Did you mean 'visitor'"),
        ({"service": "Booths", "service_s": 90, "for": "visitor"}, "Give a 'factor'"),
        ({"service": "Booths", "factor": 2, "for": "visitor", "from": "06:00"}, "the whole period"),
        ({"change_facility": "Booths", "only_for": "citizen"}, "no way out can be reached"),
        ({"change_facility": "Booths", "only_for": "vistor"}, "Did you mean 'visitor'"),
        ({"change_facility": "North belt", "rejects": 0.1}, "a reclaim cannot reject"),
        ({"deboarding": {}}, "'deboarding' changes nothing"),
        ({"move": "XA 10", "gate": "Z9"}, "'Z9' is neither a facility"),
    ],
)
def test_a_faulty_change_is_refused_with_its_line(tmp_path, change, message):
    with pytest.raises(ts.InputError, match=f"change.yaml, line 2.*{message}"):
        changed(tmp_path, change)
