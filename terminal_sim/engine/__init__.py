"""The rules of the simulation, written once as compiled functions over arrays."""
