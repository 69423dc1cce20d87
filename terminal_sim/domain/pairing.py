"""Whether counts and a study belong together."""

from collections.abc import Sequence

from calibration.errors import InputError, Place, some
from terminal_sim.domain.clock import span_in_words
from terminal_sim.domain.counts import Counts
from terminal_sim.domain.study import Study, require_study


def counts_for(study: Study, observed: Counts | Sequence[Counts]) -> tuple[Counts, ...]:
    """Refuses counts that were read for another study: those outside its period would meet no passengers."""
    require_study(study)
    listed = tuple(observed) if isinstance(observed, Sequence) else (observed,)
    for counts in listed:
        if not isinstance(counts, Counts):
            raise TypeError(
                f"observed must come from read_counts or read_observed, not be a {type(counts).__name__}"
            )
        bins = counts.bins
        if unknown := [area for area in counts.areas if area not in study.terminal.area_index]:
            cause = f"this terminal has no area {some(unknown)}"
        elif bins.start_s + bins.step_s <= study.start_s or bins.end_s - bins.step_s >= study.end_s:
            cause = f"they reach outside {span_in_words(study.start_s, study.end_s, study.terminal.timezone)}"
        else:
            continue
        raise InputError(
            f"the counts were read for another study, and {cause}.",
            "Read them for this one.",
            Place(counts.name),
        )
    return listed
