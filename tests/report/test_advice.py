"""A report's advice follows from the cause of what it found."""

from zoneinfo import ZoneInfo

import numpy as np
from builders import DAY, checkpoint, study_of

import terminal_sim as ts
from terminal_sim.domain.clock import TimeBins
from terminal_sim.fitting.accuracy import Forecast
from terminal_sim.report.accuracy_summary import advice
from terminal_sim.report.answers.validate import advice_on_bias
from terminal_sim.report.findings import findings


def test_a_sensors_spikes_are_no_reason_to_calibrate_again():
    forecast = np.ones(200)
    spiked = np.where(np.arange(200) < 2, 26, forecast)
    assert advice_on_bias(forecast, spiked).startswith("Check the 2 readings furthest")
    assert "20% too low in all, but within 10% without them" in advice_on_bias(forecast, spiked)
    assert advice_on_bias(forecast, 1.25 * forecast).startswith("Calibrate again")


def test_the_model_is_not_preferred_for_a_lead_that_comes_only_from_the_rules_spikes():
    """The model is 10% off. The rule is 100% off with its one spike, and exact without."""
    counted = np.ones(10)
    spiked = np.where(np.arange(10) == 0, 11, counted)
    bins = TimeBins.covering(0, 36_000, 3600, ZoneInfo("UTC"))
    weeks = np.ones((4, 1, 10), bool)
    forecast = Forecast("Lanes", "wait", False, bins, counted, 1.1 * counted, None, spiked, weeks, counted)
    assert "at least as well once its sensors' spikes are left out" in advice([forecast])
    assert advice([forecast._replace(rule_without_spikes=spiked)]).startswith("Prefer the model")


def test_a_whatif_advises_on_the_hours_that_its_scenario_makes_worse(tmp_path):
    """Two lanes serve 30 people in 7.5 minutes, and one in 15. The evening is always too slow."""
    flights = f"flight,date,std,seats\nXA 1,{DAY:%F},08:10,30\nXA 2,{DAY:%F},18:10,100\n"
    morning = [{"limit": "Lanes", "servers": 1, "from": "06:00", "to": "07:00"}]
    study = study_of(tmp_path, checkpoint(servers=2), flights, morning=morning)
    said = " ".join(findings(ts.whatif(study, "morning", replications=2, vary_capacity=False)))
    assert "Open more lanes at Lanes from 06:00 to 07:00. At those times" in said
