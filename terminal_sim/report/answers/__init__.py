"""How the answer to each of the planner's further questions is shown. A module has its command's name."""
