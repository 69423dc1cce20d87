description: The corridor to the A gates is closed, and new scanners slow security
changes:
  - {close_link: [Lounge, Gates A], from: "05:00", to: "14:00"}
  - {service: security, factor: 1.25}
