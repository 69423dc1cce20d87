"""What sensors counted."""
