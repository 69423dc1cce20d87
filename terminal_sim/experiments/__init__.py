"""Experiments with a hidden truth: the demo, and that of the paper."""
