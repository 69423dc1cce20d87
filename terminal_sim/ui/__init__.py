"""The planner's page, and the server that guards it."""
