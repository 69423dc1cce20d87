"""What the live view shows, and what it keeps on disk. Nothing here needs a browser."""
