# The usual words of a table of show-up curves. Letter case, spaces and punctuation do not matter in a header.

# By column, its usual headers. Of two in one file, the one listed first is read.
columns:
  minutes: [minutes before departure, minutes before std, min before departure, minutes before,
    time before departure, minutes, min]
  domestic: [domestic, off peak domestic, off peak, percent, percentage, "%", share, show up, cumulative,
    cumulative percent]
  early: [early, early domestic, peak domestic, peak domestic 8am, peak]
  international: [international, intl]
