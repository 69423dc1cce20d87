description: Traffic grows by 15%, with a new flight abroad and passengers who come earlier
changes:
  - {grow: 15%}
  - {show_up_earlier_min: 10}
  - add_flight: {flight: XI 901, std: "07:10", seats: 220, zone: B, international: true}
