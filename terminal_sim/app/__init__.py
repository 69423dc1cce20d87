"""The Solara page that `terminal-sim serve` opens."""
