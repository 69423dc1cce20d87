"""Lane and desk plans: survey the work, solve for shifts, and try them on simulated days."""
