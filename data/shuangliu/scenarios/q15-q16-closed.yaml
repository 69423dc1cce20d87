format: 1
description: Security lanes Q15 and Q16 are closed.
changes:
  - close: [Q15, Q16]
