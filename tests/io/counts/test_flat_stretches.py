"""Dead and stuck devices are masked, and zeros that are true are kept."""

import numpy as np
import pytest
from builders import small, study_of, write_study

import terminal_sim as ts

DAYS = range(14, 19)
ODD_DAY = 16
HOURS = range(5, 21)
MORNING = range(7, 12)
FLIGHTS = "flight,std,seats\n" + "".join(
    f"X,2026-03-{day} {hour:02}:00,100\n" for day in DAYS for hour in range(7, 23)
)
SPAN = "from 2026-03-16 07:00 to 2026-03-16 12:00"


def usual(day, hour):
    """Returns 40 to 46, and never the same in two hours running."""
    return 40 + (3 * hour + day) % 7


def odd_morning(value):
    """Returns a device that counts as usual, but on one morning gives `value` of what is usual."""
    return lambda day, hour: (
        value(usual(day, hour)) if day == ODD_DAY and hour in MORNING else usual(day, hour)
    )


SILENT = odd_morning(lambda people: 0)
DOUBLED = odd_morning(lambda people: 2 * people)
STUCK = odd_morning(lambda people: 43.5)


@pytest.fixture
def read(tmp_path):
    """Reads hourly values by device. North has the sensors N-1 and N-2."""

    def read(devices, column="throughput", terminal=None, missing=None, **options):
        terminal = terminal or small()
        terminal["areas"][3]["sensors"] = ["N-1", "N-2"]
        study = ts.load_study(write_study(tmp_path, terminal, FLIGHTS), **options)
        rows = [
            f"2026-03-{day} {hour:02}:00,{name},{value(day, hour)}"
            for name, value in devices.items()
            for day in DAYS
            for hour in HOURS
        ]
        (tmp_path / "counts.csv").write_text("\n".join([f"time,area,{column}", *rows]))
        return ts.read_observed(tmp_path / "counts.csv", study, missing=missing)[0]

    return read


def gaps(counts, area="North"):
    """Returns the days and hours that the file has, and the counts lack."""
    pairs = zip(counts.bins.starts, counts.values[counts.areas.index(area)], strict=True)
    return [(start.day, start.hour) for start, value in pairs if np.isnan(value) and start.hour in HOURS]


THE_MORNING = [(ODD_DAY, hour) for hour in MORNING]


@pytest.mark.parametrize("column", ["throughput", "occupancy"])
@pytest.mark.parametrize(
    ("device", "said"), [(SILENT, "dead. It stays at 0"), (STUCK, "stuck. It stays at 43.5")]
)
def test_one_faulty_device_of_two_leaves_its_area_without_a_sum(read, column, device, said):
    counts = read({"N-1": usual, "N-2": device}, column)
    assert gaps(counts) == THE_MORNING
    assert f"counts.csv: the device N-2 of North seems {said} {SPAN}" in counts.notices[0]


@pytest.mark.parametrize("device", [SILENT, STUCK])
def test_the_other_devices_wait_stands(read, device):
    counts = read({"N-1": lambda day, hour: usual(day, hour) - 30, "N-2": device}, "wait_min")
    at_nine = [start.day == ODD_DAY and start.hour == 9 for start in counts.bins.starts]
    assert counts.values[0, at_nine].tolist() == [usual(ODD_DAY, 9) - 30]


def test_a_dead_device_is_not_taken_as_closed(read):
    counts = read({"N-1": usual, "N-2": SILENT}, missing="closed")
    assert gaps(counts) == THE_MORNING
    assert not counts.closed[0, np.isin(counts.bins.hours, HOURS)].any()


@pytest.mark.parametrize("devices", [{"N-1": DOUBLED, "N-2": SILENT}, {"North": SILENT, "South": DOUBLED}])
def test_zeros_are_true_if_the_people_passed_elsewhere(read, devices):
    counts = read(devices)
    assert gaps(counts) == []
    assert f"stays at 0 {SPAN}" in counts.notices[0]


def test_those_zeros_are_a_closure_if_missing_means_closed(read):
    counts = read({"North": SILENT, "South": DOUBLED}, missing="closed")
    assert counts.closed[0, np.isin(counts.bins.hours, HOURS)].sum() == len(MORNING)


def test_zeros_are_true_if_the_people_were_held_up(read):
    def held_up(day, hour):
        return SILENT(day, hour) + (100 if day == ODD_DAY and hour in (12, 13) else 0)

    assert gaps(read({"North": held_up})) == []


@pytest.mark.parametrize(("behind", "expected"), [(usual, THE_MORNING), (odd_morning(lambda n: n % 3), [])])
def test_zeros_are_true_if_the_people_are_missing_further_on_too(read, behind, expected):
    assert gaps(read({"North": SILENT, "Gate": behind})) == expected


def test_a_dead_device_is_found_on_a_busy_day(read):
    """With 60% more people, the working device alone counts nearly as many as both do on other days."""

    def busy(device):
        return lambda day, hour: device(day, hour) * (1.6 if day == ODD_DAY else 1)

    assert gaps(read({"N-1": busy(usual), "N-2": busy(SILENT)})) == THE_MORNING


@pytest.mark.parametrize("column", ["throughput", "occupancy", "wait_min"])
def test_the_zeros_of_a_facility_that_the_plan_shuts_are_true(read, tmp_path, column):
    (tmp_path / "plan.csv").write_text(
        "facility,start,end,servers\nNorth,2026-03-16 07:00,2026-03-16 12:00,0"
    )
    counts = read({"North": SILENT}, column, openings=tmp_path / "plan.csv")
    assert (gaps(counts), counts.notices) == ([], ())


