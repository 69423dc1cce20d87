"""Fit any stochastic simulator's parameters to observations, by latent diffusion search."""

from calibration.methods import METHODS, calibrate
from calibration.prior import normal_prior
from calibration.problem import Problem
from calibration.result import Interrupted, Result

__all__ = ["METHODS", "Interrupted", "Problem", "Result", "calibrate", "normal_prior"]
