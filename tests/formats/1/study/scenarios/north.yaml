format: 1
description: North closes for an hour.
changes:
  - {close: North, from: "06:00", to: "07:00"}
