"""What tells one search's log from another's, and what to say when a search cannot go on."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from calibration import HopelessError, Identity, Log, LogError, digest
from calibration.errors import InputError, Message, Setting
from calibration.storage.result_folder import LOG_FOLDER
from terminal_sim.behaviour.rewards import actions_of
from terminal_sim.domain.counts import Counts
from terminal_sim.domain.flights import Flight
from terminal_sim.domain.passengers import USUAL_SECTORS
from terminal_sim.domain.study import Study
from terminal_sim.fitting.unknowns import first_guesses_s

IDLE_KEYS: dict[str, Any] = {
    **dict.fromkeys(("name", "airport", "assumptions", "measured", "standards", "columns", "skip"), True),
    "areas": {"__all__": {"name", "x_m", "y_m", "outline", "sensors"}},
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


def identity_of(study: Study, observed: Sequence[Counts], options: Mapping[str, str | int]) -> Identity:
    """Returns digests of what was read.

    So a comment in a file, or another way to save it, changes nothing.
    """
    flights = [_details(flight, study) for flight in study.flights] + list(study.connections)
    counts = [
        [c.measure, c.missing, c.areas, c.bins.start_s, c.bins.step_s, digest(c.values, c.closed)]
        for c in observed
    ]
    read = {
        "terminal": study.terminal.model_dump(by_alias=True, exclude_defaults=True, exclude=IDLE_KEYS),
        "flights": flights,
        "openings": [
            [opening.facility, opening.start_s, opening.end_s, opening.servers] for opening in study.openings
        ],
        "period": [study.start_s, study.end_s],
        "counts": counts,
        "unknowns": [actions_of(study.layout), list(first_guesses_s(study))],
    }
    digests = {key: _digest(value) for key, value in read.items()}
    # A key that a log lacks stands for None, so that is how the default of a newer option is stored.
    sensors = None if options["sensors"] == "auto" else options["sensors"]
    words = WORDS | {key: Setting(key) for key in options}
    return Identity({**digests, **options, "sensors": sensors}, words=words)


def _details(flight: Flight, study: Study) -> list[object]:
    """Returns what a simulation takes from a flight. Details that most flights lack come last, if at all."""
    terminal = study.terminal
    usual = [flight.name, flight.scheduled_s, flight.delay_s, flight.seats, flight.load_factor, flight.zone]
    usual += [terminal.is_international(flight), sorted(flight.allowed)]
    has_further = (
        flight.is_arrival or flight.trait_shares or terminal.rules or terminal.sectors != USUAL_SECTORS
    )
    return (
        [*usual, flight.direction, flight.sector, flight.gate, flight.trait_shares] if has_further else usual
    )


def log_to_reuse(folder: Path, identity: Identity) -> Log:
    """Opens the log in a folder, or in that of its calibration, to answer for other counts."""
    if (folder / LOG_FOLDER).is_dir():
        folder /= LOG_FOLDER
    try:
        return Log.of(folder, identity, ignoring=("counts", "days", "seed"))
    except LogError as error:
        remedy = Message(
            "Name a calibration of this study with these settings, or leave out {}.", Setting("reuse")
        )
        raise InputError(error.cause, remedy, error.place) from None


def _digest(value: object) -> str:
    """Returns a digest. Numbers are rounded first, since their last digits may differ on another machine."""

    def rounded(number: str) -> str:
        return f"{float(number):.12g}"

    plain = json.loads(json.dumps(value, default=str), parse_float=rounded, parse_int=rounded)
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()


@contextmanager
def with_remedies() -> Iterator[None]:
    """Turns the search's errors into ones that say what a planner can do."""
    try:
        yield
    except LogError as error:
        afresh = Message("To start afresh, choose another folder or pass {}.", Setting("overwrite", True))
        remedy = Message("{} {}", error.remedy, afresh) if error.remedy else afresh
        raise InputError(error.cause, remedy, error.place) from None
    except HopelessError as error:
        raise InputError(f"The search gave up: {error}") from None
