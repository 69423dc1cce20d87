"""What the three packages share that is particular to none. Nothing here is public."""
