"""The values that hold where a terminal file gives none, which a blank field shows."""

import math
from contextlib import suppress
from typing import Any

from pydantic import BaseModel, ValidationError

from terminal_sim.domain import outlines
from terminal_sim.domain.errors import Location
from terminal_sim.domain.hours import Window
from terminal_sim.domain.parts import Area, Facility, Link, Stage
from terminal_sim.domain.passengers import PassengerType, Sector
from terminal_sim.domain.rules import USUAL_AFTER_MIN, Deboarding
from terminal_sim.domain.standards import Standard, standard_for
from terminal_sim.domain.terminal import Terminal
from terminal_sim.workspace.terminal.drawing import drawn_areas
from terminal_sim.workspace.terminal.shapes import as_written, shape_at
from terminal_sim.workspace.terminal.values import Values, contents, value_at


class Defaults:
    def __init__(self, values: Values) -> None:
        self._values = values
        self._centres = {area.id: area.centre for area in drawn_areas(values) if area.has_outline}

    def of_row(self, location: Location) -> dict[str, Any]:
        """Returns the default of each key of a row. Some follow from its other keys, as a kind's times do."""
        shape = shape_at(location)
        row = contents(shape, value_at(self._values, location))
        defaults = {key: own.default for key, own in shape.fields.items()}
        return defaults | as_written(self._following(shape.model, location, row))

    def _following(self, model: type[BaseModel] | None, location: Location, row: Values) -> dict[str, Any]:
        if model is Link:
            ends = [self._centres.get(str(row.get(end))) for end in ("from", "to")]
            length_m = (
                max(math.dist(ends[0], ends[1]), outlines.SHORTEST_LINK_M) if ends[0] and ends[1] else None
            )
            return {"length_m": length_m and round(length_m, 1)}
        if model is Area:
            measures = _validated(Area, {"id": "any", "outline": row.get("outline")})
            return {key: measures.get(key) for key in ("floor_m2", "x_m", "y_m")}
        if model is Facility:
            given = {
                key: row[key]
                for key in ("area", "kind", "first_bag_min", "last_bag_min", "service_s")
                if key in row
            }
            usual = _validated(Facility, {"id": "any", "area": "any", "servers": 0} | given)
            times = {
                key: usual[key] for key in ("service_s", "service_international_s", "passage_s") if usual
            }
            return times | {"id": row.get("area"), "servers": _validated(Facility, given).get("servers")}
        if model is Window:
            return {"from": "00:00", "to": "24:00", "servers": "all"}
        if model is Sector:
            return {"international": location[-1] != 0}
        if model is Standard:
            return dict(standard_for(str(location[-1]), None))
        if model is Deboarding:
            own = _validated(Deboarding, self._values.get("deboarding") if location[0] == "rules" else {})
            after_min = USUAL_AFTER_MIN.get(str(row.get("by") or own.get("by")))
            return own | {"after_min": after_min if own.get("after_min") is None else own["after_min"]}
        if model is PassengerType:
            return {"share": 1}
        if model is Stage:
            return _validated(Stage, {key: row[key] for key in ("id", "process") if key in row})
        return {"timezone": None} if model is Terminal else {}


def _validated(model: type[BaseModel], row: Any) -> dict[str, Any]:
    with suppress(ValidationError):
        return dict(model.model_validate(row or {}))
    return {}
