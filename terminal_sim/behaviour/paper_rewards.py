"""R*, the true rewards of the paper's experiment (section 7.1):

    R* = w1 freetime + w2 queuelength + w3 action,    w ~ N((0.4, 0.3, 0.7), 0.1)

The paper does not say how states and actions become numbers. Here the action's own levels count as
-1, 0 and 1, with a long queue low; a process counts 1; stops count below zero, so that some passengers
make them and some do not; and 0.1 is a variance. R* is a test subject. No search may look at it.
"""

import numpy as np

from terminal_sim.behaviour.rewards import Actions, RewardTable

WEIGHT_MEANS = np.array([0.4, 0.3, 0.7])
WEIGHT_VARIANCE = 0.1
STOP_CODES = {"food": -0.5, "shop": -1.0, "restroom": -0.3}
MINUTES_PER_UNIT = 10.0


def paper_rewards(actions: Actions) -> RewardTable:
    codes = MINUTES_PER_UNIT * np.vstack(
        [
            np.column_stack([a.states[:, -2:] - 1, np.full(len(a.states), STOP_CODES.get(a.kind, 1.0))])
            for a in actions
        ]
    )
    mu = codes @ WEIGHT_MEANS
    variance = WEIGHT_VARIANCE * (codes**2).sum(axis=1)
    return RewardTable(actions, mu.astype(np.float32), np.sqrt(variance).astype(np.float32))
