"""Where the passengers of each flight check in, are screened, board and reclaim their bags."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from difflib import get_close_matches

from calibration.errors import Message, some
from terminal_sim.domain.classes import occurring
from terminal_sim.domain.flights import Flight
from terminal_sim.domain.layout import Layout
from terminal_sim.domain.parts import GATE, RECLAIM, Facility
from terminal_sim.domain.routing import allowed_facilities, require_route, split_names, zone_named
from terminal_sim.domain.rules import fits_any
from terminal_sim.domain.terminal import Terminal
from terminal_sim.io.flights.columns import has_word, sample
from terminal_sim.io.flights.directions import are_arrivals
from terminal_sim.io.flights.usual_words import has_gate_rules
from terminal_sim.io.profiles.proposer import words_in
from terminal_sim.io.profiles.questions import skip_setting
from terminal_sim.io.profiles.words import is_blank, matches, squeeze
from terminal_sim.io.tabular.tables import MOST_VALUES_ASKED, Table

ANY = "any"
"""In place of a zone or a facility, it leaves the choice to the passengers."""

type PlaceCells = tuple[str, ...]
"""A flight's cell for each of the terminal's `processes`."""


def with_place_columns(table: Table, terminal: Terminal, *, reconsiders_skipped: bool) -> Table:
    """Returns the table with the unread columns that say where flights are handled.

    Args:
        reconsiders_skipped: Whether to ask about a column of gates even though the user has skipped it.
    """
    if has_gate_rules(terminal):
        table = _with_gates_for_rules(table, terminal)
    if sample(table.cells("zone")):
        return table
    for header, cells in table.others:
        kinds = [kind for kind in terminal.processes if _may_limit(table, terminal, kind, cells)]
        if header and kinds:
            table = _with_areas(table, header, kinds)
    if GATE in table.columns or table.is_stated(GATE) or len(terminal.of_kind(GATE)) < 2:
        return table
    skipped = table.skipped if reconsiders_skipped or table.profile.values.get(GATE) else ()
    for header, cells in [*table.others, *skipped]:
        if has_word(header, table.words.lists["gate"]) and _propose_by_name(
            terminal, GATE, _patterns(cells, [])
        ):
            cause = f"'{header}' is not read, so passengers would board wherever they like."
            table.ask(cause, ("columns", GATE), [header, "none"], proposed=header)
            return _reading_as(table, header, cells, [GATE])
    return table


def _with_gates_for_rules(table: Table, terminal: Terminal) -> Table:
    """Reads an unusual column of gates, such as Pier, if the rules fit most of its cells."""
    if table.columns.keys() & {GATE, "stand"} or table.is_stated(GATE):
        return table
    patterns = tuple(pattern for rule in terminal.rules for pattern in rule.gate)
    for header, cells in table.others:
        judged = sample(cells)
        if header and 2 * sum(fits_any(cell, patterns) for cell in judged) > len(judged):
            if not has_word(header, [*table.words.lists["gate"], "stand"]):
                cause = f"'{header}' is not read, but seems to hold the gates that the terminal's rules name."
                table.ask_column(cause, GATE, [header], proposed=header)
            return _reading_as(table, header, cells, [GATE])
    return table


def _may_limit(table: Table, terminal: Terminal, kind: str, cells: list[str]) -> bool:
    """Returns whether each cell names some, but not all, facilities of a kind that no column limits."""
    if kind in table.columns or table.is_stated(kind) or not sample(cells):
        return False
    return all(
        0 < len(_facilities(terminal, kind, cell)) < len(terminal.of_kind(kind)) for cell in sample(cells)
    )


def _with_areas(table: Table, header: str, kinds: list[str]) -> Table:
    """A check-in hall limits its kiosks and bag drops too. Under an unusual header, the user is asked."""
    cells = next(cells for own, cells in table.others if own == header)
    is_evident = has_word(header, table.words.lists["place"]) or any(
        squeeze(kind) in squeeze(header) for kind in kinds
    )
    for kind in kinds:
        if is_evident:
            table = table.proposing(("columns", kind), header)
        else:
            cause = f"'{header}' is not read, but seems to say which {kind} each flight uses."
            table.ask_column(cause, kind, [header], proposed=header)
    return _reading_as(table, header, cells, kinds)


def _reading_as(table: Table, header: str, cells: list[str], kinds: list[str]) -> Table:
    others = [other for other in table.others if other[0] != header]
    table = replace(table, others=others, headers=table.headers | dict.fromkeys(kinds, header))
    table = table.with_columns(**dict.fromkeys(kinds, cells))
    for kind in kinds:
        table = table.mapped(kind)
    return table


def read_places(table: Table, terminal: Terminal) -> tuple[list[str], list[str], list[PlaceCells]]:
    """Returns each flight's zone, its gate as it is written, and the cells that limit its facilities."""
    zones = _read_zones(table, terminal)
    gates = [
        next((cell for cell in cells if not is_blank(cell)), "")
        for cells in zip(table.as_written(GATE), table.cells("stand"), strict=True)
    ]
    kinds = terminal.processes
    return zones, gates, list(zip(*(_read_limits(table, terminal, kind) for kind in kinds), strict=True))


