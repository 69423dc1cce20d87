"""Runs, what-if comparisons, validation, and lane plans."""
