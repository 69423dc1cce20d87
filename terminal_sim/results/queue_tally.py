"""One pass over the visits, which adds them up by facility and interval."""

from enum import IntEnum

import numpy as np

from terminal_sim.engine.state import NEVER
from terminal_sim.jit import Records, entry, rule
from terminal_sim.results.tally import Sheet, column_of, wait_of


class Sum(IntEnum):
    """The last axis of a sheet whose cells are [facility, 1 + interval, sum]."""

    WAITERS = 0
    WAITED_S = 1
    LONGEST_WAIT_S = 2
    WITHIN_TARGET = 3
    STAYS = 4
    STAYED_S = 5
    QUEUED_S = 6  # unlike a wait, these two count in each interval that they touch
    SERVING_S = 7


@entry
def tally_queues(visits: Records, targets_s: np.ndarray, sheet: Sheet) -> None:
    for visit in visits:
        since_s, wait_s = wait_of(visit, sheet.end_s)
        if since_s < NEVER:
            queue = visit.first_queue if visit.waited_before_s else visit.facility
            sums = sheet.cells[queue, column_of(sheet, since_s)]
            sums[Sum.WAITERS.value] += 1
            sums[Sum.WAITED_S.value] += wait_s
            sums[Sum.LONGEST_WAIT_S.value] = max(sums[Sum.LONGEST_WAIT_S.value], wait_s)
            sums[Sum.WITHIN_TARGET.value] += wait_s <= targets_s[queue]
        if visit.served_s < NEVER and visit.left_s < NEVER:
            sums = sheet.cells[visit.facility, column_of(sheet, visit.started_s)]
            sums[Sum.STAYS.value] += 1
            sums[Sum.STAYED_S.value] += visit.left_s - visit.started_s
        _spread(sheet, visit.facility, Sum.QUEUED_S, visit.joined_s, min(visit.started_s, visit.left_s))
        _spread(sheet, visit.facility, Sum.SERVING_S, visit.started_s, visit.served_s)


@rule
def _spread(sheet: Sheet, facility: int, sum_: Sum, start_s: float, end_s: float) -> None:
    end_s = min(end_s, sheet.end_s)
    if start_s < end_s:
        for column in range(column_of(sheet, start_s), column_of(sheet, end_s) + 1):
            until_s = min(end_s, sheet.start_s + column * sheet.step_s)
            sheet.cells[facility, column, sum_.value] += until_s - start_s
            start_s = until_s
