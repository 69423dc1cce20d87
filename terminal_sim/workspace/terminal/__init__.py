"""Editing a terminal file without YAML, also while it is half finished."""
