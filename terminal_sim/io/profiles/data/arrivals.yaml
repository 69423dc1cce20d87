# The further words of a schedule, for a terminal that has arriving or connecting passengers.
# They come after those of flights.yaml.

columns:
  flight: [dep flight no, departure flight no, departure flight number, dep flt, outbound flight, flight out, flt out]
  passengers: [dep pax, departure pax, departing pax, departing passengers, outbound pax, pax out]
  sta: [sta, sibt, scheduled arrival, scheduled arrival time, sched arr time, crs arr time, sched arr,
    arrival scheduled, scheduled in, scheduled in block, scheduled in block time, scheduled on block, sta local,
    local arr time, local arrival time, arrival time local, arrival scheduled time local, arrival scheduled time utc,
    arrival time scheduled utc, arrival time, arr time, ankunftszeit, chegada prevista]
  ata: [aibt, ata, actual arrival, actual arrival time, actual arr time, actual in block, actual in block time,
    actual on block, on block, on blocks, actual in, arrival actual, arr time, arrival time, chegada real,
    actual time, actual, act time, ata/atd, atd/ata]
  eta: [eibt, eta, estimated arrival, estimated arrival time, est arr time, estimated in, arrival estimated,
    expected arrival, est time, estimated time, estimated, expected time, expected, eta/etd, etd/eta]
  diverted: [diverted, is diverted]
  # Where a row holds an arrival and a departure, these are the arrival's.
  arrival_flight: [arrival flight, arr flight, arr flight no, arrival flight no, arrival flight number, arr flt,
    inbound flight, flight in, flt in]
  arrival_date: [arrival date, arr date]
  arrival_passengers: [arrival passengers, arr pax, arrival pax, arriving pax, arriving passengers, inbound pax, pax in]
  arrival_gate: [arrival gate, arr gate, arrival stand, arr stand]
  arrival_sector: [arrival sector, arr sector]
  arrival_delay_min: [arrival delay, arr delay, arrival delay minutes, arr delay minutes]

values:
  direction:
    turnaround: [turn, rotation, both]
  diverted:
    "yes": ["1", "1.0*", "1,0*", "true", y, x]
    "no": ["0", "0.0*", "0,0*", "false", n]
  # What the status of an arrival means, where that of a departure would mean something else or nothing.
  arrival_status:
    operates: [arrival, arr, arr *, arriving*, arrived*, inbound, landed*, landing*, approach*, on approach*, final approach*,
      on block*, on-block*, in block*, in-block*, at gate*, on stand*, bag*, first bag*, last bag*, in customs*,
      diverted from *, air, exp, fir, lnd, fib, gelandet*, im anflug, atterri*, arrivé*, aterrizado*, atterrato*, geland]
    cancelled: [divert*, div, diversion*, redirected*, returned, returned to *, umgeleitet*, dérouté*, desviado*, dirottato*]

lists:
  # The starts of the words that tie a header to one direction, as regular expressions.
  arrival_headers: ['[sea]ta\b', '[sea]ibt', arr, 'in$', '(in|on) block', inbound, ankunft, llegada, chegada, aankomst]
  departure_headers: ['[sea]td\b', '[sea]obt', dep, dép, 'out$', 'off block', outbound, abflug, salida, partida, partenz,
    vertrek]