def test_a_display_that_shows_only_a_few_waits_is_not_stuck(read):
    def shown(day, hour):
        return 15 if day == ODD_DAY and hour in MORNING else 5 if hour < 15 else 10

    assert gaps(read({"North": shown}, "wait_min")) == []


def test_a_lane_with_a_fixed_service_time_and_a_queue_is_not_stuck(read):
    terminal = small()
    terminal["facilities"][1] |= {"service_s": 30, "distribution": "fixed"}
    assert gaps(read({"North": odd_morning(lambda people: 120)}, terminal=terminal)) == []


def test_the_days_before_the_period_show_what_is_usual(read):
    counts = read({"North": SILENT}, first_day="2026-03-16", last_day="2026-03-16")
    assert gaps(counts) == THE_MORNING


def test_a_period_with_nothing_but_faults_is_refused(read):
    with pytest.raises(ts.InputError, match=r"Every value of counts\.csv in the period is faulty"):
        read({"North": lambda day, hour: usual(day, hour) * (day != 18)}, first_day="2026-03-18")


def test_a_dead_door_leaves_no_occupancy_on_its_day(tmp_path):
    rows = [
        f"2026-03-{day} {hour:02}:00,Hall,{door},{people(day, hour)},{people(day, hour)}"
        for door, people in (("East", usual), ("West", SILENT))
        for day in DAYS
        for hour in HOURS
    ]
    study = study_of(tmp_path, small(), FLIGHTS)
    (tmp_path / "counts.csv").write_text("\n".join(["time,area,door,in,out", *rows]))
    observed = {counts.measure: counts for counts in ts.read_observed(tmp_path / "counts.csv", study)}
    assert gaps(observed["throughput"], "Hall") == THE_MORNING
    assert gaps(observed["occupancy"], "Hall") == [(ODD_DAY, hour) for hour in HOURS]


THREE_DAYS = "flight,std,seats\n" + "".join(
    f"ZZ {hour},2027-02-0{day} {hour}:00,180\n" for day in (1, 2, 3) for hour in (10, 12, 14)
)


def test_a_wait_that_sticks_for_a_day_becomes_a_gap(tmp_path):
    days = {1: [2, 4, 6, 3, 5, 2, 4], 2: [3, 5, 2, 4, 6, 3, 5], 3: [45] * 7}
    rows = [
        f"2027-02-0{day} {hour:02}:00,North,{wait}" for day in days for hour, wait in enumerate(days[day], 7)
    ]
    study = study_of(tmp_path, small(), THREE_DAYS)
    (tmp_path / "waits.csv").write_text("\n".join(["time,area,wait_min", *rows]))
    counts = ts.read_counts(tmp_path / "waits.csv", study)
    assert counts.to_frame().wait_min.tolist() == days[1] + days[2]
    assert "North seems stuck. It stays at 45 from 2027-02-03 07:00 to 2027-02-03 14:00" in counts.notices[0]


def test_a_pier_that_is_empty_on_its_only_day_while_flights_board_is_noted(tmp_path):
    rows = [
        f"2027-02-01 {hour:02}:00,{area}" for hour in range(7, 14) for area in ("Pier,0", f"Hall,{20 + hour}")
    ]
    study = study_of(tmp_path, small(), THREE_DAYS)
    (tmp_path / "counts.csv").write_text("\n".join(["time,area,occupancy", *rows]))
    counts = ts.read_counts(tmp_path / "counts.csv", study)
    [notice] = counts.notices
    assert len(counts.to_frame()) == 14
    assert "Pier stays at 0 from 2027-02-01 07:00 to 2027-02-01 14:00, while passengers are due" in notice


@pytest.mark.parametrize(("third_gate", "keeps_all"), [("Gate", True), ("GateB", False)])
def test_a_gate_without_a_flight_is_idle_and_one_with_a_flight_is_dead(tmp_path, third_gate, keeps_all):
    terminal = small()
    terminal["areas"].append({"id": "GateB", "floor_m2": 900, "x_m": 40, "y_m": 80})
    terminal["links"].append({"from": "Pier", "to": "GateB", "length_m": 30})
    terminal["facilities"].append({"area": "GateB", "kind": "gate", "servers": 4})
    gates = enumerate(["GateB", "GateB", third_gate], 1)
    flights = "flight,std,seats,gate\n" + "".join(
        f"ZZ 1,2027-02-0{day} 10:00,180,{gate}\n" for day, gate in gates
    )
    boarded = {(1, 9): 149, (2, 9): 150}
    rows = [
        f"2027-02-0{day} {hour:02}:00,GateB,{boarded.get((day, hour), 0)}"
        for day in (1, 2, 3)
        for hour in range(7, 11)
    ]
    study = study_of(tmp_path, terminal, flights)
    (tmp_path / "counts.csv").write_text("\n".join(["time,area,throughput", *rows]))
    people = ts.read_counts(tmp_path / "counts.csv", study).to_frame().throughput
    assert (people.sum(), len(people) == 12) == (299, keeps_all)


@pytest.mark.parametrize(
    ("name", "scenario", "rewards"),
    [("shuangliu", "q15-q16-closed", "paper"), ("shuangliu", "q11-closed", None), ("regional", "fog", None)],
)
def test_the_simulators_own_counts_lose_nothing(tmp_path, name, scenario, rewards):
    study = ts.load_study(name)
    run = ts.run(study, scenario=scenario, rewards=rewards)
    for table in (run.occupancy, run.throughput, run.wait):
        table.to_csv(tmp_path / "counts.csv", index=False)
        assert not np.isnan(ts.read_counts(tmp_path / "counts.csv", study).values).any()
