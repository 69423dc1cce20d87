format: 1
name: Small
areas:
- {id: Hall, floor_m2: 2000, x_m: 0, y_m: 0}
- {id: Desks, floor_m2: 100, x_m: -20, y_m: 0, inside: Hall}
- {id: North, floor_m2: 60, x_m: -10, y_m: 30, inside: Hall}
- {id: South, floor_m2: 60, x_m: 10, y_m: 30, inside: Hall}
- {id: Pier, floor_m2: 2000, x_m: 0, y_m: 80}
- {id: Gate, floor_m2: 600, x_m: 0, y_m: 120, inside: Pier}
links:
- {from: Hall, to: Desks, length_m: 20}
- {from: Hall, to: North, length_m: 30}
- {from: Hall, to: South, length_m: 40}
- {from: North, to: Pier, length_m: 50, one_way: true}
- {from: South, to: Pier, length_m: 50, one_way: true}
- {from: Pier, to: Gate, length_m: 40}
facilities:
- {area: Desks, kind: check-in, servers: 12}
- {area: North, kind: security, servers: 1, fit_service: true}
- {area: South, kind: security, servers: 1}
- {area: Gate, kind: gate, servers: 2}
stages:
- {id: check-in}
- {id: security}
- {id: boarding, process: gate}
passenger_types:
- id: all
  share: 1
  stages: [check-in, security, boarding]
  entrances: [Hall]
