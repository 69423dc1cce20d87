"""The plan of how many desks and lanes to open."""
