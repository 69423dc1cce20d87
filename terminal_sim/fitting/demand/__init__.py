"""How many passengers a seat brings and when they come, fitted to counts."""
