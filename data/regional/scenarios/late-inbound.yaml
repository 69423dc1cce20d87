description: The first flight from abroad lands an hour late, and its passengers have connections to make
changes:
  - {delay: XI 104, minutes: 60}
