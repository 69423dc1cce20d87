format: 1
changes:
- close: North
  from: 06:00
  to: 07:00
