"""Fish-or-Bait: an agent's reward is a parameter to search over, apart from its designer's objective."""

from fishbait.batch import run_batch
from fishbait.drawing import draw
from fishbait.experiment import study
from fishbait.grid import Effort
from fishbait.learning import Learning
from fishbait.model import Angler, FishOrBait
from fishbait.server import serve
from fishbait.world import Action, World

__all__ = [
    "Action",
    "Angler",
    "Effort",
    "FishOrBait",
    "Learning",
    "World",
    "draw",
    "run_batch",
    "serve",
    "study",
]
