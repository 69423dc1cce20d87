description: Two of the five security lanes are down in the morning peak
changes:
  - {resize: Security, servers: 3, from: "04:30", to: "07:00"}
