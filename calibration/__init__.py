"""Fit any stochastic simulator to observations, or maximise its score, by latent diffusion search."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from calibration.identity import Identity, digest
    from calibration.inference import infer
    from calibration.log import Log, LogError
    from calibration.methods import METHODS, SEARCHERS, calibrate
    from calibration.prior import normal_prior
    from calibration.problem import Problem
    from calibration.result import Inference, Interrupted, Result
    from calibration.scores import Best, maximise
    from calibration.search import HopelessError
    from calibration.searcher import Searcher

__all__ = [
    "METHODS",
    "SEARCHERS",
    "Best",
    "HopelessError",
    "Identity",
    "Inference",
    "Interrupted",
    "Log",
    "LogError",
    "Problem",
    "Result",
    "Searcher",
    "calibrate",
    "digest",
    "infer",
    "maximise",
    "normal_prior",
]

# Each is imported when first used, so that a program that needs only the errors or the workers starts fast.
_MODULES = {
    "METHODS": ".methods",
    "SEARCHERS": ".methods",
    "Best": ".scores",
    "HopelessError": ".search",
    "Identity": ".identity",
    "Inference": ".result",
    "Interrupted": ".result",
    "Log": ".log",
    "LogError": ".log",
    "Problem": ".problem",
    "Result": ".result",
    "Searcher": ".searcher",
    "calibrate": ".methods",
    "digest": ".identity",
    "infer": ".inference",
    "maximise": ".scores",
    "normal_prior": ".prior",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'calibration' has no attribute '{name}'")
    return getattr(import_module(_MODULES[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
