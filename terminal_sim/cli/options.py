"""The options that several commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypedDict

from typer import Argument, Option

import terminal_sim as ts
from calibration.errors import Message, Setting
from calibration.workers import Progress, Workers
from terminal_sim.cli.commands import Scheduler, Seed, Threads
from terminal_sim.cli.progress import progress_bars

if TYPE_CHECKING:
    from terminal_sim.domain.counts import Counts
    from terminal_sim.io.loaded_study import LoadedStudy

Device = Annotated[Literal["cpu", "cuda"], Option(help="Where the diffusion model is trained and sampled.")]
Budget = Annotated[int, Option(metavar="N", help="How many simulations the search may spend, at least 50.")]
Scenario = Annotated[
    list[str] | None,
    Option(
        metavar="NAME|FILE",
        help="A scenario to apply, by its name or its file. Repeat it to combine several.",
    ),
]
Fit = Annotated[
    Path | None,
    Option(
        metavar="DIR", help="The folder that `calibrate` wrote. Without it, the default assumptions are used."
    ),
]
Rewards = Annotated[
    str | None,
    Option(
        metavar="FILE|paper",
        help="Passengers' preferences in place of a fit: a rewards.csv, or `paper` for those of the "
        "published study.",
    ),
]
Replications = Annotated[
    int, Option(metavar="N", help="How often to simulate the period, each time with other random passengers.")
]
Interval = Annotated[
    float, Option(metavar="MINUTES", help="The length of an interval in the tables that are written.")
]


class Measure(StrEnum):
    OCCUPANCY = "occupancy"
    THROUGHPUT = "throughput"
    WAIT = "wait"


class Shape(StrEnum):
    INTERVALS = "intervals"
    SCANS = "scans"
    RUNNING_TOTALS = "running-totals"


@dataclass(frozen=True)
class StudyOptions:
    study: Annotated[
        str,
        Argument(
            metavar="STUDY",
            help="A study's folder, or a bundled study: shuangliu, regional, bwi or sfo.",
            show_default=False,
        ),
    ]
    flights: Annotated[
        Path | None, Option(metavar="FILE", help="A flight schedule to use in place of the study's.")
    ] = None
    openings: Annotated[
        Path | None,
        Option(metavar="FILE", help="An opening plan, which says how many desks or lanes are open when."),
    ] = None
    show_up: Annotated[
        Path | None, Option(metavar="FILE", help="A table of show-up curves to use in place of the study's.")
    ] = None
    first_day: Annotated[
        str | None,
        Option(
            "--from",
            metavar="DATE",
            help="The first day, like 2026-03-14. By default the period begins when the first passenger may "
            "come.",
        ),
    ] = None
    last_day: Annotated[
        str | None,
        Option(
            "--to",
            metavar="DATE",
            help="The last day, which is included. By default the period ends with the last departure, or "
            "four hours after the last arrival.",
        ),
    ] = None
    date_order: Annotated[
        Literal["day-first", "month-first"] | None, Option(help="How to read a date such as 03/04/2026.")
    ] = None
    column: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=HEADER",
            help="Your header for one of our columns, like std=Abflug. Repeat it for several.",
        ),
    ] = None
    skip: Annotated[
        list[str] | None,
        Option(metavar="HEADER", help="A column or a sensor to leave out. Repeat it for several."),
    ] = None
    profiles: Annotated[
        Path | None, Option(metavar="DIR", help="A folder of import profiles to use in place of the study's.")
    ] = None

    def load(self) -> "LoadedStudy":
        return ts.load_study(self.study, **self.keywords())

    def keywords(self) -> dict[str, Any]:
        columns: dict[str, list[str]] = {}
        for pair in self.column or ():
            name, _, header = pair.partition("=")
            if not name.strip() or not header.strip():
                cause = Message(
                    "{} needs our name and your header, like std=Abflug.", Setting("columns", pair)
                )
                raise ts.InputError(cause)
            columns.setdefault(name.strip(), []).append(header.strip())
        names = ("flights", "openings", "show_up", "first_day", "last_day", "date_order", "profiles")
        return {name: getattr(self, name) for name in names} | {"columns": columns, "skip": self.skip or ()}


@dataclass(frozen=True)
class CountOptions:
    observed: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="A file of your counts or waits. Repeat it for several."),
    ] = None
    measure: Annotated[
        list[Measure] | None,
        Option(
            metavar="|".join(Measure),
            case_sensitive=False,
            help="What was counted, if the header does not say. Give it once, or once for each file.",
        ),
    ] = None
    missing: Annotated[
        Literal["gap", "closed"] | None,
        Option(help="What a missing count means. By default it is a gap in the record."),
    ] = None
    area: Annotated[
        list[str] | None,
        Option(
            metavar="ID",
            help="The area that a file counts, if it names none. Give it once for each such file.",
        ),
    ] = None
    interval: Annotated[
        float | None,
        Option(
            metavar="MINUTES",
            help="The length of the counts' intervals, if their times do not show it. A longer one joins "
            "them.",
        ),
    ] = None
    shape: Annotated[
        list[Shape] | None,
        Option(
            metavar="|".join(Shape),
            help="What a row of people stands for. Give it once, or once for each file.",
        ),
    ] = None

    def read(self, study: "LoadedStudy") -> "list[Counts]":
        return ts.read_observed(self.observed, study, **self.keywords()) if self.observed else []

    def keywords(self) -> dict[str, Any]:
        measures = [measure.value for measure in self.measure or ()]
        given = {
            "measure": measures,
            "missing": self.missing,
            "interval_min": self.interval,
            "area": self.area,
            "shape": [shape.value for shape in self.shape or ()],
        }
        return {name: value for name, value in given.items() if value is not None}


class RunningKeywords(TypedDict):
    seed: int
    workers: Workers
    progress: Progress


@dataclass(frozen=True)
class Running:
    """Where and with which seed a command simulates."""

    seed: Seed = 0
    workers: Threads = None
    scheduler: Scheduler = None

    @contextmanager
    def with_progress(self) -> Iterator[RunningKeywords]:
        """Yields the keywords that every question takes, and shows the progress meanwhile."""
        workers = self.workers if self.scheduler is None else self.scheduler
        with progress_bars() as progress:
            yield {"seed": self.seed, "workers": workers, "progress": progress}


def share(option: str, text: str) -> float:
    """Returns an option's share. 90%, 90 and 0.9 are all nine in ten."""
    given = number(option, text.strip().removesuffix("%"), "90%")
    return given / 100 if given > 1 or "%" in text else given


def number(option: str, text: str, example: str) -> float:
    """Returns an option's number, or refuses it with an example of how to write one."""
    try:
        return float(text)
    except ValueError:
        raise ts.InputError(f"{option} '{text}' is not a number. Write it like {example}.") from None
