"""Import profiles, which say how a study's tables are read, and the questions that they answer."""
