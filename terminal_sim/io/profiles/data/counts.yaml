# The usual words of a counts file. Letter case, spaces and punctuation do not matter in a header.

# By column, its usual headers. Of two in one file, the one listed first is read.
columns:
  time: [timestamp, date time, time, start, start time, interval start, from time, from, hour, hour of day,
    hour beginning, period, interval, time slot]
  end: [end, end time, interval end, to time, to, hour ending]
  date: [date]
  year: [year]
  month: [month]
  day: [day of month, day]
  area: [area, checkpoint, location, sensor, facility, zone]
  occupancy: [occupancy]
  throughput: [throughput]
  wait: [wait min, wait time min, wait mins, wait time mins, wait minutes, wait time minutes, wait, wait time]
  wait_s: [wait s, wait time s, wait sec, wait time sec, wait secs, wait time secs, wait seconds,
    wait time seconds]
  count: [count, passengers, pax, people, total, total pax, value]
