"""What the three packages share: errors, safe writing, workers, and serving. Nothing here is public."""
