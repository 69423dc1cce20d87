"""The lines of an import profile, and their values, in a planner's words."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple
from zoneinfo import available_timezones

from calibration.errors import InputError, Setting
from terminal_sim.domain.terminal import Terminal
from terminal_sim.io.flights.places import ANY
from terminal_sim.io.profiles.profile import LOCAL, NO_COLUMN, SKIP_ROWS, Key
from terminal_sim.report.places import area_names, facility_names
from terminal_sim.workspace.fields import FIELDS, with_fields

MEASURES = {"throughput": "Passengers served", "occupancy": "People present", "wait": "Waits"}
TIMED = ("flights", "counts", "openings", "connections")
REGIONS = (
    "Africa",
    "America",
    "Antarctica",
    "Arctic",
    "Asia",
    "Atlantic",
    "Australia",
    "Europe",
    "Indian",
    "Pacific",
)


class Line(NamedTuple):
    label: str
    options: Mapping[str, str] = {}
    kinds: tuple[str, ...] = ()
    """The kinds of file that it concerns, unless it concerns all."""


LINES = {
    "sheet": Line("Sheet"),
    "measure": Line(FIELDS["measure"], MEASURES, ("counts",)),
    "area": Line(FIELDS["area"], kinds=("counts",)),
    "missing": Line(
        FIELDS["missing"],
        {"gap": "Is a gap in the counts", "closed": "Means that it was closed"},
        ("counts",),
    ),
    "interval_min": Line(FIELDS["interval_min"], kinds=("counts",)),
    "shape": Line(
        FIELDS["shape"],
        {"intervals": "The count of an interval", "scans": "One scan", "running-totals": "A running total"},
        ("counts",),
    ),
    "wait_unit": Line(
        "Unit of the waits",
        {unit: unit.capitalize() for unit in ("minutes", "seconds", "milliseconds", "hours")},
        ("counts",),
    ),
    "repeated_scans": Line("Repeated scans", {"skip": "Leave them out", "count": "Count them"}, ("counts",)),
    "duration_format": Line(
        "Durations like 4:30",
        {"m:ss": "Minutes and seconds", "h:mm": "Hours and minutes"},
        ("counts", "flights"),
    ),
    "code_shares": Line(
        "Flights that look like code shares",
        {"once": "Are one aircraft", "separate": "Are separate flights"},
        ("flights",),
    ),
    "never_departed": Line(
        "Flights without an actual time", {"cancelled": "Were cancelled", "operates": "Flew"}, ("flights",)
    ),
    "date_of": Line(
        "The date of an overnight row",
        {"arrival": "Is that of the arrival", "departure": "Is that of the departure"},
        ("flights",),
    ),
    "week_starts": Line(
        "Weekdays like 1010100", {"monday": "Start on Monday", "sunday": "Start on Sunday"}, ("flights",)
    ),
    "date_order": Line(
        FIELDS["date_order"],
        {"day-first": "Day first: 3 April", "month-first": "Month first: March 4"},
        TIMED,
    ),
    "timezone": Line("Time zone of the file's times", kinds=TIMED),
    "time_format": Line(
        "Times that are bare numbers",
        {
            "hhmm": "0610 is 06:10",
            "hhmmss": "061000 is 06:10",
            "hh.mm": "6.10 is 06:10",
            "hours": "Hours since midnight",
            "minutes": "Minutes since midnight",
            "seconds": "Seconds since midnight",
            "days": "Days, as in a spreadsheet",
            "yyyymmddhh": "2026031406 is 14 March at 06:00",
            "unix": "Seconds since 1970",
        },
        TIMED,
    ),
    "time_after_dash": Line(
        "Times like 06:00-07:00",
        {"end": "Are a start and an end", "offset": "Have an offset from UTC"},
        TIMED,
    ),
    "decimal_mark": Line("Decimal mark", {"point": "Point, as in 1,234.5", "comma": "Comma, as in 1.234,5"}),
    "encoding": Line("Encoding of the text"),
    "hidden_rows": Line("Hidden rows", {"read": "Read them", "skip": "Leave them out"}),
    "hidden_columns": Line("Hidden columns", {"read": "Read them", "skip": "Leave them out"}),
    "merged_numbers": Line(
        "A number in a merged cell", {"each": "Holds for each cell", "once": "Counts once"}
    ),
}
"""The lines that have one value."""

COLUMNS = {
    "std": "scheduled time or departure",
    "sta": "scheduled arrival",
    "ata": "actual arrival",
    "eta": "estimated arrival",
    "delay_min": "delay in minutes",
    "arrival_delay_min": "arrival's delay in minutes",
    "direction": "direction",
    "aircraft": "type of aircraft",
    "international": "international or domestic",
    "service": "type of service",
    "other_airport": "origin or destination",
    "connecting": "connecting passengers",
    "arrival_connecting": "arrival's connecting passengers",
    "frequency_rate": "weeks between flights",
    "half_of_day": "AM or PM",
    "device": "sensor, lane or door",
    "occupancy": "people present",
    "throughput": "passengers served",
    "wait_min": "wait in minutes",
    "wait_s": "wait in seconds",
    "count": "counted value",
    "in": "people who went in",
    "out": "people who went out",
    "result": "result of the scan",
    "passenger": "boarding pass",
    "servers": "lanes or desks open",
    "minutes": "minutes before departure",
    "length_h": "length in hours",
    "break_min": "break in minutes",
    "cost_per_h": "cost of an hour",
}
"""Any other column goes by its own name."""

MEANINGS = {
    SKIP_ROWS: "Leave out these rows",
    ANY: "Any: the passengers choose",
    "n/a": "There was no reading",
    "operates": "The flight operates",
    "cancelled": "The flight is cancelled",
}


def with_page_remedy(fault: InputError) -> InputError:
    """Returns a file's fault with a remedy that says where in the page to mend it."""
    remedy = with_fields(fault.remedy)
    if Setting("flights") in fault.settings:
        remedy = (
            "Put a schedule for those days in use, change the days to simulate, or take this file out of use."
        )
    elif Setting("first_day") in fault.settings:
        remedy += " These fields are under “Days to simulate”, on the screen Files."
    return InputError(fault.cause, remedy, fault.place)


