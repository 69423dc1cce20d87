"""An SSIM schedule as the rows of a season's table, so that it is read as any other schedule is."""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import date, datetime, timedelta
from pathlib import Path

from calibration.errors import InputError, some
from terminal_sim.domain.terminal import Terminal
from terminal_sim.io.files import read_text
from terminal_sim.io.flights.airports import names_airport
from terminal_sim.io.flights.ssim_records import Leg, is_cut_short, read_legs
from terminal_sim.io.profiles.importer import Importer
from terminal_sim.io.profiles.words import Words
from terminal_sim.io.tabular.dates import parse_date
from terminal_sim.io.tabular.reading import read_table
from terminal_sim.io.tabular.sheets import Sheet
from terminal_sim.io.tabular.tables import Table

OPEN_DATE = "00XXX00"
DAY_MIN = 24 * 60

# The identifiers of data elements (DEI).
MARKETING_FLIGHTS = "010"
OPERATING_FLIGHT = "050"
LONG_BOOKING_CLASSES = "106"
LONG_CONFIGURATION = "108"


def read_ssim(path: Path, words: Words, importer: Importer, terminal: Terminal) -> Table:
    """Returns a row for each leg that leaves the terminal's airport, or for every leg if it names none."""
    text = read_text(path)
    legs = _leaving(read_legs(path, text), terminal.airport, path)
    rows = {leg.place.line or 0: _row(leg, terminal) for leg in legs}
    shift = 1 if 1 in rows else 0  # which makes room for a header above a leg in the first line
    lines = [list(rows.get(number - shift, {}).values()) for number in range(1, max(rows) + shift + 1)]
    lines[0] = list(rows[max(rows)])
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
    if foreign := {leg["UTC offset"] for leg in legs if not _fits_time_zone(leg, terminal)}:
        table = table.noting(
            f"the legs leave at UTC{some(sorted(foreign))}, which {terminal.timezone} never is. "
            "Their times were converted. Check the 'timezone' in terminal.yaml."
        )
    return table


def _leaving(legs: Iterable[Leg], airport: str, path: Path) -> list[Leg]:
    is_ours: dict[str, bool] = {}
    leaving = []
    for leg in legs:
        origin = leg["origin"]
        if origin not in is_ours:
            is_ours[origin] = not airport or names_airport(origin, airport)
        if is_ours[origin]:
            leaving.append(leg)
    if not is_ours:
        raise InputError(
            f"{path} has no flight legs, which are SSIM's records of type 3.", "Export it again."
        )
    if not leaving:
        raise InputError(
            f"{path}: no leg leaves from {airport}. They leave from {some(sorted(is_ours), 25)}.",
            "Write your airport's IATA code as 'airport' in terminal.yaml.",
        )
    return leaving


def _row(leg: Leg, terminal: Terminal) -> dict[str, str]:
    minutes, suffix = _departure(leg, terminal)
    days_later, minutes = divmod(minutes, DAY_MIN)
    own_lag = days_later + _unapplied_variation(leg)
    carrier_lag = days_later + _variation(leg)  # the carrier's period holds for the flight's first leg
    first_day, last_day = _period(leg, own_lag, carrier_lag)
    weekdays = {(int(day) - 1 + own_lag) % 7 + 1 for day in re.findall("[1-7]", leg["days of operation"])}
    return {
        "flight": f"{leg['airline']} {int(leg['flight number'])}{leg['suffix']}",
        "airline": leg["airline"],
        "std": f"{minutes // 60:02}:{minutes % 60:02}{suffix}",
        "valid_from": first_day,
        "valid_to": last_day,
        "weekdays": "".join(str(day) if day in weekdays else "." for day in range(1, 8)),
        "frequency_rate": leg["frequency rate"],
        "origin": leg["origin"],
        "destination": leg["destination"],
        "terminal": leg["terminal"],
        "iata_service_type": leg["service type"],
        "aircraft": leg["aircraft"],
        "seats": _seats(leg),
        "international": leg["international status"] or leg["destination"],
        "operating_flight": _flights_in(leg.elements.get(OPERATING_FLIGHT, "")),
        "code_share": _code_share(leg),
    }


def _departure(leg: Leg, terminal: Terminal) -> tuple[int, str]:
    """Returns when passengers leave the gate, in minutes after the leg's midnight, and the offset to write.

    The leg's days are those of the aircraft's departure, which passengers may precede across midnight.
    """
    aircraft_min = _minutes(leg["aircraft's departure"])
    passengers_min = _minutes(leg["passengers' departure"] or leg["aircraft's departure"])
    minutes = aircraft_min + (passengers_min - aircraft_min + DAY_MIN // 2) % DAY_MIN - DAY_MIN // 2
    is_utc = leg.carrier is not None and leg.carrier.is_utc
    if not terminal.has_timezone:
        return minutes + (_offset_min(leg) if is_utc else 0), ""
    if is_utc:
        return minutes, "Z"
    if _fits_time_zone(leg, terminal):
        return minutes, ""
    return minutes - _offset_min(leg), "Z"


def _fits_time_zone(leg: Leg, terminal: Terminal) -> bool:
    """Returns whether the leg's offset is the terminal's in some month of the year."""
    if not terminal.has_timezone or not terminal.airport:
        return True
    year = 2000 + int(max(leg["first day"][-2:], leg["last day"][-2:]))
    offsets = {datetime(year, month, 15, tzinfo=terminal.timezone).utcoffset() for month in range(1, 13)}
    return timedelta(minutes=_offset_min(leg)) in offsets


def _minutes(clock: str) -> int:
    return 60 * int(clock[:2]) + int(clock[2:])


def _offset_min(leg: Leg) -> int:
    minutes = _minutes(leg["UTC offset"][1:])
    return -minutes if leg["UTC offset"].startswith("-") else minutes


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
