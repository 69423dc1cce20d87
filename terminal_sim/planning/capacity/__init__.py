"""How many passengers each facility can take, and how much growth fills it."""
