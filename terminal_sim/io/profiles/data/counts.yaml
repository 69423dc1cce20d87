# The usual words of a counts file. Letter case, spaces and punctuation do not matter in a header.

# By column, its usual headers. Of two in one file, the one listed first is read.
columns:
  time: [timestamp, date time, time, start, start time, interval start, from time, from, hour, hour of day,
    hour beginning, period, interval, time slot, hour range, scan time, event time, reading time, local time, time local,
    recorded at, measured at, scanned at, created at, updated at, last updated, updated, zeitstempel,
    zeit, uhrzeit]
  end: [end, end time, interval end, to time, to, hour ending]
  date: [date, datum, scan date, event date, reading date, start date, local date, flight date]
  minute: [minute]
  half_of_day: [am pm]
  year: [year]
  month: [month]
  day: [day of month, day]
  airport: [airport, airport code, iata]
  area: [area, checkpoint, location, sensor, facility, zone]
  device: [device, device id, device name, sensor, sensor id, sensor name, reader, reader id, scanner, lane,
    door, line, camera, access point, ap name, ap]
  occupancy: [occupancy]
  throughput: [throughput]
  wait: [wait, wait time]
  wait_min: [wait min, wait time min, wait mins, wait time mins, wait minutes, wait time minutes]
  wait_s: [wait s, wait time s, wait sec, wait time sec, wait secs, wait time secs, wait seconds,
    wait time seconds]
  count: [count, passengers, pax, people, total, total pax, value, total passenger count]
  in: []
  out: []
  direction: [direction, dir, in out]
  result: [result, scan result, outcome, status, scan status, validation, response, accepted, valid]
  passenger: [boarding pass, boarding pass id, barcode, bcbp, passenger id, pax id, ticket, ticket number,
    mac, mac address, client mac, hashed mac, track id, person id]

# By column and meaning, the cells that mean it. A * stands for any text.
values:
  direction:
    in: [entry, enter, entered, inbound, forward, fw]
    out: [exit, exited, outbound, backward, bw]
  result:
    accepted: [ok, accept, valid, pass, passed, granted, access granted, allowed, success, successful, green,
      "yes", y, "true"]

lists:
  # The columns that say when and where, and those of them that a report may write only where they change.
  labels: [airport, date, time, area, device]
  filled_down: [airport, date, time, area]
  # A wait of zero is no reading beside one of these cells, or beside a "no" under a header that asks if it is open.
  closed: [closed, shut, offline, geschlossen, fermé, cerrado]
  asks_if_open: [open, is open, opened, lanes open, open lanes]
  not_open: ["no", n, "false", "0"]
  # If no usual header gives a measure, a header is taken for one that has one of its names,
  # and otherwise only words that may stand beside it.
  wait: [wait, waits, waiting, queuing, queueing, queue time, wartezeit, attente, espera]
  beside_wait: [avg, average, mean, median, measured, actual, all, time, times, queue, in, temps, d, de, tiempo,
    s, sec, secs, seconds, ms, min, mins, minutes, h, hh, mm, ss, hours]
  occupancy: [occupancy, occupants, present, inside, fill level]
  throughput: [throughput, scans, scanned, screened, processed, served, passages]
  in: [in, ins, entries, entered, enters, inflow]
  out: [out, outs, exits, exited, outflow]
  beside_people: [count, counts, counter, total, sum, number, "no", of, avg, average, mean, current, people,
    persons, passengers, pax, visitors, customer]
  running: [cumulative, cumulated, cum, accumulated, running, lifetime]
  # A header with one of these words holds no waits.
  people: [count, counts, total, people, persons, passengers, pax, visitors, flights]
  # A header with one of these words belongs to a log of scans.
  log: [scan, scanned, scanner, reader, flight, boarding, barcode, ticket, passenger, person, track]
  # A scan with one of these results was probably not let through.
  rejected: ["reject*", "*denied", "refused", "fail*", "invalid*", "error*", "duplicate*", "*passback*", "nok",
    "not ok", red]
  # In place of a device, these stand for the whole area.
  all_devices: [all, overall, all lanes]
