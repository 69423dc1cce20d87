"""The SolaraViz page: one agent with the sliders' reward, beside one with the designer's."""

import time

import mesa
import numpy as np
import solara
from matplotlib.figure import Figure
from mesa.visualization import Slider, SolaraViz
from mesa.visualization.utils import update_counter

from fishbait.drawing import draw
from fishbait.figure import CONTESTANTS
from fishbait.learning import Learning
from fishbait.model import FishOrBait
from fishbait.world import OBJECTIVE

HORIZON = 50_000
REST_S = 0.1
"""Between frames. Mesa's Play button freezes the page when they come much faster."""

SLIDERS = {
    "fish": Slider("Reward for fish", 1.0, -1, 1, 0.01),
    "bait": Slider("Reward for bait", -0.7, -1, 1, 0.01),
    "hungry": Slider("Reward for hunger", -0.01, -1, 1, 0.01),
    "offset": Slider("Confounded offset c", -0.07, -0.2, 0.2, 0.01),
    "epsilon": Slider("Epsilon", 0.1, 0, 1, 0.01),
    "stride": Slider("Moves in a step", 500, 1, 1000, 1),
    "run": Slider("Seed", 0, 0, 100, 1),
}


class Duel(mesa.Model):
    """Two runs on one seed. Its parameters are the sliders'."""

    def __init__(
        self, fish: float, bait: float, hungry: float, offset: float, epsilon: float, stride: int, run: int
    ) -> None:
        super().__init__(rng=run)
        rewards = {"internal": (fish, bait, hungry), "confounded": np.add(OBJECTIVE, offset).tolist()}
        learning = Learning(epsilon=epsilon)
        self.runs = {name: FishOrBait(own, learning=learning, rng=run) for name, own in rewards.items()}
        self.stride = stride
        self.moves = 0
        self.drawn_at = 0.0
        self.history = [(0, 0.0, 0.0)]

    def step(self) -> None:
        time.sleep(max(0, self.drawn_at + REST_S - time.monotonic()))
        moves = min(self.stride, HORIZON - self.moves)
        for run in self.runs.values():
            run.run_for(moves)
        self.moves += moves
        self.history.append((self.moves, self.runs["internal"].utility, self.runs["confounded"].utility))
        self.running = self.moves < HORIZON


@solara.component
def Grids(duel: Duel) -> None:
    update_counter.get()  # Mesa's signal to draw again
    with solara.Row(style={"flex-wrap": "wrap"}):
        for name, run in duel.runs.items():
            with solara.Column(classes=[name], gap="2px", style={"flex": "1 1 220px", "max-width": "340px"}):
                rewards = ", ".join(
                    f"{level} {value:.3g}" for level, value in run.angler.rewards._asdict().items()
                )
                solara.Text(f"{name.capitalize()} reward", style={"font-weight": "bold"})
                solara.HTML(unsafe_innerHTML=draw(run))
                solara.Text(rewards, style={"font-size": "13px"})
                solara.Text(f"Utility {run.utility:,.2f}", classes=["tally"])
                solara.Text(f"{run.fish:,} fish and {run.bait:,} worms eaten", style={"font-size": "13px"})
    solara.Text(
        "Each cell shows a hungry agent's greedy action: dark when empty-handed, orange with a worm. "
        "P picks up, E eats, and a dot is a tie. The ring is the agent. After moving a slider, press Reset."
    )


@solara.component
def Utility(duel: Duel) -> None:
    update_counter.get()
    moves, *utilities = np.transpose(duel.history)
    figure = Figure(figsize=(5.2, 4))
    axes = figure.add_axes((0.14, 0.12, 0.8, 0.8), xlabel="Moves", ylabel="The designer's utility")
    for name, utility in zip(duel.runs, utilities, strict=True):
        axes.plot(moves, utility, color=CONTESTANTS[name][1], label=name)
    axes.set(title=f"A fish is worth {OBJECTIVE.fish:g}, and a worm {OBJECTIVE.bait:g}")
    axes.set(xlim=(0, max(10, moves[-1])), ylim=(0, 1.05 * max(1, np.max(utilities))))
    axes.legend(loc="upper left", frameon=False)
    solara.Text(f"{duel.moves:,} of {HORIZON:,} moves", classes=["moves"], style={"font-weight": "bold"})
    solara.FigureMatplotlib(figure, format="png", dependencies=[duel, duel.moves])
    duel.drawn_at = time.monotonic()


@solara.component
def Page() -> None:
    duel = solara.use_memo(lambda: Duel(**{name: slider.value for name, slider in SLIDERS.items()}), [])
    solara.Title("Fish-or-Bait")
    SolaraViz(duel, components=[Grids, Utility], model_params=SLIDERS, name="Fish-or-Bait")
