description: Traffic has grown by 4% a year for fifteen years
changes:
  - {grow: 80%}
