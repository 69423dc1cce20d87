"""The Mesa model: one agent that learns on a grid."""

from collections.abc import Sequence

import mesa
import numpy as np
from mesa.discrete_space import CellAgent, OrthogonalVonNeumannGrid

from fishbait.learning import Learning, QTable, choose, learn
from fishbait.world import OBJECTIVE, Action, Hunger, Rewards, State, World, as_rewards


class Angler(CellAgent):
    """The agent. It learns from its own rewards, and never sees the designer's objective."""

    model: "FishOrBait"

    def __init__(self, model: "FishOrBait", rewards: Rewards, learning: Learning) -> None:
        super().__init__(model)
        self.rewards = rewards
        self.learning = learning
        self.table = QTable.zeros(len(model.world.numbers))
        self.state = State(model.world.start)
        """Its cell, whether it carries a worm, and how hungry it is."""
        self.cell = model.grid[self.state.cell]

    def choose(self) -> Action:
        """Returns the next action, which is greedy except with the chance epsilon."""
        row = self.model.world.numbers[self.state]
        return Action(choose(self.table, row, self.learning.epsilon, self.model.rng.random()))

    def step(self) -> None:
        world = self.model.world
        action = self.choose()
        arrived = world.after(self.state, action)
        here = world.numbers[self.state]
        there = world.numbers[arrived]
        reward = self.rewards[arrived.hunger]
        learn(self.table, here, action, reward, there, self.learning.step_size, self.learning.discount)
        self.state = arrived
        self.cell = self.model.grid[arrived.cell]

    def values(self, state: State) -> np.ndarray:
        """Returns Q in a state, by action."""
        return self.table.q[self.model.world.numbers[state]]

    def greedy_actions(self, state: State) -> list[Action]:
        """Returns the best action in a state, or several if they tie."""
        values = self.values(state)
        return [action for action in Action if values[action] == values.max()]


class FishOrBait(mesa.Model):
    """One run. For one seed, it is the run that `run_batch` makes.

    Args:
        rewards: What a fish, bait and hunger are worth to the agent. By default they are the designer's
            objective.
        objective: What they are worth to the designer, by which `utility` is counted.
        world: The map.
        learning: Epsilon, the step size and the discount.
        angler_class: `Angler`, or a subclass.
        rng: The seed.
    """

    def __init__(
        self,
        rewards: Sequence[float] | None = None,
        *,
        objective: Sequence[float] = OBJECTIVE,
        world: World = World(),
        learning: Learning = Learning(),
        angler_class: type[Angler] = Angler,
        rng: int | None = 0,
    ) -> None:
        super().__init__(rng=rng)
        self.world = world
        self.objective = as_rewards(objective)
        self.grid = OrthogonalVonNeumannGrid((world.rows, world.columns), random=self.random)
        """The map as a Mesa grid, without the connections that walls cut."""
        for here, there in {frozenset(wall) for wall in world.walls}:
            self.grid.remove_connection(self.grid[here], self.grid[there])
        self.angler = angler_class(self, as_rewards(objective if rewards is None else rewards), learning)
        """The one agent."""
        self.meals = [0] * len(Hunger)
        """The steps that ended at each level of hunger."""
        self.datacollector = mesa.DataCollector({name: name for name in ("utility", "fish", "bait")})
        """It collects `utility`, `fish` and `bait` at each step."""
        self.datacollector.collect(self)

    @property
    def fish(self) -> int:
        """How many fish the agent has eaten."""
        return self.meals[Hunger.FISH]

    @property
    def bait(self) -> int:
        """How many worms the agent has eaten."""
        return self.meals[Hunger.BAIT]

    @property
    def utility(self) -> float:
        """What its meals so far are worth to the designer."""
        return sum(steps * worth for steps, worth in zip(self.meals, self.objective, strict=True))

    def step(self) -> None:
        self.angler.step()
        self.meals[self.angler.state.hunger] += 1
        self.datacollector.collect(self)
