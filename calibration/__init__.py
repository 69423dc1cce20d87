"""Fit any stochastic simulator to observations, or maximise its score, by latent diffusion search."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from calibration.methods import METHODS, calibrate
    from calibration.prior import normal_prior
    from calibration.problem import Problem
    from calibration.result import Interrupted, Result
    from calibration.scores import Best, maximise

__all__ = ["METHODS", "Best", "Interrupted", "Problem", "Result", "calibrate", "maximise", "normal_prior"]

# Each is imported when first used, so that a program that needs only the errors or the workers starts fast.
_MODULES = {
    "METHODS": ".methods",
    "Best": ".scores",
    "Interrupted": ".result",
    "Problem": ".problem",
    "Result": ".result",
    "calibrate": ".methods",
    "maximise": ".scores",
    "normal_prior": ".prior",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'calibration' has no attribute '{name}'")
    return getattr(import_module(_MODULES[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
