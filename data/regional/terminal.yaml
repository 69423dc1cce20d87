# A small airport with most of what a terminal file can say. Edit it into your own, and run `terminal-sim check`.
format: 1
name: Regional airport
timezone: Europe/Berlin
assumptions:
  - The airport and its flights are invented.

# What you have measured, so that reports can say so: facilities, or distances, floor space, load factor,
# show-up, passenger types, opening hours. Everything else is marked as assumed.
measured: []

# An area's count includes the areas inside it. x_m and y_m only place it in the drawing.
areas:
  - {id: Hall, name: Departures hall, floor_m2: 1800, x_m: 0, y_m: 0}
  - {id: Desks, inside: Hall, floor_m2: 160, x_m: -45, y_m: -15}
  - {id: Bag drop, inside: Hall, floor_m2: 70, x_m: 0, y_m: -25}
  - {id: Cafe, inside: Hall, floor_m2: 200, x_m: 45, y_m: -15}
  - {id: Security, inside: Hall, floor_m2: 180, x_m: -20, y_m: 35, sensors: [SEC-1, SEC-2]}
  - {id: Fast track, inside: Hall, floor_m2: 40, x_m: 20, y_m: 35}
  - {id: Lounge, name: Airside lounge, floor_m2: 2600, x_m: 0, y_m: 75}
  - {id: Restaurant, inside: Lounge, floor_m2: 400, x_m: -55, y_m: 60}
  - {id: Duty free, inside: Lounge, floor_m2: 300, x_m: 55, y_m: 60}
  - {id: Restrooms, inside: Lounge, floor_m2: 90, x_m: -65, y_m: 85}
  - {id: Gates A, name: Domestic gates, floor_m2: 900, x_m: -40, y_m: 135}
  - {id: Gallery, name: The long way to the A gates, floor_m2: 300, x_m: -70, y_m: 112}
  - {id: Passport, inside: Lounge, floor_m2: 90, x_m: 35, y_m: 105}
  - {id: Gates B, name: International gates, floor_m2: 700, x_m: 50, y_m: 140}

# Links out of a checkpoint are one-way.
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
  - {from: Lounge, to: Passport, length_m: 45}
  - {from: Passport, to: Gates B, length_m: 40, one_way: true}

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

# In the order of the journey. `closes_min` is before departure.
stages:
  - {id: check-in, closes_min: 35}
  - {id: bag-drop, closes_min: 30}
  - {id: security}
  - {id: passport}
  - {id: boarding, process: gate}
boarding: {opens_min: 35, closes_min: 10}

# The shares add up to 100% on domestic flights, and on international ones.
passenger_types:
  - {id: hand luggage, flights: domestic, share: 40%, stages: [security, boarding], entrances: Hall}
  - {id: online with bag, flights: domestic, share: 25%, stages: [bag-drop, security, boarding], entrances: Hall}
  - {id: desk, flights: domestic, share: 12%, stages: [check-in, security, boarding], entrances: Hall}
  - id: business
    flights: domestic
    share: 15%
    stages: [security, boarding]
    entrances: Hall
    walking_m_s: 1.5
    service_factor: {security: 0.8}
    show_up: {median_min: 60, spread: 0.25}
  - {id: assisted, flights: domestic, share: 3%, stages: [check-in, security, boarding], entrances: Hall, walking_m_s: 0.8, service_factor: 1.8}
  - {id: transfer, flights: domestic, share: 5%, stages: [boarding], entrances: Gates A}
  - {id: abroad online, flights: international, share: 55%, stages: [bag-drop, security, passport, boarding], entrances: Hall}
  - {id: abroad desk, flights: international, share: 40%, stages: [check-in, security, passport, boarding], entrances: Hall}
  - {id: abroad transfer, flights: international, share: 5%, stages: [passport, boarding], entrances: Gates A}

# A flight in a zone uses only that zone's facilities, of each kind that it has.
zones:
  A: [Gates A]
  B: [Gates B]

demand:
  load_factor: 83.5%
  show_up: {median_min: 95, spread: 0.3}
  show_up_international: {median_min: 125, spread: 0.3}

standards:
  security: {target_min: 10, target_share: 90%}
