"""A running model, drawn as SVG."""
