"""An SSIM schedule as the rows of a season's table, so that it is read as any other schedule is."""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import cache, partial
from pathlib import Path

from calibration.errors import InputError, some
from terminal_sim.domain.flights import Direction
from terminal_sim.domain.terminal import Terminal
from terminal_sim.io.files import read_text
from terminal_sim.io.flights.airports import names_airport
from terminal_sim.io.flights.directions import ARRIVAL, DEPARTURE
from terminal_sim.io.flights.sectors import names_sectors
from terminal_sim.io.flights.ssim_records import Leg, is_cut_short, read_legs
from terminal_sim.io.profiles.importer import Importer
from terminal_sim.io.profiles.words import Words
from terminal_sim.io.tabular.dates import parse_date
from terminal_sim.io.tabular.reading import read_table
from terminal_sim.io.tabular.sheets import Sheet
from terminal_sim.io.tabular.tables import Table

OPEN_DATE = "00XXX00"
DAY_MIN = 24 * 60
OFFSETS = {DEPARTURE: "UTC offset", ARRIVAL: "UTC offset on arrival"}

# The identifiers of data elements (DEI).
MARKETING_FLIGHTS = "010"
OPERATING_FLIGHT = "050"
LONG_BOOKING_CLASSES = "106"
LONG_CONFIGURATION = "108"


def read_ssim(path: Path, words: Words, importer: Importer, terminal: Terminal) -> Table:
    """Returns a row for each leg that leaves the terminal's airport or, if it has arrivals, arrives there.

    If a terminal without arrivals names no airport, every leg is read.
    """
    text = read_text(path)
    movements = _movements(read_legs(path, text), terminal, path)
    legs = [leg for leg, _ in movements]
    rows = [_row(leg, direction, terminal) for leg, direction in movements]
    by_line = {leg.place.line or 0: list(row.values()) for leg, row in zip(legs, rows, strict=True)}
    shift = 1 if 1 in by_line else 0  # which makes room for a header above a leg in the first line
    lines = [by_line.get(number - shift, []) for number in range(1, max(by_line) + shift + 1)]
    lines[0] = list(rows[0])
    table = read_table(path, words, importer, sheets=[Sheet("", lines, "")])
    table = replace(table, rows=[row - shift for row in table.rows])
    if any(leg.carrier is None for leg in legs):
        table = table.noting(
            "no carrier record says whether the times are in UTC, so they are taken as local."
        )
    if is_cut_short(text):
        table = table.noting(
            "the last carrier's records have no trailer, so the file may have been cut short."
        )
    offsets = [(leg, leg[OFFSETS[direction]]) for leg, direction in movements]
    if foreign := {offset for leg, offset in offsets if not _fits_time_zone(leg, offset, terminal)}:
        table = table.noting(
            f"the legs {'are' if terminal.has_arrivals else 'leave'} at UTC{some(sorted(foreign))}, "
            f"which {terminal.timezone} never is. Their times were converted. "
            "Check the 'timezone' in terminal.yaml."
        )
    return table


def _movements(legs: Iterable[Leg], terminal: Terminal, path: Path) -> list[tuple[Leg, Direction]]:
    """Returns the legs that concern the terminal, each with its direction here."""
    airport = terminal.airport
    remedy = "Write your airport's IATA code as 'airport' in terminal.yaml."
    if terminal.has_arrivals and not airport:
        raise InputError(f"{path}: only the airport tells which legs arrive here, and which leave.", remedy)
    is_ours = cache(partial(names_airport, airport=airport))
    origins = set()
    movements: list[tuple[Leg, Direction]] = []
    for leg in legs:
        origins.add(leg["origin"])
        if not airport or is_ours(leg["origin"]):
            movements.append((leg, DEPARTURE))
        elif terminal.has_arrivals and is_ours(leg["destination"]):
            movements.append((leg, ARRIVAL))
    if not origins:
        raise InputError(
            f"{path} has no flight legs, which are SSIM's records of type 3.", "Export it again."
        )
    if not movements:
        verb = "arrives at or leaves from" if terminal.has_arrivals else "leaves from"
        raise InputError(
            f"{path}: no leg {verb} {airport}. They leave from {some(sorted(origins), 25)}.", remedy
        )
    return movements


def _row(leg: Leg, direction: Direction, terminal: Terminal) -> dict[str, str]:
    is_arrival = direction == ARRIVAL
    minutes = _arrival_min(leg) if is_arrival else _departure_min(leg)
    minutes, suffix = _on_our_clock(leg, minutes, leg[OFFSETS[direction]], terminal)
    days_later, minutes = divmod(minutes, DAY_MIN)
    own_lag = days_later + _unapplied_variation(leg)
    carrier_lag = days_later + _variation(leg)  # the carrier's period holds for the flight's first leg
    first_day, last_day = _period(leg, own_lag, carrier_lag)
    weekdays = {(int(day) - 1 + own_lag) % 7 + 1 for day in re.findall("[1-7]", leg["days of operation"])}
    far_end = leg["origin" if is_arrival else "destination"]
    # A leg's status knows only countries, and so nothing of a sector such as Schengen.
    status = leg["international status on arrival" if is_arrival else "international status"]
    time = f"{minutes // 60:02}:{minutes % 60:02}{suffix}"
    times = {"std": time}
    if terminal.has_arrivals:
        times = {"direction": direction, "std": "" if is_arrival else time, "sta": time if is_arrival else ""}
    return {
        "flight": f"{leg['airline']} {int(leg['flight number'])}{leg['suffix']}",
        "airline": leg["airline"],
        **times,
        "valid_from": first_day,
        "valid_to": last_day,
        "weekdays": "".join(str(day) if day in weekdays else "." for day in range(1, 8)),
        "frequency_rate": leg["frequency rate"],
        "origin": leg["origin"],
        "destination": leg["destination"],
        "terminal": leg["terminal of arrival" if is_arrival else "terminal"],
        "iata_service_type": leg["service type"],
        "aircraft": leg["aircraft"],
        "seats": _seats(leg),
        "international": far_end if names_sectors(terminal) else status or far_end,
        "operating_flight": _flights_in(leg.elements.get(OPERATING_FLIGHT, "")),
        "code_share": _code_share(leg),
    }


