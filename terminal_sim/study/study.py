"""A study: a terminal, its flights and its scenarios."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path

import networkx as nx

from terminal_sim import files
from terminal_sim.errors import InputError, choices
from terminal_sim.files import PathLike
from terminal_sim.study.cells import YEARS, DateOrder
from terminal_sim.study.clock import Grid, days_between, local_time, midnight_s, span_in_words
from terminal_sim.study.demand import EARLIEST_MIN
from terminal_sim.study.documents import read_document
from terminal_sim.study.flights import Flight, read_flights
from terminal_sim.study.hours import Opening
from terminal_sim.study.layout import Layout, area_graph, lay_out
from terminal_sim.study.scenario import Scenario, read_openings, read_scenario
from terminal_sim.study.terminal import Terminal

MAX_DAYS = 800
MAX_CELLS = 50_000_000

# A wheel holds the bundled studies inside the package; a checkout, beside it.
BUNDLED = next(folder / "data" for folder in Path(__file__).parents[1:3] if (folder / "data").is_dir())


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """Made by `load_study`."""

    layout: Layout
    flights: tuple[Flight, ...]
    """All that can have passengers in the terminal during the period, also if they leave outside it."""
    scenarios: dict[str, Scenario]
    openings: tuple[Opening, ...]
    start_s: float
    end_s: float
    date_order: DateOrder | None
    inputs: dict[str, str]
    """The SHA-256 of each file read."""
    notices: tuple[str, ...]

    def __repr__(self) -> str:
        return f"<Study of {self.terminal.name}: {len(self.flights):,} flights>"

    @property
    def terminal(self) -> Terminal:
        return self.layout.terminal

    @property
    def graph(self) -> nx.DiGraph:
        """The areas and links. Nodes have `name`, `floor_m2` and `pos`; edges have `length_m`."""
        return area_graph(self.terminal)

    @property
    def longest_lead_s(self) -> float:
        """Nobody comes earlier than this before a scheduled departure."""
        demand = self.terminal.demand
        return 60 * max(
            EARLIEST_MIN, *demand.show_up.percent_by_min, *demand.show_up_international.percent_by_min, 0
        )

    @property
    def days(self) -> list[date]:
        """The period's dates, with a margin at each end for those who come or leave round midnight."""
        first, last = (
            local_time(moment, self.terminal.timezone).date() for moment in (self.start_s, self.end_s)
        )
        return days_between(first - timedelta(2), last + timedelta(1))

    def assumed_passengers(self, flights: Iterable[Flight]) -> float:
        """On those of the flights that leave in the period, going by the terminal file."""
        usual = self.terminal.demand.load_factor
        return usual * sum(f.seats * f.relative_load(usual) for f in flights if self.departs_in_period(f))

    def departs_in_period(self, flight: Flight) -> bool:
        return self.start_s <= flight.scheduled_s < self.end_s

    def idle_notice(self, name: str, openings: Iterable[Opening]) -> tuple[str, ...]:
        """A warning if there are openings, and all lie outside the period."""
        inside = [opening.start_s < self.end_s and self.start_s < opening.end_s for opening in openings]
        if any(inside) or not inside:
            return ()
        period = span_in_words(self.start_s, self.end_s, self.terminal.timezone)
        return (f"{name} changes nothing in the period, {period}. Check its times.",)

    def during(self, spans_s: Iterable[tuple[float, float]]) -> "Study":
        """The study cut down to some spans of time, and to the flights that matter to them."""
        spans, lead_s = list(spans_s), self.longest_lead_s
        flights = tuple(
            flight
            for flight in self.flights
            if any(start <= flight.departure_s and flight.scheduled_s - lead_s < end for start, end in spans)
        )
        return replace(self, flights=flights, start_s=min(spans)[0], end_s=max(end for _, end in spans))

    def grid(self, interval_min: float) -> Grid:
        if not (1 / 60 <= interval_min <= 1440):
            raise InputError(f"--interval must be between a second and a day (1440), not {interval_min:g}.")
        grid = Grid.covering(self.start_s, self.end_s, round(60 * interval_min), self.terminal.timezone)
        if grid.size * len(self.terminal.areas) > MAX_CELLS:
            raise InputError(f"That makes over {MAX_CELLS:,} counts. Use a longer --interval or fewer days.")
        return grid

    def scenario(self, name: PathLike | None) -> Scenario:
        """A scenario of the study by its name, or any scenario file by its path."""
        if name is None:
            return self.scenarios["baseline"]
        if str(name) in self.scenarios:
            return self.scenarios[str(name)]
        if Path(name).is_file():
            return read_scenario(Path(name), self.terminal)
        raise InputError(f"'{name}' is neither a scenario nor a file. {choices(str(name), self.scenarios)}")


