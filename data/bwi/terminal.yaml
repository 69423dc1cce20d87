format: 1
name: Baltimore/Washington (BWI)
timezone: America/New_York
assumptions:
  - >-
    The four checkpoints are real, and named as in the throughput reports of the US Transportation Security
    Administration. Those reports hold no waits, lane numbers, distances, check-in or shops.
  - >-
    Lanes are assumed: enough for each checkpoint's busiest reported hour from August to October 2021, at
    25 seconds a passenger, and all staffed whenever it is open. Every predicted wait rests on this.
  - Opening hours are the usual ones in those reports. Checkpoint A opened on only about two mornings in three.
  - Distances, floor space, check-in desks, shops and the share who check in at a desk are assumed.
  - Zone ABC is reached through checkpoints A, B and C, and zone DE through D/E. Each zone's gates count as one.
  - >-
    Connecting passengers are left out, since they pass no checkpoint. Passengers per seat is therefore no
    load factor, and airside occupancy is too low.
  - The bundled flights are invented, and cover one morning.

areas:
  - {id: Hall ABC, name: Departures hall south, floor_m2: 9000, x_m: -150, y_m: 0}
  - {id: Hall DE, name: Departures hall north, floor_m2: 6000, x_m: 200, y_m: 0}
  - {id: Check-in ABC, inside: Hall ABC, floor_m2: 700, x_m: -170, y_m: -25}
  - {id: Check-in DE, inside: Hall DE, floor_m2: 500, x_m: 220, y_m: -25}
  - {id: A Checkpoint, inside: Hall ABC, floor_m2: 250, x_m: -260, y_m: 45}
  - {id: B Checkpoint, inside: Hall ABC, floor_m2: 550, x_m: -150, y_m: 60}
  - {id: C Checkpoint, inside: Hall ABC, floor_m2: 450, x_m: -50, y_m: 45}
  - {id: D/E Checkpoint, inside: Hall DE, floor_m2: 550, x_m: 200, y_m: 60}
  - {id: Concourses ABC, floor_m2: 20000, x_m: -150, y_m: 150}
  - {id: Concourses DE, floor_m2: 12000, x_m: 200, y_m: 150}
  - {id: Food ABC, inside: Concourses ABC, floor_m2: 2000, x_m: -200, y_m: 160}
  - {id: Shops ABC, inside: Concourses ABC, floor_m2: 1000, x_m: -100, y_m: 160}
  - {id: Restrooms ABC, inside: Concourses ABC, floor_m2: 400, x_m: -150, y_m: 190}
  - {id: Gates ABC, inside: Concourses ABC, floor_m2: 9000, x_m: -150, y_m: 330}
  - {id: Food DE, inside: Concourses DE, floor_m2: 1000, x_m: 150, y_m: 160}
  - {id: Shops DE, inside: Concourses DE, floor_m2: 500, x_m: 250, y_m: 160}
  - {id: Restrooms DE, inside: Concourses DE, floor_m2: 250, x_m: 200, y_m: 190}
  - {id: Gates DE, inside: Concourses DE, floor_m2: 5000, x_m: 200, y_m: 330}

links:
  - {from: Hall ABC, to: Check-in ABC, length_m: 30}
  - {from: Hall DE, to: Check-in DE, length_m: 30}
  - {from: Hall ABC, to: A Checkpoint, length_m: 120}
  - {from: Hall ABC, to: B Checkpoint, length_m: 60}
  - {from: Hall ABC, to: C Checkpoint, length_m: 110}
  - {from: Hall DE, to: D/E Checkpoint, length_m: 60}
  - {from: A Checkpoint, to: Concourses ABC, length_m: 100, one_way: true}
  - {from: B Checkpoint, to: Concourses ABC, length_m: 90, one_way: true}
  - {from: C Checkpoint, to: Concourses ABC, length_m: 100, one_way: true}
  - {from: D/E Checkpoint, to: Concourses DE, length_m: 90, one_way: true}
  - {from: Concourses ABC, to: Food ABC, length_m: 50}
  - {from: Concourses ABC, to: Shops ABC, length_m: 50}
  - {from: Concourses ABC, to: Restrooms ABC, length_m: 40}
  - {from: Concourses ABC, to: Gates ABC, length_m: 180}
  - {from: Concourses DE, to: Food DE, length_m: 50}
  - {from: Concourses DE, to: Shops DE, length_m: 50}
  - {from: Concourses DE, to: Restrooms DE, length_m: 40}
  - {from: Concourses DE, to: Gates DE, length_m: 180}

facilities:
  - {area: Check-in ABC, kind: check-in, servers: 45}
  - {area: Check-in DE, kind: check-in, servers: 24}
  - {area: A Checkpoint, kind: security, servers: 4, open: [{from: "04:00", to: "11:00"}]}
  - {area: B Checkpoint, kind: security, servers: 9, open: [{from: "03:00", to: "23:00"}]}
  - {area: C Checkpoint, kind: security, servers: 8, open: [{from: "04:00", to: "20:00"}]}
  - {area: D/E Checkpoint, kind: security, servers: 9, open: [{from: "03:00", to: "23:00"}]}
  - {area: Food ABC, kind: food, servers: 600}
  - {area: Shops ABC, kind: shop, servers: 300}
  - {area: Restrooms ABC, kind: restroom, servers: 90}
  - {area: Gates ABC, kind: gate, servers: 30}
  - {area: Food DE, kind: food, servers: 300}
  - {area: Shops DE, kind: shop, servers: 150}
  - {area: Restrooms DE, kind: restroom, servers: 50}
  - {area: Gates DE, kind: gate, servers: 15}

stages:
  - {id: check-in}
  - {id: security}
  - {id: boarding, process: gate}

# The halls are not linked, so each passenger comes in at the hall that leads to their gate.
passenger_types:
  - {id: desk, share: 0.4, stages: [check-in, security, boarding], entrances: [Hall ABC, Hall DE]}
  - {id: online, share: 0.6, stages: [security, boarding], entrances: [Hall ABC, Hall DE]}

zones:
  ABC: [Hall ABC, Concourses ABC]
  DE: [Hall DE, Concourses DE]
