description: A second checkpoint opens beside the desks
changes:
  - add_area: {id: Security west, inside: Hall, outline: [[-30, 20], [-22, 20], [-22, 30], [-30, 30]]}
  - add_link: {from: Hall, to: Security west, length_m: 60}
  - add_link: {from: Security west, to: Lounge, length_m: 60, one_way: true}
  - add_facility: {area: Security west, kind: security, servers: 2}
