"""The sections of the screen Terminal, and the parts of the terminal file that each shows."""

from typing import Any, NamedTuple

from terminal_sim.domain.errors import Location
from terminal_sim.workspace.terminal.drawing import drawn_areas
from terminal_sim.workspace.terminal.sheets import Part, Sheets
from terminal_sim.workspace.terminal.titles import title_of
from terminal_sim.workspace.terminal.values import TRUE, Values, rows_of, value_at


class Section(NamedTuple):
    label: str
    keys: tuple[str, ...] = ()


PLAN = "plan"
HOURS = "hours"
GENERAL = "general"
FILE = "file"
SECTIONS = {
    PLAN: Section("Plan"),
    "areas": Section("Areas", ("areas",)),
    "links": Section("Links", ("links",)),
    "facilities": Section("Facilities", ("facilities",)),
    HOURS: Section("Opening hours"),
    "journeys": Section("Journeys", ("stages", "passenger_types")),
    "traits": Section("Traits", ("traits", "party_sizes", "sectors")),
    "flights": Section("Flights", ("demand", "boarding", "zones", "rules", "deboarding", "connections")),
    GENERAL: Section("General"),
    FILE: Section("Import and export"),
}
"""By the word in its address. General has every key that no other has."""
HOURS_HINT = (
    "A facility without hours is always open. Write 06:00 for every day, or 2026-03-14 06:00 for one. "
    "Hours may run past midnight, and a later row overrides an earlier one."
)
BESIDE_THE_PLAN = ("id", "inside", "floor_m2")


def section_of(location: Location) -> str:
    if not location:
        return PLAN
    if location[0] == "facilities" and location[2:3] == ("open",):
        return HOURS
    return next((name for name, section in SECTIONS.items() if location[0] in section.keys), GENERAL)


def parts_of(section: str, values: Values, sheets: Sheets) -> list[Part]:
    if section == HOURS:
        return [_hours(values, sheets)]
    if section != GENERAL:
        return sheets.fields((), SECTIONS[section].keys)
    elsewhere = [key for own in SECTIONS.values() for key in own.keys]
    is_readable = values.get("format", "1") == "1"
    return sheets.fields((), sheets.other_keys((), [*elsewhere, "format"] if is_readable else elsewhere))


def parts_of_area(position: int, values: Values, sheets: Sheets) -> list[Part]:
    """Returns what stands beside the plan while an area is selected."""
    location = ("areas", position)
    name = rows_of(values, "areas")[position].get("id", "")
    facilities = [
        number for number, row in enumerate(rows_of(values, "facilities")) if row.get("area") == name
    ]
    links = [
        number
        for number, row in enumerate(rows_of(values, "links"))
        if name in (row.get("from"), row.get("to"))
    ]
    held = sheets.table(("facilities",), only=facilities, columns=("kind", "servers"), start={"area": name})
    joined = sheets.table(("links",), only=links, columns=("length_m", "one_way"), start={"from": name})
    others = sheets.fields(location, sheets.other_keys(location, BESIDE_THE_PLAN))
    brief = {"hint": "", "empty": "", "problems": []}
    return [
        *sheets.fields(location, BESIDE_THE_PLAN),
        held | brief,
        joined | brief | {"shows_titles": True},
        {
            "type": "group",
            "label": "More about this area",
            "parts": others,
            "problems": [],
            "is_folded": True,
        },
    ]


def plan_of(values: Values) -> dict[str, Any]:
    """Returns the areas and links to draw. The larger areas come first, so that they lie underneath."""
    rows = rows_of(values, "areas")
    areas = sorted(drawn_areas(values), key=lambda area: -area.polygon.area)
    centres = {area.id: area.centre for area in areas}
    return {
        "areas": [vars(area) | {"name": rows[area.position].get("name", "")} for area in areas],
        "links": [
            {
                "ends": (centres[row["from"]], centres[row["to"]]),
                "one_way": row.get("one_way", "").casefold() in TRUE,
            }
            for row in rows_of(values, "links")
            if row.get("from") in centres and row.get("to") in centres
        ],
        "titles": [row.get("name") or title_of(values, ("areas", number)) for number, row in enumerate(rows)],
    }


def _hours(values: Values, sheets: Sheets) -> Part:
    tables = []
    for position in range(len(rows_of(values, "facilities"))):
        title = title_of(values, ("facilities", position))
        has_hours = value_at(values, ("facilities", position, "open")) is not None
        table = sheets.table(("facilities", position, "open"), title) | {"label": title, "add": "Add hours"}
        tables.append(table | {"empty": "It is never open."} if has_hours else table)
    return {
        "type": "group",
        "label": "Opening hours",
        "hint": HOURS_HINT,
        "parts": tables,
        "problems": [],
        "is_list": True,
    }
