description: The ten lanes get scanners for which nobody unpacks, and take a fifth less time
cost: {capital: 6000000, life_years: 12, running_per_year: 300000}
changes:
  - {service: Security, factor: 0.8}
