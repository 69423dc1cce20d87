"""The screen that lists the jobs and their results."""
