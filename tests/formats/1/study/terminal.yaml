format: 1
name: Small
airport: SML
timezone: Europe/Zurich
assumptions: [Everything here is invented.]
measured: [distances, South]
areas:
  - {id: Hall, name: Main hall, floor_m2: 2000, x_m: 0, y_m: 0, background: 10}
  - {id: Desks, floor_m2: 100, x_m: -20, y_m: 0, inside: Hall}
  - {id: North, floor_m2: 60, x_m: -10, y_m: 30, inside: Hall, sensors: [N-1]}
  - {id: South, floor_m2: 60, x_m: 10, y_m: 30, inside: Hall}
  - {id: Pier, floor_m2: 2000, x_m: 0, y_m: 80}
  - {id: Gate, floor_m2: 600, x_m: 0, y_m: 120, inside: Pier}
links:
  - {from: Hall, to: Desks, length_m: 20}
  - {from: Hall, to: North, length_m: 30}
  - {from: Hall, to: South, length_m: 40}
  - {from: Desks, to: South, length_m: 50}
  - {from: North, to: Pier, length_m: 50, one_way: true}
  - {from: South, to: Pier, length_m: 50, one_way: true}
  - {from: Pier, to: Gate, length_m: 40}
facilities:
  - {area: Desks, kind: check-in, servers: 12, distribution: exponential, queue_places: 80}
  - {area: North, kind: security, servers: 1, service_s: unknown}
  - {area: South, kind: security, servers: 2, staff: 3, open: [{from: "03:00", to: "22:00"}]}
  - {id: G1, area: Gate, kind: gate, servers: 2}
  - {id: G2, area: Gate, kind: gate, servers: 2, service_s: 10, service_cv: 0.2}
stages:
  - {id: check-in, closes_min: 30, stops: []}
  - {id: security}
  - {id: boarding, process: gate}
passenger_types:
  - {id: desk, share: 70%, stages: [check-in, security, boarding], entrances: [Hall]}
  - {id: online, share: 0.3, stages: [security, boarding], entrances: [Hall], walking_m_s: 1.5, service_factor: {security: 0.9}}
zones:
  A: [G1]
  B: [G2]
standards:
  security: {target_min: 5, target_share: 95%}
columns: {std: Abflug}
skip: [Remarks]
