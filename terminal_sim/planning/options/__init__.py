"""Options side by side: which to choose, and what would change that choice."""
