"""A report's advice follows from the cause of what it found."""

from zoneinfo import ZoneInfo

import numpy as np
from builders import DAY, checkpoint, study_of

import terminal_sim as ts
from terminal_sim.domain.clock import TimeBins
from terminal_sim.fitting.accuracy import Forecast
from terminal_sim.report.accuracy_summary import advice, error_figures, verdict
from terminal_sim.report.answers.validate import advice_on_bias
from terminal_sim.report.findings import findings, report_of


def test_a_sensors_spikes_are_no_reason_to_calibrate_again():
    forecast = np.ones(200)
    spiked = np.where(np.arange(200) < 2, 26, forecast)
    assert advice_on_bias(forecast, spiked).startswith("Check the 2 readings furthest")
    assert "20% too low in all, but within 10% without them" in advice_on_bias(forecast, spiked)
    assert advice_on_bias(forecast, 1.25 * forecast).startswith("Calibrate again")


def test_the_model_is_not_preferred_for_a_lead_that_comes_only_from_the_rules_spikes(study):
    """The model is 10% off. The rule is 100% off with its one spike, and exact without."""
    counted = np.ones(10)
    spiked = np.where(np.arange(10) == 0, 11, counted)
    bins = TimeBins.covering(0, 36_000, 3600, ZoneInfo("UTC"))
    weeks = np.ones((4, 1, 10), bool)
    forecast = Forecast("Lanes", "wait", False, bins, counted, 1.1 * counted, None, spiked, weeks, counted)
    rule = "the mean of the earlier weeks without the sensors' spikes"
    assert f"{rule} serves at least as well" in advice([forecast])
    assert verdict(study.terminal, [forecast]).endswith(f"10% off the counts, which is worse than {rule}.")
    assert next(error_figures([forecast], "Error")).comparison.startswith("against 0% for")

    uncleaned = forecast._replace(rule_without_spikes=spiked)
    assert advice([uncleaned]).startswith("Prefer the model")
    assert verdict(study.terminal, [uncleaned]).endswith("better than the mean of the earlier weeks.")


def test_a_whatif_advises_on_the_hours_that_its_scenario_makes_worse(tmp_path):
    """Two lanes serve 30 people in 7.5 minutes, and one in 15. The evening is always too slow."""
    flights = f"flight,date,std,seats\nXA 1,{DAY:%F},08:10,30\nXA 2,{DAY:%F},18:10,100\n"
    morning = [{"limit": "Lanes", "servers": 1, "from": "06:00", "to": "07:00"}]
    study = study_of(tmp_path, checkpoint(servers=2), flights, morning=morning)
    said = " ".join(findings(ts.whatif(study, "morning", replications=2, vary_capacity=False)))
    assert "Open more lanes at Lanes from 06:00 to 07:00. At those times" in said


def test_advice_tells_the_hours_that_are_shut_from_those_that_lack_lanes(tmp_path):
    flights = f"flight,date,std,seats\nXA 1,{DAY:%F},08:10,30\nXA 2,{DAY:%F},09:00,40\n"
    shut = [{"close": "Lanes", "from": "06:00", "to": "07:00"}]
    study = study_of(tmp_path, checkpoint(servers=2), flights, shut=shut)
    said = " ".join(findings(ts.whatif(study, "shut", replications=2, vary_capacity=False)))
    assert "find closed, from 06:00 to 07:00, and more lanes there from 07:00 to 08:00. At those" in said


def opening_at_six(folder, servers):
    """Four people come at 05:30, twenty at 06:10 and a hundred at 09:10, to lanes that take 30 s for each."""
    seats = {"07:30": 4, "08:10": 20, "11:10": 100}
    flights = "flight,date,std,seats\n" + "".join(f"XA {n},{DAY:%F},{std},{n}\n" for std, n in seats.items())
    changes = [
        {"close": "Lanes", "from": "00:00", "to": "06:00"},
        {"limit": "Lanes", "servers": servers, "from": "06:00", "to": "07:00"},
    ]
    study = study_of(folder, checkpoint(servers=50), flights, late=changes)
    return ts.run(study, scenario="late")


def test_a_few_who_come_before_opening_time_are_no_reason_to_open_more(tmp_path):
    """Only 20 of the hour's 24 are served in time, but none of the others waits."""
    run = opening_at_six(tmp_path, servers=50)
    assert run.hourly.query("facility == 'Lanes' and queued == 24")["within_target"].item() == 20 / 24
    summary = report_of(run).summary
    assert summary.answer.endswith("except for 4 passengers who come to Lanes before opening time.")
    assert "Open more" not in " ".join(summary.actions)
    assert "only opening earlier would shorten the wait" in summary.actions[-1]


def test_a_first_hour_that_is_too_slow_for_its_own_passengers_still_misses_its_target(tmp_path):
    run = opening_at_six(tmp_path, servers=0)
    assert "Lanes misses its waiting target from 06:00" in report_of(run).summary.answer
