"""What the live view tells of the passenger who is followed."""

from typing import Any, NamedTuple

import pandas as pd

from terminal_sim.domain.parts import STOP_KINDS
from terminal_sim.report.words import ReportTable, capitalised, shown
from terminal_sim.workspace.live.changes import clock_in_words
from terminal_sim.workspace.live.explanation import Choice, explanation
from terminal_sim.workspace.live.playback import Followed, Playback

DOINGS = {
    "walking": "They are walking to {}.",
    "seated": "They are waiting at {} for boarding to open.",
    "queueing": "They are queueing at {}.",
    "at_belt": "They are waiting for their bags at {}.",
}
FATES = {
    "boarded": "They have boarded.",
    "exited": "They have left the terminal.",
    "missed": "They have missed their flight.",
}
OUTCOMES = {"chose_again": "chose again", "rejected": "sent on to a booth", "missed": "missed the flight"}
VALUE_HEADERS = ("Option", "Liking", "Walk", "Wait", "V", "C", "V + C")
NO_TABLE = ReportTable((), ())
SAME_MOMENT_S = 1e-3


class Story(NamedTuple):
    heading: str
    traits: str
    doing: str
    choice: str = ""
    route: ReportTable = NO_TABLE
    values: ReportTable = NO_TABLE
    tastes: ReportTable = NO_TABLE


def story(playback: Playback, key: str, time_s: float) -> Story:
    """Returns who a passenger is, what they have done until a moment, and why they last chose as they did."""
    number = playback.passenger_with(key)
    if number is None:
        return Story("", "", "The passenger whom you followed does not come in this run.")
    followed = playback.followed(number)
    heading = f"Passenger {number}, {_flights(followed)}"
    visits = list(playback.model_at(time_s).visits(number).itertuples())
    if not visits:
        return Story(heading, _traits(followed), "They have yet to come in.")

    study = playback.study
    names = playback.facility_names
    route = [
        (clock_in_words(study, study.start_s + visit.set_off_s), names[visit.facility], _what_happened(visit))
        for visit in visits
    ]
    last = visits[-1]
    set_off_s = study.start_s + last.set_off_s
    choices = [choice for choice in followed.choices if abs(choice.time_s - set_off_s) < SAME_MOMENT_S]
    if choices:
        why = explanation(choices[-1], names, has_flight=followed.journey != "arriving")
    else:
        why = f"All that they needed was closed, so they went to wait for {names[last.facility]}."
    tastes = [(name.capitalize(), shown(taste, "+.1f")) for name, taste in followed.tastes.items()]
    return Story(
        heading,
        _traits(followed),
        _doing(playback, number, last, time_s),
        f"Their last choice was at {route[-1][0]}. {why}",
        ReportTable(("Set off", "For", "What happened"), route, text_columns=3),
        _values(choices[-1], names) if choices else NO_TABLE,
        ReportTable(("Their taste for", "Standard deviations above the average"), tastes),
    )


def _flights(followed: Followed) -> str:
    if followed.journey == "arriving":
        return f"arriving on {followed.flight}"
    if followed.journey == "connecting":
        return f"connecting from {followed.inbound or 'another flight'} to {followed.flight}"
    return f"leaving on {followed.flight}"


def _traits(followed: Followed) -> str:
    sentences = [f"{capitalised(trait)}: {value}." for trait, value in followed.traits.items()]
    if followed.party_size > 1:
        sentences.insert(0, f"They are a party of {followed.party_size}.")
    return " ".join(sentences)


def _doing(playback: Playback, number: int, visit: Any, time_s: float) -> str:
    agent = playback.model_at(time_s).passenger(number)
    if agent is None:
        return FATES.get(visit.outcome, FATES["exited"])
    at_it = "They are at {}." if visit.kind in STOP_KINDS else "They are being served at {}."
    doing = DOINGS.get(agent.status, at_it).format(playback.facility_names[visit.facility])
    due = clock_in_words(playback.study, round(agent.model.now.timestamp() + 60 * agent.free_time_min))
    if agent.journey != "arriving":
        return f"{doing} Their flight leaves at {due}."
    return f"{doing} The first bag comes at {due}." if agent.free_time_min else doing


def _what_happened(visit: Any) -> str:
    parts = [f"waited {visit.wait_s / 60:.0f} min"] if visit.wait_s >= 30 else []
    if visit.outcome == "unfinished":
        parts.append("on the way" if pd.isna(visit.arrived_s) else "there now")
    elif visit.outcome == "served" and visit.kind in STOP_KINDS:
        parts.append(f"stayed {(visit.left_s - visit.started_s) / 60:.0f} min")
    else:
        parts.append(OUTCOMES.get(visit.outcome, visit.outcome))
    return ", ".join(parts)


def _values(choice: Choice, names: dict[str, str]) -> ReportTable:
    rows = []
    for own in sorted(choice.options, key=lambda option: (option != choice.chosen, -option.value)):
        figures = (
            own.liking,
            own.walk_min,
            own.wait_min,
            own.value - own.completion,
            own.completion,
            own.value,
        )
        name = names[own.facility] + (" (chosen)" if own == choice.chosen else "")
        rows.append((name, *(shown(figure, "z.1f") for figure in figures)))
    return ReportTable(VALUE_HEADERS, rows)
