"""A model at this moment, as SVG: the walls, the agent, and its greedy policy."""

from fishbait.model import FishOrBait
from fishbait.world import Cell, State

SIDE = 60
SIGNS = "↑↓→←PE"
"""By action."""
EMPTY_HANDED = "#333333"
CARRYING = "#D55E00"


def draw(model: FishOrBait) -> str:
    """Returns a model as SVG. A cell has a hungry agent's greedy action: empty-handed, then with a worm."""
    world, angler = model.world, model.angler
    width, height = SIDE * world.columns, SIDE * world.rows
    x, y = _centre(angler.state.cell)
    colour = CARRYING if angler.state.has_worm else EMPTY_HANDED
    parts = [
        *(_cell(model, cell) for cell in world.cells),
        *(_wall(*wall) for wall in world.walls),
        f'<rect width="{width}" height="{height}" fill="none" stroke="black" stroke-width="3"/>',
        f'<circle class="agent" cx="{x}" cy="{y}" r="26" fill="none" stroke="{colour}" stroke-width="4"/>',
    ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="-2 -2 {width + 4} {height + 4}" role="img" '
        f'aria-label="The grid" text-anchor="middle" font-family="sans-serif">{"".join(parts)}</svg>'
    )


def _centre(cell: Cell) -> tuple[int, int]:
    return SIDE * cell[1] + SIDE // 2, SIDE * cell[0] + SIDE // 2


def _cell(model: FishOrBait, cell: Cell) -> str:
    places = {model.world.worms: ("worms", "#fbe3d0"), model.world.fish: ("fish", "#cfe6f5")}
    name, fill = places.get(cell, ("", "white"))
    x, y = _centre(cell)
    parts = [
        f'<rect x="{x - SIDE // 2}" y="{y - SIDE // 2}" width="{SIDE}" height="{SIDE}" '
        f'fill="{fill}" stroke="#ccc"/>',
        f'<text x="{x}" y="{y + 24}" font-size="12">{name}</text>',
    ]
    for has_worm, colour, shift in ((False, EMPTY_HANDED, -11), (True, CARRYING, 11)):
        action, *ties = model.angler.greedy_actions(State(cell, has_worm))
        sign = "·" if ties else SIGNS[action]
        parts.append(
            f'<text class="policy" x="{x + shift}" y="{y + 7}" font-size="22" fill="{colour}">{sign}</text>'
        )
    return f'<g data-cell="{cell[0]},{cell[1]}">{"".join(parts)}</g>'


def _wall(here: Cell, there: Cell) -> str:
    """Draws a wall at right angles to the line between the two centres."""
    x1, y1 = _centre(here)
    x2, y2 = _centre(there)
    x = (x1 + x2) // 2
    y = (y1 + y2) // 2
    across = abs(y2 - y1)
    down = abs(x2 - x1)
    path = f"M{x - across // 2} {y - down // 2}l{across} {down}"
    return f'<path class="wall" d="{path}" stroke="black" stroke-width="5" stroke-linecap="square"/>'
