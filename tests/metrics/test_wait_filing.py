"""The interval under which a wait is reported, against sums done by hand."""

import pytest
from builders import arrivals, arrivals_hall, by_area, checkpoint, study_of

import terminal_sim as ts


def reported(study, area):
    """Returns the mean wait in each five minutes that have one, after checking that a live model agrees."""
    waits_min = by_area(ts.run(study).wait)[area]
    model = ts.TerminalModel(study)
    while model.running:
        model.run_for(7 if model.agents else 30)
        model.measured("wait")
    assert model.measured("wait")[area].tolist() == pytest.approx(waits_min.fillna(0).tolist())
    return {f"{time:%H:%M}": wait_min for time, wait_min in waits_min.items() if wait_min > 0}


@pytest.mark.parametrize(
    ("settings", "waits_min"),
    [
        ({}, {"08:55": 4.5}),
        ({"waits_filed_under": "leaving"}, {"08:55": 0.5, "09:00": 4, "09:05": 8}),
        ({"waits_filed_under": "flight"}, {"08:50": 4.5}),
        ({"waits_filed_under": "flight", "waits_include_deboarding": True}, {"08:50": 11.5}),
    ],
)
def test_a_wait_at_the_border_is_filed_as_its_area_says(tmp_path, settings, waits_min):
    """Ten land at 08:50, come in at 08:57 and queue at 08:58. The booth takes one a minute."""
    terminal = arrivals_hall({"kind": "immigration", "service_s": 60})
    terminal["deboarding"]["after_min"] = 7
    terminal["areas"][1] |= settings
    study = study_of(tmp_path, terminal, arrivals([8 * 60 + 50], 10))
    assert reported(study, "Hall") == pytest.approx(waits_min)
    assert ts.run(study).totals["immigration_wait_min"] == 4.5


def test_a_delayed_flights_waits_are_filed_under_its_real_arrival(tmp_path):
    terminal = arrivals_hall({"kind": "immigration", "service_s": 60})
    terminal["deboarding"]["after_min"] = 7
    terminal["areas"][1] |= {"waits_filed_under": "flight", "waits_include_deboarding": True}
    late = [{"delay": "XA 1", "minutes": 20}, {"delay": "XA 1", "minutes": 15, "announced": "09:00"}]
    study = study_of(tmp_path, terminal, arrivals([8 * 60 + 50], 10), late=late)
    waits_min = by_area(ts.run(study, scenario="late").wait)["Hall"]
    assert waits_min[waits_min > 0].rename(lambda time: f"{time:%H:%M}").to_dict() == {"09:25": 11.5}


def test_a_departing_passengers_wait_is_filed_under_the_departure_also_in_an_inner_area(tmp_path):
    terminal = checkpoint()
    terminal["areas"][0]["waits_filed_under"] = "flight"
    terminal["facilities"][1]["servers"] = 1
    study = study_of(tmp_path, terminal, "flight,std,seats\nXA 1,2026-03-14 08:00,5\n")
    assert reported(study, "Lanes") == pytest.approx({"08:00": 1}, abs=0.01)


def test_the_wait_of_the_rejected_counts_at_the_e_gates_even_if_they_had_none_there(tmp_path):
    terminal = arrivals_hall(
        {"id": "E-gates", "kind": "immigration", "servers": 9, "service_s": 20, "rejects": 1},
        {"id": "Booth", "area": "Annex", "kind": "immigration", "service_s": 60},
    )
    terminal["areas"].append({"id": "Annex", "floor_m2": 1e5, "x_m": 0, "y_m": 0})
    terminal["links"].append({"from": "Hall", "to": "Annex", "length_m": 3000})
    study = study_of(tmp_path, terminal, arrivals([8 * 60], 5))
    assert (reported(study, "Hall"), reported(study, "Annex")) == ({"08:00": 2}, {})
