"""A run at its present moment: where everyone is, and how the queues stand."""

import numpy as np
import pandas as pd

from terminal_sim.domain.terminal import Terminal
from terminal_sim.engine.queues import backlog_s
from terminal_sim.engine.state import NEVER, Status, World
from terminal_sim.jit import Records, entry
from terminal_sim.metrics.floor import SPOT, Floor, locate

STATUSES = pd.CategoricalDtype([status.name.lower() for status in Status])


def whereabouts(floor: Floor, world: World) -> tuple[np.ndarray, Records]:
    """Returns the numbers of the passengers inside, and their spots."""
    status = world.passengers["status"][: world.clock["arrived"]]
    inside = np.flatnonzero(status < Status.BOARDED)
    visits = world.visits.take(world.passengers["visit"][inside])
    # Whoever is choosing is between two visits, and counts as at the end of a walk to where they stand.
    choosing = np.flatnonzero(status[inside] == Status.CHOOSING.value)
    if len(choosing):
        places = world.passengers["place"][inside[choosing]]
        visits["origin"][choosing] = visits["destination"][choosing] = places
        visits["joined_s"][choosing] = NEVER
    spots = np.empty(len(inside), SPOT)
    locate(floor, visits, float(world.clock["now_s"]), spots)
    return inside, spots


def people_table(terminal: Terminal, world: World, inside: np.ndarray, spots: Records) -> pd.DataFrame:
    status, facility, visit = (world.passengers[name][inside] for name in ("status", "facility", "visit"))
    queueing = np.flatnonzero(status == Status.QUEUEING)
    ahead = np.full(len(inside), np.nan)
    queueing = queueing[np.lexsort((world.visits["joined_s"][visit[queueing]], facility[queueing]))]
    ahead[queueing] = np.arange(len(queueing)) - np.searchsorted(facility[queueing], facility[queueing])
    areas = pd.CategoricalDtype(list(terminal.area_index))
    facilities = pd.CategoricalDtype(list(terminal.facility_index))

    def named(codes: np.ndarray, names: pd.CategoricalDtype) -> pd.Categorical:
        return pd.Categorical.from_codes(codes, dtype=names, validate=False)

    return pd.DataFrame(
        {
            "passenger": inside,
            "status": named(status, STATUSES),
            "facility": named(facility, facilities),
            "ahead": ahead,
            **{name: named(spots[name], areas) for name in ("area", "from_area", "to_area")},
            "walked": spots["walked"],
        }
    )


def queue_table(terminal: Terminal, world: World) -> pd.DataFrame:
    """Returns a row for each facility.

    Its servers are those from now on, so that a change shows before anyone has answered it.
    """
    facilities = world.facilities.copy()
    due = np.searchsorted(world.changes["time_s"], world.clock["now_s"], "right")
    for change in world.changes[world.clock["changes_made"] : due]:
        facilities["servers"][change["facility"]] = change["servers"]
    waits_s = np.empty(len(facilities))
    _newcomers_waits(facilities, waits_s)
    columns = {
        "servers": facilities["servers"],
        "in_service": facilities["busy"],
        "waiting": facilities["waiting"],
    }
    return pd.DataFrame(columns | {"wait_min": waits_s / 60}, index=list(terminal.facility_index))


@entry
def _newcomers_waits(facilities: Records, waits_s: np.ndarray) -> None:
    for index in range(len(facilities)):
        facility = facilities[index]
        waits_s[index] = backlog_s(facility, facility.waiting) if facility.servers else np.nan
