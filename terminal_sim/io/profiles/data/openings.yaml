# The usual words of an opening plan. Letter case, spaces and punctuation do not matter in a header.

# By column, its usual headers. Of two in one file, the one listed first is read.
columns:
  facility: [facility, area, checkpoint, location]
  date: [date]
  year: [year]
  month: [month]
  day: [day of month, day]
  start: [start, start time, from, from time, opens, time, period, hour]
  end: [end, end time, to, to time, until, closes]
  servers: [servers, lanes, desks, open lanes, lanes open, counters, positions]
  for_scenario: [for scenario]

# By column and meaning, the cells that mean it.
values:
  servers:
    closed: [shut]
