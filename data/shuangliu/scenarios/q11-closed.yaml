format: 1
description: Check-in island Q11 is closed.
changes:
  - close: Q11
