description: The search hall gets three more lanes like today's
cost: {capital: 2700000, life_years: 15, running_per_year: 180000}
changes:
  - {resize: Security, servers: 13}
