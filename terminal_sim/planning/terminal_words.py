"""A terminal file's journeys, traits and rules in a planner's words."""

from terminal_sim.domain.passengers import EVERY_SECTOR, PassengerType, trait_shares
from terminal_sim.domain.rules import Deboarding, FlightRule
from terminal_sim.domain.terminal import Terminal


def journey_in_words(terminal: Terminal, kind: PassengerType) -> str:
    """Returns who a passenger type is, and the stages that they take, with the conditions of each."""
    share = f"{kind.share:.0%}"
    if terminal.has_arrivals:
        share += f" of those {terminal.journey_of(kind)}"
    if kind.flights != EVERY_SECTOR:
        share += f" on {kind.flights} flights"
    steps = (
        f"{step.stage} (only {' or '.join(step.only_for)})" if step.only_for else step.stage
        for step in kind.stages
    )
    name = kind.id if kind.id.endswith(("passenger", "passengers")) else f"{kind.id} passengers"
    return f"{name}, {share}: {' > '.join(steps)}"


def trait_in_words(terminal: Terminal, name: str) -> str:
    """Returns the shares of a trait's values, by sector if they differ."""
    trait = terminal.traits[name]
    by_sector = {
        sector.id: ", ".join(
            f"{100 * share:.3g}% {value}"
            for value, share in zip(trait, trait_shares(trait, sector.id, {}), strict=True)
        )
        for sector in terminal.sectors
    }
    if len(set(by_sector.values())) == 1:
        return f"{name}: {by_sector[terminal.sectors[0].id]}"
    return f"{name}: {'; '.join(f'{shares} on {sector} flights' for sector, shares in by_sector.items())}"


def parties_in_words(sizes: dict[int, float]) -> str:
    """Returns the share of the parties that have each size."""
    return ", ".join(f"{100 * share:.3g}% of {size}" for size, share in sorted(sizes.items()))


def rule_in_words(rule: FlightRule) -> str:
    """Returns a sentence on which flights a rule is for, and what it does with them."""
    conditions = (
        (rule.flight, "called"),
        (rule.airline, "of"),
        (rule.sector, "of the sector"),
        (rule.zone, "in the zone"),
        (rule.gate, "at the gate"),
    )
    words = [f"{start} {' or '.join(names)}" for names, start in conditions if names]
    if rule.least_seats:
        words.append(f"with at least {rule.least_seats:,} seats")
    effects = [f"use {', '.join(rule.use)}"] if rule.use else []
    if rule.entrance:
        effects.append(f"let their passengers in at {rule.entrance}")
    if rule.deboarding:
        effects.append(_deboarding_in_words(rule.deboarding))
    subject = f"{rule.direction or 'flight'}s"
    subject = " ".join([subject.capitalize(), *words]) if words else f"All {subject}"
    return f"{subject} {', and '.join(effects)}."


def _deboarding_in_words(deboarding: Deboarding) -> str:
    if "by" not in deboarding.model_fields_set:
        return "deboard at their own pace"
    if deboarding.by == "bus":
        return "deboard by bus"
    return f"deboard through {deboarding.doors} doors" if deboarding.doors > 1 else "deboard through a door"
