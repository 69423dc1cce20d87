"""A search that is stopped and continued is the search that was never stopped."""

import json
import shutil
import tracemalloc
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from linear import SIZE, linear_problem, recording, simulate
from safetensors.numpy import load_file

from calibration import METHODS, SEARCHERS, Interrupted, Problem, calibrate, normal_prior


class Killed(BaseException):
    """Gives the search no chance to tidy up."""


def stopping_after(simulations, stop):
    def progress(task, spent, budget):
        if spent >= simulations and not stops:
            stops.append(spent)
            raise stop

    stops = []
    return progress


def assert_same(first, other):
    np.testing.assert_array_equal(first.ensemble, other.ensemble)
    np.testing.assert_array_equal(first.central, other.central)
    assert (first.history, first.held_out, len(first.failures)) == (
        other.history,
        other.held_out,
        len(other.failures),
    )


def unreliable(parameters, seeds):
    if (parameters[:, 0] > 2).any():
        raise OverflowError("too much")
    return simulate(parameters, seeds)


@pytest.mark.parametrize("method", METHODS)
def test_stopped_extended_or_cut_short_a_search_gives_the_undisturbed_result(tmp_path, method):
    problem = linear_problem(held_out=np.arange(30) >= 24, simulate=unreliable)
    settings = {"method": method, "log_folder": tmp_path}
    short = calibrate(problem, budget=77, **settings)
    with pytest.raises(Killed):
        calibrate(problem, budget=400, progress=stopping_after(270, Killed), **settings)
    assert_same(calibrate(problem, budget=400, **settings), calibrate(problem, method=method, budget=400))
    assert_same(calibrate(problem, budget=77, **settings), short)


