"""Recover the parameters of Mesa's own virus model from one outbreak's time series."""

import random

import numpy as np
from mesa.examples import VirusOnNetwork
from scipy.special import expit, logit

from calibration import Problem, calibrate, normal_prior

NAMES = ("virus_spread_chance", "recovery_chance")
TRUTH = np.array([0.5, 0.15])


def outbreak(logits: np.ndarray, seed: int) -> np.ndarray:
    """[step, (infected, resistant)]"""
    random.seed(seed)  # the model draws its network from the global generator
    chances = dict(zip(NAMES, expit(logits), strict=True))
    model = VirusOnNetwork(num_nodes=100, avg_node_degree=4, initial_outbreak_size=10, rng=seed, **chances)
    model.run_for(25)
    return model.datacollector.get_model_vars_dataframe()[["Infected", "Resistant"]].to_numpy(float)


problem = Problem(
    prior=normal_prior([-1, -1], 1),  # a chance lies between 0 and 1, so search its logit
    simulate=lambda batch, seeds: np.array(list(map(outbreak, batch, seeds.tolist()))),
    observed=outbreak(logit(TRUTH), seed=1),
    transform=np.sqrt,
)
result = calibrate(problem, budget=300, progress=lambda task, spent, budget: print(spent, end="\r"))
lows, highs = expit(np.quantile(result.ensemble, [0.05, 0.95], axis=0))
for name, true, found, low, high in zip(NAMES, TRUTH, expit(result.central), lows, highs, strict=True):
    print(f"{name}: {found:.2f} ({low:.2f} to {high:.2f}), truly {true:.2f}")
