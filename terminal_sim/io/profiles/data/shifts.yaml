# The usual words of a table of shifts. Letter case, spaces and punctuation do not matter in a header.

# By column, its usual headers. Of two in one file, the one listed first is read.
columns:
  length_h: [length h, length hours, shift length h, shift hours, duration h, shift length, length, hours]
  break_min: [break min, break minutes, break mins, unpaid break min, unpaid break, break]
  cost_per_h: [cost per h, cost per hour, hourly cost, hourly rate, rate per hour]

lists:
  # A row with a figure in any of these columns is a shift, however incomplete, and not a note.
  figures: [length_h, break_min, cost_per_h]
