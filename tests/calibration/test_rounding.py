"""One seed gives one result, however a processor rounds."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from linear import linear_problem, recording, simulate
from scipy import sparse

from calibration import METHODS, calibrate
from calibration.rounding import eigenvectors, on_grid, ranking

OLDER_PROCESSOR = {
    "OPENBLAS_CORETYPE": "Sandybridge",
    "ATEN_CPU_CAPABILITY": "default",
    "MKL_CBWR": "COMPATIBLE",
}


def with_other_last_digits(values):
    return values * (1 + 1e-15 * np.random.default_rng(1).standard_normal(values.shape))


def test_values_that_differ_only_by_rounding_keep_their_order():
    values = np.array([0.1 + 0.2, np.inf, 0.3, 0.3 - 1e-9, -1, np.inf])
    assert ranking(values).tolist() == [4, 3, 0, 2, 1, 5]


def test_repeated_eigenvalues_have_one_set_of_vectors():
    axes = np.linalg.qr(np.random.default_rng(0).standard_normal((6, 6)))[0]
    matrix = axes * [5, 2, 2, 2, 1, 0] @ axes.T
    values, vectors = eigenvectors(matrix, 1e-9)
    assert values == pytest.approx([5, 2, 2, 2, 1])
    assert vectors * values @ vectors.T == pytest.approx(matrix)
    assert eigenvectors(with_other_last_digits(matrix), 1e-9)[1] == pytest.approx(vectors)


def test_a_cut_through_repeated_eigenvalues_keeps_the_first_of_their_vectors():
    axes = np.linalg.qr(np.random.default_rng(0).standard_normal((6, 6)))[0]
    matrix = axes * [5, 2, 2, 2, 1, 0] @ axes.T
    vectors = eigenvectors(with_other_last_digits(matrix), 1e-9, most=2)[1]
    assert vectors == pytest.approx(eigenvectors(matrix, 1e-9)[1][:, :2])


@pytest.mark.parametrize("rest", [0, 0.1])
def test_the_leading_eigenvectors_of_a_matrix_too_large_to_be_dense_have_one_answer(rest):
    """It would take 80 GB. Its eigenvalues are its diagonal, and their vectors are the axes."""
    diagonal = np.append([9, 4, 4], rest * np.random.default_rng(0).random(100_000))
    values, vectors = eigenvectors(sparse.diags_array(diagonal), 1e-9, most=5)
    assert values[:3] == pytest.approx([9, 4, 4])
    assert len(values) == (5 if rest else 3)
    assert np.linalg.norm(vectors[:3, :3], axis=0) == pytest.approx(np.ones(3))
    again = eigenvectors(sparse.diags_array(with_other_last_digits(diagonal)), 1e-9, most=5)[1]
    assert np.abs(again - vectors).max() < 1e-9


@pytest.mark.parametrize("spread", [1, 1e-6, 0])
def test_the_grid_is_fine_however_far_a_search_has_narrowed(spread):
    latents = np.random.default_rng(0).normal(0.7, spread, (50, 3))
    assert np.abs(on_grid(latents) - latents).max() <= spread / 4096


@pytest.mark.parametrize("method", METHODS)
def test_the_last_digits_of_the_outputs_change_no_candidate(method):
    def candidates(simulator):
        problem, calls = recording(linear_problem(simulate=simulator))
        calibrate(problem, method=method, budget=300, members=1)
        return np.array([parameters for parameters, _, _ in calls])

    exact = candidates(simulate)
    rounded_otherwise = candidates(lambda *batch: with_other_last_digits(simulate(*batch)))
    assert rounded_otherwise == pytest.approx(exact, abs=1e-9)


def test_an_older_processor_gives_the_same_fit(monkeypatch, capsys):
    """The stored study has demand and a service time to fit, besides its preferences."""
    script = """
import terminal_sim as ts
study = ts.load_study("study")
counts = ts.read_counts("counts.csv", study)
for method, budget in (("dparmg", 320), ("cma", 100)):
    result = ts.calibrate(study, counts, method=method, budget=budget, days=1, workers=1)
    assert result.fit.demand and result.fit.service_s
    print(result.history.delta_q.round(6).tolist(), result.fit.demand, result.fit.central.mu.tolist())
"""
    monkeypatch.chdir(Path(__file__).parents[1] / "formats/1")
    exec(script, {})
    there = subprocess.check_output(
        [sys.executable, "-c", script], env=os.environ | OLDER_PROCESSOR, text=True
    )
    assert there == capsys.readouterr().out != ""
