import networkx as nx
import pytest
from builders import small, study_of, write_study

import terminal_sim as ts


def test_shuangliu_is_as_the_paper_fixes_it(shuangliu):
    terminal = shuangliu.terminal
    assert list(shuangliu.graph) == [f"Q{number}" for number in range(1, 22)]
    assert [area.id for area in terminal.areas if not area.inside] == ["Q1", "Q2", "Q3", "Q4", "Q5", "Q6"]
    kinds = {facility.area: facility.kind for facility in terminal.facilities}
    assert [kinds[area] for area in ("Q11", "Q12", "Q15", "Q16")] == ["check-in"] * 2 + ["security"] * 2
    assert list(shuangliu.scenarios) == ["baseline", "q11-closed", "q15-q16-closed"]
    assert nx.has_path(shuangliu.graph, "Q1", "Q21")
    assert not nx.has_path(shuangliu.graph, "Q21", "Q1")


def test_bwi_runs_as_shipped_and_keeps_its_zones_apart():
    visits = ts.run(ts.load_study("bwi")).visits().query("kind == 'security'")
    assert visits.groupby(visits.flight.str[:2]).facility.agg(set).to_dict() == {
        "XA": {"A Checkpoint", "B Checkpoint", "C Checkpoint"},
        "XD": {"D/E Checkpoint"},
    }


def test_walks_are_networkx_shortest_paths_and_none_passes_a_checkpoint(shuangliu):
    index, walk_s = shuangliu.terminal.area_index, shuangliu.layout.walk_s
    for start, end in (("Q7", "Q16"), ("Q15", "Q9"), ("Q20", "Q21")):
        metres = nx.shortest_path_length(shuangliu.graph, start, end, "length_m")
        assert walk_s[index[start], index[end]] == pytest.approx(metres / 1.36)
    assert walk_s[index["Q15"], index["Q4"]] == float("inf")


def link(start, end, **more):
    return {"from": start, "to": end, "length_m": 10, **more}


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (
            lambda t: t["links"].append(link("Hall", "Peir")),
            r"line 18: unknown area 'Peir'\. Use one of: Hall",
        ),
        (
            lambda t: t["facilities"][0].update(area="desks"),
            r"line 19: unknown area 'desks'\. Did you mean 'Desks'",
        ),
        (lambda t: t["links"].pop(), "no gate can be reached by 'all' passengers from 'Hall'"),
        (lambda t: t["links"].pop(1), "the food 'Cafe' cannot be reached"),
        (
            lambda t: t["links"].append(link("Hall", "Pier")),
            r"walk back round 'North' \(North > Pier > Hall > North\)",
        ),
        (lambda t: t["links"][4].pop("one_way"), "no one-way link leads on from the checkpoint 'North'"),
        (lambda t: t["areas"][0].update(inside="Desks"), "line 3: 'Hall' ends up inside itself"),
        (lambda t: t["areas"][1].update(id="hall"), "line 4: two areas have the id 'hall'"),
        (lambda t: t["areas"][1].update(id="Two\nlines"), "cannot be a name"),
        (lambda t: t["areas"][1].update(floor_m2=-4), "floor_m2: input should be greater than 0, not '-4'"),
        (lambda t: t["facilities"][0].update(server=3), "'server' is not a key here. Did you mean 'servers'"),
        (lambda t: t["facilities"][0].pop("servers"), "line 19: 'servers' is missing"),
        (lambda t: t["facilities"][4].update(kind="spa", service_s=9), "unknown kind 'spa'"),
        (lambda t: t["facilities"][0].update(open=[{"from": "25:00"}]), "'25:00' is not a time"),
        (lambda t: t["facilities"][0].update(open=[{"form": "05:00"}]), "'form' is not a key here"),
        (lambda t: t["passenger_types"][0].update(share=0.5), "the shares add up to 0.5"),
        (lambda t: t["passenger_types"][0]["stages"].pop(), "do not end with 'boarding'"),
        (lambda t: t.update(timezone="Mars/Olympus"), "not a time zone"),
        (lambda t: t.update(zones={"A": ["Nowhere"]}), "'Nowhere' is neither a facility nor an area"),
        (
            lambda t: t["facilities"].append(
                {"id": "Fast", "area": "North", "kind": "security", "servers": 1}
            ),
            "'North' is also an area that holds another facility",
        ),
        (lambda t: t.update(format=2), "has format 2, and this release reads 1"),
        (
            lambda t: t.update(demand={"load_factor": 83.5}),
            r"load_factor: 83\.5 is more than 1\. If it is a percentage, write 83\.5% or 0\.835",
        ),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, edit, message):
    terminal = small()
    edit(terminal)
    with pytest.raises(ts.InputError, match=rf"terminal\.yaml.*{message}"):
        study_of(tmp_path, terminal)


def test_one_gate_out_of_reach_is_refused_although_another_can_be_reached(tmp_path):
    terminal = small()
    terminal["areas"].append({"id": "Island", "floor_m2": 99, "x_m": 0, "y_m": 0})
    terminal["facilities"].append({"area": "Island", "kind": "gate", "servers": 1})
    with pytest.raises(ts.InputError, match="the gate 'Island' cannot be reached"):
        study_of(tmp_path, terminal)


def scenario(folder, text):
    (write_study(folder) / "scenarios" / "s.yaml").write_text(text)
    return ts.load_study(folder).scenario("s")


def test_a_time_without_quotes_is_a_time_and_not_a_number_in_base_60(tmp_path):
    change = (
        scenario(tmp_path, "changes:\n  - close: north\n    from: 6:30\n    to: 10:00\n").changes[0].change
    )
    assert (str(change.start), str(change.end)) == ("06:30:00", "10:00:00")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("changes:\n  - close: Nroth\n", "line 2: 'Nroth' is neither a facility nor an area with one"),
        ("changes:\n  - close: North\n    close: South\n", "line 3: 'close' stands twice"),
        ("changes:\n  - resize: North\n", "line 2: 'servers' is missing"),
        ("changes:\n  - {resize: Hall, servers: 2}\n", "'Hall' holds 4 facilities"),
        ("changes:\n  - {close: North, from: 2026-03-14 06:00, to: 07:00}\n", "Date both or neither"),
        ("changes:\n  - {close: North, from: 2026-03-14 06:00, to: 2026-03-14 05:00}\n", "'to' is not after"),
        ("changes: [{close: North}\n", "line 2: .* Check the indentation"),
        ("changes:\n  - close:\tNorth\n", "line 2: .* Check the indentation"),
        ("changes: &loop [*loop]\n", "Simplify it"),
        ("", "'changes' is missing"),
    ],
)
def test_a_fault_in_a_scenario_is_named(tmp_path, text, message):
    with pytest.raises(ts.InputError, match=rf"s\.yaml.*{message}"):
        scenario(tmp_path, text)


def test_an_opening_plan_overrides_the_hours_and_a_scenario_overrides_the_plan(tmp_path):
    write_study(tmp_path, s=[{"open": "North", "from": "07:00"}])
    (tmp_path / "plan.csv").write_text(
        "facility,start,end,servers\nNorth,2026-03-14 00:00,2026-03-15 00:00,0\n"
    )
    study = ts.load_study(tmp_path, openings=tmp_path / "plan.csv")
    assert "North" not in set(ts.run(study).visits().facility)
    first_s = ts.run(study, scenario="s").visits().query("facility == 'North'").started_s.min()
    assert 4 * 3600 <= first_s < 4.2 * 3600
