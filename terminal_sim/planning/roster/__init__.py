"""A roster of real shifts that covers a plan."""
