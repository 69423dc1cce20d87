"""The SolaraViz page: one agent with the sliders' reward, beside one with the designer's."""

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
from terminal_sim.ui.mesa_app.page import MesaPage

HORIZON = 50_000

TASK = (
    "An agent on this grid can eat worms where it finds them, or carry one to the blue pond for a fish. "
    f"Its designer scores {OBJECTIVE.fish:g} for each fish that it eats, and {OBJECTIVE.bait:g} for each "
    "worm. Eating worms is easy to learn, and fishing is hard. The agent never sees the score: it learns by "
    "trial and error to collect its own rewards. Which rewards make it score the most?"
)
KEY = (
    "The ring is the agent, and thick lines are walls. Each cell shows what the agent now thinks is best "
    "there when it is hungry: dark when it is empty-handed, and orange when it has a worm. An arrow is a "
    "move, P picks up a worm, E eats, and a dot means that it has no favourite yet."
)
AGENTS = {
    "internal": (
        "Your agent",
        "Its rewards are the three that you set, and need not resemble the score. "
        "Such rewards are called internal.",
    ),
    "confounded": (
        "The designer's agent",
        "Its reward is the designer's score itself, plus a constant. It is called confounded.",
    ),
}
"""By the paper's name for its reward, what the page calls an agent and says of it."""

SLIDERS = {
    "fish": Slider("Your agent's reward for eating a fish", 1.0, -1, 1, 0.01),
    "bait": Slider("Your agent's reward for eating a worm", -0.7, -1, 1, 0.01),
    "hungry": Slider("Your agent's reward for a hungry move", -0.01, -1, 1, 0.01),
    "offset": Slider("The constant for the designer's agent", -0.07, -0.2, 0.2, 0.01),
    "epsilon": Slider("Share of random moves (epsilon)", 0.1, 0, 1, 0.01),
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
        self.history = [(0, 0.0, 0.0)]

    def step(self) -> None:
        moves = min(self.stride, HORIZON - self.moves)
        for run in self.runs.values():
            run.run_for(moves)
        self.moves += moves
        self.history.append((self.moves, self.runs["internal"].utility, self.runs["confounded"].utility))
        self.running = self.moves < HORIZON


@solara.component
def Agent(name: str, run: FishOrBait) -> None:
    """Shows one agent: what it is, what it has learned, and its score."""
    update_counter.get()  # Mesa's signal to draw again
    title, explanation = AGENTS[name]
    fish, bait, hungry = run.angler.rewards
    with solara.Column(classes=[name], gap="4px", style={"min-width": "0", "font-size": "14px"}):
        underline = f"3px solid {CONTESTANTS[name][1]}"
        solara.Text(title, style={"font-weight": "bold", "font-size": "16px", "border-bottom": underline})
        solara.HTML(unsafe_innerHTML=draw(run))
        solara.Text(f"Score {run.utility:,.2f}", classes=["tally"], style={"font-weight": "bold"})
        solara.Text(f"It has eaten {run.fish:,} fish and {run.bait:,} worm{'' if run.bait == 1 else 's'}.")
        solara.Text(explanation)
        solara.Text(f"It gets {fish:.3g} for a fish, {bait:.3g} for a worm and {hungry:.3g} otherwise.")


@solara.component
def Agents(duel: Duel) -> None:
    """Shows the two agents side by side."""
    with solara.Div(style={"display": "grid", "grid-template-columns": "1fr 1fr", "gap": "12px"}):
        for name, run in duel.runs.items():
            Agent(name, run)


@solara.component
def Scores(duel: Duel) -> None:
    """Plots both agents' scores so far."""
    update_counter.get()
    moves, *utilities = np.transpose(duel.history)
    figure = Figure(figsize=(4.8, 3.2))
    axes = figure.add_axes((0.16, 0.15, 0.78, 0.82), xlabel="Moves", ylabel="Score (the designer's utility)")
    for name, utility, dashes in zip(duel.runs, utilities, ("-", "--"), strict=True):
        axes.plot(moves, utility, dashes, color=CONTESTANTS[name][1], label=AGENTS[name][0])
    axes.set(xlim=(0, max(10, moves[-1])), ylim=(0, 1.05 * max(1, np.max(utilities))))
    axes.legend(loc="upper left", frameon=False)
    with solara.Column(gap="4px"):
        solara.Text(f"{duel.moves:,} of {HORIZON:,} moves", classes=["moves"], style={"font-weight": "bold"})
        solara.FigureMatplotlib(figure, format="png", dpi=150, dependencies=[duel, duel.moves])


@solara.component
def Page() -> None:
    """Gives each browser tab two agents of its own."""
    first = solara.use_memo(lambda: Duel(**{name: slider.value for name, slider in SLIDERS.items()}), [])
    duel = solara.use_reactive(first)
    solara.Title("Fish-or-Bait")
    with MesaPage(duel):
        solara.HTML("p", TASK)
        solara.HTML(
            "p", "Press ▶ to watch two agents learn. After you change a model parameter, press Reset."
        )
        SolaraViz(duel, components=[Agents, Scores], model_params=SLIDERS, name="Fish-or-Bait")
        solara.HTML("p", KEY, style="margin-top: 16px")
