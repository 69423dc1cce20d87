"""The brief for a director, which gathers several stored results on two pages."""
