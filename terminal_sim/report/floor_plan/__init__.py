"""The one drawing of a terminal: `check` shows it empty, and the live view puts passengers on it."""
