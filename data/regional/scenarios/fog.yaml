description: Fog delays the morning's flights by two hours, and one is cancelled
changes:
  - {delay: all, minutes: 120, from: "06:00", to: "09:00"}
  - {cancel: XA 111}