def load_study(
    study: PathLike,
    *,
    flights: PathLike | None = None,
    openings: PathLike | None = None,
    first_day: date | str | None = None,
    last_day: date | str | None = None,
    date_order: DateOrder | None = None,
) -> Study:
    """Read and validate a study.

    Args:
        study: A folder with `terminal.yaml`, `flights.csv` and `scenarios/`, or a bundled study's name.
        flights: A schedule to use in place of the folder's own.
        openings: An opening plan, which overrides the terminal's hours.
        first_day: Start the period at this day's midnight, not when the first passenger may come.
        last_day: End the period with this day, not with the last departure.
        date_order: How to read dates such as 03/04/2026, here and in the study's counts.
    """
    if date_order not in (None, "day-first", "month-first"):
        raise InputError(f"--date-order must be day-first or month-first, not '{date_order}'.")
    folder = _find(study)
    paths = {"terminal": folder / "terminal.yaml", "flights": Path(flights or folder / "flights.csv")}
    terminal = read_document(paths["terminal"], Terminal)
    try:
        layout = lay_out(terminal)
    except ValueError as error:
        raise InputError(f"{paths['terminal']}: {error}") from None
    schedule, notices = read_flights(paths["flights"], layout, date_order)
    plan: list[Opening] = []
    if openings:
        paths["openings"] = Path(openings)
        plan, plan_notices = read_openings(paths["openings"], terminal, date_order)
        notices += plan_notices
    scenarios = [read_scenario(path, terminal) for path in sorted(folder.glob("scenarios/*.y*ml"))]
    whole = Study(
        layout=layout,
        flights=tuple(schedule),
        scenarios={scenario.name: scenario for scenario in (Scenario(), *scenarios)},
        openings=tuple(plan),
        start_s=-float("inf"),
        end_s=float("inf"),
        date_order=date_order,
        inputs={role: files.fingerprint(path) for role, path in paths.items()},
        notices=tuple(notices),
    )
    loaded = _in_period(whole, _day(first_day, "--from"), _day(last_day, "--to"), paths["flights"])
    return replace(loaded, notices=loaded.notices + loaded.idle_notice("The opening plan", plan))


def init(folder: PathLike, *, example: str = "shuangliu", overwrite: bool = False) -> Path:
    """Copy a bundled study into a folder, to edit it into your own."""
    if example not in _bundled_names():
        raise InputError(f"'{example}' is not a bundled study. {choices(example, _bundled_names())}")
    files.require_free(Path(folder), overwrite=overwrite)
    for path in (BUNDLED / example).rglob("*.*"):
        files.write(Path(folder) / path.relative_to(BUNDLED / example), path.read_bytes())
    return Path(folder)


def _bundled_names() -> list[str]:
    return sorted(path.parent.name for path in BUNDLED.glob("*/terminal.yaml"))


def _find(study: PathLike) -> Path:
    if (Path(study) / "terminal.yaml").is_file():
        return Path(study)
    if str(study) in _bundled_names():
        return BUNDLED / study
    raise InputError(
        f"'{study}' is neither a folder with a terminal.yaml nor a bundled study "
        f"({', '.join(_bundled_names())}). `terminal-sim init` makes such a folder."
    )


def _day(value: date | str | None, option: str) -> date | None:
    try:
        day = date.fromisoformat(value) if isinstance(value, str) else value
        if day is None or day.year in YEARS:
            return day and date(day.year, day.month, day.day)
    except ValueError:
        pass
    raise InputError(f"{option} '{value}' is not a date. Write it like 2026-03-14.")


def _in_period(study: Study, first: date | None, last: date | None, source: Path) -> Study:
    if first and last and last < first:
        raise InputError(f"--to {last} is before --from {first}. Swap them.")
    zone = study.terminal.timezone
    earliest_s = study.flights[0].scheduled_s - study.longest_lead_s
    hours = Grid.covering(earliest_s, max(flight.departure_s for flight in study.flights) + 1, 3600, zone)
    start_s = midnight_s(first, zone) if first else hours.start_s
    end_s = midnight_s(last + timedelta(1), zone) if last else hours.end_s
    study_in_period = study.during([(start_s, end_s)])
    dates = f"{study.flights[0].scheduled:%Y-%m-%d} to {study.flights[-1].scheduled:%Y-%m-%d}"
    if not any(map(study_in_period.departs_in_period, study_in_period.flights)):
        raise InputError(
            f"{source}: no flight leaves in the period. They run from {dates}: change --from and --to."
        )
    if end_s - start_s > MAX_DAYS * 86_400:
        raise InputError(
            f"{source}: the period is over {MAX_DAYS} days, with flights from {dates}. "
            "Look for a mistyped year, or narrow it with --from and --to."
        )
    return study_in_period
