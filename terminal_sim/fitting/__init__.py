"""The terminal as a calibration problem, the demand fit, and stored fits."""
