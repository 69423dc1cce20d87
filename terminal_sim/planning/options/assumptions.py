"""The assumptions that a choice among options rests on, each with the range in which it is tried."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from terminal_sim.domain.study import Study
from terminal_sim.engine.candidate import Candidate
from terminal_sim.planning.options.stakes import promised
from terminal_sim.planning.sensitivity import with_service_factor, with_traffic_factor
from terminal_sim.planning.targets import facilities_with_targets

type Topic = Literal["traffic", "show-up", "service time", "other service times", "promised time", "cost"]

RANGE = (0.7, 1.3)
COST_RANGE = (0.5, 2.0)


@dataclass(frozen=True)
class Assumption:
    """Something that a factor can make larger or smaller.

    Attributes:
        subject: The kind of facility of a `service time`, or the option of a `promised time` or a `cost`.
        facilities: Those whose service times it scales.
    """

    topic: Topic
    subject: str = ""
    facilities: tuple[str, ...] = ()

    @property
    def range(self) -> tuple[float, float]:
        return COST_RANGE if self.topic == "cost" else RANGE

    def touches(self, option: str) -> bool:
        """Returns whether it changes that option's runs."""
        return option == self.subject if self.topic == "promised time" else self.topic != "cost"

    def on_study(self, study: Study, factor: float) -> Study:
        """Returns the study with the traffic or the service times scaled."""
        if self.topic == "traffic":
            return with_traffic_factor(study, factor)
        return with_service_factor(study, self.facilities, factor)

    def on_member(self, member: Candidate, factor: float) -> Candidate:
        """Returns a member of the fit with the time before departure scaled."""
        if self.topic != "show-up":
            return member
        return member._replace(demand=member.demand._replace(show_up=member.demand.show_up * factor))


def simulated_assumptions(studies: Mapping[str, Study], kinds: Sequence[str]) -> list[Assumption]:
    """Returns the assumptions that change the runs. The kinds that are not at stake are tried together."""
    base = studies["baseline"]
    kind_of = {
        study.terminal.facilities[row].id: study.terminal.facilities[row].kind
        for study in studies.values()
        for row in facilities_with_targets(study.terminal)
    }
    found = [Assumption("traffic")]
    for kind in kinds:
        found.append(
            Assumption("service time", kind, tuple(name for name in kind_of if kind_of[name] == kind))
        )
    for option, study in studies.items():
        if facilities := promised(base, study):
            found.append(Assumption("promised time", option, tuple(facilities)))
    if others := tuple(name for name in kind_of if kind_of[name] not in kinds):
        found.append(Assumption("other service times", facilities=others))
    if base.terminal.types_of("departing"):
        found.append(Assumption("show-up"))
    return found
