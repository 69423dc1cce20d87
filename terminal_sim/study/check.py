"""What was understood of the input, in words."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from terminal_sim.errors import some
from terminal_sim.study.clock import span_in_words
from terminal_sim.study.counts import Counts
from terminal_sim.study.study import Study


def check(study: Study, observed: Counts | Sequence[Counts] = ()) -> str:
    """Describe a study and its counts, so that a misreading shows before anything is run."""
    terminal = study.terminal
    flights = [flight for flight in study.flights if study.departs_in_period(flight)]
    flown = span_in_words(flights[0].scheduled_s, flights[-1].scheduled_s, terminal.timezone)
    kinds = Counter(facility.kind for facility in terminal.facilities)
    lines = [
        f"Terminal: {terminal.name}, in the time zone {terminal.timezone}",
        f"  areas: {len(terminal.areas)}, links: {len(terminal.links)}",
        f"  facilities: {', '.join(f'{count} {kind}' for kind, count in kinds.items())}",
        f"  stages: {' > '.join(stage.id for stage in terminal.stages)}",
        f"Flights: {len(flights):,}, {flown}",
        f"  seats: {sum(flight.seats for flight in flights):,}, "
        f"for about {study.assumed_passengers(flights):,.0f} passengers without a fit",
    ]
    if terminal.zones:
        zones = Counter(flight.zone or "no zone" for flight in flights)
        lines.append(f"  by zone: {', '.join(f'{zone} {count:,}' for zone, count in sorted(zones.items()))}")
    lines.append(f"Scenarios: {', '.join(study.scenarios)}")
    notices = list(study.notices)
    for counts in [observed] if isinstance(observed, Counts) else observed:
        grid, seen, closed = counts.grid, np.sum(~np.isnan(counts.values)), counts.closed.sum()
        lines += [
            f"Counts: {counts.measure} every {grid.step_s / 60:g} minutes, "
            f"{span_in_words(grid.start_s, grid.end_s, grid.zone)}",
            f"  areas: {some(counts.areas, 25)}",
            f"  values: {seen:,}, with a mean of {np.nanmean(counts.values):,.1f}; "
            f"gaps: {counts.values.size - seen - closed:,}; closed: {closed:,}",
        ]
        notices += counts.notices
    return "\n".join([*lines, *(f"Note: {notice}" for notice in notices)])
