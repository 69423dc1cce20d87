import ipywidgets
import pandas as pd
import pytest
import solara
from builders import small, study_of

import terminal_sim as ts
from terminal_sim import app
from terminal_sim.ui.mesa_app import views
from terminal_sim.ui.mesa_app.sliders import SliderModel, params_for

ODD_NAME = "<img src=x onerror=alert(1)> $_$"


@pytest.fixture
def study(tmp_path):
    return study_of(tmp_path / "study", slow=[{"service": "Desks", "factor": 1.5}])


@pytest.mark.parametrize(
    ("sliders", "changes"),
    [
        ({"closed at Desks": 0, "closed_from_h": 7}, "[]"),
        ({"demand": 65, "closed at North": 1, "closed_from_h": 7}, "[{grow: -35%}, {close: North}]"),
        (
            {"demand": 150, "closed at Desks": 10, "closed_from_h": 22, "closed_for_h": 9},
            "[{grow: 50%}, {limit: Desks, servers: 2, from: '22:00', to: '07:00'}]",
        ),
        (
            {"closed at North": 1, "closed at South": 1, "closed_from_h": 7, "closed_for_h": 17},
            "[{close: security, from: '07:00'}]",
        ),
    ],
)
def test_the_sliders_give_the_visits_of_the_scenario_file_that_says_the_same(
    study, tmp_path, sliders, changes
):
    model = SliderModel(study, scenario="slow", rng=3, **sliders)
    model.run_model()
    for text in (f"changes: {changes}", model.scenario_file):
        (file := tmp_path / "same.yaml").write_text(text)
        same = ts.TerminalModel(study, scenario=["slow", file], rng=3)
        same.run_model()
        pd.testing.assert_frame_equal(model.visits(), same.visits())


def test_the_plotted_queue_is_that_of_the_passengers_who_are_queueing(study):
    model = SliderModel(study, **{"closed at Desks": 11})
    model.run_for(240)
    people = model.people()
    at_desks = people[(people["status"] == "queueing") & (people["facility"] == "Desks")]
    collected = model.datacollector.get_model_vars_dataframe()
    assert len(collected) == 241
    assert collected["queueing at check-in"].iloc[-1] == at_desks["party_size"].sum() > 20


def test_each_place_with_desks_or_lanes_has_a_slider_under_its_name():
    params = params_for(ts.load_study("regional"))
    sliders = {slider.label: slider.max for key, slider in params.items() if key.startswith("closed at")}
    assert len(sliders) == 9
    assert sliders["Lanes closed at Security"] == 5
    assert sliders["Desks closed at Bag drop"] == 6
    assert sliders["Booths closed at Border control for arrivals: E-gates"] == 3
    assert "two-lanes-down" in params["scenario"]["values"]


def test_the_app_takes_ones_own_study_whose_names_stay_text(tmp_path):
    terminal = small()
    terminal["areas"][1]["name"] = ODD_NAME
    study = study_of(tmp_path, terminal)
    _, context = solara.render(app.App({"Mine": study}, rewards="paper"), handle_error=False)
    context.find(label=f"Desks closed at {ODD_NAME}").assert_single()
    assert len(context.find(ipywidgets.Image)) == 3
    context.close()
    assert "<td>&lt;img src=x onerror=alert(1)&gt; $_$</td>" in views._queue_rows(SliderModel(study))
