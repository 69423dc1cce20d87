"""Fit any stochastic simulator's parameters to observations, by latent diffusion search."""

from calibration.prior import normal_prior
from calibration.problem import Problem
from calibration.search import METHODS, Checkpoint, Result, calibrate

__all__ = ["METHODS", "Checkpoint", "Problem", "Result", "calibrate", "normal_prior"]
