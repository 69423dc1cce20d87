"""The screen on which files are added, and their questions answered."""