def column_in_words(column: str) -> str:
    return COLUMNS.get(column, column.replace("_", " "))


def line_in_words(key: Key) -> str:
    """Returns the label of a line's field."""
    match key:
        case ("columns", column):
            return f"Column for “{column_in_words(column)}”"
        case ("values", _, cell):
            return f"What “{cell}” means"
        case ("defaults", column):
            return f"Where “{column_in_words(column)}” is missing"
        case ("keep", header):
            return f"Read only rows whose “{header}” is"
        case ("drop", header):
            return f"Leave out rows whose “{header}” is"
    return LINES[key[0]].label


def value_in_words(key: Key, value: str, terminal: Terminal) -> str:
    """Returns a line's value as an option of its field."""
    if key[0] == "columns":
        return "The file has no such column" if value == NO_COLUMN else value
    if key[0] == "values" and value in MEANINGS:
        return MEANINGS[value]
    places = facility_names(terminal) if key[0] == "values" else {}
    return {**places, **options_for(key, terminal)}.get(value, value)


def options_for(key: Key, terminal: Terminal) -> Mapping[str, str]:
    """Returns all that a line can say, with a label for each. It is empty if the file decides that."""
    if key == ("area",) or key[:2] == ("values", "area"):
        return area_names(terminal)
    if key[:2] == ("values", "facility"):
        return facility_names(terminal)
    if key[0] == "values" and key[1] in terminal.processes:
        names = facility_names(terminal)
        ids = [terminal.facilities[index].id for index in terminal.of_kind(key[1])]
        return {own: names[own] for own in ids} | {ANY: MEANINGS[ANY]}
    if key == ("timezone",):
        return {LOCAL: "The terminal's local time", "UTC": "UTC", **time_zones()}
    return LINES[key[0]].options if key[0] in LINES else {}


@cache
def time_zones() -> dict[str, str]:
    """Returns the zones of places. A label starts with the city, so that typing finds it."""
    zones = [zone for zone in available_timezones() if zone.partition("/")[0] in REGIONS]
    labels = {
        zone: f"{zone.rpartition('/')[2].replace('_', ' ')} ({zone.partition('/')[0]})" for zone in zones
    }
    return dict(sorted(labels.items(), key=lambda pair: pair[1]))
