"""In which weeks of a season some works hurt passengers least."""
