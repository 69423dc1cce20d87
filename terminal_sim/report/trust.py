"""How far to trust a prediction: what its ranges mean, and whether counts have checked its model."""

from terminal_sim.engine.preferences import Preferences
from terminal_sim.metrics.intervals import ENOUGH_FOR_90
from terminal_sim.planning.run import Run
from terminal_sim.report.document import Section

BY_STATUS = {
    "matched": "The model was fitted to counts, and reproduces them.",
    "matched roughly": "The model was fitted to counts, and reproduces them only roughly.",
    "no better than the default assumptions": (
        "The model was fitted to counts, but they taught it nothing about passengers' preferences."
    ),
}
TERMS = Section(
    "Terms",
    bullets=[
        "A range is a 90% interval. Nine in ten replications fall within it, and a replication is one "
        "simulation of the period with passengers of its own.",
        "A waiting target is a share of each hour's passengers who should be served within a time. An hour "
        "is busy if at least five passengers queue in it, and a twentieth as many as come in the place's "
        "busiest hour. The few who come before a place opens count in its first hour too, and are named "
        "if they alone put it off target.",
        "Level of Service grades an area's hour by the space for each person and by the wait. It is "
        "over-design with room to spare, optimum, sub-optimum if either falls short, and under-provided if "
        "both do or passengers are never served.",
        "An area's people include those in the areas inside it.",
    ],
)


def confidence(simulations: int, preferences: Preferences) -> str:
    """Return the first screen's last words, on what the ranges hold and what has checked the model."""
    ranges = f"This was simulated {simulations:,} times, and nine results in ten fall within each range."
    if simulations == 1:
        ranges = "This is a single simulation, so the figures have no range, and another would differ."
    elif simulations < ENOUGH_FOR_90:
        ranges = f"The ranges come from only {simulations} simulations, and are too narrow."
    return f"{ranges} {of_model(preferences)}"


def of_model(preferences: Preferences) -> str:
    """Say whether counts have checked the model, and how that went."""
    if preferences.fit is None:
        return "No counts have checked the model, so take the figures as a first estimate."
    if preferences.warnings:
        return "The model's fit to the counts is in doubt, as the warning says."
    return BY_STATUS[preferences.fit.status]


def caveats(run: Run, *, has_varied_days: bool) -> list[str]:
    """Say how well a fit matched, and what the ranges allow for and what they do not."""
    sentences = of_fit(run.preferences)
    if len(run.replications) > 1:
        sentences.append(of_ranges(run.preferences, has_varied_days=has_varied_days))
    return sentences


def of_fit(preferences: Preferences) -> list[str]:
    """Say how well a fit matched, as far as its warnings do not. Without a fit, say nothing."""
    verdict = preferences.fit.verdict if preferences.fit else None
    return [own for own in (verdict.sentences if verdict else ()) if own not in preferences.warnings]


def of_ranges(preferences: Preferences, *, has_varied_days: bool) -> str:
    """Say what the ranges allow for, and what they do not."""
    allowed = "chance alone"
    if has_varied_days and preferences.source == "fit":
        allowed = "chance, and for the doubt and the variation between days that the fit found"
    return (
        f"The ranges allow for {allowed}. They do not allow for errors in the schedule, or in the inputs "
        "that the report's appendix marks as assumed."
    )
