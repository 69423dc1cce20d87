"""Experiments with a hidden truth, as in the paper."""
