format: 1
name: Minimal terminal
areas:
  - {id: Hall, outline: [[0, 0], [60, 0], [60, 30], [0, 30]]}
  - {id: Check-in, inside: Hall, outline: [[2, 2], [22, 2], [22, 12], [2, 12]]}
  - {id: Security, inside: Hall, outline: [[36, 18], [56, 18], [56, 30], [36, 30]]}
  - {id: Gates, outline: [[0, 30], [60, 30], [60, 60], [0, 60]]}
links:
  - {from: Hall, to: Check-in}
  - {from: Hall, to: Security}
  - {from: Security, to: Gates, one_way: true}
facilities:
  - {area: Check-in, kind: check-in, servers: 12}
  - {area: Security, kind: security, servers: 4}
  - {area: Gates, kind: gate, servers: 6}
stages:
  - {id: check-in}
  - {id: security}
  - {id: boarding, process: gate}
passenger_types:
  - {id: with a bag, share: 50%, entrances: Hall, stages: [check-in, security, boarding]}
  - {id: without a bag, share: 50%, entrances: Hall, stages: [security, boarding]}
