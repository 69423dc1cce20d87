"""The parts of the pages that use Mesa's `SolaraViz`."""
