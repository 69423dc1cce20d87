format: 1
description: The terminal as it is.
changes: []
