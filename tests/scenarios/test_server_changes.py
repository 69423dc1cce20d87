"""What `close`, `open`, `resize` and `limit` leave open: beside a roster, together and over midnight."""

from datetime import timedelta

import numpy as np
import pytest
import yaml
from builders import DAY, small, write_study
from hypothesis import given, settings
from hypothesis import strategies as st

import terminal_sim as ts
from terminal_sim.domain.capacity import capacities, most_servers, with_plan
from terminal_sim.domain.clock import moment_s
from terminal_sim.domain.hours import Opening
from terminal_sim.domain.steps import at, over_intervals
from terminal_sim.io.terminal.plan_table import plan_table
from terminal_sim.report.spreadsheets import csv_parts
from terminal_sim.scenarios.applying import with_scenario

ROSTER = """facility,start,end,servers
North,00:00,03:30,1
North,03:30,04:15,4
North,04:15,06:30,8
North,06:30,08:00,5
North,08:00,10:30,6
North,10:30,15:00,4
North,15:00,18:00,5
North,18:00,21:00,3
North,21:00,24:00,1
"""
HOURS = (1, 5, 9, 12, 19, 23)
ROSTERED = [1, 8, 6, 4, 3, 1]
NEW_LANES = [
    {"add_area": {"id": "West", "floor_m2": 60, "x_m": -30, "y_m": 30}},
    {"add_link": {"from": "Hall", "to": "West", "length_m": 30}},
    {"add_link": {"from": "West", "to": "Pier", "length_m": 50, "one_way": True}},
    {"add_facility": {"id": "New", "area": "West", "kind": "security", "servers": 3}},
]


def terminal(**changes):
    """North has nine lanes. South has two, from 04:30 to 20:00."""
    lanes = small(**changes)
    lanes["facilities"][1]["servers"] = 9
    lanes["facilities"][2] |= {"servers": 2, "open": [{"from": "04:30", "to": "20:00"}]}
    return lanes


def load(folder, roster=ROSTER, lanes=None, days=(DAY, DAY)):
    write_study(folder, lanes or terminal(), f"flight,std,seats\nXA 1,{days[1]:%Y-%m-%d} 09:00,50\n")
    (folder / "roster.csv").write_text(roster)
    return ts.load_study(folder, openings=folder / "roster.csv", first_day=days[0], last_day=days[1])


def scenario_of(study, folder, changes, name="change"):
    (folder / f"{name}.yaml").write_text(yaml.safe_dump({"changes": list(changes)}))
    return study.scenario(folder / f"{name}.yaml")


def changed(folder, *changes, **files):
    study = load(folder, **files)
    return with_scenario(study, scenario_of(study, folder, changes))


def north_and_south(study, steps=None):
    moments_s = np.array([moment_s(DAY + timedelta(hours=hour), study.terminal.timezone) for hour in HOURS])
    return tuple(at(own, moments_s).tolist() for own in (steps or capacities(study))[1:3])


def by_half_hour(study, steps):
    return np.array([at(own, study.time_bins(30).starts_s) for own in steps])


@pytest.mark.parametrize("word", ["limit", "resize"])
def test_halving_a_checkpoint_takes_lane_hours_away(tmp_path, word):
    studies = load(tmp_path), changed(tmp_path, {word: "North", "servers": 4})
    hours = [over_intervals(capacities(study)[1], study.time_bins(60))[0].sum() for study in studies]
    assert hours == [92, 92 - 4 * 2.25 - 1.5 - 2 * 2.5 - 3]


