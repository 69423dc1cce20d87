from concurrent.futures import ThreadPoolExecutor, wait

import mesa
import pytest
from mesa.visualization.utils import force_update, update_counter
from solara.util import CancelledError

from terminal_sim.ui.mesa_app import pacing


def paced(pacer):
    model = mesa.Model()
    pacer.pace(model)
    return model


def test_play_waits_until_the_browser_has_the_last_frame():
    pacer = pacing.Pacer()
    model = paced(pacer)
    force_update()
    with ThreadPoolExecutor(1) as player:
        step = player.submit(model.step)
        wait([step], timeout=0.1)
        assert model.time == 0
        pacer.receive(update_counter.value)
        step.result(timeout=pacing.PATIENCE_S / 2)
    assert model.time == 1


def test_play_goes_on_when_a_receipt_is_lost(monkeypatch):
    monkeypatch.setattr(pacing, "PATIENCE_S", 0.01)
    model = paced(pacing.Pacer())
    force_update()
    with ThreadPoolExecutor(1) as player:
        player.submit(model.step).result()
    assert model.time == 1


def test_the_thread_that_played_before_a_reset_leaves_the_new_model_alone():
    pacer = pacing.Pacer()
    pacer.receive(update_counter.value)
    old, new = paced(pacer), paced(pacer)
    with ThreadPoolExecutor(1) as player:
        player.submit(old.step).result()
        with pytest.raises(CancelledError):
            player.submit(new.step).result()
    assert (old.time, new.time) == (1, 0)


def test_play_ends_with_its_page():
    pacer = pacing.Pacer()
    model = paced(pacer)
    force_update()
    with ThreadPoolExecutor(1) as player:
        step = player.submit(model.step)
        pacer.close()
        with pytest.raises(CancelledError):
            step.result(timeout=pacing.PATIENCE_S / 2)
    assert model.time == 0
