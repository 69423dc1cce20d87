"""What the answers to a planner's questions have in common."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, ClassVar

from terminal_sim.domain.counts import Counts
from terminal_sim.domain.study import Study
from terminal_sim.engine.preferences import Preferences
from terminal_sim.scenarios.scenario import Scenario


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Answer:
    """What an answer rests on. Each question has a subclass, with its own tables.

    Attributes:
        study: With the period that the answer is about.
        scenarios: Those that were asked about.
        observed: The counts that it used.
        settings: The arguments that decided it, as summary.json repeats them.
        notices: What the user should know about the inputs.
    """

    command: ClassVar[str]

    study: Study
    preferences: Preferences
    scenarios: tuple[Scenario, ...] = ()
    observed: tuple[Counts, ...] = ()
    settings: dict[str, Any]
    notices: tuple[str, ...]

    def study_with(self, scenario: Scenario) -> Study:
        """Returns the study with all that one of its scenarios adds. Usually `study` has that already."""
        return self.study

    @property
    def varied_inputs(self) -> Collection[str]:
        """The assumed inputs for whose errors its intervals allow, by their names in a report."""
        return ()