@pytest.mark.parametrize(
    ("changes", "north"),
    [
        ([{"limit": "North", "servers": 4}], [1, 4, 4, 4, 3, 1]),
        ([{"limit": "North", "servers": 20}], ROSTERED),
        ([{"limit": "North", "servers": 2, "from": "08:00", "to": "13:00"}], [1, 8, 2, 2, 3, 1]),
        ([{"limit": "North", "servers": 2, "from": "18:00", "to": "06:00"}], [1, 2, 6, 4, 2, 1]),
        ([{"limit": "North", "servers": 2, "from": "2026-03-14 10:00"}], [1, 8, 6, 2, 2, 1]),
        ([{"close": "North", "from": "22:00", "to": "02:00"}], [0, 8, 6, 4, 3, 0]),
        ([{"close": "North", "to": "06:00"}], [0, 0, 6, 4, 3, 1]),
        ([{"resize": "North", "servers": 4, "from": "18:00"}], ROSTERED),
        ([{"resize": "North", "servers": 12, "from": "04:00", "to": "10:00"}], [1, 12, 12, 4, 3, 1]),
        ([{"open": "North", "servers": 6, "from": "11:00", "to": "02:00"}], [6, 8, 6, 6, 6, 6]),
        ([{"open": "North", "from": "11:00", "to": "13:00"}], [1, 8, 6, 9, 3, 1]),
        ([{"resize": "North", "servers": 2}, {"resize": "North", "servers": 5}], [1, 5, 5, 4, 3, 1]),
        ([{"resize": "North", "servers": 12}, {"resize": "North", "servers": 5}], [1, 5, 5, 4, 3, 1]),
        ([{"limit": "North", "servers": 2}, {"limit": "North", "servers": 5}], [1, 2, 2, 2, 2, 1]),
        ([{"limit": "North", "servers": 2}, {"resize": "North", "servers": 5}], [1, 2, 2, 2, 2, 1]),
        ([{"open": "North"}, {"limit": "North", "servers": 4}], [4] * 6),
        ([{"limit": "North", "servers": 4}, {"open": "North", "to": "06:00"}], [9, 9, 4, 4, 3, 1]),
        ([{"close": "North", "to": "06:00"}, {"resize": "North", "servers": 10}], [0, 0, 10, 10, 10, 10]),
    ],
)
def test_changes_act_on_the_roster_in_their_order(tmp_path, changes, north):
    assert north_and_south(changed(tmp_path, *changes)) == (north, [0, 2, 2, 2, 2, 0])


def test_open_can_keep_to_the_opening_hours(tmp_path):
    study = changed(tmp_path, {"open": "South", "servers": 1, "keep_hours": True})
    assert north_and_south(study)[1] == [0, 1, 1, 1, 1, 0]


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"limit": "security", "servers": 5}, ([1, 4, 4, 3, 3, 1], [0, 1, 1, 2, 2, 0])),
        ({"limit": ["North", "South"], "total": 5}, ([1, 4, 4, 3, 3, 1], [0, 1, 1, 2, 2, 0])),
        ({"limit": "security", "total": 2}, ([1] * 6, [0, 1, 1, 1, 1, 0])),
        ({"limit": "security", "total": 1}, ([1] * 6, [0] * 6)),
        ({"limit": "security", "each": 5}, ([1, 5, 5, 4, 3, 1], [0, 2, 2, 2, 2, 0])),
    ],
)
def test_a_limit_holds_for_each_facility_or_is_shared_in_proportion(tmp_path, change, expected):
    assert north_and_south(changed(tmp_path, change)) == expected


def test_the_last_lane_is_one_that_everyone_may_use(tmp_path):
    lanes = terminal()
    lanes["passenger_types"] = [lanes["passenger_types"][0] | {"id": name, "share": 0.5} for name in "ab"]
    lanes["facilities"][1]["only_for"] = ["a"]
    study = changed(tmp_path, {"limit": "security", "servers": 1}, lanes=lanes)
    assert north_and_south(study) == ([1, 0, 0, 0, 0, 1], [0, 1, 1, 1, 1, 0])


def test_a_facility_outside_its_hours_gets_only_what_a_limit_leaves_over(tmp_path):
    study = changed(tmp_path, {"limit": "security", "servers": 4})
    by_roster = most_servers(study, keep_hours=False)
    assert north_and_south(study, by_roster) == ([1, 3, 3, 3, 2, 1], [2, 1, 1, 1, 2, 2])
    by_terminal = most_servers(study, keep_hours=False, keep_openings=False)
    assert north_and_south(study, by_terminal) == ([4, 3, 3, 3, 3, 4], [0, 1, 1, 1, 1, 0])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"limit": ["North", "South"], "servers": 4}, "Write 'each: 4' or 'total: 4'"),
        ({"limit": "North"}, "'limit' needs one number"),
        ({"limit": "North", "each": 1, "total": 1}, "'limit' needs one number"),
        ({"limit": "Hall", "servers": 4}, "several kinds: check-in, security, food"),
        ({"resize": "security", "servers": 4}, "North, South. .* For at most 4 in all, use 'limit'"),
    ],
)
def test_a_number_that_could_mean_two_things_is_refused(tmp_path, change, message):
    with pytest.raises(ts.InputError, match=rf"change.yaml, line \d: .*{message}"):
        changed(tmp_path, change)


def test_opening_a_facility_without_servers_asks_how_many(tmp_path):
    lanes = terminal()
    lanes["facilities"][2]["servers"] = 0
    with pytest.raises(ts.InputError, match="gives South no servers"):
        changed(tmp_path, {"open": "South"}, lanes=lanes)


