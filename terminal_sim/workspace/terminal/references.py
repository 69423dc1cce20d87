"""The names that a terminal file defines, and the places that refer to them."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any
from zoneinfo import available_timezones

from terminal_sim.domain.groups import terms_of
from terminal_sim.domain.parts import STOP_KINDS
from terminal_sim.domain.passengers import EVERY_KIND, EVERY_SECTOR, JOURNEYS
from terminal_sim.domain.standards import HALL
from terminal_sim.domain.terminal_checks import MEASURABLE
from terminal_sim.domain.values import spelling
from terminal_sim.workspace.terminal.shapes import Shape, shape_at, terminal_shape
from terminal_sim.workspace.terminal.values import Values, contents, rows_of, walk

KINDS = {
    "check-in": "Check-in",
    "bag-drop": "Bag drop",
    "security": "Security",
    "passport": "Passport control, outbound",
    "gate": "Gate",
    "immigration": "Border control, inbound",
    "transfer-security": "Transfer security",
    "reclaim": "Baggage reclaim",
    "customs": "Customs",
    "exit": "Exit",
    "food": "Restaurant or café",
    "shop": "Shop",
    "restroom": "Restroom",
}
OPEN_ENDED = ("kind", "region", "group")
"""The kinds of name for which a field also takes one that it does not offer."""

type Options = dict[str, str]
"""The label of each name."""


def facility_ids(values: Values) -> list[str]:
    return [row.get("id") or row.get("area", "") for row in rows_of(values, "facilities")]


def kinds_in_use(values: Values) -> list[str]:
    return list(_named(row.get("kind") for row in rows_of(values, "facilities")))


def options_by_kind(values: Values) -> dict[str, Options]:
    """Returns the names that a field may refer to, by their kind."""
    areas = {row["id"]: row.get("name") or row["id"] for row in rows_of(values, "areas") if row.get("id")}
    kinds = {kind: KINDS.get(kind, kind) for kind in kinds_in_use(values)}
    sectors = _named(row.get("id") for row in rows_of(values, "sectors"))
    facilities = {name: areas.get(name, name) for name in facility_ids(values) if name}
    places = {kind: f"Every facility of the kind {kind}" for kind in kinds}
    holders = {row.get("area") for row in rows_of(values, "facilities")}
    places = facilities | {area: name for area, name in areas.items() if area in holders} | places
    return {
        "area": areas,
        "place": places,
        "measurable": _named(MEASURABLE) | places,
        "kind": KINDS | kinds,
        "kind or all": {EVERY_KIND: "All desks, lanes and gates"} | kinds,
        "standard": {kind: kinds[kind] for kind in kinds if kind not in STOP_KINDS} | {HALL: "Any hall"},
        "stop": {kind: KINDS[kind] for kind in STOP_KINDS},
        "stage": _named(row.get("id") for row in rows_of(values, "stages")),
        "sector": sectors,
        "sector or all": {EVERY_SECTOR: "All flights"} | sectors,
        "group": _named(_group_names(values, sectors)),
        "zone": _named(contents(shape_at(("zones",)), values.get("zones"))),
        "region": _named(row.get("region") for row in rows_of(values, "areas")),
        "timezone": _time_zones(),
    }


def _named(names: Iterable[str | None]) -> Options:
    return {name: name for name in names if name}


def _group_names(values: Values, sectors: Collection[str]) -> list[str | None]:
    traits = walk(shape_at(("traits",)), values.get("traits"))
    return [
        *(row.get("id") for row in rows_of(values, "passenger_types")),
        *(str(location[1]) for location, _, _ in traits if len(location) == 2),
        *(f"{way}{sector}" for way in ("", "from ", "to ") for sector in sectors),
        *JOURNEYS,
    ]


@cache
def _time_zones() -> Options:
    places = (zone for zone in available_timezones() if "/" in zone and not re.search(r"\d|^Etc", zone))
    return {zone: zone.replace("_", " ") for zone in ["UTC", *sorted(places)]}


@dataclass(frozen=True)
class Renaming:
    """A new name for an area, a facility, a stage, a sector, a zone or a group."""

    kind: str
    old: str
    new: str
    before: Values
    """The terminal file as it was, which says what a name meant."""

    def followed(self, shape: Shape, stored: Any) -> Any:
        """Returns a value with the new name in place of the old, and otherwise in the form that it had."""
        if isinstance(stored, str):
            whole = shape.part(shape.short) if shape.short else shape
            if whole.form == "rows":
                return self.followed(whole.part(0), stored)
            return self._name(whole.refers_to, stored)
        if isinstance(stored, list):
            return [self.followed(shape.item or shape, item) for item in stored]
        refers_to = shape.key.refers_to if shape.key else ""
        return {
            self._name(refers_to, key): self.followed(shape.part(key), own) for key, own in stored.items()
        }

    def _name(self, refers_to: str, name: str) -> str:
        if refers_to == "group" and self.kind in ("group", "sector"):
            return self._group(name)
        if refers_to in ("place", "measurable") and self.kind in ("area", "facility"):
            return self._place(name)
        return self.new if refers_to.removesuffix(" or all") == self.kind and name == self.old else name

    def _group(self, group: str) -> str:
        ways = ("", "from ", "to ") if self.kind == "sector" else ("",)
        renamed = {way + self.old: way + self.new for way in ways}
        terms = terms_of(group, options_by_kind(self.before)["group"])
        if not any(name in renamed for name, _ in terms):
            return group
        return " and ".join(
            ("" if is_wanted else "not ") + renamed.get(name, name) for name, is_wanted in terms
        )

    def _place(self, name: str) -> str:
        """Follows a name that may be a facility's, an area's or a kind's, as `facilities_named` reads it."""
        if spelling(name) == spelling(f"{self.kind} {self.old}"):
            return f"{self.kind} {self.new}"
        if spelling(name) != spelling(self.old) or (name != self.old and name in kinds_in_use(self.before)):
            return name
        own_ids = [row.get("id") for row in rows_of(self.before, "facilities")]
        return name if self.kind == "area" and self.old in own_ids else self.new


def _record(**fields: Shape) -> Shape:
    return Shape("record", fields=fields)


@cache
def shapes_of_other_files() -> dict[str, Shape]:
    """Returns where scenarios and import profiles refer to a terminal's names, by their folder."""
    area, place, group = (Shape("names", refers_to=kind) for kind in ("area", "place", "group"))
    of_flights = {
        "use": place,
        "zone": Shape("text", refers_to="zone"),
        "sector": Shape("text", refers_to="sector"),
    }
    change = _record(
        **dict.fromkeys(("close", "open", "resize", "limit", "service", "change_facility"), place),
        **dict.fromkeys(("for", "only_for", "priority_for"), group),
        **of_flights,
        close_link=area,
        share=Shape("mapping", key=group, item=Shape("share")),
        add_flight=_record(**of_flights),
        add_area=terminal_shape().part("areas").part(0),
        add_link=terminal_shape().part("links").part(0),
        add_facility=terminal_shape().part("facilities").part(0),
    )
    meanings = {column: Shape("mapping", item=own) for column, own in (of_flights | {"area": area}).items()}
    return {
        "scenarios": _record(changes=Shape("rows", item=change)),
        "profiles": _record(area=area, values=_record(**meanings)),
    }
