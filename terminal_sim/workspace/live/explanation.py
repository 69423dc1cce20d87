"""A passenger's choice in plain words, which follow from the values that decided it.

An option's MAXQ value is the passenger's liking for it, less the minutes of queueing and walking, plus the
completion: what they expect from the rest of the stage. The difference between two values is split likewise.
"""

from collections.abc import Mapping
from typing import NamedTuple

from terminal_sim.behaviour.tables import TIE
from terminal_sim.domain.parts import STOP_KINDS
from terminal_sim.report.words import counted, listed

NOTABLE_MIN = 0.5
"""A smaller drawback of the chosen option is not mentioned."""


class Weighed(NamedTuple):
    """An option, with the parts of its value in minutes."""

    facility: str
    kind: str
    walk_min: float
    """To it and, if it completes a stage, on from it to the journey's end."""
    wait_min: float
    completion: float
    value: float

    @property
    def liking(self) -> float:
        return self.value - self.completion + self.walk_min + self.wait_min

    @property
    def is_stop(self) -> bool:
        return self.kind in STOP_KINDS


class Choice(NamedTuple):
    time_s: float
    free_min: float
    """Until their flight leaves or, if they have none to catch, until its first bag comes."""
    options: tuple[Weighed, ...]
    chosen: Weighed


def explanation(choice: Choice, names: Mapping[str, str], *, has_flight: bool) -> str:
    """Returns what a passenger chose, and why rather than the best of its kind or else the best other."""
    chosen = choice.chosen
    others = sorted((option for option in choice.options if option != chosen), key=lambda own: -own.value)
    name = names[chosen.facility]
    rivals = [option for option in others if option.kind == chosen.kind] or others
    if not rivals:
        words = f"went to {name}, since nothing else was open to them in time"
    elif chosen.value - rivals[0].value <= TIE:
        words = f"chose {name}, although {names[rivals[0].facility]} was worth just as much to them"
    elif chosen.is_stop == rivals[0].is_stop:
        words = f"chose {name} over {names[rivals[0].facility]} {_reasons(chosen, rivals[0])}"
    elif chosen.is_stop:
        words = f"chose to stop at {name} before {names[rivals[0].facility]}, because {_why_stop(chosen)}"
    else:
        best_stop = names[rivals[0].facility]
        words = f"went straight to {name}, because no stop was worth the time to them, not even {best_stop}"
    if round(choice.free_min) < 1:
        return f"They {words}."
    until = "their flight" if has_flight else "the first bag"
    return f"They had {counted(round(choice.free_min), 'minute')} until {until}, and {words}."


def _reasons(chosen: Weighed, rival: Weighed) -> str:
    """Returns the fewest advantages that outweigh all drawbacks, and the greatest drawback."""
    wait = rival.wait_min - chosen.wait_min
    walk = rival.walk_min - chosen.walk_min
    liking = chosen.liking - rival.liking
    later = chosen.completion - rival.completion
    parts = [
        (wait, f"its queue was {_time(wait)} {'shorter' if wait > 0 else 'longer'}"),
        (walk, f"it meant {_time(walk)} {'less' if walk > 0 else 'more'} walking"),
        (liking, f"they liked it {'better' if liking > 0 else 'less'}"),
        (later, f"it fitted in {'better' if later > 0 else 'less well'} with their next steps"),
    ]
    parts.sort(reverse=True)
    balance = sum(gain for gain, _ in parts if gain < 0)
    reasons = []
    for gain, words in parts:
        reasons.append(words)
        balance += gain
        if balance > 0:
            break
    loss, drawback = parts[-1]
    return f"because {listed(reasons)}" + (f", although {drawback}" if loss <= -NOTABLE_MIN else "")


def _why_stop(stop: Weighed) -> str:
    cost_min = stop.walk_min + stop.wait_min
    if stop.liking <= cost_min:
        return "it fitted in well with their next steps"
    effort = "walking and queueing" if stop.wait_min else "walking"
    return f"it was worth more to them than the {_time(cost_min)} of {effort} that it took"


def _time(minutes: float) -> str:
    seconds = max(1, round(60 * abs(minutes)))
    return counted(seconds, "second") if seconds < 90 else counted(round(seconds / 60), "minute")
