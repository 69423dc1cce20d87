"""Which waits are judged, and against what."""

import numpy as np

from terminal_sim.domain.parts import GATE
from terminal_sim.domain.study import Study
from terminal_sim.domain.terminal import Terminal
from terminal_sim.engine.state import World
from terminal_sim.metrics.waits import Waits, waits_of


def facilities_with_targets(terminal: Terminal) -> list[int]:
    """Returns the desks, lanes and belts, whose waits make the service that passengers get."""
    belts = [index for index, facility in enumerate(terminal.facilities) if terminal.is_belt(facility.kind)]
    return sorted([*terminal.desks_and_lanes, *belts])


def target_wait_s(terminal: Terminal, kind: str) -> float:
    """Returns the longest wait that is within a kind of facility's target.

    Everyone at a gate joins its queue when boarding opens. So unless the terminal file gives gates a target,
    theirs is to have boarded by the time that boarding closes.
    """
    target_min = terminal.standard(kind).target_min
    given = terminal.standards.get(kind)
    if kind == GATE and not (given and "target_min" in given.model_fields_set):
        target_min = max(target_min, terminal.boarding.opens_min - terminal.boarding.closes_min)
    return 60 * target_min


def waits_at_stages(study: Study, world: World) -> Waits:
    """Returns a run's waits without those at optional stops, each judged by `target_wait_s`."""
    terminal = study.terminal
    by_kind_s = {kind: target_wait_s(terminal, kind) for kind in {f.kind for f in terminal.facilities}}
    targets_s = np.array([by_kind_s[facility.kind] for facility in terminal.facilities])
    waits = waits_of(study, world)
    waits = waits.only(np.flatnonzero(world.facilities["kind_bit"][waits.facility] == 0))
    is_in_time = waits.wait_s <= targets_s[waits.facility]
    return waits._replace(is_within_target=is_in_time & ~waits.is_never_served)
