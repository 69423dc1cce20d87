format: 1
description: Checkpoint C is closed from 06:00 to 08:00.
changes:
  - {close: C Checkpoint, from: "06:00", to: "08:00"}