def test_a_search_with_a_log_does_not_hold_its_outputs_in_memory(tmp_path):
    cells, budget = 3000, 1000
    problem = Problem(
        prior=normal_prior([0, 0], 1),
        simulate=lambda parameters, seeds: parameters.repeat(cells // 2, axis=1),
        observed=np.ones(cells),
        summarise=lambda residuals: residuals[:, [0, -1]],
    )
    method = replace(SEARCHERS["random"], round_size=40)
    for _ in ("searched", "continued"):
        tracemalloc.start()
        result = calibrate(problem, method=method, budget=budget, log_folder=tmp_path)
        peak_bytes = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak_bytes < 0.5 * 8 * cells * budget
        assert result.central == pytest.approx([1, 1], abs=0.3)


def test_a_kill_loses_at_most_the_round_under_way(tmp_path):
    with pytest.raises(Killed):
        calibrate(
            linear_problem(),
            method="eki",
            budget=1000,
            log_folder=tmp_path,
            progress=stopping_after(700, Killed),
        )
    problem, calls = recording(linear_problem())
    calibrate(problem, method="eki", budget=1000, log_folder=tmp_path)
    assert 300 <= len(calls) <= 300 + 230


def test_ctrl_c_hands_over_the_best_so_far_and_loses_nothing(tmp_path):
    settings = {"method": "eki", "budget": 600, "log_folder": tmp_path}
    with pytest.raises(Interrupted) as stop:
        calibrate(linear_problem(), progress=stopping_after(134, KeyboardInterrupt), **settings)
    best = stop.value.result
    assert best.history[-1].simulations < 150
    assert best.delta_q < 1.3 * best.noise_floor
    problem, calls = recording(linear_problem())
    assert_same(calibrate(problem, **settings), calibrate(linear_problem(), method="eki", budget=600))
    assert len(calls) == 600 - 134


def test_ctrl_c_before_anything_is_known_is_a_plain_one():
    with pytest.raises(KeyboardInterrupt) as stop:
        calibrate(linear_problem(), progress=stopping_after(1, KeyboardInterrupt))
    assert not isinstance(stop.value, Interrupted)


@pytest.mark.parametrize(
    ("problem", "changes", "message"),
    [
        (linear_problem(1), {}, "other inputs: observed"),
        (linear_problem(held_out=np.arange(30) > 20), {}, "other inputs: observed"),
        (linear_problem(), {"seed": 1, "method": "cma"}, "other inputs: method, seed"),
        (linear_problem(), {"inputs": {"model": "2"}}, "other inputs: inputs.model"),
        (linear_problem(prior=normal_prior(np.zeros(SIZE), 1.05)), {}, "other inputs: prior"),
        (linear_problem(prior=normal_prior(np.zeros(SIZE + 1), 1)), {}, "other inputs: prior"),
        (linear_problem(prior=normal_prior(np.eye(SIZE)[3] * 1e-3, 1)), {}, "other inputs: prior"),
        (linear_problem(importance=np.arange(SIZE)), {}, "other inputs: importance"),
        (linear_problem(), {"inputs": {"model": "1", "method": "rk4"}}, "other inputs: inputs.method"),
        (linear_problem(transform=np.cbrt), {}, "other inputs: transform"),
    ],
)
def test_changed_inputs_are_refused_and_the_log_is_left_alone(tmp_path, problem, changes, message):
    settings = {"method": "random", "budget": 40, "log_folder": tmp_path, "inputs": {"model": "1"}}
    calibrate(linear_problem(), **settings)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(ValueError, match=message):
        calibrate(problem, **settings | changes)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_damaged_round_is_named_and_without_it_the_search_goes_on(tmp_path):
    settings = {"method": "cma", "budget": 100, "log_folder": tmp_path}
    whole = calibrate(linear_problem(), **settings)
    (path := tmp_path / "round-00002.safetensors").write_bytes(path.read_bytes()[:-9])
    with pytest.raises(ValueError, match=r"round-00002\.safetensors is damaged\. Delete that file"):
        calibrate(linear_problem(), **settings)
    path.unlink()
    assert_same(calibrate(linear_problem(), **settings), whole)


def zero_a_block(path):
    content = path.read_bytes()
    path.write_bytes(content[:-200] + bytes(100) + content[-100:])


def replacing(old, new):
    return lambda path: path.write_bytes(path.read_bytes().replace(old, new))


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("round-00001.safetensors", zero_a_block),
        ("round-00001.safetensors", replacing(b'"false"', b'"true" ')),
        ("round-00001.safetensors", replacing(b"sha256", b"sha257")),
        ("round-00001.safetensors", lambda path: shutil.copy(path.with_stem("round-00002"), path)),
        ("round-00001.safetensors", lambda path: shutil.copy(path.parents[1] / "other" / path.name, path)),
        ("space.safetensors", zero_a_block),
        ("search.json", replacing(b'"settled": {}', b'"settled": {"days": []}')),
        ("search.json", replacing(b'"sha256"', b'"sha257"')),
    ],
)
def test_damage_that_leaves_a_file_readable_is_refused_by_name(tmp_path, name, damage):
    settings, folder = {"method": "cma", "budget": 60}, tmp_path / "log"
    calibrate(linear_problem(), log_folder=folder, **settings)
    calibrate(linear_problem(1), log_folder=tmp_path / "other", **settings)
    damage(folder / name)
    before = {path: path.read_bytes() for path in folder.iterdir()}
    with pytest.raises(ValueError, match=f"{name} is damaged"):
        calibrate(linear_problem(), log_folder=folder, **settings)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_log_without_checksums_goes_on_and_its_new_rounds_have_them(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "formats/1/searches/calibrate", tmp_path / "log")
    problem = linear_problem(observed=np.arange(30.0))
    settings = {"method": "cma", "budget": 100, "inputs": {"version": 1}, "log_folder": folder}
    stored = load_file(folder / "round-00000.safetensors")["outputs"]
    result = calibrate(problem, **settings)
    assert result.history[0].delta_q == np.linalg.norm(stored - problem.observed, axis=1).mean()
    assert_same(calibrate(problem, **settings), result)
    zero_a_block(folder / "round-00003.safetensors")
    with pytest.raises(ValueError, match=r"round-00003\.safetensors is damaged"):
        calibrate(problem, **settings)


def test_a_log_from_a_newer_release_is_refused(tmp_path):
    calibrate(linear_problem(), method="random", budget=40, log_folder=tmp_path)
    (path := tmp_path / "search.json").write_text(json.dumps(json.loads(path.read_text()) | {"format": 3}))
    with pytest.raises(ValueError, match="has format 3"):
        calibrate(linear_problem(), method="random", budget=40, log_folder=tmp_path)


def test_a_search_that_gave_up_continues_once_the_simulator_works(tmp_path):
    def broken(parameters, seeds):
        raise OSError("no licence")

    settings = {"method": "eki", "budget": 300, "log_folder": tmp_path}
    with pytest.raises(RuntimeError, match="OSError: no licence"):
        calibrate(replace(linear_problem(), simulate=broken), **settings)
    assert_same(
        calibrate(linear_problem(), **settings), calibrate(linear_problem(), method="eki", budget=300)
    )


def test_without_its_first_round_a_log_still_knows_its_inputs(tmp_path):
    calibrate(linear_problem(), method="random", budget=40, log_folder=tmp_path)
    (tmp_path / "round-00000.safetensors").unlink()
    with pytest.raises(ValueError, match="other inputs"):
        calibrate(linear_problem(1), method="random", budget=40, log_folder=tmp_path)


def test_an_input_that_text_would_shorten_is_refused():
    with pytest.raises(TypeError, match="text or a number"):
        calibrate(linear_problem(), inputs={"table": np.zeros(2000)})
