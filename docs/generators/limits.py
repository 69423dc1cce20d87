"""The tables of limits, from the constants that hold them."""

from generators.markdown import table
from terminal_sim.domain import flights, hours, outlines, size_limits, study, terminal, terminal_checks
from terminal_sim.engine import simulator
from terminal_sim.fitting import limits as fitting
from terminal_sim.io import documents, files, shifts
from terminal_sim.io.counts.series import MAX_COUNT
from terminal_sim.io.flights.schedule import MAX_FLIGHTS
from terminal_sim.io.tabular import limits as tables
from terminal_sim.planning import plan, run, whatif
from terminal_sim.planning.capacity import capacity
from terminal_sim.planning.forecast import forecast
from terminal_sim.planning.sensors import ranking
from terminal_sim.planning.works import works
from terminal_sim.workspace.workspace import MAX_UPLOAD_BYTES

MILLION = 1_000_000

LIMITS = {
    "files": {
        "Megabytes in a table's file": files.MAX_FILE_BYTES // MILLION,
        "Megabytes in a file that is added on the page": MAX_UPLOAD_BYTES // MILLION,
        "Rows in a table": tables.MAX_ROWS,
        "Cells in a table": tables.MAX_TABLE_CELLS,
        "Megabytes in a YAML file": documents.MAX_BYTES // MILLION,
        "Levels in a YAML file": documents.MAX_DEPTH,
        "Values in a YAML file, with its aliases unfolded": documents.MAX_VALUES,
        "People in one count": MAX_COUNT,
        "Kinds of shift": shifts.MOST_SHIFTS,
    },
    "terminal": {
        "Areas": terminal.MAX_AREAS,
        "Corners of an area's outline": outlines.MAX_CORNERS,
        "Facilities, with shops, restaurants and restrooms": terminal.MAX_FACILITIES,
        "Desks, lanes or seats at a facility": hours.MAX_SERVERS,
        "Stages": terminal.MAX_STAGES,
        "Passenger types": terminal.MAX_PASSENGER_TYPES,
        "Traits": terminal.MAX_TRAITS,
        "Rules for flights": terminal.MAX_RULES,
        "Combinations of passenger types, traits and sectors": terminal_checks.MAX_CLASSES,
        "Shops, restaurants and restrooms × the stages in which each can be visited": (
            size_limits.MAX_STOP_CHOICES
        ),
        "Combinations of closed links in a scenario, with that of none": study.MAX_DETOURS,
        "Walks: (areas + checkpoints)² × (1 + the stages' different lists of `regions`) × combinations of "
        "closed links": size_limits.MAX_WALKS,
        "Different routes × facilities × combinations of closed links": size_limits.MAX_ROUTE_CELLS,
    },
    "traffic": {
        "Flights in a schedule": MAX_FLIGHTS,
        "Seats on a flight": flights.MAX_SEATS,
        "Days in the period": study.MAX_DAYS,
        "Days between two flights, without `--from` and `--to`": study.LONGEST_LULL_DAYS,
        "Passengers in a run": simulator.MOST_PASSENGERS,
        "Passengers in a day, or [where all are held at once](scaling.md#long-periods)": (
            simulator.MOST_AT_ONCE
        ),
        "Areas × intervals, in a file of counts or a result": study.MAX_CELLS,
    },
    "commands": {
        "`run`, `whatif`, `validate`, `plan`: `--replications`": run.MAX_REPLICATIONS,
        "`run`, `whatif`, `validate`, `plan`: counts that are kept of one scenario": run.MAX_KEPT_CELLS,
        "`whatif`: counts that are kept of the baseline and all scenarios": whatif.MAX_COMPARED_CELLS,
        "`calibrate`: `--budget`": fitting.MOST_BUDGET,
        "`calibrate`: preferences to learn": fitting.MOST_REWARD_ROWS,
        "`calibrate`: the budget × the counts in the simulated hours": fitting.MOST_SIMULATED_COUNTS,
        "`forecast`: `--hours`": forecast.MOST_HOURS,
        "`forecast`: `--replications`": forecast.MOST_MEMBERS,
        "`forecast`: replications × the counts in the simulated hours": forecast.MOST_CELLS,
        "`forecast`: replications × the passengers in the simulated hours": forecast.MOST_HELD_PASSENGERS,
        "`plan`: days": plan.MAX_DAYS,
        "`capacity`: `--years`": capacity.MOST_YEARS,
        "`capacity`: `--replications`": capacity.MOST_REPLICATIONS,
        "`works`: `--weeks`": study.MAX_DAYS // works.WEEK,
        "`works`: `--replications`": works.MOST_REPLICATIONS,
        "`works`: (1 + scenarios) × replications × facilities × the period's hours": run.MAX_KEPT_CELLS,
        "`sensors`: `--add`": ranking.MOST_ADDED,
        "`sensors`: `--draws`": ranking.MOST_DRAWS,
        "`sensors`: draws × areas × three measures × a day's intervals": run.MAX_KEPT_CELLS,
    },
}


def limits(group: str) -> None:
    """Prints the table of one group of limits."""
    print(table(("What", "At most"), ((what, _in_words(most)) for what, most in LIMITS[group].items())))


def _in_words(number: int) -> str:
    return f"{number // MILLION:,} million" if number % MILLION == 0 else f"{number:,}"