def with_facilities(
    table: Table, flights: list[Flight], limits: list[PlaceCells], layout: Layout
) -> list[Flight]:
    """Returns the flights with the facilities that their cells, the rules and their zones allow them.

    It stops at the rows whose passengers would have no route.
    """
    terminal = layout.terminal
    keys = list(zip(routing_keys(terminal, flights), limits, strict=True))
    examples = dict(zip(reversed(keys), reversed(flights), strict=True))

    def allowed(key: tuple[Hashable, PlaceCells]) -> frozenset[str]:
        cells = dict(zip(terminal.processes, key[1], strict=True))
        facilities = allowed_facilities(terminal, examples[key], cells)
        require_route(layout, examples[key]._replace(allowed=facilities))
        return facilities

    table.stop_if_open()  # or a route would be refused only because an answer is missing
    return [
        flight._replace(allowed=own) for flight, own in zip(flights, table.parse(keys, allowed), strict=True)
    ]


def routing_keys(terminal: Terminal, flights: Sequence[Flight]) -> list[Hashable]:
    """Returns for each flight a key that it shares with all whose passengers have the same routes."""
    return [
        (flight.direction, flight.zone, flight.sector, flight.allowed, rules, occurring(flight.trait_shares))
        for flight, rules in zip(flights, fitting_rules(terminal, flights), strict=True)
    ]


def fitting_rules(terminal: Terminal, flights: Sequence[Flight]) -> list[tuple[int, ...]]:
    """Returns the positions of the rules that each flight fits. Each distinct case is tried only once."""
    rules = terminal.rules
    by_name = any(rule.flight for rule in rules)
    by_airline = any(rule.airline for rule in rules)
    by_gate = has_gate_rules(terminal)
    least_seats = sorted({rule.least_seats for rule in rules})
    found: dict[Hashable, tuple[int, ...]] = {}
    fitting = []
    for flight in flights:
        case = (
            flight.name if by_name else flight.airline if by_airline else "",
            flight.gate if by_gate else "",
            bisect(least_seats, flight.seats),
            flight.zone,
            flight.sector,
            flight.direction,
        )
        if case not in found:
            found[case] = tuple(position for position, rule in enumerate(rules) if rule.fits(flight))
        fitting.append(found[case])
    return fitting


def _read_zones(table: Table, terminal: Terminal) -> list[str]:
    zones = {}
    unknown = []
    for cell in dict.fromkeys(table.cells("zone")):
        try:
            zones[cell] = zone_named("" if is_blank(cell) else cell, terminal)
        except ValueError:
            zones[cell] = ""
            if cell != ANY:
                unknown.append(cell)
    for cell in unknown[:MOST_VALUES_ASKED]:
        cause = f"the zone '{cell}' is not under 'zones' in terminal.yaml."
        close = get_close_matches(cell, terminal.zones, n=1, cutoff=0.8)
        table.ask_value("zone", cell, cause, [*terminal.zones, ANY], close[0] if close else None)
    return [zones[cell] for cell in table.cells("zone")]


def _read_limits(table: Table, terminal: Terminal, kind: str) -> list[str]:
    """Returns the cells that name facilities of a kind, and asks about the others if there is a choice."""
    table = table.with_columns(**{kind: _cells_in_use(table, terminal, kind)})
    cells = table.cells(kind)
    filled = [cell for cell in dict.fromkeys(cells) if not is_blank(cell)]
    known = {cell: cell for cell in filled if _facilities(terminal, kind, cell)}
    if terminal.is_belt(kind):
        known |= {cell: belts for cell in filled if cell not in known and (belts := _belts(terminal, cell))}
    by_rule = tuple(pattern for rule in terminal.rules for pattern in rule.gate) if kind == GATE else ()
    unknown = [cell for cell in filled if cell not in known and cell != ANY and not fits_any(cell, by_rule)]
    if unknown and len(terminal.of_kind(kind)) > 1:
        ruled = [cell for cell in filled if fits_any(cell, by_rule)]
        _ask_about_places(table, terminal, kind, _patterns(unknown, [*known, *ruled]))
    return [known.get(cell, "") for cell in cells]


