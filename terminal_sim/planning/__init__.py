"""Runs, and what-if comparisons between them."""
