# The usual words of a schedule. Letter case, spaces and punctuation do not matter in a header.

# By column, its usual headers. Of two in one file, the one listed first is read.
columns:
  flight: [flight, flight no, flight nr, flight name, flight iata, flight number, flight num, flight id, flt, flt no,
    dep flight, departure flight, flt nr, flt num, flight code, flight designator, op carrier fl num, flight number reporting airline,
    flight number marketing airline, mkt carrier fl num, fl num, serv no, service number, flugnummer, flug nr,
    vol, n° vol, n° de vol, numéro de vol, vuelo, número de vuelo, voo, número voo, número do voo, volo, numero volo,
    vlucht, vluchtnummer, callsign]
  airline: [airline, carrier, airline code, op carrier, op unique carrier, carrier code, airline iata,
    airline designator, prefix iata, reporting airline, unique carrier, marketing airline network,
    marketing airline, marketing carrier, mkt al, mkt unique carrier, published carrier, carrier1,
    sigla icao empresa aérea, icao empresa aérea]
  date: [date, flight date, departure date, dep date, fl date, schedule date, scheduled date, sched date,
    scheduled departure date, date of flight, date of operation, time series, flugdatum, fecha, date du vol]
  year: [year]
  month: [month]
  day: [day of month, day]
  std: [std, sobt, scheduled departure, scheduled departure time, sched dep time, crs dep time,
    scheduled time, scheduled, sched time, schedule time, sched dep, sched, scheduled date time,
    schedule date time, departure scheduled, scheduled out, scheduled off block, scheduled off block time,
    sto, sta/std, std/sta, std local, local dep time, local departure time, departure time local,
    departure time, dep time, departure, time, departure scheduled time local, departure scheduled time utc,
    departure time scheduled utc, filed off block time, planzeit, abflugzeit, heure programmée, heure, hora programada,
    partida prevista]
  actual_departure: [atd, aobt, actual departure, actual departure time, actual dep time, actual off block time,
    actual off block, actual out, departure actual, dep time, departure time]
  weekdays: [weekdays, days of operation, days of ops, days of op, operating days, op days, ops days, doop,
    local days of op, days of week, days, frequency, freq, day of week, weekday, dow]
  frequency_rate: [frequency rate]
  valid_from: [valid from, effective from, period from, date from, from date, start date, first day,
    eff from, eff date, effective date]
  valid_to: [valid to, valid until, valid till, effective to, period to, date to, to date, end date, last day,
    eff to, disc date, discontinue date, discontinued date, effective until]
  seats: [seats, seat capacity, capacity, total seats, seats total, seat count, number of seats, available seats,
    sitzplätze, sièges, asientos, assentos, número de assentos]
  aircraft: [aircraft type, aircraft, equipment, ac type, aircraft type iata sub, aircraft type iata main,
    aircraft iata, aircraft icao, aircraft code, aircraft model, specific aircraft code, specific acft,
    general aircraft code, general acft, equipment type, equipment code, equip, eqp, eqpt, acft, acft type,
    a/c, plane, plane type, typecode, flugzeugtyp, type avion, type d'avion, tipo de aeronave, modelo equipamento]
  passengers: [passengers, pax, booked, booked pax, pax booked, booked passengers, total pax, pax total,
    total passengers, passenger count, pax count]
  load_factor: [load factor, load factor percent, load factor pct, lf]
  zone: [zone]
  # A column called Sector is read only if its cells are sectors, since airlines call a route so too.
  sector: []
  international: [international, intl, dom/int, int/dom, d/i, dom/intl, intl/dom, domestic/international,
    international/domestic, is international]
  cancelled: [cancelled, canceled, is cancelled, is canceled, cancelled flag, cancel flag, cnx, cnl, cxl, annulliert,
    storniert, annulé, cancelado]
  status: [status, flight status, departure status, dep status, flight state, flight states,
    public flight state flight states, situação voo]
  remarks: [remarks, remark, comments, comment, notes, note]
  cargo: [cargo, freighter, is cargo]
  service: [service type, iata service type, service type code, svc type, serv type, stc, flight type, type]
  direction: [a/d, arr/dep, dep/arr, arrival/departure, direction, movement, movement type, flight direction,
    d/a, departure/arrival, adi, in/out]
  origin: [origin, orig, origin airport, origin code, origin iata, dep airport, dep airport code, dep iata,
    departure airport, departure airport code, departure iata, departure station, dep stn, adep,
    origin airport id, sigla icao aeroporto origem, icao aeródromo origem]
  destination: [destination, dest, destination airport, destination code, destination iata, arr airport,
    arr airport code, arr iata, arrival airport, arrival airport code, arrival iata, arrival station, arr stn,
    ades, route destinations, sigla icao aeroporto destino, icao aeródromo destino]
  other_airport: [orig/dest, origin/destination, dest/orig, destination/origin, from/to, to/from]
  operating_flight: [operating flight, operating flight no, operating flight number, main flight, master flight,
    parent flight, cs flight iata, flight codeshared flight iata]
  operating_airline: [operating airline, operating carrier, op al, operated by]
  code_share: [code share, code shares, is code share, code share flag, code share status, code share indicator,
    code share flights, codeshares codeshares, duplicate, dup marker]
  registration: [registration, aircraft registration, reg, ac reg, tail, tail num, tail no, tail number]
  delay_min: [delay_min, delay minutes, dep delay, departure delay, departure delay minutes, dep delay minutes,
    delay]

# By column and meaning, the cells that mean it. Each meaning is a word for itself, and * is any text.
values:
  direction:
    departure: [d, dep, depart*, out, outbound, o, départ*, abfl*, salida*, partida*, partenz*, vertrek, avgang, avgång]
    arrival: [a, arr, arriv*, in, inbound, i, ankunft, ankünfte, llegada*, chegada*, aankomst, ankomst]
  cancelled:
    "yes": ["1", "1.0*", "1,0*", "true", y, x, c, cancelled, canceled]
    "no": ["0", "0.0*", "0,0*", "false", n]
  cargo:
    "yes": ["1", "1.0*", "1,0*", "true", y, x, c, cargo, freight, freighter]
    "no": ["0", "0.0*", "0,0*", "false", n, pax, passenger]
  code_share:
    "yes": ["1", "1.0*", "true", y, x, d, cs, dup, duplicate, codeshare, code share, codeshared, iscodeshared,
      marketing, marketed, non-operating, slave]
    "no": ["0", "0.0*", "false", n, operating, operator, isoperator, master, main, unknown]
  # Any column of yes and no.
  flag:
    "yes": ["1", "1.0*", "true", y]
    "no": ["0", "0.0*", "false", n]
  operating_flight:
    "yes": ["1", "1.0*", "true", y, x]
    "no": ["0", "0.0*", "false", n]
  international:
    international: ["1", "1.0*", "1,0*", "true", "yes", y, x, i, ii, int, intl, "int'l", non-schengen, non schengen,
      nonschengen, extra-schengen, extra schengen, ns]
    domestic: ["0", "0.0*", "0,0*", "false", "no", n, d, dd, dom, national, schengen]
  # The column `international`, under a header that says Schengen or domestic.
  domestic:
    domestic: ["1", "1.0*", "1,0*", "true", "yes", y, s, d, dom, national, schengen]
    international: ["0", "0.0*", "0,0*", "false", "no", n, ns, i, int, intl, non-schengen, non schengen,
      nonschengen, extra-schengen, extra schengen]
  status:
    operates: [sched*, planned, confirmed, ok, active, operat*, flown, completed, on time*, on-time*, ontime*,
      early*, late*, delay*, expected*, estimated*, est *, new time*, now *, retimed*, rescheduled*, check-in*,
      check in*, checkin*, go to *, gate*, wait*, board*, final call*, last call*, open, closed, closing,
      departed*, departing*, departure, dep *, left gate*, taxi*, took off*, airborne*, in air, in flight,
      en route*, en-route*, enroute*, diverted*, not cancelled, not canceled, "*:??",
      sch, del, wil, gto, brd, gcl, gtd, gch, dep, tom, realizado, gestartet, abgeflogen, planmässig, verspätet, décollé*,
      parti, à l'heure, prévu*, retardé*, despegado, programado, en hora, retrasado]
    cancelled: [cnx]
    arrival: []
  service:
    no passengers: [fracht, fret, carga, mail, positioning*, ferry*, training*, test*, technical*, military, government, state,
      general aviation, business aviation, private, ambulance, non-revenue, non-passenger, bus, train]
    passengers: ["*passenger*", pax, scheduled, charter, regular, commercial, domestic, international, normal,
      additional, extra, shuttle, traditional scheduled, mainline, regional, lowcost, low-cost, low cost]

lists:
  cancelled: [annulé, annule, annulliert, annullato, anulado, cancelado, cancellato, cancellation, cancel,
    cancelled, canceled, cancelation, geannuleerd, gestrichen, storniert, supprimé, innstilt, inställd, aflyst, peruttu,
    cnl, cnld, cxl, cxld, cnxd, cxx, canx, 取消]
  # A status that an arrival has, but also a departure whose aircraft is on its way or has reached its destination.
  arriving: [arr, arriving, inbound, arrived*, landed*]
  # Whole words for the two directions, as regular expressions. They are looked for in headings and unread columns.
  arrivals: [arr, "arriv(als?|ing|[ée]es?|[oi])", inbound, ankunft, ankünfte, "llegadas?", "chegadas?", aankomst,
    ankomst]
  departures: [dep, 'depart\w+', outbound, "départs?", "abfl(ug|üge)", "salidas?", "partidas?", "partenz[ae]",
    vertrek, "avg[aå]ng"]
  # The only two cells of an unread column that may hold directions. S and L are Start and Landung, or Salida and Llegada.
  direction_pairs: [a d, i o, in out, l s]
  # A remark, or a cell of an unread column, that says that a flight has no passengers.
  without_passengers: [all-cargo, all cargo, cargo only, cargo flight, freighter, ferry, ferry flight, positioning,
    positioning flight]
  # In an unread column these say so too. As a remark they may be about a passenger flight's load.
  freight: [cargo, freight, fracht, fret, carga]
  # IATA's service types. The others are freight, mail, surface vehicles and flights that sell no seats.
  service_letters_with_passengers: [J, S, Q, G, B, R, C, O, L]
  service_letters_without_passengers: [F, V, M, A, H, U, P, T, K, D, E, W, X, I, N, Y, Z]
  # Words in the header of a column whose times are not the scheduled departure's.
  unscheduled: [actual, act, estimated, est, expected, arrival, arr, sta, eta, etd, ata, atd, aobt, eobt, updated,
    created, modified, landing, boarding]
  # Words in the header of a column that may tell international flights from domestic ones.
  sector: [schengen, sector, international, intl, int, domestic, dom, customs, border, passport, traffic]
  # Words in the header of a column that may say where a flight checks in or boards.
  place: [hall, pier, concourse, checkpoint]
  gate: [gate, gates, pier, concourse]
  # The usual headers of the columns that only some terminals have a use for.
  gate_headers: [gate, gate no, gate number, boarding gate, dep gate, departure gate, gate/stand, stand/gate]
  stand_headers: [stand, stand no, parking stand, parking position, bay]
  belt_headers: [reclaim, belt, belt no, baggage belt, bag belt, reclaim belt, carousel, baggage carousel,
    baggage claim, baggage reclaim]
  connecting_headers: [connecting, connecting pax, connecting passengers, transfer pax, transfer passengers,
    pax transfer, pax connecting, transfers, transfer, trf pax, umsteiger, dep transfer pax, dep connecting, transfer out]
  arrival_connecting_headers: [arrival connecting, arr connecting, arr transfer pax, arrival transfer pax, transfer in]
  schengen_countries: [AT, BE, BG, CH, CZ, DE, DK, EE, ES, FI, FR, GR, HR, HU, IS, IT, LI, LT, LU, LV, MT, NL, "NO",
    PL, PT, RO, SE, SI, SK]