def test_a_change_that_does_nothing_is_pointed_out(tmp_path):
    noon = {"resize": "North", "servers": 6, "from": "11:00", "to": "14:00"}
    last_year = {"close": "South", "from": "2025-03-14 06:00", "to": "2025-03-14 08:00"}
    outside, no_effect = changed(tmp_path, noon, last_year).notices
    assert "line 6: this line changes nothing in the period" in outside
    assert "line 2: North has at most 4 open at those times anyway" in no_effect
    assert not changed(tmp_path, noon | {"servers": 3}).notices


NAMES = st.sampled_from(["North", "South"])
SERVERS = st.integers(0, 12)
WINDOWS = st.sampled_from([{}, {"from": "05:00", "to": "09:30"}, {"from": "19:00", "to": "05:30"}])
LIMITS = st.one_of(
    st.fixed_dictionaries({"limit": st.one_of(NAMES, st.just("security")), "servers": SERVERS}),
    st.fixed_dictionaries({"limit": st.just("security"), "each": SERVERS}),
)
OTHERS = st.one_of(
    st.fixed_dictionaries({"close": NAMES}),
    st.fixed_dictionaries({"resize": NAMES, "servers": SERVERS}),
    st.fixed_dictionaries({"open": NAMES}, optional={"servers": SERVERS, "keep_hours": st.booleans()}),
)


def in_windows(changes):
    return st.builds(lambda change, window: change | window, changes, WINDOWS)


def test_a_limit_or_a_smaller_size_never_opens_more(tmp_path):
    study = load(tmp_path)
    smaller = st.fixed_dictionaries({"resize": st.just("North"), "servers": st.integers(0, 8)})

    def servers(changes):
        return by_half_hour(study, capacities(with_scenario(study, scenario_of(study, tmp_path, changes))))

    @given(st.lists(in_windows(st.one_of(LIMITS, smaller)), min_size=1, max_size=4))
    def from_the_roster(changes):
        assert (servers(changes) <= servers([])).all()

    @given(st.lists(in_windows(st.one_of(LIMITS, OTHERS)), max_size=3), SERVERS)
    def after_other_changes(changes, most):
        before, after = servers(changes), servers([*changes, {"limit": "security", "servers": most}])
        assert (after <= before).all()
        assert (after[1:3].sum(axis=0) == np.minimum(before[1:3].sum(axis=0), most)).all()

    from_the_roster()
    after_other_changes()


def any_plan(study, facilities, seed):
    """Random numbers for each half hour, within what may open."""
    starts_s, rng = study.time_bins(30).starts_s, np.random.default_rng(seed)
    most = dict(zip(study.terminal.facility_index, most_servers(study, keep_hours=False), strict=True))
    return [
        Opening(facility, start_s, start_s + 1800, int(rng.integers(servers + 1)))
        for facility in facilities
        for start_s, servers in zip(starts_s, at(most[facility], starts_s), strict=True)
    ]


@pytest.mark.parametrize("days", [(DAY, DAY), (DAY.replace(month=10, day=31), DAY.replace(month=11, day=1))])
def test_a_written_plan_reads_back_as_itself_under_its_scenario(tmp_path, days):
    files = {"lanes": terminal(timezone="America/New_York"), "days": days}  # the clocks go back on 1 November
    study = load(tmp_path, ROSTER + "Desks,05:00,07:00,3\n", **files)

    @settings(max_examples=25)
    @given(st.lists(in_windows(st.one_of(LIMITS, OTHERS)), max_size=4), st.booleans(), st.integers(0, 99))
    def holds(changes, adds_lanes, seed):
        scenario = scenario_of(study, tmp_path, NEW_LANES + changes if adds_lanes else changes)
        planned = with_scenario(study, scenario)
        lanes = [facility.id for facility in planned.terminal.facilities_named("security")]
        plan = any_plan(planned, lanes, seed)
        read_back = with_scenario(
            load(tmp_path, "".join(csv_parts(plan_table(planned, scenario, plan))), **files), scenario
        )
        servers = by_half_hour(study, capacities(read_back))
        rows = [planned.terminal.facility_index[facility] for facility in lanes]
        assert servers[rows].ravel().tolist() == [opening.servers for opening in plan]
        assert (servers == by_half_hour(study, capacities(with_plan(planned, plan)))).all()

    holds()


def test_a_plan_gives_way_to_other_scenarios_and_to_closures(tmp_path):
    study = load(tmp_path, "facility,start,end,servers,for_scenario\nNorth,00:00,24:00,5,summer\n")
    more = [{"resize": "North", "servers": 12}, {"close": "North", "to": "06:00"}]
    summer, other = (
        with_scenario(study, scenario_of(study, tmp_path, more, name)) for name in ("summer", "other")
    )
    assert north_and_south(summer)[0] == [0, 0, 5, 5, 5, 5]
    assert north_and_south(other)[0] == [0, 0, 12, 12, 12, 12]
    assert not summer.notices