def _departure_min(leg: Leg) -> int:
    """Returns when passengers leave the gate, in minutes after the leg's midnight.

    The leg's days are those of the aircraft's departure, which passengers may precede across midnight.
    """
    aircraft_min = _minutes(leg["aircraft's departure"])
    passengers_min = _minutes(leg["passengers' departure"] or leg["aircraft's departure"])
    return aircraft_min + (passengers_min - aircraft_min + DAY_MIN // 2) % DAY_MIN - DAY_MIN // 2


def _arrival_min(leg: Leg) -> int:
    """Returns when the aircraft arrives, in minutes after the midnight of the day on which it left.

    No leg lasts a day, so the two times and their offsets tell on which day that is.
    """
    left_min = _minutes(leg["aircraft's departure"])
    if not _is_utc(leg):
        left_min += _offset_min(leg[OFFSETS[ARRIVAL]]) - _offset_min(leg[OFFSETS[DEPARTURE]])
    return left_min + (_minutes(leg["aircraft's arrival"]) - left_min) % DAY_MIN


def _on_our_clock(leg: Leg, minutes: int, offset: str, terminal: Terminal) -> tuple[int, str]:
    """Returns a leg's time here as it is to be written, and what to write after it."""
    if not terminal.has_timezone:
        return minutes + (_offset_min(offset) if _is_utc(leg) else 0), ""
    if _is_utc(leg):
        return minutes, "Z"
    if _fits_time_zone(leg, offset, terminal):
        return minutes, ""
    return minutes - _offset_min(offset), "Z"


def _is_utc(leg: Leg) -> bool:
    return leg.carrier is not None and leg.carrier.is_utc


def _fits_time_zone(leg: Leg, offset: str, terminal: Terminal) -> bool:
    """Returns whether a leg's offset is the terminal's in some month of the year."""
    if not terminal.has_timezone or not terminal.airport:
        return True
    year = 2000 + int(max(leg["first day"][-2:], leg["last day"][-2:]))
    offsets = {datetime(year, month, 15, tzinfo=terminal.timezone).utcoffset() for month in range(1, 13)}
    return timedelta(minutes=_offset_min(offset)) in offsets


def _minutes(clock: str) -> int:
    return 60 * int(clock[:2]) + int(clock[2:])


def _offset_min(offset: str) -> int:
    minutes = _minutes(offset[1:])
    return -minutes if offset.startswith("-") else minutes


def _variation(leg: Leg) -> int:
    """Returns how many days after its flight's first leg a leg leaves."""
    return -1 if leg["date variation"] == "A" else int(leg["date variation"] or 0)


def _unapplied_variation(leg: Leg) -> int:
    """Returns the days to add to a leg's period and days of operation.

    By the manual, these already include the date variation. They cannot, if they repeat the first leg's.
    """
    return _variation(leg) if leg.repeats_first_legs_days else 0


def _period(leg: Leg, own_lag: int, carrier_lag: int) -> tuple[str, str]:
    """Returns the first and the last day, some days later. An open one is the carrier's, or else empty."""
    carrier_days = (leg.carrier.first_day, leg.carrier.last_day) if leg.carrier else ("", "")
    ends = []
    for own, carriers in zip((leg["first day"], leg["last day"]), carrier_days, strict=True):
        if own.upper() != OPEN_DATE:
            ends.append(str(_date(own, leg) + timedelta(own_lag)))
        elif carriers.upper() not in ("", OPEN_DATE):
            ends.append(str(_date(carriers, leg) + timedelta(carrier_lag)))
        else:
            ends.append("")
    return ends[0], ends[1]


def _date(text: str, leg: Leg) -> date:
    try:
        return parse_date(text)
    except ValueError:
        raise InputError(f"'{text}' is not a date.", "Write it like 14MAR26.", leg.place) from None


def _seats(leg: Leg) -> str:
    """Returns the seats of a configuration such as J14Y316VV364, or else those of the booking classes."""
    for name, long_form in (("configuration", LONG_CONFIGURATION), ("booking classes", LONG_BOOKING_CLASSES)):
        text = leg.elements.get(long_form, "") if leg[name] == "XX" else leg[name]
        cabins = re.sub(r"VV.*|(LL|PP)\d*", "", text)  # without the version's name, containers and pallets
        if seats := sum(map(int, re.findall(r"(?<=[A-Z])\d+", cabins))):
            return str(seats)
    return ""


def _code_share(leg: Leg) -> str:
    """Returns `yes` for a leg that another carrier flies, or else the flights that it is also sold as."""
    if leg["operator disclosure"] in ("L", "Z"):
        return "yes"
    return _flights_in(leg.elements.get(MARKETING_FLIGHTS, ""))


def _flights_in(element: str) -> str:
    return ", ".join(" ".join(flight.split()) for flight in element.split("/") if flight.strip())
