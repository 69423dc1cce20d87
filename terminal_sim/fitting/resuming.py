"""What tells one search's log from another's, and what to say when a search cannot go on."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from calibration.errors import InputError
from calibration.identity import Identity, digest
from calibration.log import LogError
from calibration.search import HopelessError
from terminal_sim.domain.counts import Counts
from terminal_sim.domain.study import Study
from terminal_sim.fitting.unknowns import Unknowns

IDLE_KEYS: dict[str, Any] = {
    **dict.fromkeys(("name", "airport", "assumptions", "measured", "standards", "columns", "skip"), True),
    "areas": {"__all__": {"name", "x_m", "y_m", "sensors"}},
    "facilities": {"__all__": {"staff"}},
}
"""Of the terminal file: those that no simulation reads."""

WORDS = {
    "terminal": "the terminal or its show-up curves",
    "flights": "the flights",
    "openings": "the opening plan",
    "period": "the period",
    "counts": "the counts",
    "unknowns": "the choices or service times to fit",
}


def identity_of(
    study: Study, observed: Sequence[Counts], unknowns: Unknowns, options: Mapping[str, str | int]
) -> Identity:
    """It goes by what was read, not by the files: a comment or another way to save them changes nothing."""
    flights = [
        [f.name, f.scheduled_s, f.delay_s, f.seats, f.load_factor, f.zone, f.international, sorted(f.allowed)]
        for f in study.flights
    ]
    counts = [
        [c.measure, c.missing, c.areas, c.bins.start_s, c.bins.step_s, digest(c.values, c.closed)]
        for c in observed
    ]
    read = {
        "terminal": study.terminal.model_dump(by_alias=True, exclude_defaults=True, exclude=IDLE_KEYS),
        "flights": flights,
        "openings": [[one.facility, one.start_s, one.end_s, one.servers] for one in study.openings],
        "period": [study.start_s, study.end_s],
        "counts": counts,
        "unknowns": [unknowns.actions, list(unknowns.guesses_s)],
    }
    digests = {key: _digest(value) for key, value in read.items()}
    return Identity({**digests, **options}, words=WORDS | {key: f"--{key}" for key in options})


def _digest(value: object) -> str:
    """Numbers are rounded, since their last digits may differ on another machine."""

    def rounded(number: str) -> str:
        return f"{float(number):.12g}"

    plain = json.loads(json.dumps(value, default=str), parse_float=rounded, parse_int=rounded)
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()


@contextmanager
def as_input_error() -> Iterator[None]:
    try:
        yield
    except LogError as error:
        raise InputError(f"{error} To start afresh, choose another folder or pass --overwrite.") from None
    except HopelessError as error:
        raise InputError(f"The search gave up: {error}") from None
