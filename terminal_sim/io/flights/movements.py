"""A record for each arrival and each departure, for a terminal that has arriving passengers.

Afterwards an arrival's own time is under `std` too, its own number under `flight`, and so on.
"""

from calibration.errors import Message, some
from terminal_sim.domain.terminal import Terminal
from terminal_sim.io.flights.airports import cells_naming
from terminal_sim.io.flights.columns import headers_holding, is_header_of, sample
from terminal_sim.io.flights.directions import (
    ARRIVAL,
    DEPARTURE,
    MOVEMENT,
    TURNAROUND,
    are_arrivals,
    read_directions,
)
from terminal_sim.io.flights.overnight import with_arrivals_overnight
from terminal_sim.io.flights.turnarounds import split_turnarounds
from terminal_sim.io.profiles.questions import skip_setting
from terminal_sim.io.profiles.words import is_blank
from terminal_sim.io.tabular.clocks import is_time
from terminal_sim.io.tabular.tables import Table

SHARED_COLUMNS = ("flight", "date", "passengers", "connecting", "gate", "delay_min")
"""Each of these has a twin, such as `arrival_flight`, that holds for the arrivals in its place."""


def movements(table: Table, terminal: Terminal) -> Table:
    """Returns the arrivals and departures at this airport, as far as the terminal has passengers for them."""
    table = table.with_columns(**{MOVEMENT: read_directions(table, terminal)})
    table = _at_this_airport(table, terminal.airport)
    table = with_arrivals_overnight(table, terminal)
    if TURNAROUND in table.cells(MOVEMENT):
        table = split_turnarounds(table, terminal)
    if not terminal.has_departures:
        table = table.skipping((not is_arrival for is_arrival in are_arrivals(table)), "as departures")
    table = _with_own_times(table, terminal.airport)
    for column in SHARED_COLUMNS:
        table = _with_own_cells(table, column)
    return _without_this_airport(table, terminal.airport)


def far_ends(table: Table) -> list[str]:
    """Returns where each departure is bound for, and where each arrival comes from."""
    if MOVEMENT not in table.columns:
        return table.cells("destination" if "destination" in table.columns else "other_airport")
    ends = zip(*map(table.cells, (MOVEMENT, "origin", "destination", "other_airport")), strict=True)
    return [
        (origin or other or destination) if movement == ARRIVAL else (destination or other or origin)
        for movement, origin, destination, other in ends
    ]


def _near_ends(table: Table) -> list[str]:
    """Returns the airport at which each row says that it takes place, or "" if it does not say."""
    ends = zip(*map(table.cells, (MOVEMENT, "origin", "destination")), strict=True)
    cells = [
        "" if movement == TURNAROUND else destination if movement == ARRIVAL else origin
        for movement, origin, destination in ends
    ]
    return ["" if is_blank(cell) else cell for cell in cells]


def _at_this_airport(table: Table, airport: str) -> Table:
    """Beside a column of directions, a lone Origin or Destination may hold the far ends of all flights."""
    near_ends = _near_ends(table)
    airports = sample(near_ends)
    if ours := cells_naming(near_ends, airport):
        return table.skipping(
            (bool(cell) and cell not in ours for cell in near_ends), "as at another airport"
        )
    ends = [column for column in ("origin", "destination") if column in table.columns]
    if len(airports) > 1 and (len(ends) == 2 or "direction" not in table.headers):
        column = ends[-1] if all(are_arrivals(table)) else ends[0]
        table.report(
            table.error(
                near_ends.index(airports[0]),
                f"the flights are at {some(airports)}, and none is the 'airport' in terminal.yaml.",
                Message(
                    "Write your airport's code there. If every row is of this airport, pass {}.",
                    skip_setting(table.headers.get(column, column)),
                ),
            )
        )
        table.stop_if_open()
    return table


def _without_this_airport(table: Table, airport: str) -> Table:
    """Empties the cells that name this airport, so that only the flights' far ends are left."""
    for column in table.columns.keys() & {"origin", "destination"}:
        ours = cells_naming(table.cells(column), airport)
        table = table.with_columns(**{column: ["" if cell in ours else cell for cell in table.cells(column)]})
    return table


def _with_own_times(table: Table, airport: str) -> Table:
    """Gives each movement its own scheduled time. A file's only time serves both directions."""
    arrivals = are_arrivals(table)
    if {"std", "sta"} <= table.columns.keys():
        is_general = not is_header_of(table, "std", DEPARTURE)
        times = [
            std if not is_arrival or (is_general and is_blank(sta)) else sta
            for is_arrival, std, sta in zip(arrivals, table.cells("std"), table.cells("sta"), strict=True)
        ]
        return table.with_columns(std=times)
    if "sta" in table.columns:
        _ask_about_time_elsewhere(table, airport, "sta", DEPARTURE)
        return table.with_columns(std=table.cells("sta"))
    _ask_about_time_elsewhere(table, airport, "std", ARRIVAL)
    return table


def _ask_about_time_elsewhere(table: Table, airport: str, column: str, direction: str) -> None:
    """In a list of routes, an arrival's STD is when it left its origin, and is of no use here."""
    opposite, lacking = (DEPARTURE, "sta") if direction == ARRIVAL else (ARRIVAL, "std")
    if direction not in table.cells(MOVEMENT) or not is_header_of(table, column, opposite):
        return
    header = table.headers[column]
    unread = headers_holding(table, lacking, is_time)
    is_route = bool(cells_naming(_near_ends(table), airport))
    if "direction" in table.columns or not is_route:
        unread = [own for own in unread if is_header_of(table, own, direction)]
        if not unread or table.is_stated(lacking):
            return
    table.ask(
        f"this {direction} has only '{header}', which may be its time at the other airport.",
        ("columns", lacking),
        [*unread, header],
        record=table.cells(MOVEMENT).index(direction),
        remedy=f"Or add a column '{lacking}'.",
    )


def _with_own_cells(table: Table, column: str) -> Table:
    """An arrival takes the cell of its own column, or else one that is not plainly the departure's."""
    twin = f"arrival_{column}"
    is_departures_own = column == "delay_min" and is_header_of(table, column, DEPARTURE)
    if twin not in table.columns and not is_departures_own:
        return table
    for name, own_cells in ((column, table.cells(twin)), (f"{column} as written", table.as_written(twin))):
        if name == column or name in table.columns:
            cells = [
                shared if not is_arrival or (is_blank(own) and not is_departures_own) else own
                for is_arrival, shared, own in zip(
                    are_arrivals(table), table.cells(name), own_cells, strict=True
                )
            ]
            table = table.with_columns(**{name: cells})
    return table
