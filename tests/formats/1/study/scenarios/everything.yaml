format: 1
changes:
  - {resize: Desks, servers: 8}
  - {open: South, servers: 1, from: 2026-03-14 02:00, to: 2026-03-14 03:00}
  - {service: security, factor: 1.2}
  - {close_link: [Hall, South], from: "05:00", to: "06:00"}
  - {delay: XA 1, minutes: 20, announced: "07:00"}
  - {cancel: XA 2, from: 2026-03-15 00:00, to: 2026-03-16 00:00}
  - {move: XA 1, gate: G2}
  - {grow: 10%}
  - {show_up_earlier_min: 15}
  - {add_flight: {flight: XA 9, std: 2026-03-14 10:00, seats: 100, zone: A}}
  - {add_area: {id: Cafe, floor_m2: 100, x_m: 20, y_m: 80, inside: Pier}}
  - {add_link: {from: Pier, to: Cafe, length_m: 20}}
  - {add_facility: {area: Cafe, kind: food, servers: 60}}
