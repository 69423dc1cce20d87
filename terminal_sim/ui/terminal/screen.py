"""The screen Terminal: the plan, the tables, and the ways in and out for a terminal file."""

from pathlib import Path

from nicegui import ui

from terminal_sim.ui.context import Context
from terminal_sim.ui.parts import box, text
from terminal_sim.ui.terminal import sources
from terminal_sim.ui.terminal.editor import TerminalEditor
from terminal_sim.workspace.terminal.sections import FILE, PLAN, SECTIONS


async def show(context: Context) -> None:
    """Shows the section that the address names. On the plan, the address goes on with the selected area."""
    section, _, row = context.part.partition("/")
    if section not in SECTIONS:
        section = PLAN
    ui.add_css(Path(__file__).with_name("terminal.css"))
    with box("terminal-top"):
        text("Terminal", "h1")
        with box("sections", "nav").props("aria-label='Parts of the terminal'"):
            for name, own in SECTIONS.items():
                link = ui.link(own.label, context.address("terminal", name))
                if name == section:
                    link.props("aria-current=page")
    selected = int(row) if section == PLAN and row.isdecimal() else None
    with TerminalEditor(context, section, selected) as editor:
        if section == FILE:
            await sources.show(context, editor)
    await editor.refresh()
