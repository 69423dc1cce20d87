# The usual words of a schedule. Letter case, spaces and punctuation do not matter in a header.

# By column, its usual headers. Of two in one file, the one listed first is read.
columns:
  flight: [flight, flight no, flight nr, flight number, flight num, flight id, flt, flt no, op carrier fl num]
  airline: [airline, carrier, airline code, op carrier, op unique carrier]
  date: [date, flight date, departure date, dep date, fl date]
  year: [year]
  month: [month]
  day: [day of month, day]
  std: [std, sobt, scheduled departure, scheduled departure time, sched dep time, crs dep time,
    scheduled time, scheduled, departure time, dep time, departure, time]
  weekdays: [weekdays, days of operation, days of ops, days of op, operating days, op days, ops days, doop,
    days of week, days, frequency, freq, day of week, weekday, dow]
  valid_from: [valid from, effective from, period from, date from, from date, start date, first day]
  valid_to: [valid to, valid until, valid till, effective to, period to, date to, to date, end date, last day]
  seats: [seats, seat capacity, capacity, total seats]
  aircraft: [aircraft type, aircraft, equipment, ac type]
  passengers: [passengers, pax, booked]
  load_factor: [load factor, load factor percent, load factor pct, lf]
  zone: [zone]
  international: [international, intl, dom/int, int/dom, d/i]
  cancelled: [cancelled, canceled]
  status: [status, flight status, departure status, dep status]
  remarks: [remarks, remark, comments, comment, notes, note]
  cargo: [cargo, freighter]
  service: [service type, flight type, type]
  direction: [a/d, arr/dep, dep/arr, arrival/departure, direction, movement, movement type]
  origin: [origin]
  destination: [destination, dest]
  delay_min: [delay_min, delay minutes, dep delay, delay]
