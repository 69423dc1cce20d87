# A small airport with most of what a terminal file can say. Edit it into your own, and run `terminal-sim check`.
format: 1
name: Regional airport
timezone: Europe/Berlin
assumptions:
  - The airport and its flights are invented.

# What you have measured, so that reports can say so: facilities, or distances, floor space, load factor,
# show-up, passenger types, opening hours. Everything else is marked as assumed.
measured: []

# An area's count includes the areas inside it, and they share its region. An outline lists the corners in metres.
# The area's floor space and position follow from it. In its place you can give floor_m2, x_m and y_m.
areas:
  - {id: Hall, name: Departures hall, region: landside, outline: [[-30, 0], [30, 0], [30, 30], [-30, 30]]}
  - {id: Desks, inside: Hall, outline: [[-29, 1], [-9, 1], [-9, 9], [-29, 9]]}
  - {id: Bag drop, inside: Hall, outline: [[-5, 1], [5, 1], [5, 8], [-5, 8]]}
  - {id: Cafe, inside: Hall, outline: [[9, 1], [29, 1], [29, 11], [9, 11]]}
  - {id: Security, inside: Hall, sensors: [SEC-1, SEC-2], outline: [[-20, 20], [-2, 20], [-2, 30], [-20, 30]]}
  - {id: Fast track, inside: Hall, outline: [[6, 25], [14, 25], [14, 30], [6, 30]]}
  - {id: Lounge, name: Airside lounge, region: airside, outline: [[-35, 30], [30, 30], [30, 70], [-35, 70]]}
  - {id: Restaurant, inside: Lounge, outline: [[-34, 33], [-14, 33], [-14, 53], [-34, 53]]}
  - {id: Duty free, inside: Lounge, outline: [[9, 33], [29, 33], [29, 48], [9, 48]]}
  - {id: Restrooms, inside: Lounge, outline: [[-34, 60], [-24, 60], [-24, 69], [-34, 69]]}
  - {id: Gates A, name: Domestic gates, region: airside, outline: [[-46, 70], [-10, 70], [-10, 95], [-46, 95]]}
  - {id: Gallery, name: The long way to the A gates, region: airside, outline: [[-52, 54], [-35, 54], [-35, 60], [-46, 60], [-46, 93], [-52, 93]]}
  - {id: Passport, inside: Lounge, outline: [[15, 64], [30, 64], [30, 70], [15, 70]]}
  - {id: Gates B, name: International gates, region: airside, outline: [[13, 70], [41, 70], [41, 95], [13, 95]]}
  - {id: Bus gate, region: airside, outline: [[-9, 70], [11, 70], [11, 82.5], [-9, 82.5]]}
  - {id: Border, name: Border control for arrivals, region: arrivals, outline: [[41, 70], [58.5, 70], [58.5, 90], [41, 90]]}
  - {id: Transfer security, region: arrivals, outline: [[30, 65], [46, 65], [46, 70], [30, 70]]}
  - {id: Reclaim, name: Baggage hall, region: arrivals, outline: [[30, 28], [60, 28], [60, 70], [46, 70], [46, 60], [30, 60]]}
  - {id: Reclaim restrooms, inside: Reclaim, outline: [[51, 29], [59, 29], [59, 34], [51, 34]]}
  - {id: Customs, region: arrivals, outline: [[35, 20], [47.5, 20], [47.5, 28], [35, 28]]}
  - {id: Arrivals hall, region: landside, outline: [[30, 0], [65, 0], [65, 20], [30, 20]]}

# Links out of a checkpoint are one-way. Without length_m, a link is the straight line between the areas' centres.
links:
  - {from: Hall, to: Desks, length_m: 45}
  - {from: Hall, to: Bag drop, length_m: 25}
  - {from: Hall, to: Cafe, length_m: 45}
  - {from: Hall, to: Security, length_m: 40}
  - {from: Hall, to: Fast track, length_m: 40}
  - {from: Security, to: Lounge, length_m: 45, one_way: true}
  - {from: Fast track, to: Lounge, length_m: 45, one_way: true}
  - {from: Lounge, to: Restaurant, length_m: 55}
  - {from: Lounge, to: Duty free, length_m: 55}
  - {from: Lounge, to: Restrooms, length_m: 65}
  - {from: Lounge, to: Gates A, length_m: 70}
  - {from: Lounge, to: Gallery, length_m: 110}
  - {from: Gallery, to: Gates A, length_m: 90}
  - {from: Lounge, to: Bus gate, length_m: 70}
  - {from: Lounge, to: Passport, length_m: 45}
  - {from: Passport, to: Gates B, length_m: 40, one_way: true}
  # Those who arrive or connect.
  - {from: Gates A, to: Reclaim, length_m: 220, one_way: true}
  - {from: Bus gate, to: Reclaim, length_m: 170, one_way: true}
  - {from: Gates B, to: Border, length_m: 90, one_way: true}
  - {from: Border, to: Reclaim, length_m: 70, one_way: true}
  - {from: Border, to: Transfer security, length_m: 45, one_way: true}
  - {from: Transfer security, to: Lounge, length_m: 100, one_way: true}
  - {from: Reclaim, to: Reclaim restrooms, length_m: 25}
  - {from: Reclaim, to: Customs, length_m: 40, one_way: true}
  - {from: Customs, to: Arrivals hall, length_m: 35, one_way: true}
  - {from: Arrivals hall, to: Hall, length_m: 125}

