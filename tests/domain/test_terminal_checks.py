"""A fault in the arrivals, traits or rules of a terminal file is answered with its line and a remedy."""

import pytest
from builders import arrivals, arrivals_hall, study_of

import terminal_sim as ts
from terminal_sim.io.bundled import BUNDLED

TEXT = (BUNDLED / "regional/terminal.yaml").read_text()
BUS_RULE = "{gate: C*, use: Bus gate, deboarding: {by: bus}}"
BAG_TIMES = "first_bag_min: 12, last_bag_min: 25"
MANY_TRAITS = "".join(f"  trait {n}: {{a{n}: 50%, b{n}: rest}}\n" for n in range(8))


def error_of(folder, old, new):
    assert TEXT.count(old) == 1
    (folder / "terminal.yaml").write_text(TEXT.replace(old, new))
    with pytest.raises(ts.InputError) as raised:
        ts.load_study(folder, flights=BUNDLED / "regional/flights.csv")
    return str(raised.value)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("only_for: business,", "only_for: busines,", "or trait 'busines'. Did you mean 'business'?"),
        ("citizen and not assisted", "citizen and not asisted", "Did you mean 'assisted'?"),
        ("priority_for: assisted", "priority_for: crew", "'crew'. Use one of: local"),
        ("{visitor: 2}", "{visitors: 2}", "Did you mean 'visitor'?"),
        ("rejects: 8%", "rejects: 8", "write 8% or 0.08"),
        (BAG_TIMES, "rejects: 8%", "a reclaim cannot reject anyone. Remove 'rejects'."),
        (BAG_TIMES, "only_for: visitor", "Send flights to belts under 'rules'."),
        (BAG_TIMES, "first_bag_min: 25, last_bag_min: 12", "Make it later than 'first_bag_min'"),
        (BAG_TIMES, f"{BAG_TIMES}, service_s: 9", "also says when the last bag comes. Remove one"),
        ("kind: customs, servers: 2", "kind: customs, servers: 2, last_bag_min: 20", "only a reclaim has"),
        ("kind: customs, servers: 2", "kind: customs, servers: 2, pace: {by_hour: [1]}", "24"),
        ("regions: [arrivals]", "regions: [arrival]", "unknown region 'arrival'. Did you mean 'arrivals'?"),
        (
            "id: Customs, region",
            "id: Customs, waits_filed_under: exit, region",
            "'joining', 'leaving' or 'flight'",
        ),
        ("{domestic: 5%, international", "{domestic: 5%, abroad", "unknown sector 'abroad'. Use one of"),
        ("{security: 0.8}", "{securty: 0.8}", "Did you mean 'security'?"),
        ("    visitor: {share", "    domestic: {share", "Give each its own name."),
        ("{1: 70%, 2", "{1: 60%, 2", "the party sizes add up to 0.9. Make it 1."),
        ("only_for: desk}", "only_for: desks}", "Did you mean 'desk'?"),
        ("{stage: check-in, only_for", "{stage: checkin, only_for", "Did you mean 'check-in'?"),
        ("journey: connecting", "journey: transfer", "'departing', 'arriving' or 'connecting'"),
        (BUS_RULE, "{gate: C*}", "this rule changes nothing. Add 'use', 'entrance' or 'deboarding'."),
        (BUS_RULE, "{gate: C*, use: Bus gates}", "Did you mean 'Bus gate'?"),
        (BUS_RULE, "{gate: C*, entrance: Apron}", "unknown area 'Apron'. Use one of"),
        (BUS_RULE, "{sector: Schengen, use: Bus gate}", "unknown sector 'Schengen'. Use one of: domestic"),
        (BUS_RULE, "{zone: C, use: Bus gate}", "unknown zone 'C'. Use one of: A, B."),
        (BUS_RULE, "{direction: departure, entrance: Hall}", "concern only arrivals. Remove that key"),
        (BUS_RULE, "{gate: C*, deboarding: {by: stairs}}", "'door' or 'bus'"),
        ("demand:\n", "connections: {shortest_min: 90, longest_min: 60}\ndemand:\n", "Swap them."),
        ("demand:\n", "sectors: [domestic, international, Domestic]\ndemand:\n", "Give each its own."),
    ],
)
def test_a_fault_is_named_with_its_own_line(tmp_path, old, new, words):
    line = 1 + TEXT[: TEXT.index(old)].count("\n")
    message = error_of(tmp_path, old, new)
    assert f"line {line}: " in message
    assert words in message


@pytest.mark.parametrize(
    ("old", "new", "heading", "words"),
    [
        ("desk: rest", "desk: 5%", "luggage:", "add up to 0.9 on domestic flights. Make it 1."),
        ("desk: rest", "desk: rest\n    kiosk: rest", "luggage:", "Only one value can take the rest."),
        ("  mobility:\n", f"{MANY_TRAITS}  mobility:\n", "traits:", "Merge some values, or remove a trait."),
        ("      - exit\n", "      - {stage: exit, only_for: visitor}\n", "- id: inbound", "never leave"),
        ("      - exit\n", "      - boarding\n", "- id: inbound", "the gate is out of place"),
        ("      - reclaim\n", "      - reclaim\n      - reclaim\n", "- id: inbound", "twice. Remove one."),
        ("      - security\n", "      - reclaim\n", "- id: local", "no bags to reclaim. Remove that stage."),
        ("journey: arriving\n", "journey: arriving\n    share: 50%\n", "passenger_types:", "arriving types"),
    ],
)
def test_a_fault_of_a_whole_part_is_named_with_its_first_line(tmp_path, old, new, heading, words):
    line = 1 + TEXT[: TEXT.index(heading)].count("\n")
    message = error_of(tmp_path, old, new)
    assert f"line {line}: " in message
    assert words in message


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("priority_for: assisted", "rejects: 1%", "Those whom a facility rejects need another"),
        ("priority_for: assisted", "only_for: not citizen", "Those whom a facility rejects need another"),
        ("regions: [arrivals]", "regions: [airside]", "A stage's 'regions' must hold every area on its way."),
        (
            "Border, to: Transfer security",
            "Transfer security, to: Border",
            "'transfer' passengers",
        ),
        ("  - {from: Customs, to: Arrivals hall, length_m: 35, one_way: true}\n", "", "no way out can be"),
    ],
)
def test_passengers_who_could_not_get_through_are_named_with_a_remedy(tmp_path, old, new, words):
    assert words in error_of(tmp_path, old, new)


def test_an_e_gate_is_off_the_route_if_its_booth_leads_elsewhere(tmp_path):
    terminal = arrivals_hall(
        {"id": "E-gate", "kind": "immigration", "rejects": 0.5},
        {"id": "Booth", "area": "Dead end", "kind": "immigration"},
    )
    terminal["areas"].append({"id": "Dead end", "floor_m2": 50, "x_m": 0, "y_m": 0})
    terminal["links"].append({"from": "Hall", "to": "Dead end", "length_m": 10, "one_way": True})
    with pytest.raises(ts.InputError, match="Those whom a facility rejects need another"):
        study_of(tmp_path, terminal, arrivals([480], 9))
