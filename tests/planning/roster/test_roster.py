"""`plan --shifts`, judged by the files that it writes."""

import json

import numpy as np
import pandas as pd
import pytest
from builders import checkpoint, study_of, write_study

import terminal_sim as ts
from terminal_sim.report.findings import findings

SHIFTS = "length_h,break_min,cost_per_h\n8,30,20\n4,0,24\n"
FLIGHTS = (
    "flight,std,seats\nXA 1,2026-03-14 08:00,300\nXA 2,2026-03-14 11:00,200\nXA 3,2026-03-14 14:00,300\n"
)
TIMES = ["start", "end", "break_start", "break_end"]


@pytest.fixture
def shifts(tmp_path):
    (tmp_path / "shifts.csv").write_text(SHIFTS)
    return tmp_path / "shifts.csv"


def read(path):
    table = pd.read_csv(path)
    return table.assign(**{name: pd.to_datetime(table[name], utc=True) for name in TIMES if name in table})


def spare_staff(out, staff, present=1):
    """Returns those at work beyond the staff of the open lanes, every five minutes."""
    roster, openings = read(out / "roster.csv"), read(out / "openings.csv")
    spare = []
    for now in pd.date_range(openings.start.min(), openings.end.max(), freq="5min", inclusive="left"):
        on_break = (roster.break_start <= now) & (now < roster.break_end)
        at_work = roster.people[(roster.start <= now) & (now < roster.end) & ~on_break].sum()
        lanes = openings.servers[(openings.start <= now) & (now < openings.end)].sum()
        spare.append(present * at_work - staff * lanes)
    return np.array(spare)


def test_the_written_roster_covers_the_written_plan_and_costs_what_it_says(command, tmp_path, shifts):
    terminal = checkpoint(servers=4, service_s=25, staff=3, open=[{"from": "03:00", "to": "15:00"}])
    del terminal["demand"]  # so that passengers come over some hours
    study = write_study(tmp_path / "study", terminal, FLIGHTS)
    status, output, _ = command(f"plan {study} --shifts {shifts} --absence 10% --replications 20 --out out")
    out = tmp_path / "out"
    roster = read(out / "roster.csv")
    assert status == 0
    assert list(roster) == ["kind", *TIMES, "people", "cost"]
    assert set(roster.kind) == {"security"}
    assert spare_staff(out, staff=3, present=0.9).min() >= -1e-9

    is_long = roster.end - roster.start == pd.Timedelta(hours=8)
    assert (roster.cost == roster.people * np.where(is_long, 150, 96)).all()
    assert (roster.break_start.notna() == is_long).all()
    long = roster[is_long]
    assert (long.break_end - long.break_start == pd.Timedelta(minutes=30)).all()
    assert min((long.break_start - long.start).min(), (long.end - long.break_end).min()) >= pd.Timedelta("2h")

    summary = json.loads((out / "summary.json").read_text())
    assert summary["roster"]["cost"] == roster.cost.sum() <= 1.02 * summary["roster"]["bound"]
    assert output.startswith(f"The roster costs {roster.cost.sum():,.0f}, for {roster.people.sum()} shifts")
    beside = pd.read_csv(out / "beside_today.csv", index_col="case")
    assert beside.server_hours["today"] == 48 > beside.server_hours["roster"] >= beside.server_hours["plan"]
    assert beside.runs_on_target["roster"] >= 0.9


def test_todays_plan_is_compared_with_and_is_no_limit(tmp_path, shifts):
    """Today one lane is open for eight hours, which two short shifts staff for 192."""
    study = study_of(tmp_path / "study", checkpoint(servers=4, service_s=60), FLIGHTS)
    today = tmp_path / "today.csv"
    today.write_text(
        "facility,start,end,servers\nLanes,00:00,06:00,0\nLanes,06:00,14:00,1\nLanes,14:00,24:00,0\n"
    )
    result = ts.plan(study, shifts=shifts, today=today, replications=10)
    outcomes = result.comparison.outcomes.set_index("case")
    assert result.servers.max().max() > 1
    assert (outcomes.server_hours["today"], outcomes.runs_on_target["today"]) == (8, 0)
    assert result.comparison.roster_today.cost == 192
    assert f"cost 192, so the new roster costs {result.roster.cost - 192:,.0f} more" in " ".join(
        findings(result)
    )

    limited = ts.load_study(tmp_path / "study", openings=today)
    result = ts.plan(limited, shifts=shifts, keep_hours=True, replications=10)
    said = findings(result)
    assert result.servers.max().max() == 1
    assert said[0].startswith("This plan MISSES")
    assert "holds the target on 0 of 10 simulated days. That is too few" in " ".join(said)


def test_a_roster_runs_through_midnight_and_a_change_of_the_clocks(tmp_path, shifts):
    terminal = checkpoint(servers=3, service_s=25) | {"timezone": "Europe/Brussels"}
    times = ("28 22:30", "29 01:00", "29 04:00", "29 06:00")
    flights = "\n".join(["flight,std,seats", *(f"XA {n},2026-03-{at},200" for n, at in enumerate(times))])
    result = ts.plan(study_of(tmp_path / "study", terminal, flights), shifts=shifts, replications=10)
    out = ts.save(result, tmp_path / "out")
    roster = read(out / "roster.csv")
    midnight = pd.Timestamp("2026-03-29 00:00+01:00")
    assert ((roster.start < midnight) & (roster.end > midnight)).any()
    assert set((roster.end - roster.start) / pd.Timedelta("1h")) <= {4, 8}
    assert spare_staff(out, staff=1).min() >= 0


def test_lanes_that_take_no_staff_need_no_shifts(tmp_path, shifts):
    result = ts.plan(study_of(tmp_path / "study", checkpoint(staff=0)), shifts=shifts, replications=10)
    assert pd.read_csv(ts.save(result, tmp_path / "out") / "roster.csv").empty
    assert "The plan needs no staff, so its roster has no shifts." in findings(result)


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ("8,300,20", "", "over a third of a shift of 8 hours"),
        ("8,0.5,20", "", "Give it in minutes"),
        ("480,30,20", "", "length_h"),
        ("8,30,", "", "the shift has no cost"),
        ("8,30,20", "--absence 80%", "--absence must be between"),
    ],
)
def test_bad_shifts_are_refused(command, shifts, rows, options, message):
    shifts.write_text(f"length_h,break_min,cost_per_h\n{rows}\n")
    status, _, errors = command(f"plan regional --shifts {shifts} --out plan {options}")
    assert (status, message in errors) == (2, True)
