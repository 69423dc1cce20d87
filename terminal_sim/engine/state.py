"""Everything that a simulation knows, as arrays of named records. Times are seconds since 1970."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from terminal_sim.behaviour.observation import Observation
from terminal_sim.behaviour.tables import Tables
from terminal_sim.jit import Record, Records

NOBODY = -1
OUTSIDE = -1
NEVER = np.inf
MOST_MOVES_AT_ONCE = 3
"""Of one party, between two looks at the room that is left in the tables."""


class Status(IntEnum):
    """What a passenger is doing. From BOARDED on, they have left the terminal."""

    EXPECTED = 0
    CHOOSING = 1
    WALKING = 2
    SEATED = 3  # at the gate, before boarding opens
    QUEUEING = 4
    IN_SERVICE = 5
    PASSING = 6  # still in the lane, which has taken the next passenger
    AT_BELT = 7
    BOARDED = 8
    EXITED = 9
    MISSED = 10
    REMOVED = 11  # from the Mesa model, by its user


class Outcome(IntEnum):
    """How a visit ended. From BOARDED on, the passenger has left the terminal."""

    UNFINISHED = 0
    SERVED = 1
    CHOSE_AGAIN = 2
    REJECTED = 3  # by an e-gate, and sent on to a booth
    BOARDED = 4
    EXITED = 5
    MISSED = 6
    REMOVED = 7


class Distribution(IntEnum):
    LOGNORMAL = 0
    EXPONENTIAL = 1
    FIXED = 2


def record_type(**fields: str) -> np.dtype:
    return np.dtype(list(fields.items()), align=True)


PASSENGER = record_type(
    key="u8",
    arrival_s="f8",  # in the terminal, before any announced delay of their inbound flight
    leave_by_s="f8",  # a stop is cut short then, to make the flight
    waited_s="f8",  # for this stage's process, in queues that they left
    first_joined_s="f8",  # the first of those queues
    due_s="f8",  # their event. On a walk: when they will have crossed the area that they are in
    walked_s="f4",  # how far they will then be from the walk's start, in seconds at the usual speed
    pace="f4",  # how many times as long as usual they take across that area
    ahead_work="f4",  # in their queue, while they choose again
    first_queue="i4",  # its facility, or NOBODY
    flight="u4",  # the one that they leave on or, if there is none, arrived on
    inbound="i4",
    route="u4",
    place="u4",  # on a walk: the last that they will have passed by `due_s`
    destination="u4",  # of that walk
    next_due="i4",  # who follows them in their list of events
    visit="i4",  # their latest
    facility="i4",  # that visit's
    ahead="i4",  # the neighbours in their queue
    behind="i4",
    area="i2",  # the innermost
    passenger_class="u2",
    walks="u2",  # those that their walk follows
    stage="u1",
    size="i1",
    status="i1",
    kinds_visited="i1",
    stage_state="i1",
    is_halfway="?",  # along the link from `place`
    was_rejected="?",  # in this stage
)
"""One party, which may be of one. Its members come, walk, choose and queue together."""

PASSENGER_CLASS = record_type(pace="f8", bags="i4", show_up="i4", international="?")
"""`show_up` is a curve of their own, or -1 for their flight's."""

FACILITY = record_type(
    # What every decision reads comes first, so that it lies together in memory.
    key="u8",
    service_s="f8",
    passage_s="f8",
    heading_work="f8",  # of those on their way to it. Work is counted in passengers who come alone
    waiting_work="f8",
    servers="i4",
    busy="i4",
    front="u4",
    kind_bit="i4",  # 0 for a process
    belts="i4",  # its row of `World.belts_free_s`, or -1 if it is no reclaim
    exit="u4",
    kind_key="u8",
    usual_s="f8",  # its service times before any change
    usual_international_s="f8",
    service_international_s="f8",
    log_sd="f8",
    party_factor="f8",
    rejects="f8",
    speed_up="f8",
    first_bag_s="f8",  # after the aircraft's arrival
    changed_s="f8",  # when it last had a change that is noticed
    first_deadline_s="f8",  # nobody in its queue gives up before then
    priority_work="f8",  # the part of the waiting work which goes first
    defected_work="f8",  # left its queue since its waiting passengers were last asked to choose again
    distribution="i8",
    outside="u4",  # the place to wait while it is closed
    area="i2",
    spill_area="i2",  # where its queue goes on when its own area is full or closed
    queue_places="i8",
    waiting="i8",  # people, as is the next
    waiting_inside="i8",
    first="i8",
    last="i8",
    last_with_priority="i8",
    first_outside="i8",
)

