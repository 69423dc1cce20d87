"""A run at its present moment: where everyone is, and how the queues stand."""

import numpy as np
import pandas as pd

from terminal_sim.domain.terminal import Terminal
from terminal_sim.engine.queues import backlog_s
from terminal_sim.engine.state import Floor, Status, World
from terminal_sim.jit import Record, Records, entry, rule

STATUSES = pd.CategoricalDtype([status.name.lower() for status in Status])

SPOT = np.dtype([("area", "i4"), ("from_area", "i4"), ("to_area", "i4"), ("walked", "f8")], align=True)
"""The innermost area that someone is in. On a walk, also the link and the share of it behind them."""


def whereabouts(world: World) -> tuple[np.ndarray, Records]:
    """Returns the numbers of the passengers inside, and their spots."""
    status = world.passengers["status"][: world.clock["arrived"]]
    inside = np.flatnonzero((status > Status.EXPECTED) & (status < Status.BOARDED))
    spots = np.empty(len(inside), SPOT)
    walks_s = world.observation.walks_s
    _locate(world.passengers, world.visits, world.floor, walks_s, float(world.clock["now_s"]), inside, spots)
    return inside, spots


@entry
def _locate(
    passengers: Records,
    visits: Records,
    floor: Floor,
    walks_s: np.ndarray,
    now_s: float,
    inside: np.ndarray,
    spots: Records,
) -> None:
    for index in range(len(inside)):
        passenger = passengers[inside[index]]
        spot = spots[index]
        spot.area = spot.from_area = spot.to_area = passenger.area
        spot.walked = 0.0
        if passenger.status == Status.WALKING:
            walked_s = passenger.walked_s - (passenger.due_s - now_s) / passenger.pace
            _on_link(floor, walks_s, visits[passenger.visit], max(0.0, walked_s), spot)


@rule
def _on_link(floor: Floor, walks_s: np.ndarray, visit: Record, walked_s: float, spot: Record) -> None:
    """Finds the link that lies so far along a visit's walk, in seconds at the usual speed."""
    place = visit.origin
    while place != visit.destination:
        step = floor.next_place[visit.walks, place, visit.destination]
        link_s = walks_s[visit.walks, place, step]
        if walked_s < link_s:
            spot.from_area = floor.area_of_place[place]
            spot.to_area = floor.area_of_place[step]
            spot.walked = walked_s / link_s
            return
        walked_s -= link_s
        place = step


def people_table(terminal: Terminal, world: World, inside: np.ndarray, spots: Records) -> pd.DataFrame:
    status, facility, visit = (world.passengers[name][inside] for name in ("status", "facility", "visit"))
    queueing = np.flatnonzero(status == Status.QUEUEING)
    ahead = np.full(len(inside), np.nan)
    sizes = world.passengers["size"][inside].astype(int)
    is_ordinary = ~world.has_priority[
        world.passengers["passenger_class"][inside[queueing]], facility[queueing]
    ]
    queueing = queueing[
        np.lexsort((world.visits["joined_s"][visit[queueing]], is_ordinary, facility[queueing]))
    ]
    before = sizes[queueing].cumsum() - sizes[queueing]
    ahead[queueing] = before - before[np.searchsorted(facility[queueing], facility[queueing])]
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
            "party_size": sizes,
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
        waits_s[index] = backlog_s(facility, facility.waiting_work) if facility.servers else np.nan
