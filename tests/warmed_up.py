"""Importing this loads the libraries and the compiled code, so that a forked worker starts at once."""

import gc

import dask

import terminal_sim as ts
from calibration.installation import own_digest

dask.config.set({"distributed.worker.profile.enabled": False, "distributed.worker.http.routes": []})
for name in ("TerminalModel", "capacity", "forecast", "plan", "rank_sensors", "validate", "whatif", "works"):
    getattr(ts, name)
own_digest()
ts.run(ts.load_study("sfo"), workers=1)
gc.freeze()
