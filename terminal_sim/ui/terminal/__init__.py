"""The screen on which a terminal is drawn and described."""
