"""A screen."""

from terminal_sim.ui.context import Context
from terminal_sim.ui.parts import text


async def show(context: Context) -> None:
    text(context.workspace.name, "h1")
