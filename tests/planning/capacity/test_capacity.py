"""Capacities beside sums done by hand, and beside plain runs of the grown day."""

from datetime import date, timedelta

import pandas as pd
import pytest
from builders import DAY, arrivals, arrivals_hall, checkpoint, study_of, write_study

import terminal_sim as ts
from terminal_sim.engine.preferences import preferences_for
from terminal_sim.planning.capacity.design_day import design_day_of
from terminal_sim.planning.capacity.growth import growth_until_full
from terminal_sim.planning.capacity.limits import queue_limits
from terminal_sim.report.findings import findings, report_of


def steady(an_hour, hours=3):
    """A flight every five minutes, from 08:00."""
    times = (DAY + timedelta(hours=8, minutes=5 * number) for number in range(12 * hours))
    return "flight,std,seats\n" + "".join(f"XA {n},{time},{an_hour // 12}\n" for n, time in enumerate(times))


def lanes(**facility):
    """Four lanes at 25 s. A flight's passengers come evenly over five minutes."""
    terminal = checkpoint(**{"servers": 4, "service_s": 25, "distribution": "lognormal"} | facility)
    terminal["demand"]["show_up"] = {"percent_by_min": {115: 0, 120: 100}}
    terminal["areas"][2]["floor_m2"] = 100_000
    return terminal


def behind_desks(desks):
    """The same, behind desks that take 60 passengers an hour each."""
    terminal = lanes()
    terminal["facilities"].append(
        {"id": "Desks", "area": "Hall", "kind": "check-in", "servers": desks, "service_s": 60}
    )
    terminal["stages"].insert(0, {"id": "check-in"})
    terminal["passenger_types"][0]["stages"].insert(0, "check-in")
    return terminal


def capacity_of(folder, terminal, flights, scenario=None, **options):
    study = study_of(folder, terminal, flights, **{"changed": scenario} if scenario else {})
    answer = ts.capacity(study, scenario=scenario and "changed", **{"replications": 3} | options)
    return answer, answer.limits.set_index("facility").join(answer.until_full.set_index("facility").factor)


def test_four_lanes_at_25_s_declare_just_under_576_an_hour(tmp_path):
    answer, table = capacity_of(tmp_path, lanes(), steady(360), growth="10%")
    own = table.loc["Lanes"]
    assert 545 < own.limit_60_min < 580
    assert own.limit_15_min == pytest.approx(4 * (900 + 600) / 25, rel=0.03)
    assert own.peak_60_min == pytest.approx(360, rel=0.03)
    assert own.headroom == own.limit_60_min - own.peak_60_min
    assert table.is_bottleneck.to_dict() == {"Lanes": True, "Gate": False}
    # In three hours, a queue of ten minutes takes up 96 more: (3 * 576 + 96) / (3 * 360).
    assert own.factor == pytest.approx(1.69, abs=0.05)
    assert own.full_in_year == 6
    summary = report_of(answer).summary
    assert summary.answer.startswith(
        "At 10% growth a year, Checkpoint is full in 2032: the first bottleneck is Lanes, where the waits"
    )
    assert [figure.value for figure in summary.key_figures[:2]] == ["2032", f"{int(100 * own.factor) - 100}%"]
    assert summary.actions[0] == "Add lanes or speed up the service at Lanes before 2032."
    # 1.09 ** 6 is 1.68 and 1.11 ** 5 is 1.69, so which year is the first beyond depends on the factor.
    years = [next(2026 + n for n in range(20) if rate**n > own.factor) for rate in (1.09, 1.11)]
    assert f"in {years[0]} at 9% growth a year and in {years[1]} at 11%" in summary.would_change[0]


def test_the_steady_limit_of_one_desk_is_that_of_the_textbooks_queue():
    """For M/M/1, the share who wait over t is rho * exp(-(mu - lambda) t)."""
    late_share = 0.8 * 2.718281828 ** (-(60 - 48) / 6)
    assert queue_limits(1, 60, 1, 600, 1 - late_share).in_60_min == pytest.approx(48)


def test_the_year_is_the_first_in_which_a_run_of_the_grown_day_misses_the_target(tmp_path):
    _, table = capacity_of(tmp_path, behind_desks(20), steady(480), growth=0.05)
    year = table.full_in_year["Lanes"]
    for years, is_met in ((year - 1, True), (year, False)):
        study = study_of(tmp_path, behind_desks(20), steady(480), grown=[{"grow": f"{1.05**years - 1:.2%}"}])
        hourly = ts.run(study, scenario="grown", replications=10).hourly.query("facility == 'Lanes'")
        assert (hourly.within_target.min() >= 0.9) == is_met


def test_the_range_of_a_factor_holds_that_of_far_more_days(tmp_path):
    """One slow lane with few passengers jams by chance, so few days leave its factor in doubt."""
    terminal = lanes(servers=1, service_s=120, distribution="exponential")
    few, _ = capacity_of(tmp_path, terminal, steady(12), replications=16, growth="4%")
    many, _ = capacity_of(tmp_path, terminal, steady(12), replications=160, seed=1)
    (low, high), (narrow_low, narrow_high) = (own.facilities[0].factor_range for own in (few, many))
    assert low < many.facilities[0].factor < high
    assert narrow_high / narrow_low < high / low
    room = next(own for own in report_of(few).summary.key_figures if own.value.endswith("%"))
    today = 100 if "growth" in room.label else 0
    assert room.range == f"{int(100 * low) - today}% to {int(100 * high) - today}%".replace("-", "−")


