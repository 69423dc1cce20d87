"""Files in, frozen and validated values out: terminal, flights, scenarios and counts."""
