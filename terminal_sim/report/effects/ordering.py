"""A scenario's effects of all kinds, with the largest first."""

from terminal_sim.planning.whatif import WhatIf
from terminal_sim.report.effects.crowds import crowd_effects
from terminal_sim.report.effects.effect import Effect
from terminal_sim.report.effects.left_behind import left_behind_effects
from terminal_sim.report.effects.moves import move_effects
from terminal_sim.report.effects.queues import queue_effects

TRIVIAL_SHARE = 0.05
"""Of the largest effect's weight."""


def effects_of(whatif: WhatIf, name: str) -> list[Effect]:
    """Return all of a scenario's effects that are large enough to mention."""
    terminal = whatif.runs[name].study.terminal
    queues = list(queue_effects(whatif, name))
    at_desks = {terminal.facilities[row].area for row in terminal.desks_and_lanes}
    crowds = crowd_effects(whatif, name, at_desks & {effect.area for effect in queues})
    effects = [*queues, *crowds, *left_behind_effects(whatif, name), *move_effects(whatif, name)]
    if any(effect.is_worse and effect.kind in ("missed", "unserved") for effect in effects):
        # A place that is quieter because passengers are stuck before it is no improvement.
        harm = max(effect.weight for effect in effects if effect.is_worse)
        effects = [effect for effect in effects if effect.is_worse or effect.weight > harm]
    return sorted(effects, key=lambda effect: -effect.weight)


def main_effects(effects: list[Effect]) -> list[Effect]:
    """Return the effects that are not trivial beside the largest. Missed flights never are."""
    return [
        effect
        for effect in effects
        if effect.weight >= TRIVIAL_SHARE * effects[0].weight or effect.kind == "missed"
    ]


def headline(effects: list[Effect]) -> str:
    """Return a clause on the largest effect, and on passengers left behind or else a contrary effect.

    That passengers move is never all, if the move does anything else.
    """
    if not effects:
        return "no queue or crowd changes noticeably, and passengers get through as they otherwise would"
    first, *others = main_effects(effects)
    left_behind = [effect for effect in others if effect.kind in ("missed", "unserved")]
    if first.kind in ("missed", "unserved"):
        seconds = [effect for effect in others if effect not in left_behind]
    else:
        contrary = [own for own in others if own.is_worse != first.is_worse and own.kind != "move"]
        seconds = left_behind or (others if first.kind == "move" else contrary)
    if not seconds:
        return first.in_full
    is_contrary = seconds[0].is_worse != first.is_worse and "move" not in (first.kind, seconds[0].kind)
    return f"{first.clause}, {'but' if is_contrary else 'and'} {seconds[0].clause}"
