"""What tells one search's log from another's, and what to say when a search cannot go on."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from _plumbing.errors import InputError
from calibration.log import LogError
from calibration.methods import digest
from calibration.search import HopelessError
from terminal_sim.study.counts import Counts
from terminal_sim.study.study import Study


def inputs_of(study: Study, observed: Sequence[Counts]) -> dict[str, str]:
    """All that a search depends on, under the names by which a user knows it. Logs store the names too."""
    counted = [
        f"{counts.measure} {counts.missing} {counts.areas} {counts.grid.start_s:.0f} {counts.grid.step_s:g} "
        + digest(counts.values, counts.closed)
        for counts in observed
    ]
    return {f"the {role} file": sha256 for role, sha256 in study.inputs.items()} | {
        "the period": f"{study.start_s:.0f} {study.end_s:.0f}",
        "the counts": "; ".join(counted),
        "--date-order": str(study.reading.date_order),
        "--column and --skip": f"{sorted(study.reading.columns.items())} {sorted(study.reading.skip)}",
    }


@contextmanager
def as_input_error() -> Iterator[None]:
    try:
        yield
    except LogError as error:
        raise InputError(f"{error} To start afresh, choose another folder or pass --overwrite.") from None
    except HopelessError as error:
        raise InputError(f"The search gave up: {error}") from None
