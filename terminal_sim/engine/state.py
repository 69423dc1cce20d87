"""Everything that a simulation knows, as arrays of named records. Times are seconds since 1970."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from terminal_sim.behaviour.maxq import Tables
from terminal_sim.behaviour.observation import Observation
from terminal_sim.jit import Record, Records

NOBODY = -1
NEVER = np.inf


class Status(IntEnum):
    EXPECTED = 0
    CHOOSING = 1
    WALKING = 2
    SEATED = 3  # at the gate, before boarding opens
    QUEUEING = 4
    IN_SERVICE = 5
    PASSING = 6  # still in the lane, which has taken the next passenger
    BOARDED = 7
    MISSED = 8
    REMOVED = 9  # from the Mesa model, by its user


class Outcome(IntEnum):
    """How a visit ended. From BOARDED on, the passenger has left the terminal."""

    UNFINISHED = 0
    SERVED = 1
    CHOSE_AGAIN = 2
    BOARDED = 3
    MISSED = 4
    REMOVED = 5


class Distribution(IntEnum):
    LOGNORMAL = 0
    EXPONENTIAL = 1
    FIXED = 2


def _record(**fields: str) -> np.dtype:
    return np.dtype(list(fields.items()), align=True)


PASSENGER = _record(
    key="u8",
    arrival_s="f8",
    leave_by_s="f8",  # a stop is cut short then, to make the flight
    waited_s="f8",  # for this stage's process, in queues that they left
    first_joined_s="f8",  # the first of those queues
    first_queue="i4",
    flight="u4",
    route="u4",
    place="u4",
    stage="u4",
    visit="i4",  # their latest
    facility="i4",  # that visit's
    ahead="i4",  # the neighbours in their queue
    behind="i4",
    position="i4",  # in their queue, while they choose again
    status="i1",
    kinds_visited="i1",
    stage_state="i1",
    type="u1",
)

FACILITY = _record(
    key="u8",
    kind_key="u8",
    usual_s="f8",  # its service times before any change
    usual_international_s="f8",
    service_s="f8",
    service_international_s="f8",
    log_sd="f8",
    passage_s="f8",
    changed_s="f8",  # when its servers last changed
    distribution="i8",
    kind_bit="i8",  # 0 for a process
    front="u4",
    exit="u4",
    outside="u4",  # the place to wait while it is closed
    queue_places="i8",
    servers="i8",
    busy="i8",
    heading="i8",  # on their way to it
    waiting="i8",
    waiting_inside="i8",
    defected="i8",  # left its queue since its waiting passengers were last asked to choose again
    first="i8",
    last="i8",
    first_outside="i8",
)

FLIGHT = _record(
    key="u8",
    scheduled_s="f8",
    departure_s="f8",
    boarding_opens_s="f8",
    gate_closes_s="f8",
    per_seat="f8",
    earlier_s="f8",  # than their show-up curve says, its passengers come
    seats="i4",
    show_up="i4",
    first_route="i4",  # followed by one for each further passenger type
    zone="i4",
    international="?",
    in_period="?",
)

LEG = _record(first="i4", end="i4", next_stage="i4", stop_kinds="i4", closes_s="f8", later_closes_s="f8")
"""One stage of one route. Its process may be done at `choices[first:end]`, if it is begun `closes_s` before
departure. `later_closes_s` is the most that a later stage asks."""

CHANGE = _record(time_s="f8", facility="i4", servers="i4", fixed_s="f8", factor="f8")
"""From then on, a facility's service time is `fixed_s` plus `factor` times its usual one."""

DETOUR = _record(time_s="f8", layout="i8")
ANNOUNCEMENT = _record(time_s="f8", flight="i8", delay_s="f8")
EVENT = _record(time_s="f8", order="i4", passenger="u4")

VISIT = _record(
    set_off_s="f8",
    arrived_s="f8",
    joined_s="f8",  # the queue: on arrival or, at a gate, when boarding opens
    entered_s="f8",  # the facility's area, from the queue that spills out of it
    started_s="f8",
    served_s="f8",
    left_s="f8",
    waited_before_s="f8",  # in queues that they left for this one
    first_joined_s="f8",  # the first of those, if there were any
    pace="f8",
    layout="i4",
    first_queue="i4",
    passenger="i4",
    facility="i4",
    origin="i4",
    destination="i4",
    stage="i4",
    outcome="i4",
)
"""One passenger's trip to one facility. Every measure derives from these. What has not happened is NEVER."""

CLOCK = _record(
    now_s="f8",
    changed_s="f8",  # when any facility's servers last changed
    diverted_s="f8",  # when a link last closed or opened
    pending_s="f8",  # in a chunk of a run: when the first came who is in a later chunk
    layout="i8",
    arrived="i8",  # how many of each list have been dealt with
    changes_made="i8",
    detours_made="i8",
    announcements_made="i8",
    deadlines_passed="i8",
    scheduled="i8",
    events="i8",  # how many of each list are in use
    visits="i8",
    first_undecided="i8",
    end_undecided="i8",
    unsettled="?",  # queues may have room to move up
)


class World(NamedTuple):
    clock: Record
    passengers: Records
    """In order of arrival."""
    facilities: Records
    events: Records
    visits: Records
    undecided: np.ndarray
    """Passengers who must choose before time moves on."""
    observation: Observation
    tables: Tables
    flights: Records

    # The rules do not change the rest.
    changes: Records
    detours: Records
    announcements: Records
    deadlines_s: np.ndarray
    """Every moment at which a stage or a gate closes to a flight, or one leaves. The last is NEVER."""
    paces: np.ndarray
    """By passenger type."""
    service_factors: np.ndarray
    """[passenger type, facility]: how many times as long as usual they take, or 0 if they may not use it."""
    legs: Records
    """[route, stage]"""
    choices: np.ndarray
    onward_s: np.ndarray
    """[layout, route, facility]"""
    first_row: np.ndarray
    """[stage, facility]: where its rewards start, or -1 if it is no action in that stage."""
    stops_by_distance: np.ndarray
    """[place, kind, rank]: those that can be reached, then NOBODY."""
