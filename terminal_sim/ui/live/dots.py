"""Where each passenger is drawn, and as what."""

import numpy as np
import pandas as pd

from terminal_sim.domain.parts import STOP_KINDS
from terminal_sim.domain.terminal import Terminal
from terminal_sim.report.floor_plan.boxes import Boxes
from terminal_sim.workspace.live.tracks import Activity

PITCH = 5.0
INSET_TOP, INSET_BOTTOM, INSET_SIDE = 20.0, 17.0, 7.0
"""Of a box, what its labels and border take."""
SERVED_SHARE = 0.16
"""Of its width. The queue has the rest."""
SWAY = 5.0
PARTY_PITCH = 4.0
PARTY_ABREAST = 3


def members(parties: pd.DataFrame) -> pd.DataFrame:
    """Returns a row for each person, whose `member` counts from 0 within their party."""
    sizes = parties["party_size"].to_numpy()
    rows = np.repeat(np.arange(len(parties)), sizes)
    return parties.iloc[rows].assign(member=np.arange(len(rows)) - (sizes.cumsum() - sizes)[rows])


def activities(terminal: Terminal, people: pd.DataFrame) -> np.ndarray:
    status = people["status"].array
    is_stop = np.array([facility.kind in STOP_KINDS for facility in terminal.facilities])
    by_status = {"queueing": Activity.QUEUEING, "seated": Activity.SEATED, "at_belt": Activity.AT_A_BELT}
    by_status |= dict.fromkeys(("in_service", "passing"), Activity.SERVED)
    doing = np.array([by_status.get(name, Activity.WALKING) for name in status.categories])[status.codes]
    doing[(doing == Activity.SERVED) & is_stop[people["facility"].array.codes]] = Activity.AT_A_STOP
    return doing


def positions(boxes: Boxes, people: pd.DataFrame, doing: np.ndarray) -> np.ndarray:
    """Walkers follow the corridors, queues stand in ranks, and every other party keeps a spot of its own."""
    area, start, end = (people[name].array.codes for name in ("area", "from_area", "to_area"))
    own = np.outer(people["passenger"], [0.7548776662, 0.5698402910]) % 1  # spreads any run of numbers evenly
    corners = boxes.centres - boxes.sizes / 2 + [INSET_SIDE, INSET_TOP]
    rooms = boxes.sizes - [2 * INSET_SIDE, INSET_TOP + INSET_BOTTOM]

    own[doing == Activity.SERVED, 0] *= 0.8 * SERVED_SHARE
    found = corners[area] + own * rooms[area]

    walks = np.flatnonzero(doing == Activity.WALKING)
    here, there = boxes.centres[start[walks]], boxes.centres[end[walks]]
    found[walks] = (
        here + people["walked"].to_numpy()[walks, None] * (there - here) + SWAY * (2 * own[walks] - 1)
    )

    behind, beside = np.divmod(people["member"].to_numpy(), PARTY_ABREAST)
    found += PARTY_PITCH * np.column_stack([beside, behind])
    stays = np.flatnonzero(doing != Activity.WALKING)
    found[stays] = np.minimum(found[stays], (corners + rooms)[area[stays]])

    queueing = np.flatnonzero(doing == Activity.QUEUEING)
    keys = (people["ahead"].to_numpy(), people["facility"].array.codes, area)
    queueing = queueing[np.lexsort([key[queueing] for key in keys])]
    for box in np.unique(area[queueing]):
        queue = queueing[area[queueing] == box]
        width, height = rooms[box]
        found[queue] = (
            corners[box] + [SERVED_SHARE * width, 0] + _ranks(len(queue), (1 - SERVED_SHARE) * width, height)
        )
    return found


def _ranks(people: int, width: float, height: float) -> np.ndarray:
    """Returns the spots of a queue that winds from left to right, and closes up once it fills its box."""
    abreast = max(int(height / PITCH), int(np.sqrt(people * height / width)))
    rank, place = np.divmod(np.arange(people), abreast)
    place = np.where(rank % 2, abreast - 1 - place, place)
    return np.column_stack(
        [(rank + 0.5) * min(PITCH, width / (rank[-1] + 1)), (place + 0.5) * height / abreast]
    )
