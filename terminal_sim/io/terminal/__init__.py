"""The terminal file, and the tables that complete it: show-up curves and opening plans."""
