description: The arrivals border gets four more booths
cost: {capital: 600000, life_years: 20, running_per_year: 30000}
changes:
  - {resize: Booths in, servers: 14}
