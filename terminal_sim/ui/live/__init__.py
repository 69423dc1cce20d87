"""The screen Live, and the picture of a running model that `draw` returns."""
