"""The columns that a schedule can have, which depend on what the terminal file describes."""

from terminal_sim.domain.parts import GATE, RECLAIM
from terminal_sim.domain.terminal import Terminal
from terminal_sim.io.profiles.words import Words, words_for


def schedule_words(terminal: Terminal) -> Words:
    """Returns the usual words of a schedule, without the columns for which the terminal has no use."""
    words = words_for("flights")
    if terminal.has_arrivals:
        words = words.extended_by(words_for("arrivals"))
    lists = words.lists
    further = {kind: [kind] for kind in terminal.processes if kind not in words.columns}
    if terminal.has_arrivals or has_gate_rules(terminal):
        further[GATE] = list(lists["gate_headers"])
    if has_gate_rules(terminal):
        further["stand"] = list(lists["stand_headers"])
    if RECLAIM in further and terminal.is_belt(RECLAIM):
        further[RECLAIM] = list(lists["belt_headers"])
    if terminal.types_of("connecting"):
        further["connecting"] = list(lists["connecting_headers"])
        further["arrival_connecting"] = list(lists["arrival_connecting_headers"])
    for trait in terminal.traits.values():
        further |= {share_column(value): [f"share {value}", f"{value} share"] for value in trait}
    return words.with_columns(further)


def has_gate_rules(terminal: Terminal) -> bool:
    return any(rule.gate for rule in terminal.rules)


def share_column(value: str) -> str:
    """Returns the column that gives each flight's share of a trait's value."""
    return f"share_{value}"
