"""One pass over the visits, which adds up the time spent at each facility in each interval."""

from enum import IntEnum

from terminal_sim.engine.state import NEVER, NOBODY
from terminal_sim.jit import Records, entry, rule
from terminal_sim.metrics.tally import BinnedSums, column_of


class Sum(IntEnum):
    """The last axis of the cells, which are [facility, 1 + interval, sum]."""

    STAYS = 0  # these two count in the interval in which the service began
    STAYED_S = 1
    QUEUED_S = 2  # the others count in each interval that they touch
    SPILLED_S = 3  # queued outside the facility's own area, because that was full or shut
    SERVING_S = 4


@entry
def tally_queues(visits: Records, facilities: Records, binned: BinnedSums) -> None:
    for visit in visits:
        if visit.served_s < NEVER and visit.left_s < NEVER:
            sums = binned.cells[visit.facility, column_of(binned, visit.started_s)]
            sums[Sum.STAYS.value] += visit.size
            sums[Sum.STAYED_S.value] += visit.size * (visit.left_s - visit.started_s)
        facility = visit.facility
        servers = visit.size if facilities[facility].kind_bit else 1
        _spread(
            binned, facility, Sum.QUEUED_S, visit.size, visit.joined_s, min(visit.started_s, visit.left_s)
        )
        _spread(
            binned, facility, Sum.SPILLED_S, visit.size, visit.joined_s, min(visit.entered_s, visit.left_s)
        )
        _spread(binned, facility, Sum.SERVING_S, servers, visit.started_s, min(visit.served_s, visit.left_s))


@entry
def tally_belts(flights: Records, binned: BinnedSums) -> None:
    """Adds the time for which belts deliver bags."""
    for flight in flights:
        if flight.belt != NOBODY:
            _spread(binned, flight.belt, Sum.SERVING_S, 1, flight.first_bag_s, flight.last_bag_s)


@rule
def _spread(binned: BinnedSums, facility: int, sum_: Sum, times: int, start_s: float, end_s: float) -> None:
    end_s = min(end_s, binned.end_s)
    if start_s < end_s:
        for column in range(column_of(binned, start_s), column_of(binned, end_s) + 1):
            until_s = min(end_s, binned.start_s + column * binned.step_s)
            binned.cells[facility, column, sum_.value] += times * (until_s - start_s)
            start_s = until_s
