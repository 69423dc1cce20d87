# An invented European airport of 9 million passengers a year, with departures, arrivals and connections.
# It has no schedule of its own. Give it an export of the airport's operational database with `--flights`.
format: 1
name: Valmont
timezone: Europe/Brussels
airport: VMT
measured: [floor space, distances]
assumptions:
  - The export names no stand for an arrival, so Schengen flights arrive at Pier A and all others at Pier B.
  - A passenger who connects from outside Schengen passes transfer security, and the border only to enter Schengen.

# The first sector is the home one. The others have the international service times.
sectors: [Schengen, non-Schengen]

areas:
  - {id: Hall 1, floor_m2: 3500, x_m: -80, y_m: 0, region: landside}
  - {id: Desks 1, inside: Hall 1, floor_m2: 450, x_m: -120, y_m: -25}
  - {id: Kiosks 1, inside: Hall 1, floor_m2: 120, x_m: -80, y_m: -30}
  - {id: Bag drop 1, inside: Hall 1, floor_m2: 200, x_m: -45, y_m: -25}
  - {id: Hall 2, floor_m2: 2500, x_m: 80, y_m: 0, region: landside}
  - {id: Desks 2, inside: Hall 2, floor_m2: 350, x_m: 120, y_m: -25}
  - {id: Kiosks 2, inside: Hall 2, floor_m2: 100, x_m: 80, y_m: -30}
  - {id: Bag drop 2, inside: Hall 2, floor_m2: 200, x_m: 45, y_m: -25}
  - {id: BP gates, floor_m2: 200, x_m: 0, y_m: 30, sensors: [BPG-1, BPG-2]}
  - {id: Search hall, floor_m2: 1200, x_m: 0, y_m: 60}
  - {id: Security, inside: Search hall, floor_m2: 500, x_m: -20, y_m: 75, sensors: [XOVIS-SEC]}
  - {id: Fast track, inside: Search hall, floor_m2: 60, x_m: 30, y_m: 75, sensors: [XOVIS-FT]}
  - {id: Plaza, floor_m2: 5000, x_m: 0, y_m: 130, region: Schengen side}
  - {id: Duty free, inside: Plaza, floor_m2: 1200, x_m: 0, y_m: 110}
  - {id: Food court, inside: Plaza, floor_m2: 1200, x_m: -60, y_m: 125}
  - {id: Lounge, inside: Plaza, floor_m2: 500, x_m: 60, y_m: 125}
  - {id: WC, inside: Plaza, floor_m2: 150, x_m: -30, y_m: 150}
  - {id: Pier A, floor_m2: 4500, x_m: -120, y_m: 220, region: Schengen side}
  - {id: Bus gates, floor_m2: 700, x_m: 0, y_m: 200, region: Schengen side}
  - {id: Border out, floor_m2: 300, x_m: 90, y_m: 170}
  - {id: Pier B, floor_m2: 3000, x_m: 140, y_m: 240, region: non-Schengen side}
  - {id: Transfer security, floor_m2: 150, x_m: 215, y_m: 215, region: arrivals}
  - {id: Transfer hall, floor_m2: 300, x_m: 205, y_m: 185, region: non-Schengen side}
  - {id: Border transfer, floor_m2: 120, x_m: 150, y_m: 150}
  - {id: Border in, floor_m2: 700, x_m: 220, y_m: 150, region: arrivals}
  - {id: Reclaim, floor_m2: 3500, x_m: 220, y_m: 80, region: arrivals}
  - {id: Customs, floor_m2: 200, x_m: 220, y_m: 30, region: arrivals}
  - {id: Arrivals hall, floor_m2: 1500, x_m: 220, y_m: -10, region: landside}

links:
  - {from: Hall 1, to: Desks 1, length_m: 40}
  - {from: Hall 1, to: Kiosks 1, length_m: 20}
  - {from: Hall 1, to: Bag drop 1, length_m: 40}
  - {from: Hall 2, to: Desks 2, length_m: 40}
  - {from: Hall 2, to: Kiosks 2, length_m: 20}
  - {from: Hall 2, to: Bag drop 2, length_m: 40}
  - {from: Hall 1, to: Hall 2, length_m: 160}
  - {from: Hall 1, to: BP gates, length_m: 80}
  - {from: Hall 2, to: BP gates, length_m: 80}
  - {from: BP gates, to: Search hall, length_m: 20, one_way: true}
  - {from: Search hall, to: Security, length_m: 20}
  - {from: Search hall, to: Fast track, length_m: 20}
  - {from: Security, to: Plaza, length_m: 60, one_way: true}
  - {from: Fast track, to: Plaza, length_m: 60, one_way: true}
  - {from: Plaza, to: Duty free, length_m: 20}
  - {from: Plaza, to: Food court, length_m: 60}
  - {from: Plaza, to: Lounge, length_m: 60}
  - {from: Plaza, to: WC, length_m: 40}
  - {from: Plaza, to: Pier A, length_m: 240}
  - {from: Plaza, to: Bus gates, length_m: 100}
  - {from: Plaza, to: Border out, length_m: 100}
  - {from: Border out, to: Pier B, length_m: 160, one_way: true}
  # Arrivals.
  - {from: Pier B, to: Border in, length_m: 200, one_way: true}
  - {from: Border in, to: Reclaim, length_m: 80, one_way: true}
  - {from: Pier A, to: Reclaim, length_m: 400, one_way: true}
  - {from: Bus gates, to: Reclaim, length_m: 250, one_way: true}
  - {from: Reclaim, to: Customs, length_m: 60}
  - {from: Customs, to: Arrivals hall, length_m: 40, one_way: true}
  # Connections from outside Schengen: through transfer security, and then back to Pier B or over the border.
  - {from: Pier B, to: Transfer security, length_m: 120, one_way: true}
  - {from: Transfer security, to: Transfer hall, length_m: 30, one_way: true}
  - {from: Transfer hall, to: Pier B, length_m: 100, one_way: true}
  - {from: Transfer hall, to: Border transfer, length_m: 60, one_way: true}
  - {from: Border transfer, to: Plaza, length_m: 140, one_way: true}

