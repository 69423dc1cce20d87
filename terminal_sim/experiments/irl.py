"""The paper's M1: maximum-entropy inverse reinforcement learning (Ziebart and others, 2008).

It is shown what the other methods never see: every choice of every passenger, and all that they saw. A plan
for the rest of a stage is taken to be as likely as exp(its reward / temperature). The table's means and the
temperature are those that make the choices most likely, under the prior that the searches have.

That model's passengers have no tastes, only noise that is new at each decision, and so they act otherwise
than MAXQ's. The last steps therefore have the simulator in the loop. They find one sigma for all rows, and
then move each action's mean until it is taken as often as in the trajectories.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import minimize

from calibration.threads import one_thread
from terminal_sim.behaviour.plans import PLAN_STEP, unfold
from terminal_sim.behaviour.prior import prior_mean, sample_prior
from terminal_sim.behaviour.rewards import Actions, RewardTable
from terminal_sim.engine import drivers
from terminal_sim.engine.simulator import Simulator
from terminal_sim.engine.state import World
from terminal_sim.metrics.waits import visits_of

PRIOR_SAMPLES = 600
MOST_STEPS = 100_000
MOST_ITERATIONS = 200
SIGMA_FACTORS = np.geomspace(0.7, 5, 20)
MATCHING_STEPS = 60
RARE = 0.01


class Choices(NamedTuple):
    """All plans of all decisions, a decision's together."""

    rows: sparse.csr_array
    """[plan, reward row]: the rewards that it collects."""
    cost_min: np.ndarray
    decision: np.ndarray
    was_begun: np.ndarray
    """Whether the passenger took the plan's first step."""


def learn_from_trajectories(
    simulator: Simulator, truth: RewardTable, seed: int, own_seed: int
) -> RewardTable:
    """Returns the table that is learned from one run.

    `truth` and `seed` serve only to make the run that is watched.
    """
    choices = watch(simulator, truth, seed)
    taken = _taken(simulator.run(truth, seed))
    rng = np.random.default_rng(own_seed)
    inferred = infer(simulator.actions, choices, rng)
    trial_seed = int(rng.integers(2**32))
    table = min(
        (replace(inferred, sigma=np.float32(factor) * inferred.sigma) for factor in SIGMA_FACTORS),
        key=lambda table: float(np.linalg.norm(_taken(simulator.run(table, trial_seed)) - taken)),
    )
    actions = tuple(np.transpose(list(simulator.study.layout.actions())))
    sizes = [len(action.states) for action in simulator.actions]
    for step in np.linspace(0.4, 0.05, MATCHING_STEPS):
        got = _taken(simulator.run(table, int(rng.integers(2**32))))
        shortfall = np.log((taken[actions] + RARE) / (got[actions] + RARE))
        table = replace(
            table, mu=table.mu + (step * table.sigma * shortfall.repeat(sizes)).astype(np.float32)
        )
    return table


def watch(simulator: Simulator, rewards: RewardTable, seed: int) -> Choices:
    """Returns the trajectories of one run."""
    world = simulator.start(rewards, seed)
    steps = np.zeros(MOST_STEPS, PLAN_STEP)
    trees = list[bytes]()
    chosen = list[int]()
    for facility in drivers.decisions(world, simulator.study.end_s):
        if (count := unfold(world.observation, steps)) > 2:
            trees.append(steps[:count].tobytes())
            chosen.append(facility)
    return _choices(trees, chosen, len(rewards.mu))


def infer(actions: Actions, choices: Choices, rng: np.random.Generator) -> RewardTable:
    mean = prior_mean(actions)
    # Standard normal weights on these give the prior's covariance.
    basis = (sample_prior(actions, rng, PRIOR_SAMPLES)[:, : len(mean.mu)] - mean.mu) / np.sqrt(PRIOR_SAMPLES)
    firsts = np.flatnonzero(np.diff(choices.decision, prepend=-1))

    def softmax(scores: np.ndarray) -> tuple[np.ndarray, float]:
        """Returns each plan's probability within its decision, and the sum of the logs of the normalisers."""
        tops = np.maximum.reduceat(scores, firsts)
        weights = np.exp(scores - tops[choices.decision])
        sums = np.add.reduceat(weights, firsts)
        return weights / sums[choices.decision], (tops + np.log(sums)).sum()

    def loss(unknowns: np.ndarray) -> tuple[float, np.ndarray]:
        weights = unknowns[1:]
        temperature = np.exp(unknowns[0])
        scores = (choices.rows @ (mean.mu + weights @ basis) - choices.cost_min) / temperature
        expected, of_all = softmax(scores)
        seen, of_begun = softmax(np.where(choices.was_begun, scores, -np.inf))
        excess = expected - seen  # of state-action visits: the gradient of maximum-entropy IRL
        gradient = np.append(-excess @ scores, basis @ (excess @ choices.rows) / temperature + weights)
        return of_all - of_begun + weights @ weights / 2, gradient

    with one_thread():
        start = np.append(np.log(mean.sigma.mean()), np.zeros(PRIOR_SAMPLES))
        best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": MOST_ITERATIONS}).x
        mu = mean.mu + best[1:] @ basis
    return RewardTable(
        actions, mu.astype(np.float32), np.full_like(mean.sigma, np.exp(best[0]) * np.pi / 6**0.5)
    )


def _taken(world: World) -> np.ndarray:
    """Returns the visits per passenger by [stage, facility]."""
    visits = visits_of(world)
    counts = np.zeros(world.first_row.shape)
    np.add.at(counts, (visits["stage"], visits["facility"]), 1 / len(world.passengers))
    return counts


def _choices(trees: list[bytes], chosen: list[int], table_rows: int) -> Choices:
    steps = np.frombuffer(b"".join(trees), PLAN_STEP)
    sizes = np.array([len(tree) for tree in trees]) // PLAN_STEP.itemsize
    decision = np.repeat(np.arange(len(trees)), sizes)
    root = np.repeat(sizes.cumsum() - sizes, sizes)
    lasts = np.flatnonzero(steps["is_last"])
    rows = sparse.csr_array((len(lasts), table_rows))
    plan = np.arange(len(lasts))
    step = lasts
    while len(plan):
        rows += sparse.csr_array((np.ones(len(plan)), (plan, steps["row"][step])), shape=rows.shape)
        goes_back = steps["before"][step] > 0
        plan = plan[goes_back]
        step = (root[step] + steps["before"][step])[goes_back]
    was_begun = steps["first"][lasts] == np.array(chosen)[decision[lasts]]
    return Choices(rows, steps["cost_min"][lasts], decision[lasts], was_begun)
