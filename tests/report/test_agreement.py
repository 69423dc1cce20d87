"""On generated terminals, also jammed, shut or empty, tables and sentences agree and plans hold."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from builders import small, study_of, write_study
from junction import ARRIVALS, FLIGHTS, border, junction

import terminal_sim as ts
from terminal_sim.report import arrivals_tables, connections
from terminal_sim.report.findings import findings, report_of
from terminal_sim.report.words import about

STATES = ("ordinary", "jammed", "shut for a while", "shut", "empty")
DAY = {"first_day": "2026-03-14", "last_day": "2026-03-14"}
TROUBLES_OF_ARRIVALS = {
    "late": [{"delay": "XA 10", "minutes": 55}, {"change_facility": "E-gates", "rejects": 0.4}],
    "jammed": [{"service": ["immigration", "reclaim"], "factor": 10}, {"bags_later_min": 20}],
    "shut": [{"close": ["Booths", "South belt"]}],
    "no way out": [{"close": "exit"}],
    "empty": [{"grow": "-100%"}],
}
NUMBER = r"([\d,]+(?:\.\d+)?)"


def generated(folder, state, seed):
    """Returns a study with the scenario `trouble`. A fast track, short hours and night flights are common."""
    rng, terminal = np.random.default_rng([STATES.index(state), seed]), small()
    desks, north, south = terminal["facilities"][:3]
    desks["servers"] = int(rng.integers(6, 16))
    for lanes in (north, south):
        lanes |= {"servers": int(rng.integers(1, 5)), "service_s": int(rng.integers(12, 35))}
    journey = terminal["passenger_types"][0]
    terminal["passenger_types"] = [
        journey | {"id": "desk", "share": 0.6},
        journey | {"id": "online", "share": 0.4, "stages": journey["stages"][1:]},
    ]
    if rng.random() < 0.5:
        south["only_for"] = ["online"]
        terminal["passenger_types"][0]["service_factor"] = {"security": 1.5}
    if rng.random() < 0.3:
        north["open"] = [{"from": f"{rng.integers(4, 8)}:30", "to": "22:00"}]
    terminal["standards"] = {"security": {"target_min": int(rng.choice([5, 10, 20]))}}

    first_min = rng.choice([30, 7 * 60, 22 * 60])
    times = pd.Timestamp(DAY["first_day"]) + pd.to_timedelta(first_min + rng.integers(240, size=4), "min")
    rows = [f"XA {number},{time},{rng.integers(20, 160)}" for number, time in enumerate(times)]
    rows.append(f"XA 9,{DAY['first_day']} 12:00,{rng.integers(1, 40)}")
    start = times[0] - pd.Timedelta(minutes=int(rng.integers(60, 150)))
    window = {
        "from": f"{start:%H:%M}",
        "to": f"{start + pd.Timedelta(minutes=int(rng.integers(20, 150))):%H:%M}",
    }
    place = str(rng.choice(["Desks", "North", "security"]))
    trouble = {
        "ordinary": {"service": place, "factor": 1.2},
        "jammed": {"service": place, "factor": 10},
        "shut for a while": {"close": place, **window},
        "shut": {"close": place},
        "empty": {"close": place, **window},
    }[state]
    if state == "empty":  # their passengers come and go before the day begins, or there are none
        rows = [f"XA 1,{DAY['first_day']} 00:05,{rng.choice([1, 100])}"]
    write_study(folder, terminal, "\n".join(["flight,std,seats", *rows]), trouble=[trouble])
    return ts.load_study(folder, **DAY)


def numbers_in(pattern, text):
    """Returns the numbers that stand at each N of the pattern, or None if the text lacks it."""
    found = re.search(pattern.replace("N", NUMBER), text)
    return found and [float(number.replace(",", "")) for number in found.groups()]


def as_written(*values):
    """Matches figures that have one decimal below ten, and from there two digits."""
    return [pytest.approx(value, abs=0.051 if value < 9.95 else max(0.51, 0.05 * value)) for value in values]


def weighted(table, column, weights="passengers"):
    return (table[column] * table[weights]).sum() / table[weights].sum() if table[weights].sum() else np.nan


def assert_stage_is_told(said, stage, facilities, p95_min):
    """A stage is unused, or without a wait, or has the figures of its facilities."""
    pattern = (
        f"At {stage} the mean wait(?: for bags)? is N minutes?, 95% wait under N, and (?:over |under )?N%"
    )
    figures = numbers_in(pattern, said)
    assert (f"The {stage} stage was unused" in said) == (facilities.passengers.sum() == 0)
    if figures:
        assert figures[:2] == as_written(weighted(facilities, "mean_wait_min"), p95_min)
        assert figures[2] == pytest.approx(100 * weighted(facilities, "within_target"), abs=1)
    elif facilities.passengers.sum():
        assert re.search(f"Hardly anyone waits at [^.]*{stage}", said)
        assert max(weighted(facilities, "mean_wait_min"), p95_min) < 0.05


@pytest.fixture(scope="module", params=[(state, seed) for state in STATES for seed in range(6)], ids=str)
def whatif(request, tmp_path_factory):
    study = generated(tmp_path_factory.mktemp("generated"), *request.param)
    return ts.whatif(study, "trouble", replications=1 + 3 * (request.param[1] % 2), vary_capacity=False)


def test_the_tables_of_a_run_agree(whatif):
    for run in whatif.runs.values():
        totals, facilities, by_facility = (
            run.totals,
            run.facilities.set_index("facility"),
            run.hourly.groupby("facility"),
        )
        assert totals["passengers"] == pytest.approx(totals["boarded"] + totals["missed"] + totals["inside"])
        assert run.missed.passengers.sum() == pytest.approx(totals["missed"])
        for column, how in {"passengers": "sum", "server_hours": "sum", "mean_queue": "mean"}.items():
            assert by_facility[column].agg(how).to_dict() == pytest.approx(facilities[column].to_dict())
        assert (facilities.runs_on_target <= by_facility.runs_on_target.min()[facilities.index]).all()
        assert totals["runs_on_target"] <= facilities.runs_on_target[["Desks", "North", "South"]].min()
        for stage in ("check-in", "security"):
            own = facilities[facilities.kind == stage]
            expected = {
                "passengers": own.passengers.sum(),
                "never_served": own.never_served.sum(),
                "server_hours": own.server_hours.sum(),
                "wait_min": weighted(own, "mean_wait_min"),
                "within_target": weighted(own, "within_target"),
            }
            assert {name: totals[f"{stage}_{name}"] for name in expected} == pytest.approx(
                expected, nan_ok=True
            )
        levels = run.level_of_service.merge(
            run.hourly.query("facility != 'Cafe'"), left_on=["time", "area"], right_on=["time", "facility"]
        )
        assert levels.p95_wait_min_x.to_numpy() == pytest.approx(
            levels.p95_wait_min_y.to_numpy(), nan_ok=True
        )
        assert not (run.hourly.mean_wait_min > run.hourly.max_wait_min + 1e-9).any()
        assert (levels.people >= levels.mean_queue - 1e-6).all()


def test_an_hour_in_which_a_queue_stands_unserved_is_never_on_target(whatif):
    """The queue is found from the visits, as anyone who stands in it from before the hour until after it."""
    run = whatif.runs["trouble"]
    visits = run.visits().dropna(subset="joined_s")
    end_s = visits.started_s.fillna(visits.left_s).fillna(np.inf)
    misses = run.replications[0].misses_target
    for row, facility in enumerate(run.facilities.facility):
        own = visits.facility == facility
        for hour in range(24):
            stands = own & (visits.joined_s <= 3600 * hour) & (end_s >= 3600 * (hour + 1))
            assert misses[row, hour] or not stands.any()
    hours = run.hourly.merge(run.level_of_service, left_on=["time", "facility"], right_on=["time", "area"])
    unserved = hours.query("server_hours == 0 and mean_queue >= 1")
    assert (unserved.runs_on_target < 1).all()
    assert unserved.level.isin(["sub-optimum", "under-provided"]).all()


def test_the_sentences_of_a_run_have_the_figures_of_its_tables(whatif, tmp_path):
    run = whatif.runs["trouble"]
    said, out = " ".join(findings(run)), ts.save(run, tmp_path)
    facilities, summary = (
        pd.read_csv(out / "facilities.csv"),
        json.loads((out / "summary.json").read_text(), parse_constant=pytest.fail),
    )
    fates = numbers_in("Of N passengers, N boarded, N missed their flight and N were", said)
    assert fates == pytest.approx(
        [summary[name] for name in ("passengers", "boarded", "missed", "inside")], abs=0.5
    )
    for stage in ("check-in", "security"):
        own = facilities[facilities.kind == stage]
        assert_stage_is_told(said, stage, own, summary[f"{stage}_p95_wait_min"])
    never_served = sum(map(int, re.findall(r"(\d+) w\w+ never served", said)))
    assert never_served == pytest.approx(facilities.never_served[:4].sum(), abs=1.5)


def test_the_sentences_of_a_whatif_have_the_figures_and_times_of_its_tables(whatif):
    said = " ".join(findings(whatif))
    before, after = whatif.runs.values()
    for stage in ("check-in", "security"):
        waits = [run.totals[f"{stage}_wait_min"] for run in (before, after)]
        figures = numbers_in(f"the mean {stage} wait goes from N to N minute", said)
        assert figures == (as_written(*waits) if abs(waits[1] - waits[0]) >= 0.5 else None)
    missed = [run.totals["missed"] for run in (before, after)]
    said = re.sub("[Nn]obody misses", "0 passengers miss", said).replace("instead of none", "instead of 0")
    figures = numbers_in("N passengers? miss(?:es)? their flight instead of N", said)
    figures = figures[::-1] if figures else numbers_in("who miss their flight goes from N to N", said)
    if figures:
        assert figures == pytest.approx(missed, abs=0.5, rel=0.05)
    else:
        assert missed[1] == pytest.approx(missed[0], abs=1, rel=0.1)

    waits = after.wait.assign(
        rise=after.wait.wait_min - before.wait.wait_min, served=after.throughput.throughput
    )
    waits = waits.set_index(waits.time.dt.strftime("%H:%M"))
    if "no queue grows" in said:
        assert waits.query("area not in ('Hall', 'Pier')").rise.max() < 1
    if peak := re.search(
        r"The wait at (\w+) reaches ([\d.]+) minutes? at (\d\d:\d\d).*?\. (It is .*?)(?: The |$)", said
    ):
        own = waits[waits.area == peak[1]]
        assert [float(peak[2])] == as_written(own.wait_min[peak[3]])
        if recovery := re.search(r"back to normal by (\d\d:\d\d)", peak[4]):
            later = own[recovery[1] :]
            assert recovery[1] > peak[3] and later.served[:2].sum() > 0
            again = re.search(r"again at (\d\d:\d\d)", peak[4])
            assert later.index[later.rise >= 1].tolist()[:1] == ([again[1]] if again else [])


def test_the_answer_of_a_whatif_agrees_with_its_comparison(whatif):
    summary, figures = report_of(whatif).summary, whatif.figures("trouble")
    for area, peak, usual in re.findall(
        r"crowd at (\w+) peaks at about (\d+) .*? against (\d+)", summary.answer
    ):
        row = figures.loc[area, "peak_occupancy"]
        assert [int(peak), int(usual)] == pytest.approx([row.value, row.baseline], abs=0.5, rel=0.05)
    missed = figures.loc["(terminal)", "missed"]
    if missed.low >= 1:
        assert re.search("their flight instead of", summary.answer)
    if "changes noticeably" in summary.answer:
        assert figures.xs("wait_min", level="measure").difference.max() < 1
    assert 3 <= len(summary.key_figures) <= 4
    assert not re.search(r"\b(nan|inf)\b", " ".join(summary.lines()))


def test_the_answer_of_a_run_agrees_with_its_hourly_table(whatif):
    run = whatif.runs["trouble"]
    summary = report_of(run).summary
    hours = run.hourly.query("facility in ('Desks', 'North', 'South') and queued >= 5")
    hours = hours[20 * hours.queued >= hours.facility.map(run.hourly.groupby("facility").passengers.max())]
    off_target = hours[hours.within_target < 0.9 - 1e-9]
    assert ("Hardly anyone queues" in summary.answer) == hours.empty
    was_shut = run.hourly.groupby("facility").server_hours.shift() == 0
    first_hours = off_target[was_shut[off_target.index]]
    is_met = "Every waiting target is met" in summary.answer
    if is_met and len(off_target):  # which only those who came before opening time may excuse
        assert len(first_hours) == len(off_target)
        too_early = (first_hours.queued - first_hours.passengers).sum()
        assert f"except for {about(max(1, too_early))} passenger" in summary.answer
    else:
        assert is_met == (len(hours) > 0 and off_target.empty)
        assert "except for" not in summary.answer
    if len(off_target) and not is_met:
        [place] = (name for name in set(off_target.facility) if name in summary.answer.split(", and ")[0])
        own = off_target[off_target.facility == place]
        has_excuse = any("only opening earlier" in action and place in action for action in summary.actions)
        longest_min = (own[~was_shut[own.index]] if has_excuse else own).mean_wait_min.max()
        assert numbers_in("a mean wait of up to N", summary.answer) == as_written(longest_min)
        assert any(action.startswith("Open") and place in action for action in summary.actions)
    assert 3 <= len(summary.key_figures) <= 4
    assert not re.search(r"\b(nan|inf)\b", " ".join(summary.lines()))


@pytest.mark.parametrize("seed", [1, 2, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (0, 3, 4))])
@pytest.mark.parametrize("state", STATES)
def test_a_plan_keeps_its_word_on_fresh_days_and_loses_no_more_than_everything_open(tmp_path, state, seed):
    study = generated(tmp_path, state, seed)
    plan = ts.plan(
        study, scenario="trouble", keep_hours=seed % 3 == 1, replications=30, interval_min=60, seed=seed
    )
    plan.openings.to_csv(tmp_path / "plan.csv", index=False, date_format="%Y-%m-%d %H:%M")
    planned, usual = (
        ts.run(
            ts.load_study(tmp_path, openings=file, **DAY),
            scenario="trouble",
            replications=60,
            interval_min=60,
            seed=1234,
        ).totals
        for file in (tmp_path / "plan.csv", None)
    )
    said = " ".join(findings(plan))
    if plan.is_met:
        assert planned["runs_on_target"] >= 0.8  # a true 90% is below this once in 170 times
    else:
        assert usual["runs_on_target"] < 0.97
    assert planned["missed"] <= 1.05 * usual["missed"] + 1
    assert ("MISSES" in said) == ("warning" in plan.openings) == (not plan.is_met)
    assert findings(plan)[0].startswith("This plan MISSES") == (not plan.is_met)
    assert numbers_in("On average N passengers miss", said) == pytest.approx(
        [plan.run.totals["missed"]], abs=0.051, rel=0.05
    )
    if "meets the target for waiting" in said:
        assert numbers_in("with N [a-z]+s? open from", said) == [plan.servers.max(axis=None)]
    assert plan.chosen["runs_on_target"] == pytest.approx(plan.run.totals["runs_on_target"])
    hours = [planned[f"{stage}_server_hours"] for stage in ("check-in", "security")]
    assert numbers_in("It takes N desk-hours .*? It takes N lane-hours", said) == pytest.approx(
        hours, abs=0.006
    )


@pytest.mark.parametrize("state", STATES)
def test_a_forecasts_first_screen_agrees_with_its_tables(tmp_path, state):
    study = generated(tmp_path, state, 1)
    forecast = ts.forecast(study, scenario="trouble", now="2026-03-14 06:00", hours=4, replications=10)
    summary = report_of(forecast).summary
    wait, queue, chance, *_ = summary.key_figures
    at_risk = set(forecast.targets.query("chance_broken >= 0.5")["facility"])
    assert ("will probably miss" in summary.answer) == bool(at_risk)
    assert summary.answer.startswith("Nobody is expected") == (state == "empty")
    assert summary.actions and bool(summary.costs) == bool(len(forecast.changes))
    if state != "empty":
        [place] = re.findall("wait at (.+?)(?: if nothing changes)?, at", wait.label)
        assert place in at_risk or not at_risk
        queues, targets = (own[own["facility"] == place] for own in (forecast.queues, forecast.targets))
        assert numbers_in("N minute", wait.value) == pytest.approx([queues["wait_min"].max()], abs=0.5)
        assert numbers_in("N", queue.value) == pytest.approx([queues["queue"].max()], abs=0.5, rel=0.05)
        assert chance.value == f"{targets['chance_broken'].max():.0%}"


@pytest.mark.parametrize("state", STATES)
def test_a_capacitys_first_screen_agrees_with_its_tables(tmp_path, state):
    capacity = ts.capacity(generated(tmp_path, state, 1), scenario="trouble", growth="5%", replications=1)
    summary = report_of(capacity).summary
    first = capacity.limits.query("is_bottleneck")
    assert all(name in summary.answer for name in first["facility"])
    assert ("is full already" in summary.answer) == (first["full_in_year"].fillna(-1) == 0).any()
    assert summary.actions[0].endswith(" now.") == ("is full already" in summary.answer)
    assert ("nothing is full" in summary.answer) == (state == "empty")
    for year in re.findall(r"is full in (\d+)", summary.answer):
        assert int(year) == 2026 + first["full_in_year"].iloc[0]
    assert 3 <= len(summary.key_figures) <= 4


@pytest.fixture(
    scope="module",
    params=[(name, state) for name in ("junction", "border") for state in TROUBLES_OF_ARRIVALS],
    ids=str,
)
def with_arrivals(request, tmp_path_factory):
    """A what-if for a terminal with every kind of journey, or with no gate at all."""
    name, state = request.param
    terminal, flights = (junction(), FLIGHTS) if name == "junction" else (border(), ARRIVALS)
    study = study_of(tmp_path_factory.mktemp(name), terminal, flights, trouble=TROUBLES_OF_ARRIVALS[state])
    return ts.whatif(study, "trouble", replications=3, vary_capacity=False, interval_min=15)


def test_everyone_is_accounted_for_by_journey_by_fate_and_by_flight(with_arrivals):
    run = with_arrivals.runs["trouble"]
    totals, flights, said = run.totals, run.by_flight, " ".join(findings(run))
    assert totals["passengers"] == pytest.approx(
        sum(totals[fate] for fate in ("boarded", "missed", "exited", "inside"))
    )
    assert flights.passengers.sum() == pytest.approx(totals["passengers"] + totals["connecting"])
    assert flights.missed.sum() == pytest.approx(totals["missed"])
    assert numbers_in("N left the terminal after arriving and N were still inside", said) == pytest.approx(
        [totals["exited"], totals["inside"]], abs=0.5
    )
    journeys = numbers_in("N are departing, N are arriving and N are connecting", said)
    if run.study.terminal.has_departures:
        assert journeys == pytest.approx(
            [totals[j] for j in ("departing", "arriving", "connecting")], abs=0.5
        )
    else:
        assert journeys is None
        assert not re.search(
            "boarded|miss(es)? their|onnection|gate ", said + " ".join(findings(with_arrivals))
        )


def test_the_sentences_on_border_bags_and_customs_have_the_figures_of_the_tables(with_arrivals):
    run = with_arrivals.runs["trouble"]
    said, facilities = " ".join(findings(run)), run.facilities
    for stage in ("immigration", "reclaim", "customs"):
        own = facilities[facilities.kind == stage]
        assert_stage_is_told(said, stage, own, run.totals[f"{stage}_p95_wait_min"])
    never_served = sum(map(int, re.findall(r"(\d+) w\w+ never served", said)))
    assert never_served == pytest.approx(facilities.never_served.sum(), abs=1.5)
    assert run.replications[0].totals["immigration_rejected"] == (
        run.visits().query("outcome == 'rejected'").party_size.sum()
    )
    rejected = run.totals["immigration_rejected"]
    assert (numbers_in("Rejections at E-gates send N", said) or [0]) == pytest.approx([rejected], abs=0.5)
    for belt, *_, space_m2, level in arrivals_tables.belts(run).rows:
        hours = run.level_of_service.query("area == @belt")
        sentence = f"{belt} has {space_m2} m² for each person, and its Level of Service is at worst {level}."
        assert (sentence in said) == (hours.people.max() > 0)
        assert level in set(hours.level)


def test_a_whatif_names_both_flights_of_the_connections_that_its_tables_show_as_missed(with_arrivals):
    before, after = with_arrivals.runs.values()
    said = " ".join(findings(with_arrivals))
    missed = [run.totals["missed_connections"] for run in (before, after)]
    figures = numbers_in("Missed connections go from N to N", said)
    assert figures == (pytest.approx(missed, abs=0.5) if abs(missed[1] - missed[0]) >= 0.5 else None)
    assert numbers_in("from XA 10, N more miss", said) == (figures and as_written(missed[1]))
    rows = connections.table(after, before).rows
    assert sum(float(row[-1]) for row in rows) == pytest.approx(missed[1], abs=0.1)
    for inbound, outbound, *_, passengers in rows:
        assert inbound == "XA 10"
        assert numbers_in(rf"{outbound} \(N\)", said) == as_written(float(passengers))
    if after.study.terminal.has_departures and "delay" in said:
        assert {row[1] for row in rows} == {"XA 11", "XA 13"}


@pytest.mark.parametrize("with_arrivals", [("junction", "empty"), ("border", "shut")], indirect=True, ids=str)
def test_a_whatif_with_arrivals_is_written_with_both_sides_flights(with_arrivals, tmp_path):
    out = ts.save(with_arrivals, tmp_path)
    for name, run in with_arrivals.runs.items():
        flights = pd.read_csv(out / name / "by_flight.csv")
        assert ",".join(flights.columns[:6]) == "flight,direction,time,passengers,missed,mean_wait_min"
        assert flights.flight.tolist() == [flight.name for flight in run.study.flights]
    text = re.sub(r'src="[^"]*"', "", (out / "report.html").read_text())
    assert not re.search(r"\b(nan|inf)\b", text)
