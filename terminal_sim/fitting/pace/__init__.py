"""The pace fit: how fast the facilities with an unknown pace work, learned from every day of their waits."""
