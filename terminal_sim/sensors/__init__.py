"""What a sensor would read of a run."""
