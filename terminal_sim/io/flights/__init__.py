"""Flight schedules."""
