"""The next hours, given what has been counted so far."""