FLIGHT = record_type(
    departure_s="f8",  # these three are NEVER for an arrival
    boarding_opens_s="f8",
    gate_closes_s="f8",
    on_blocks_s="f8",  # and these three for a departure
    first_bag_s="f8",
    last_bag_s="f8",
    bags_later_s="f8",  # than its belt's usual first bag
    announced_s="f8",  # the delays announced so far
    belt="i4",  # the facility that delivers its bags, once that is decided
    international="?",
    in_period="?",
)

AREA = record_type(floor_m2="f8", people="f8", outer="i8")
"""Its `people` include the background, and those in the areas inside it."""

LEG = record_type(
    first="i4",
    end="i4",
    next_stage="i4",
    stop_kinds="i4",
    walks="i4",
    boards="?",
    closes_s="f8",
    later_closes_s="f8",
)
"""One step of one route. Its process may be done at `choices[first:end]`, if it is begun `closes_s` before
departure. `later_closes_s` is the most that a later step asks. Without a next stage, the journey ends."""

CHANGE = record_type(time_s="f8", facility="i4", servers="i4", fixed_s="f8", factor="f8", is_noticed="?")
"""From then on, a facility's service time is `fixed_s` plus `factor` times its usual one.

If it `is_noticed`, those whom it concerns choose again.
"""

DETOUR = record_type(time_s="f8", layout="i8")
ANNOUNCEMENT = record_type(time_s="f8", flight="i8", delay_s="f8")

VISIT = record_type(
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
    walks="i4",
    size="i4",
    first_queue="i4",
    passenger="i4",
    facility="i4",
    origin="i4",
    destination="i4",
    stage="i4",
    outcome="i4",
)
"""One party's trip to one facility. What has not happened is NEVER."""

MOVE = record_type(time_s="f8", passenger="i4", source="i2", target="i2")
"""A party goes from one innermost area into another. Either may be OUTSIDE."""

CLOCK = record_type(
    now_s="f8",
    changed_s="f8",  # when any facility's servers last changed
    diverted_s="f8",  # when a link last closed or opened
    pending_s="f8",  # in a chunk of a run: when the first came who is in a later chunk
    buckets_a_s="f8",  # of the calendar
    bucket="i8",  # the last that has been opened
    first_due="i8",  # the passenger with the first event in the opened buckets
    layout="i8",
    arrived="i8",  # how many of each list have been dealt with
    changes_made="i8",
    detours_made="i8",
    announcements_made="i8",
    deadlines_passed="i8",
    events="i8",  # how many of each list are in use
    visits="i8",
    moves="i8",
    first_undecided="i8",
    end_undecided="i8",
    unsettled="?",  # queues may have room to move up
)


class Floor(NamedTuple):
    """Where the walks lead."""

    area_of_place: np.ndarray
    next_place: np.ndarray
    """[walks, from, to]. The walks are by layout, and in each by the regions that a stage allows."""
    first_half: np.ndarray
    """[from, to]: the area of a link's first half.

    A link lies half in each of its areas, or wholly in the outer if one lies inside the other.
    """
    walks_a_layout: int
    slowest: float
    """The share of their speed that people keep in the densest crowd."""


class World(NamedTuple):
    clock: Record
    passengers: Records
    """In order of arrival."""
    facilities: Records
    calendar: np.ndarray
    """The first passenger in each slot of the event list."""
    visits: Records
    moves: Records
    """Every measure derives from these two."""
    undecided: np.ndarray
    """Passengers who must choose before time moves on."""
    observation: Observation
    glances: np.ndarray
    """What each facility of the last leg with many was worth at a glance."""
    tables: Tables
    flights: Records
    areas: Records
    belts_free_s: np.ndarray
    """[reclaim, belt]: when it will have delivered the last bag that is planned for it."""

    # The rules do not change the rest.
    changes: Records
    detours: Records
    announcements: Records
    deadlines_s: np.ndarray
    """Every moment at which a stage or a gate closes to a flight, or one leaves. The last is NEVER."""
    floor: Floor
    classes: Records
    service_factors: np.ndarray
    """[passenger class, facility]: how many times as long as usual they take, or 0 if they may not use it."""
    has_priority: np.ndarray
    """[passenger class, facility]"""
    legs: Records
    """[route, stage]"""
    choices: np.ndarray
    onward_s: np.ndarray
    """[layout, route, facility]"""
    first_row: np.ndarray
    """[stage, facility]: where its rewards start, or -1 if it is no action in that stage."""
    stops_by_distance: np.ndarray
    """[place, kind, rank]: those that can be reached, then NOBODY."""
