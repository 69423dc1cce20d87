"""A forecast and the planner's rule are told the same, and each is named for what it is."""

from dataclasses import replace
from datetime import date, timedelta

import pytest
from builders import small, write_study

import terminal_sim as ts
from terminal_sim.domain.clock import midnight_s
from terminal_sim.report.findings import findings

MONDAYS = [date(2027, 2, 1) + timedelta(weeks=number) for number in range(5)]
LAST = MONDAYS[-1]
TWO_FLIGHTS = "flight,std,seats\n" + "".join(f"ZZ {n},{day} 10:00,100\n" for day in MONDAYS for n in (1, 2))


def validated(folder, counts, flights=TWO_FLIGHTS, first_day=LAST, **settings):
    """`counts` gives, by day, the passengers at the desks in each hour from 07:00. None is a gap."""
    rows = [
        f"{day} {hour:02}:00,Desks,{count}\n"
        for day, by_hour in counts.items()
        for hour, count in enumerate(by_hour, 7)
        if count is not None
    ]
    write_study(folder, small(timezone="Europe/Berlin"), flights)
    (folder / "counts.csv").write_text("time,area,throughput\n" + "".join(rows))
    study = ts.load_study(folder, first_day=first_day, last_day=max(counts))
    return ts.validate(study, ts.read_counts(folder / "counts.csv", study), replications=2, **settings)


@pytest.mark.parametrize(
    ("weeks", "mean", "name"),
    [
        ([0, 1, 2, 3], 70, "The mean of the last four weeks is"),
        ([0, 3], 70, "The mean of the two weeks that were counted of the last four is"),
        ([3], 100, "The week before, which is all that was counted of the last four, is"),
        ([1], 60, "The one week that was counted of the last four is"),
    ],
)
def test_the_rule_is_named_for_the_weeks_in_its_mean(tmp_path, weeks, mean, name):
    counts = {MONDAYS[week]: [38, 40 + 20 * week] for week in [*weeks, 4]}
    validation = validated(tmp_path, counts)
    assert validation.forecast.four_week_mean.iloc[1] == mean
    assert name in " ".join(findings(validation))


def test_other_weekdays_add_no_weeks_to_the_rule(tmp_path):
    others = {day + timedelta(n): [38, 50] for day in MONDAYS[:4] for n in range(1, 7)}
    counts = others | {MONDAYS[3]: [38, 100], LAST: [38, 120]}
    assert "The week before, which is all" in " ".join(findings(validated(tmp_path, counts)))


def test_gaps_in_the_earlier_weeks_are_told(tmp_path):
    counts = {day: [38, 60] for day in MONDAYS} | {MONDAYS[0]: [38, None], MONDAYS[1]: [38, None]}
    assert "of which two to four were counted" in " ".join(findings(validated(tmp_path, counts)))


def test_the_rule_keeps_to_the_clock_when_it_goes_forward(tmp_path):
    sunday = date(2027, 3, 28)
    counts = {sunday - timedelta(weeks=back): [10 * back, 100 + back] for back in range(5, -1, -1)}
    flights = f"flight,std,seats\nZZ 1,{sunday} 10:00,100\n"
    rule = validated(tmp_path, counts, flights, first_day=sunday).forecast.four_week_mean
    assert rule.tolist()[:2] == [25, 102.5]


def test_where_the_rule_says_nothing_it_is_not_compared(tmp_path):
    """The rule is nearly right wherever it speaks, and silent in the one hour that is hard."""
    quiet = [None, 60, 40, *[1] * 9]
    validation = validated(tmp_path, {MONDAYS[3]: quiet, LAST: [900, *quiet[1:]]})
    table = validation.forecast.query("area == 'Desks'").dropna(subset="four_week_mean")
    expected = (table.forecast - table.counted).abs().sum() / table.counted.sum()
    score = validation.accuracy.iloc[-1]
    assert score.same_times_wape == pytest.approx(expected)
    assert score.wape != pytest.approx(expected)
    assert f"the forecast is {expected:.1%} off at those" in " ".join(findings(validation))


