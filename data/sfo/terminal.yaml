format: 1
name: San Francisco's border halls (SFO)
timezone: America/Los_Angeles
assumptions:
  - >-
    The two halls are real, and named as in the wait times that US Customs and Border Protection publishes.
    Those hold no distances, service times or baggage times, so all of these are assumed or fitted.
  - >-
    Each hall is one queue for all its booths. Citizens go first, which stands in for their separate and
    faster lanes. Without an opening plan, 15 booths are open at all hours.
  - >-
    A published wait runs from the aircraft's arrival to the booth, less the walk, and is filed under the hour
    in which the flight arrived. The halls' waits by interval follow that. All other waits are the queue's own.
  - Reclaim, customs and connections are left out, since nothing measures them.
  - The bundled flights are invented, and cover one morning.

sectors: [{id: international, international: true}]

areas:
  - {id: Pier A, name: Arrivals corridor of pier A, floor_m2: 3000, x_m: -120, y_m: 200}
  - {id: Pier G, name: Arrivals corridor of pier G, floor_m2: 3000, x_m: 120, y_m: 200}
  - {id: Hall A, floor_m2: 4000, x_m: -120, y_m: 90, waits_filed_under: flight, waits_include_deboarding: true}
  - {id: Hall G, floor_m2: 4000, x_m: 120, y_m: 90, waits_filed_under: flight, waits_include_deboarding: true}
  - {id: Arrivals hall, floor_m2: 6000, x_m: 0, y_m: 0}

links:
  - {from: Pier A, to: Hall A, length_m: 300, one_way: true}
  - {from: Pier G, to: Hall G, length_m: 300, one_way: true}
  - {from: Hall A, to: Arrivals hall, length_m: 120, one_way: true}
  - {from: Hall G, to: Arrivals hall, length_m: 120, one_way: true}

# With `pace: unknown`, a calibration fits the service time and the citizens' factor from these first guesses,
# and how the pace changes with the hour, the weekday, the open booths and the queue.
facilities:
  - {area: Hall A, kind: immigration, servers: 15, service_s: 90, pace: unknown, service_factor: {citizen: 0.4}, priority_for: citizen}
  - {area: Hall G, kind: immigration, servers: 15, service_s: 90, pace: unknown, service_factor: {citizen: 0.4}, priority_for: citizen}
  - {area: Arrivals hall, kind: exit}

stages:
  - {id: immigration, one_way: true}
  - {id: exit}

passenger_types:
  - {id: arriving passenger, stages: [immigration, exit], entrances: [Pier A, Pier G]}

# A schedule's column `share_visitor` gives a flight its own share.
traits:
  passport: {citizen: rest, visitor: 45%}

deboarding: {after_min: 2}

zones:
  A: [Hall A]
  G: [Hall G]

standards:
  immigration: {target_min: 30, target_share: 90%}
