format: 1
name: Shuangliu (a reconstruction)
timezone: Asia/Shanghai
assumptions:
  - >-
    This is a reconstruction. The DPARMG paper fixes only that Q1 to Q6 are major areas, that Q7 to Q21 lie
    inside them, that Q11 and Q12 are check-in, and that Q15 and Q16 are security.
  - The plan, the capacities, the passenger types and the flights are invented.

areas:
  - {id: Q1, name: Entrance hall, floor_m2: 4000, x_m: 0, y_m: 0, background: 20}
  - {id: Q2, name: Check-in hall, floor_m2: 5000, x_m: 0, y_m: 50, background: 30}
  - {id: Q3, name: Security hall, floor_m2: 2500, x_m: 0, y_m: 110, background: 15}
  - {id: Q4, name: Concourse, floor_m2: 5000, x_m: 0, y_m: 175, background: 15}
  - {id: Q5, name: West pier, floor_m2: 3500, x_m: -120, y_m: 200, background: 5}
  - {id: Q6, name: East pier, floor_m2: 3500, x_m: 120, y_m: 200, background: 5}
  - {id: Q7, name: Landside restaurant, inside: Q1, floor_m2: 400, x_m: -40, y_m: 0}
  - {id: Q8, name: Landside shop, inside: Q1, floor_m2: 250, x_m: 40, y_m: 0}
  - {id: Q9, name: Landside restroom, inside: Q2, floor_m2: 80, x_m: -55, y_m: 35}
  - {id: Q10, name: Cafe, inside: Q2, floor_m2: 200, x_m: 55, y_m: 35}
  - {id: Q11, name: Check-in island west, inside: Q2, floor_m2: 120, x_m: -25, y_m: 60}
  - {id: Q12, name: Check-in island east, inside: Q2, floor_m2: 200, x_m: 25, y_m: 60}
  - {id: Q13, name: Security west, inside: Q3, floor_m2: 110, x_m: -45, y_m: 125}
  - {id: Q14, name: Security east, inside: Q3, floor_m2: 110, x_m: 45, y_m: 125}
  - {id: Q15, name: Security centre-west, inside: Q3, floor_m2: 40, x_m: -15, y_m: 125}
  - {id: Q16, name: Security centre-east, inside: Q3, floor_m2: 40, x_m: 15, y_m: 125}
  - {id: Q17, name: Food court, inside: Q4, floor_m2: 600, x_m: -40, y_m: 190}
  - {id: Q18, name: Airside shop, inside: Q4, floor_m2: 400, x_m: 40, y_m: 190}
  - {id: Q19, name: Airside restroom, inside: Q4, floor_m2: 100, x_m: 0, y_m: 200}
  - {id: Q20, name: West gates, inside: Q5, floor_m2: 1500, x_m: -165, y_m: 215}
  - {id: Q21, name: East gates, inside: Q6, floor_m2: 1500, x_m: 165, y_m: 215}

links:
  - {from: Q1, to: Q2, length_m: 50}
  - {from: Q1, to: Q7, length_m: 40}
  - {from: Q1, to: Q8, length_m: 40}
  - {from: Q2, to: Q9, length_m: 55}
  - {from: Q2, to: Q10, length_m: 55}
  - {from: Q2, to: Q11, length_m: 27}
  - {from: Q2, to: Q12, length_m: 27}
  - {from: Q2, to: Q3, length_m: 60}
  - {from: Q3, to: Q13, length_m: 47}
  - {from: Q3, to: Q14, length_m: 47}
  - {from: Q3, to: Q15, length_m: 21}
  - {from: Q3, to: Q16, length_m: 21}
  - {from: Q13, to: Q4, length_m: 50, one_way: true}
  - {from: Q14, to: Q4, length_m: 50, one_way: true}
  - {from: Q15, to: Q4, length_m: 50, one_way: true}
  - {from: Q16, to: Q4, length_m: 50, one_way: true}
  - {from: Q4, to: Q17, length_m: 43}
  - {from: Q4, to: Q18, length_m: 43}
  - {from: Q4, to: Q19, length_m: 25}
  - {from: Q4, to: Q5, length_m: 123}
  - {from: Q4, to: Q6, length_m: 123}
  - {from: Q5, to: Q20, length_m: 47}
  - {from: Q6, to: Q21, length_m: 47}

# A facility takes its area's id unless it has its own, and its kind's service time unless it gives one.
facilities:
  - {area: Q11, kind: check-in, servers: 6}
  - {area: Q12, kind: check-in, servers: 18}
  - {area: Q13, kind: security, servers: 3}
  - {area: Q14, kind: security, servers: 2}
  - {area: Q15, kind: security, servers: 1}
  - {area: Q16, kind: security, servers: 1}
  - {area: Q20, kind: gate, servers: 4}
  - {area: Q21, kind: gate, servers: 4}
  - {id: food-landside, area: Q7, kind: food, servers: 120}
  - {id: shop-landside, area: Q8, kind: shop, servers: 80}
  - {id: restroom-landside, area: Q9, kind: restroom, servers: 20}
  - {id: food-cafe, area: Q10, kind: food, servers: 60, service_s: 720}
  - {id: food-airside, area: Q17, kind: food, servers: 200}
  - {id: shop-airside, area: Q18, kind: shop, servers: 120}
  - {id: restroom-airside, area: Q19, kind: restroom, servers: 24}

stages:
  - {id: check-in}
  - {id: security}
  - {id: boarding, process: gate}

passenger_types:
  - {id: desk, share: 0.60, stages: [check-in, security, boarding], entrances: [Q1]}
  - {id: online, share: 0.35, stages: [security, boarding], entrances: [Q1]}
  - {id: transfer, share: 0.05, stages: [boarding], entrances: [Q5, Q6]}

demand:
  load_factor: 0.835
  show_up: {median_min: 100, spread: 0.3}
