description: Hall G has only ten booths for the first wave of the morning
changes:
  - {limit: Hall G, servers: 10, from: "06:00", to: "09:00"}