# `servers` is the most that can open. `open` gives the hours, and fewer servers for some of them.
facilities:
  - {area: Desks, kind: check-in, servers: 10}
  - {area: Bag drop, kind: bag-drop, servers: 6}
  - area: Security
    kind: security
    servers: 5
    open:
      - {from: "02:00", to: "09:00"}
      - {from: "09:00", to: "22:00", servers: 4}
  - {area: Fast track, kind: security, servers: 1, only_for: business, open: [{from: "04:30", to: "19:00"}]}
  - {area: Passport, kind: passport, servers: 4}
  - {area: Cafe, kind: food, servers: 60}
  - {area: Restaurant, kind: food, servers: 160}
  - {area: Duty free, kind: shop, servers: 90}
  - {area: Restrooms, kind: restroom, servers: 24}
  - {area: Gates A, kind: gate, servers: 6}
  - {area: Gates B, kind: gate, servers: 4}
  - {area: Bus gate, kind: gate, servers: 2}
  # Whom an e-gate rejects goes on to a booth.
  - {id: Booths, area: Border, kind: immigration, servers: 8, service_s: 30, service_factor: {visitor: 2}, priority_for: assisted}
  - {id: E-gates, area: Border, kind: immigration, servers: 3, service_s: 20, staff: 0.3, only_for: citizen and not assisted, rejects: 8%}
  - {area: Transfer security, kind: transfer-security, servers: 1}
  # A reclaim's servers are its belts. The times count from the aircraft's arrival.
  - {id: Belts, area: Reclaim, kind: reclaim, servers: 2, first_bag_min: 12, last_bag_min: 25}
  - {area: Reclaim restrooms, kind: restroom, servers: 10}
  - {area: Customs, kind: customs, servers: 2}
  - {area: Arrivals hall, kind: exit}

# `closes_min` is before departure. A stage's walks and stops keep to its `regions`.
stages:
  - {id: check-in, closes_min: 35}
  - {id: bag-drop, closes_min: 30}
  - {id: security}
  - {id: passport}
  - {id: boarding, process: gate}
  - {id: immigration, one_way: true, stops: []}
  - {id: transfer-security, one_way: true, stops: []}
  - {id: reclaim, stops: [restroom], regions: [arrivals]}
  - {id: customs, stops: []}
  - {id: exit, stops: []}
boarding: {opens_min: 35, closes_min: 10}

# Each passenger has one value of each trait, whatever the others are. A value without a share takes the rest.
# A column of the schedule such as `share_visitor` gives one flight its own share.
traits:
  luggage:
    hand luggage: {share: {domestic: 58%, international: 15%}, bags: 0}
    bag drop: {share: {domestic: 27%, international: 50%}}
    desk: rest
  cabin:
    business: {share: {domestic: 15%, international: 6%}, service_factor: {security: 0.8}, show_up: {median_min: 75, spread: 0.2}}
    economy: rest
  nationality:
    visitor: {share: {domestic: 5%, international: 35%}}
    citizen: rest
  mobility:
    assisted: {share: 3%, walking_m_s: 0.8, service_factor: 1.8}
    unassisted: rest

# The share of the parties that have each size. A party walks, chooses and queues together.
party_sizes: {1: 70%, 2: 22%, 3: 5%, 4: 3%}

# One type for each kind of journey is enough. A step with `only_for` is left out by all others.
passenger_types:
  - id: local
    entrances: Hall
    stages:
      - {stage: check-in, only_for: desk}
      - {stage: bag-drop, only_for: bag drop}
      - security
      - {stage: passport, only_for: international}
      - boarding
  - id: inbound
    journey: arriving
    entrances: [Gates A, Gates B]
    stages:
      - {stage: immigration, only_for: international}
      - reclaim
      - {stage: customs, only_for: international}
      - exit
  - id: transfer
    journey: connecting
    entrances: [Gates A, Gates B]
    stages:
      - {stage: immigration, only_for: from international}
      - {stage: transfer-security, only_for: from international}
      - {stage: passport, only_for: to international}
      - boarding

# A flight in a zone uses only that zone's facilities, of each kind that it has.
zones:
  A: [Gates A]
  B: [Gates B]

# A rule comes before the zone. An arrival's passengers come in at its gate.
rules:
  - {gate: C*, use: Bus gate, deboarding: {by: bus}}
  - {direction: arrival, least_seats: 200, deboarding: {doors: 2}}

demand:
  load_factor: 83.5%
  show_up: {median_min: 95, spread: 0.3}
  show_up_international: {median_min: 125, spread: 0.3}

standards:
  security: {target_min: 10, target_share: 90%}
  immigration: {target_min: 15, target_share: 90%}
