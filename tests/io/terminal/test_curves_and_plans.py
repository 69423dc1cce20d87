import numpy as np
import pytest
from builders import write_study

import terminal_sim as ts
from terminal_sim.domain.capacity import capacities
from terminal_sim.domain.steps import at


def load(folder, option, text):
    (write_study(folder) / "given.csv").write_text(text)
    return ts.load_study(folder, **{option: folder / "given.csv"})


@pytest.mark.parametrize(
    "text",
    [
        "minutes before departure,percent\n40,0\n60,30\n120,70\n",
        "Minutes;Share\n60-120;0,7\n40-60;0,3\n<40;0\n",
        "minutes,cumulative\n-40,0\n-60,30%\n-120,100%\n",
        "minutes,cumulative\n2:00,0\n1:00,70\n0:40,100\n",
    ],
)
def test_a_show_up_curve_reads_the_same_in_bands_or_added_up(tmp_path, text):
    study = load(tmp_path, "show_up", text)
    quantiles_min = study.terminal.demand.show_up.quantiles_s() / 60
    assert np.interp([0, 0.3, 0.65, 1], np.linspace(0, 1, 257), quantiles_min) == pytest.approx(
        [40, 60, 90, 120], abs=0.1
    )
    first = ts.run(study).visits().query("flight == 'XA 1'").groupby("passenger").set_off_s.min()
    assert (study.flights[0].scheduled_s - study.start_s - first).between(2400, 7200).all()


def test_shares_that_do_not_add_up_are_refused(tmp_path):
    with pytest.raises(ts.InputError, match="the shares under 'percent' add up to 80"):
        load(tmp_path, "show_up", "minutes,percent\n60,30\n120,50\n")


@pytest.mark.parametrize(
    "text",
    [
        "facility,start,end,servers\nNorth,2026-03-14 05:00,2026-03-14 06:00,3\n"
        "north,2026-03-14T06:00,2026-03-14T07:00,0\n",
        "Checkpoint;From;To;Lanes\nNorth;5:00;6:00;3\nNorth;6:00;7:00;closed\n",
        "Date,Period,North,South\n14.03.2026,0500-0600,3,\n14.03.2026,0600-0700,0,\n",
    ],
)
def test_an_opening_plan_reads_the_same_dated_daily_or_wide(tmp_path, text):
    study = load(tmp_path, "openings", text)
    moments_s = study.flights[0].scheduled_s - 3600 * np.array([3.5, 2.5, 1.5, 0.5])
    north, south = (at(steps, moments_s).tolist() for steps in capacities(study)[1:3])
    assert (north, south) == ([1, 3, 0, 1], [1, 1, 1, 1])


def test_overlapping_rows_are_refused(tmp_path):
    with pytest.raises(ts.InputError, match="row 3: this overlaps row 2"):
        load(tmp_path, "openings", "facility,start,end,servers\nNorth,05:00,07:00,1\nNorth,06:00,08:00,1\n")


def test_a_plan_with_more_servers_than_there_are_is_followed_and_noted(tmp_path):
    text = "facility,start,end,servers,Shift\nSouth,05:00,06:00,1,early\nNorth,05:00,06:00,30,early\n"
    study = load(tmp_path, "openings", text)
    assert {opening.servers for opening in study.openings} == {1, 30}
    assert study.notices == (
        "given.csv: opens more servers than terminal.yaml gives: 30 at North, which has 1 (row 3).",
        "given.csv: ignored the columns: Shift.",
    )
