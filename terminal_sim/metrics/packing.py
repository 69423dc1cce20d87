"""What the measures need to know of a layout, packed into arrays once for all its runs."""

from enum import IntEnum
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from terminal_sim.domain.layout import Layout
from terminal_sim.domain.parts import STOP_KINDS
from terminal_sim.domain.passengers import JOURNEYS
from terminal_sim.domain.terminal import Terminal
from terminal_sim.engine.state import OUTSIDE, record_type
from terminal_sim.jit import Records

NONE = -1
CONNECTING = JOURNEYS.index("connecting")


class Filing(IntEnum):
    """The moment under which a wait is reported."""

    JOINING = 0
    LEAVING = 1
    FLIGHT = 2


MEASURED_FACILITY = record_type(
    target_s="f8",
    target_share="f8",
    area="i4",
    stage="i4",  # the one that it completes, or NONE
    stop_kind="i4",  # its place in STOP_KINDS, or NONE
    filing="i1",
    includes_deboarding="?",  # in the waits that its area reports
    is_desk_or_lane="?",
    is_belt="?",
)


class PackedLayout(NamedTuple):
    facilities: Records
    journeys: np.ndarray
    """By passenger class, its place in JOURNEYS."""
    enclosing: np.ndarray
    """[depth, 1 + area]: the areas around it from the outermost on, and then itself. OUTSIDE comes first."""
    nested: np.ndarray
    """Pairs of an area and the one that it lies directly inside, the deepest first."""


_PACKED = WeakKeyDictionary[Layout, PackedLayout]()


def packed(layout: Layout) -> PackedLayout:
    """Returns a layout's arrays, which all callers share and none may change."""
    if layout not in _PACKED:
        journeys = np.array([JOURNEYS.index(own.market.journey) for own in layout.population.classes])
        _PACKED[layout] = PackedLayout(_facilities(layout.terminal), journeys, *_nesting(layout.terminal))
    return _PACKED[layout]


def _facilities(terminal: Terminal) -> Records:
    stages = {kind: index for index, kind in enumerate(terminal.processes)}
    standards = {kind: terminal.standard(kind) for kind in {own.kind for own in terminal.facilities}}
    queue_kinds = terminal.queue_kinds
    rows = [
        (
            60.0 * standards[facility.kind].target_min,
            standards[facility.kind].target_share,
            terminal.area_index[facility.area],
            stages.get(facility.kind, NONE),
            STOP_KINDS.index(facility.kind) if facility.kind in STOP_KINDS else NONE,
            Filing[(terminal.area_setting(facility.area, "waits_filed_under") or "joining").upper()],
            bool(terminal.area_setting(facility.area, "waits_include_deboarding")),
            facility.kind in queue_kinds,
            terminal.is_belt(facility.kind),
        )
        for facility in terminal.facilities
    ]
    return np.array(rows, MEASURED_FACILITY)


def _nesting(terminal: Terminal) -> tuple[np.ndarray, np.ndarray]:
    index = terminal.area_index
    chains = [[index[name] for name in reversed(terminal.enclosing(area))] for area in index]
    depth = max(map(len, chains))
    enclosing = [chain + chain[-1:] * (depth - len(chain)) for chain in [[OUTSIDE], *chains]]
    nested = [(chain[-1], chain[-2]) for chain in sorted(chains, key=len, reverse=True) if len(chain) > 1]
    return np.array(enclosing, np.int32).T.copy(), np.array(nested, np.int32).reshape(-1, 2)
