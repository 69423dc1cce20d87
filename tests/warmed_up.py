"""Importing this loads the libraries and the compiled code, so that a forked worker starts at once."""

import terminal_sim as ts
from calibration.installation import own_digest

own_digest()
ts.run(ts.load_study("sfo"), workers=1)
