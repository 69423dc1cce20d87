"""The airport as frozen values: terminal, flights, demand, hours and counts. Nothing here reads a file."""
