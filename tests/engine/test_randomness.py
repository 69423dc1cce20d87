import numpy as np
import pandas as pd
import pytest
from builders import FLIGHTS, small, study_of
from scipy import stats

import terminal_sim as ts


def arrivals(visits):
    return visits.groupby("passenger").agg(flight=("flight", "first"), time=("set_off_s", "min"))


def test_results_do_not_depend_on_the_workers(shuangliu):
    alone, three = (ts.whatif(shuangliu, "q11-closed", replications=6, workers=workers) for workers in (1, 3))
    pd.testing.assert_frame_equal(alone.comparison, three.comparison, check_exact=True)
    pd.testing.assert_frame_equal(alone.baseline.occupancy, three.baseline.occupancy, check_exact=True)


def test_seeds_and_replications_all_differ(study):
    runs = [
        replication
        for seed in (0, 1)
        for replication in ts.run(study, seed=seed, replications=3).replications
    ]
    assert len({totals.measures.occupancy.sum() for totals in runs}) == 6


def test_adding_a_flight_changes_nobody_elses_journey_where_nobody_queues(tmp_path):
    terminal = small()
    for facility in terminal["facilities"]:
        facility["servers"] = 1000
    before = ts.run(study_of(tmp_path, terminal)).visits()
    after = ts.run(study_of(tmp_path, terminal, FLIGHTS + "XA 0,2026-03-14,08:30,200\n")).visits()
    assert len(after) > 1.5 * len(before)
    others = after[after.flight != "XA 0"].reset_index(drop=True)
    pd.testing.assert_frame_equal(others.drop(columns="passenger"), before.drop(columns="passenger"))


def test_closing_a_lane_changes_no_arrival_and_no_service_time(tmp_path):
    study = study_of(tmp_path, north=[{"close": "North"}])
    before, after = (ts.run(study, scenario=name).visits() for name in ("baseline", "north"))
    pd.testing.assert_frame_equal(arrivals(before), arrivals(after))
    both = before.merge(after, on=["passenger", "kind"]).query("kind == 'security'").dropna()
    assert (both.facility_x != both.facility_y).sum() > 50
    assert (both.served_s_x - both.started_s_x).to_numpy() == pytest.approx(
        (both.served_s_y - both.started_s_y).to_numpy(), abs=1e-5
    )


def leads_min(tmp_path, show_up, international=0):
    key = "show_up_international" if international else "show_up"
    flights = f"flight,std,seats,international\nXA 1,2026-03-14 08:00,2000,{international}\n"
    study = study_of(tmp_path, small(demand={key: show_up, "load_factor": 0.9}), flights)
    return (study.flights[0].scheduled_s - study.start_s - arrivals(ts.run(study).visits()).time) / 60


@pytest.mark.parametrize("international", [0, 1])
def test_passengers_are_seats_times_load_factor_through_the_show_up_curve(tmp_path, international):
    leads = leads_min(tmp_path, {"median_min": 80, "spread": 0.3}, international)
    assert abs(len(leads) - 1800) < 3 * np.sqrt(2000 * 0.9 * 0.1)
    assert stats.kstest(leads, stats.lognorm(0.3, scale=80).cdf).pvalue > 0.01


def test_a_show_up_table_gives_each_band_its_percentage(tmp_path):
    leads = leads_min(tmp_path, {"percent_by_min": {40: 0, 60: 30, 120: 70, 200: 0}})
    assert np.histogram(leads, [0, 40, 60, 120, 999])[0] / len(leads) == pytest.approx(
        [0, 0.3, 0.7, 0], abs=0.03
    )