def test_a_jam_does_not_hide_the_demand_behind_it(tmp_path):
    answer, table = capacity_of(tmp_path, behind_desks(3), steady(480))
    assert table.is_bottleneck.to_dict() == {"Desks": True, "Lanes": False, "Gate": False}
    assert table.headroom["Desks"] < -290
    assert table.peak_60_min["Lanes"] == pytest.approx(480, rel=0.04)
    assert table.factor["Lanes"] == pytest.approx((3 * 576 + 96) / (3 * 480), abs=0.05)
    assert findings(answer)[0].startswith("Checkpoint is full already, and can take only 4")


def test_facilities_that_passengers_choose_between_fill_together(tmp_path):
    terminal = lanes(id="One", servers=1)
    terminal["facilities"].append(terminal["facilities"][0] | {"id": "Others", "servers": 3})
    answer, table = capacity_of(tmp_path, terminal, steady(360))
    shared = table.loc[["One", "Others"]]
    assert shared.is_bottleneck.all()
    assert shared.factor.tolist() == pytest.approx([1.66, 1.66], abs=0.08)
    assert shared.limit_60_min.tolist() == pytest.approx([144, 432], rel=0.08)
    assert "so they fill together" in report_of(answer).summary.findings[0]


def test_bottlenecks_that_tie_are_each_named_with_their_own_cause(tmp_path):
    terminal = behind_desks(20)
    at_desks = terminal["passenger_types"][0] | {"share": 0.5}
    terminal["passenger_types"] = [at_desks, at_desks | {"id": "online", "stages": ["security", "boarding"]}]
    answer, table = capacity_of(tmp_path, terminal, steady(360, 1), [{"close": "Desks"}, {"close": "Lanes"}])
    assert table.is_bottleneck.to_dict() == {"Lanes": True, "Desks": True, "Gate": False}
    summary = report_of(answer).summary
    assert summary.answer.endswith("the first bottlenecks are Lanes and Desks.")
    assert summary.actions == ("Open Lanes now.", "Open Desks now.")
    assert summary.findings[0] == (
        "Passengers who need Lanes find it closed. Passengers who need Desks find it closed."
    )


def test_lanes_that_slow_desks_shield_are_full_once_the_desks_are_enlarged(tmp_path):
    """The desks may keep people for an hour and pass on 480 an hour, which the lanes can take."""
    terminal = behind_desks(8) | {"standards": {"check-in": {"target_min": 60}}}
    answer, table = capacity_of(tmp_path, terminal, steady(480, 1), growth="6%")
    assert table.factor["Lanes"] == table.factor["Desks"] > 1
    assert table.is_bottleneck.to_dict() == {"Desks": True, "Lanes": False, "Gate": False}
    assert "holds passengers back from Lanes" in report_of(answer).summary.findings[-1]


def test_a_facility_that_fails_its_few_passengers_is_full(tmp_path):
    """One passenger comes in each of three hours, and finds the lanes closed."""
    flights = "flight,std,seats\n" + "".join(f"XA {n},2026-03-14 {n}:30,1\n" for n in (10, 14, 18))
    _, table = capacity_of(tmp_path, lanes(), flights, [{"close": "Lanes"}])
    assert table.is_bottleneck["Lanes"] and table.factor["Lanes"] < 1


def test_the_tail_of_a_queue_in_a_quiet_hour_does_not_make_it_full(tmp_path):
    """200 come at 06:25 and take 30 s each. Ten are left at 08:00, and about 13 wait over 92.5 minutes."""
    terminal = lanes(servers=1, service_s=30, distribution="fixed")
    terminal["demand"]["show_up"] = {"percent_by_min": {239: 0, 240: 100}}
    terminal["standards"] = {"security": {"target_min": 92.5, "target_share": 0.85}}
    _, table = capacity_of(tmp_path, terminal, "flight,std,seats\nXA 1,2026-03-14 10:25,200\n")
    assert table.factor["Lanes"] > 1


def test_a_gate_room_is_full_by_its_floor(tmp_path):
    """360 m² hold 300 people, and all of the one flight's 200 are there at once."""
    terminal = lanes(servers=40)
    terminal["areas"][2]["floor_m2"] = 360
    answer, table = capacity_of(tmp_path, terminal, "flight,std,seats\nXA 1,2026-03-14 09:00,200\n")
    assert table.factor["Gate"] == pytest.approx(1.5, abs=0.03)
    assert table.limit_60_min["Gate"] == pytest.approx(300, abs=6)
    summary = report_of(answer).summary
    assert "is Gate, where the floor space runs out at" in summary.answer
    assert summary.actions[0].startswith("Find more floor space at Gate before traffic has grown by")
    assert "less than 1.2 m²" in summary.findings[0]