facilities:
  - {area: Desks 1, kind: check-in, servers: 18, service_s: 100, service_international_s: 130}
  - {area: Desks 2, kind: check-in, servers: 14, service_s: 100, service_international_s: 130}
  - {area: Kiosks 1, kind: kiosk, servers: 12, service_s: 90}
  - {area: Kiosks 2, kind: kiosk, servers: 10, service_s: 90}
  - {area: Bag drop 1, kind: bag-drop, servers: 8, service_s: 50}
  - {area: Bag drop 2, kind: bag-drop, servers: 8, service_s: 50}
  - {area: BP gates, kind: bp-gate, servers: 6, service_s: 6}
  - {area: Security, kind: security, servers: 10, service_s: 20, staff: 5}
  - {area: Fast track, kind: security, servers: 1, service_s: 18, staff: 5, only_for: business}
  - {id: Booths out, area: Border out, kind: passport, servers: 6, service_s: 45, service_factor: {EU: 0.5}}
  - {id: E-gates out, area: Border out, kind: passport, servers: 5, service_s: 20, staff: 0.2, only_for: EU, rejects: 5%}
  - {id: Booths in, area: Border in, kind: immigration, servers: 10, service_s: 50}
  - {id: E-gates in, area: Border in, kind: immigration, servers: 6, service_s: 20, staff: 0.2, only_for: EU, rejects: 5%}
  - {id: Booths transfer, area: Border transfer, kind: immigration, servers: 2, service_s: 50, only_for: connecting}
  - {area: Transfer security, kind: transfer-security, servers: 2, service_s: 20, staff: 5}
  # A reclaim's servers are its belts.
  - {area: Reclaim, kind: reclaim, servers: 5, first_bag_min: 12, last_bag_min: 27}
  - {area: Customs, kind: customs, servers: 2, service_s: 3}
  - {area: Arrivals hall, kind: exit}
  - {area: Duty free, kind: shop, servers: 400}
  - {area: Food court, kind: food, servers: 600}
  - {area: Lounge, kind: food, servers: 150, service_s: 2400, only_for: business}
  - {area: WC, kind: restroom, servers: 60}
  - {area: Pier A, kind: gate, servers: 28}
  - {area: Bus gates, kind: gate, servers: 6}
  - {area: Pier B, kind: gate, servers: 16}

stages:
  - {id: kiosk}
  - {id: check-in, closes_min: 40}
  - {id: bag-drop, closes_min: 40}
  - {id: bp-gate, one_way: true}
  - {id: security, stops: []}
  - {id: passport}
  - {id: boarding, process: gate}
  - {id: transfer-security, one_way: true, stops: []}
  - {id: immigration, one_way: true, stops: []}
  - {id: reclaim, regions: [arrivals]}
  - {id: customs, regions: [arrivals]}
  - {id: exit, stops: []}

traits:
  luggage:
    hand: {share: {Schengen: 54%, non-Schengen: 27%}, bags: 0}
    kiosk: {share: {Schengen: 25%, non-Schengen: 28%}}
    desk: rest
  cabin:
    business: {share: {Schengen: 9%, non-Schengen: 7%}}
    economy: rest
  nationality:
    EU: 55%
    non-EU: rest

passenger_types:
  - id: local
    entrances: [Hall 1, Hall 2]
    stages:
      - {stage: kiosk, only_for: kiosk}
      - {stage: check-in, only_for: desk}
      - {stage: bag-drop, only_for: kiosk}
      - bp-gate
      - security
      - {stage: passport, only_for: non-Schengen}
      - boarding
  - id: inbound
    journey: arriving
    entrances: [Pier A, Pier B]
    stages: [{stage: immigration, only_for: non-Schengen}, reclaim, customs, exit]
  - id: transfer
    journey: connecting
    entrances: [Pier A, Pier B]
    stages:
      - {stage: transfer-security, only_for: from non-Schengen}
      - {stage: immigration, only_for: from non-Schengen and to Schengen}
      - {stage: passport, only_for: from Schengen and to non-Schengen}
      - boarding

rules:
  - {gate: A*, use: Pier A}
  - {gate: B*, use: Pier B}
  - {gate: C*, use: Bus gates, deboarding: {by: bus}}
  - {direction: arrival, sector: non-Schengen, entrance: Pier B}

standards:
  security: {target_min: 10, target_share: 95%}
