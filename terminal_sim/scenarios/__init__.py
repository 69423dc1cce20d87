"""The changes that a scenario can make, and their effect on a study."""
