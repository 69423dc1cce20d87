"""What passengers want, and how they learn to get it."""
