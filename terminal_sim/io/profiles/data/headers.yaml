# The words of any kind of file. Each is a regular expression, in which letter case does not matter.

# What may stand in brackets after a usual header without changing its meaning, as in Date (MM/DD/YYYY).
# Seats (business) and Delay (hours) are other columns than Seats and Delay.
formats:
  - '(dd?|mm?m?|yy(yy)?|tt|jj(jj)?|aa(aa)?)([-/.](dd?|mm?m?|mon|y|yy(yy)?|tt|jj(jj)?|aa(aa)?)){1,2}'
  - 'yy(yy)?mmdd|ddmmm?yy(yy)?|mmddyy(yy)?'
  - 'hh?[:.]?mm([:.]?ss)?'
  - 'local|lt|loc|time|24 ?h|iso( ?8601)?|iata|icao|code'
  - 'min|mins|minutes|%|percent|pct|n|no|number|pax|persons|people|y/n|yes/no|0/1|1/0'

# The formats that show the order of day and month.
day-first: ['\b(dd?|tt|jj)[-/. ]?mm?(\b|[-/. ]?[yja]{2})']
month-first: ['\bmm?[-/. ]?dd?(\b|[-/. ]?yy)']

# The times of a filed flight plan are always in UTC.
utc: [utc, gmt, zulu, 'filed off.?block']
zone_abbreviations: ['[ecmp][sd]t', '[cew]es?t', 'ae[sd]t', 'nz[sd]t', bst, ist, jst, kst, hkt, msk]
zone_regions: [africa, america, asia, atlantic, australia, europe, indian, pacific, us]
zone_headers: ['time.?zone', tz]

# A time zone in these is not that of the rows.
not_about_the_rows:
  - '\bnot (in )?\w+'
  - '\b(exported|generated|created|printed|updated|downloaded|issued|as of)\b.{0,40}?\d:\d\d\S*( [ap]m)?( \S+)?'
