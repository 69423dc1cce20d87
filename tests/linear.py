"""A linear-Gaussian problem, whose posterior is known exactly."""

from dataclasses import replace

import numpy as np

from calibration import Problem, normal_prior

SIZE, NOISE = 10, 0.5
MATRIX = np.random.default_rng(0).normal(size=(30, SIZE)) * np.geomspace(2, 0.02, SIZE)


def simulate(parameters, seeds):
    return np.array(
        [
            MATRIX @ row + np.random.default_rng(seed).normal(0, NOISE, 30)
            for row, seed in zip(parameters, seeds, strict=True)
        ]
    )


def linear_problem(number=0, **changes):
    truth = np.random.default_rng(100 + number).normal(size=(1, SIZE))
    problem = Problem(
        prior=normal_prior(np.zeros(SIZE), 1), simulate=simulate, observed=simulate(truth, [number])[0]
    )
    return replace(problem, **changes)


def exact_posterior(observed):
    seen = ~np.isnan(observed)
    covariance = np.linalg.inv(np.eye(SIZE) + MATRIX[seen].T @ MATRIX[seen] / NOISE**2)
    return covariance @ MATRIX[seen].T @ observed[seen] / NOISE**2, np.sqrt(np.diag(covariance))


def recording(problem):
    calls = []

    def record(parameters, seeds):
        outputs = problem.simulate(parameters, seeds)
        calls.extend(zip(parameters, seeds, outputs, strict=True))
        return outputs

    return replace(problem, simulate=record), calls