@pytest.mark.parametrize(
    ("column", "cell", "event"),
    [("cancelled", "1", "cancellation"), ("status", "Cancelled", "cancellation"), ("delay", "200", "delay")],
)
def test_what_happened_on_the_day_does_not_change_the_forecast(tmp_path, column, cell, event):
    counts = {day: [40, 100, 20] for day in MONDAYS} | {LAST: [20, 50, 10]}
    header, *rows = TWO_FLIGHTS.splitlines()
    flights = "\n".join([f"{header},{column}", *(f"{row}," for row in rows)]) + cell
    told, untold = validated(tmp_path / "told", counts, flights), validated(tmp_path / "untold", counts)
    assert told.forecast.equals(untold.forecast)
    assert [flight.delay_s for flight in told.study.flights] == [0, 0]
    assert f"not told of the schedule's 1 {event}," in " ".join(findings(told))
    assert "skipped as cancelled" not in " ".join(told.notices)


def test_that_nobody_flew_on_a_cancelled_flight_is_not_known_either(tmp_path):
    flights = f"flight,std,seats,passengers,cancelled\nZZ 1,{LAST} 10:00,100,,0\nZZ 2,{LAST} 10:00,100,0,1\n"
    counts = {LAST: [20, 50, 10]}
    assert validated(tmp_path / "told", counts, flights).forecast.equals(validated(tmp_path, counts).forecast)


def test_a_series_that_is_withdrawn_for_the_season_stays_out(tmp_path):
    flights = (
        "flight,std,seats,weekdays,valid from,valid to,status\n"
        f"ZZ 1,10:00,100,Mon,{MONDAYS[0]},{LAST},\nZZ 2,10:00,100,Mon,{MONDAYS[0]},{LAST},Cancelled\n"
    )
    assert [flight.name for flight in validated(tmp_path, {LAST: [20, 50]}, flights).study.flights] == [
        "ZZ 1"
    ]


@pytest.mark.parametrize(
    ("second_row", "words"),
    [(",,1", "knew which flights were cancelled"), ("100,40,0", "knew each flight's own passengers")],
)
def test_what_the_forecast_alone_knew_is_among_the_findings(tmp_path, second_row, words):
    flights = f"flight,std,seats,pax,cancelled\nZZ 1,{LAST} 10:00,100,,0\nZZ 2,{LAST} 10:00,{second_row}\n"
    assert words in " ".join(findings(validated(tmp_path, {LAST: [20, 50]}, flights)))


def fit_on(day, calibrated, validation):
    zone = validation.study.terminal.timezone
    counted_s = (midnight_s(day, zone), midnight_s(day + timedelta(1), zone))
    return replace(calibrated[1].fit, counted_s=counted_s)


def test_only_the_days_after_the_fit_are_scored_and_the_others_serve_the_rule(tmp_path, calibrated):
    counts = {day: [38, 40 + 20 * week] for week, day in enumerate(MONDAYS)}
    fit = fit_on(MONDAYS[3], calibrated, validated(tmp_path, counts))
    validation = validated(tmp_path, counts, first_day=MONDAYS[2], fit=fit)
    scored = validation.forecast.dropna(subset="counted")
    assert set(scored.time.dt.date) == {LAST}
    assert scored.four_week_mean.iloc[1] == 70
    assert not validation.warnings


@pytest.mark.parametrize(("days_later", "words"), [(0, "these days"), (30, "later days")])
def test_a_fit_that_has_seen_the_days_or_later_ones_is_no_test(tmp_path, calibrated, days_later, words):
    counts = {LAST: [38, 120]}
    fit = fit_on(LAST + timedelta(days_later), calibrated, validated(tmp_path, counts))
    first = findings(validated(tmp_path, counts, fit=fit))[0]
    assert first.startswith("This is no test of a forecast")
    assert words in first


def test_an_area_that_counted_nobody_is_said_to_be_left_out(tmp_path, study):
    counts = ts.run(study, interval_min=60).occupancy.query("area in ('Hall', 'Cafe')")
    counts.loc[counts.area == "Cafe", "occupancy"] = 0
    counts.to_csv(tmp_path / "counts.csv", index=False)
    validation = ts.validate(study, ts.read_counts(tmp_path / "counts.csv", study), replications=2)
    assert validation.accuracy.area.tolist() == ["Hall"]
    assert "the occupancy of Cafe is not scored" in " ".join(validation.notices)
