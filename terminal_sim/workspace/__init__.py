"""A study folder as the planner's page edits it: its uploads, its choices, its jobs and its results."""
