"""The files that a planner works on in the page."""
