"""A running model as SVG and HTML. It needs no Solara."""