def _cells_in_use(table: Table, terminal: Terminal, kind: str) -> list[str]:
    """Returns a kind's cells, without such as an arrival's check-in hall or a departure's belt."""
    if not terminal.has_arrivals or kind == GATE:
        return table.cells(kind)
    on_arrival = kind in {stage.process for stage in terminal.stages_of("arriving")}
    leaving = [*terminal.stages_of("departing"), *([] if on_arrival else terminal.stages_of("connecting"))]
    on_departure = kind in {stage.process for stage in leaving}
    return [
        cell if (on_arrival if is_arrival else on_departure) else ""
        for cell, is_arrival in zip(table.cells(kind), are_arrivals(table), strict=True)
    ]


def _belts(terminal: Terminal, cell: str) -> str:
    """Returns the belts that a cell such as 3 or 03/04 names by the ends of their ids, or else nothing."""
    ids = [terminal.facilities[index].id for index in terminal.of_kind(RECLAIM)]
    belts = []
    for name in split_names(re.sub(r"\.0$", "", cell).replace("/", "|")):
        number = re.escape(re.sub(r"^\D+\s(?=\d)", "", name).lstrip("0"))
        fitting = [own for own in ids if re.fullmatch(rf"(?i)(\D*[^\w]|\D*(?=\d))?0*{number}", own)]
        if len(fitting) != 1:
            return ""
        belts += fitting
    return "|".join(belts)


def _ask_about_places(table: Table, terminal: Terminal, kind: str, patterns: dict[str, list[str]]) -> None:
    names = [terminal.facilities[index].id for index in terminal.of_kind(kind)]
    proposals = _propose_by_name(terminal, kind, patterns)
    unnamed = [pattern for pattern in patterns if pattern not in proposals]
    unused = [name for name in names if name not in proposals.values()]
    if proposals and len(unnamed) == len(unused) == 1:
        proposals[unnamed[0]] = unused[0]
    header = table.headers.get(kind, kind)
    for pattern, cells in list(patterns.items())[:MOST_VALUES_ASKED]:
        quoted = some((f"'{cell}'" for cell in cells), 3)
        table.ask(
            f"{quoted} under '{header}' {'is' if len(cells) == 1 else 'are'} no {kind} of the terminal.",
            ("values", kind, pattern),
            [*names, ANY],
            proposals.get(pattern),
            record=table.cells(kind).index(cells[0]),
            remedy=Message("To leave the column unread, pass {}.", skip_setting(header)),
        )


def _facilities(terminal: Terminal, kind: str, cell: str) -> list[Facility]:
    """Returns the facilities of a kind that a cell names, or none if any of its names is not understood."""
    found = []
    for name in split_names(cell):
        named = terminal.facilities_named(name) if terminal.has_facility(name) else []
        of_kind = [facility for facility in named if facility.kind == kind]
        if not of_kind:
            return []
        found += of_kind
    return found


def _patterns(cells: list[str], known: list[str]) -> dict[str, list[str]]:
    """Groups cells such as A1 and A14 under A*. Longer patterns come first, as the first fit holds."""
    groups = defaultdict(list)
    for cell in dict.fromkeys(cells):
        match = re.match(r"([^\W\d_]+)\W?\d", cell)
        if match and not any(matches(other, f"{match[1]}*") for other in known):
            groups[f"{match[1].upper()}*"].append(cell)
        elif not is_blank(cell):
            groups[cell].append(cell)
    return dict(sorted(groups.items(), key=lambda group: (-len(group[0]), group[0])))


def _propose_by_name(terminal: Terminal, kind: str, patterns: dict[str, list[str]]) -> dict[str, str]:
    """Returns for each pattern the only facility with its letters in its name, as Pier A is for A*."""
    facilities = [terminal.facilities[index] for index in terminal.of_kind(kind)]
    proposals = {}
    for pattern in patterns:
        letters = squeeze(pattern)
        fitting = [
            facility.id
            for facility in facilities
            if letters in words_in(f"{facility.id} {facility.area}")
            # Gates DE are those of the piers D and E.
            or any(letters.upper() in list(word) for word in re.findall(r"\b[A-Z]{2,3}\b", facility.id))
        ]
        if len(fitting) == 1:
            proposals[pattern] = fitting[0]
    return proposals