def test_a_gate_is_full_when_boarding_outlasts_its_25_minutes(tmp_path):
    """At 10 s each, 151 start in time. They are nine in ten of 168."""
    terminal = lanes(servers=40)
    terminal["facilities"][1] |= {"servers": 1, "service_s": 10, "distribution": "fixed"}
    _, table = capacity_of(tmp_path, terminal, "flight,std,seats\nXA 1,2026-03-14 08:40,100\n")
    assert table.factor["Gate"] == pytest.approx(1.68, abs=0.05)


def test_belts_take_as_many_flights_as_they_can_deliver(tmp_path):
    hall = arrivals_hall({"kind": "reclaim", "servers": 2, "first_bag_min": 5, "last_bag_min": 25})
    hall["facilities"][1] |= {"servers": 5}
    hall["areas"][1]["floor_m2"] = 1500
    _, table = capacity_of(tmp_path, hall, arrivals([480, 540, 600], 100))
    assert table.limit_60_min["Hall"] == 2 * 3 * 100


def test_all_lanes_count_whatever_the_hours_but_a_scenarios_closure_holds(tmp_path):
    rostered = lanes(open=[{"from": "05:00", "to": "07:00", "servers": 1}])
    assert capacity_of(tmp_path, rostered, steady(360))[1].limit_60_min["Lanes"] > 545
    answer, table = capacity_of(tmp_path, rostered, steady(360), [{"close": "Lanes"}])
    assert table.loc["Lanes", ["limit_60_min", "factor", "is_bottleneck"]].tolist() == [0, 0, True]
    assert table.peak_60_min["Gate"] == pytest.approx(360, rel=0.04)
    assert findings(answer)[0].endswith("the first bottleneck is Lanes, which passengers find closed.")
    assert [own.value for own in report_of(answer).summary.key_figures[:2]] == ["Under 10%", "0"]
    ts.save(answer, tmp_path / "shut")


def test_an_empty_terminal_is_not_full(tmp_path):
    answer, table = capacity_of(tmp_path, lanes(), steady(360), [{"grow": "-100%"}], growth="3%")
    assert not table.is_bottleneck.any()
    assert table.limit_60_min["Lanes"] == 567
    assert findings(answer)[0].startswith("No passenger comes")
    assert report_of(answer).summary.actions == ("Nothing needs to be enlarged.",)
    assert report_of(answer).picture() is None
    ts.save(answer, tmp_path / "empty")


def test_the_design_day_is_the_second_busiest_of_an_average_week_in_the_peak_month(tmp_path):
    days = [date(2026, 6, 1) + timedelta(number) for number in range(90)]
    by_weekday = [100, 100, 100, 100, 150, 100, 140]
    seats = {day: by_weekday[day.weekday()] + 50 * (day.month == 7) + day.day // 7 for day in days}
    seats[date(2026, 6, 10)] = 400
    rows = (f"A,{day} 09:00,{n}\nB,{day} 12:40,{n}\nC,{day} 13:20,9\n" for day, n in seats.items())
    study = study_of(tmp_path, lanes(), "flight,std,seats\n" + "".join(rows))
    design = design_day_of(study, preferences_for(study, None, None))
    assert design.day == date(2026, 7, 12)
    assert (design.hour_start_s % 86_400 / 60, design.hour_passengers) == (12 * 60 + 40, 191 + 9)


def test_six_lanes_have_half_as_much_room_again_as_four(tmp_path):
    studies = [study_of(tmp_path, lanes(servers=servers), steady(360)) for servers in (4, 6)]
    four, six = (growth_until_full(own, preferences_for(own, None, None))["Lanes"] for own in studies)
    assert six / four == pytest.approx(1.5, abs=0.04)


def test_the_command_writes_its_table(command, tmp_path):
    write_study(tmp_path / "s", lanes(), steady(480))
    assert command("capacity s --growth 3% --years 12 --replications 2 --out out")[0] == 0
    table = pd.read_csv(tmp_path / "out/capacity.csv")
    assert (
        ",".join(table)
        == "facility,limit_15_min,limit_60_min,peak_60_min,headroom,is_bottleneck,full_in_year"
    )
    assert table.full_in_year.isna().tolist() == [False, True]


def test_growth_beyond_what_a_run_holds_is_refused_before_any_day_is_simulated(tmp_path, monkeypatch):
    """It has 360,000 passengers, and 1.1 ** 24 is 9.8."""
    monkeypatch.setattr("terminal_sim.engine.simulator.Simulator.start", None)
    with pytest.raises(ts.InputError, match=r"At 9\.8 times .* 3,000,000 passengers\. Use fewer `years`"):
        capacity_of(tmp_path, lanes(), steady(24_000, hours=15), growth="10%", years=24)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"growth": "3"}, "below 100%"),
        ({"growth": "much"}, "Write it like"),
        ({"years": 10}, "needs a rate of growth"),
        ({"growth": "10%", "years": 50}, "24 or fewer"),
    ],
)
def test_what_cannot_be_meant_is_refused(shuangliu, options, message):
    with pytest.raises(ts.InputError, match=message):
        ts.capacity(shuangliu, **options)
