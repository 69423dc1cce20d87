# The usual words of a table of connections. Letter case, spaces and punctuation do not matter in a header.

# By column, its usual headers. Of two in one file, the one listed first is read.
columns:
  inbound: [inbound, inbound flight, inbound flight no, arrival flight, arriving flight, arr flight, arr flight no,
    from flight, flight in, feeder, from, arrival]
  outbound: [outbound, outbound flight, outbound flight no, departure flight, departing flight, dep flight,
    dep flight no, to flight, flight out, onward flight, to, departure]
  passengers: [passengers, pax, connecting, connecting passengers, connecting pax, transfer pax, transfer passengers,
    transfers, count]
  date: [date, arrival date, arr date, inbound date, flight date]
  outbound_date: [outbound date, departure date, dep date]
