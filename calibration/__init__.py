"""Fit any stochastic simulator to observations, or maximise its score, by latent diffusion search."""

from calibration.methods import METHODS, calibrate
from calibration.prior import normal_prior
from calibration.problem import Problem
from calibration.result import Interrupted, Result
from calibration.scores import Best, maximise

__all__ = ["METHODS", "Best", "Interrupted", "Problem", "Result", "calibrate", "maximise", "normal_prior"]
