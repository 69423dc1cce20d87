"""The screen on which scenarios are built."""
