description: A second checkpoint opens beside the desks
changes:
  - add_area: {id: Security west, inside: Hall, floor_m2: 80, x_m: -55, y_m: 30}
  - add_link: {from: Hall, to: Security west, length_m: 60}
  - add_link: {from: Security west, to: Lounge, length_m: 60, one_way: true}
  - add_facility: {area: Security west, kind: security, servers: 2}
