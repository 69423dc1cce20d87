"""What the page calls a row of a table, or any other place in a terminal file."""

from terminal_sim.domain.errors import Location
from terminal_sim.domain.hours import Window
from terminal_sim.domain.parts import Link
from terminal_sim.workspace.terminal.shapes import shape_at
from terminal_sim.workspace.terminal.values import Values, contents, value_at


def title_of(values: Values, location: Location) -> str:
    """Returns a row's name, or else its noun and its number."""
    if isinstance(location[-1], str):
        return location[-1]
    shape = shape_at(location)
    held = contents(shape, value_at(values, location)) if shape.form == "record" else {}
    row = {key: value for key, value in held.items() if isinstance(value, str) and value}
    if shape.model in (Link, Window) and "from" in row and "to" in row:
        return f"{row['from']} to {row['to']}"
    return row.get("id") or row.get("area") or row.get("stage") or f"{shape.noun} {location[-1] + 1}"


def place_in_words(values: Values, location: Location) -> str:
    """Returns the way to a place, such as "Facilities > Security > Service time (s)"."""
    steps = []
    for depth in range(1, len(location) + 1):
        holder = shape_at(location[: depth - 1])
        if holder.form == "record":
            steps.append(shape_at(location[:depth]).label)
        elif holder.item:
            steps.append(title_of(values, location[:depth]))
    return " > ".join(steps)
