"""Fish-or-Bait: an agent's reward is a parameter to search over, apart from its designer's objective."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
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

# Each is imported when first used, so that the command's help needs neither Mesa nor the compiler.
_MODULES = {
    "Action": ".world",
    "Angler": ".model",
    "Effort": ".grid",
    "FishOrBait": ".model",
    "Learning": ".learning",
    "World": ".world",
    "draw": ".drawing",
    "run_batch": ".batch",
    "serve": ".server",
    "study": ".experiment",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'fishbait' has no attribute '{name}'")
    return getattr(import_module(_MODULES[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
