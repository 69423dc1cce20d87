"""A fit: learned preferences and demand, with the verdict on them."""

from dataclasses import dataclass, field
from pathlib import Path

from terminal_sim.behaviour.rewards import RewardTable
from terminal_sim.behaviour.verdict import NO_VERDICT, Verdict
from terminal_sim.domain.demand import AssumedDemand, DemandFactors, ShareErrors, ZoneDemand
from terminal_sim.domain.fitted_pace import NO_PACES, Paces
from terminal_sim.domain.parts import Behaviour
from terminal_sim.domain.sensor_errors import FittedSensor


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """Learned preferences and demand. It applies to any terminal that shares facility ids with it."""

    central: RewardTable
    ensemble: tuple[RewardTable, ...]
    behaviour: Behaviour
    demand: dict[str, ZoneDemand]
    """By zone. Flights without one are in the zone ""."""
    service_s: dict[str, tuple[float, ...]] = field(default_factory=dict)
    """The fitted service times by facility: the central estimate, then each member's."""
    unscheduled: dict[str, tuple[float, ...]] = field(default_factory=dict)
    """By area and hour of the day, those who pass when the schedule brings hardly anyone."""
    counted_s: tuple[float, float] | None = None
    """From its first count to its last."""
    verdict: Verdict | None = None
    """How well it matched its counts. None for a fit of format 1 that has lost its summary.json."""
    stored_sha256: str = ""
    folder: Path | None = None
    """Where it was loaded from."""
    share_errors: tuple[ShareErrors, ...] = ()
    demand_factors: tuple[DemandFactors, ...] = ()
    """On `demand`, or else on `assumed_demand`: the central estimate, then each member's."""
    assumed_demand: AssumedDemand | None = None
    """The terminal file's, if the factors are on that."""
    sensors: tuple[FittedSensor, ...] = ()
    """Those that were not taken to be exact."""
    paces: Paces = NO_PACES

    @property
    def status(self) -> str:
        """Its verdict in a word or a few."""
        return self.verdict.status if self.verdict else "unknown"

    @property
    def warnings(self) -> tuple[str, ...]:
        """What anyone who uses it must be told, in whole sentences. Empty if it matched its counts."""
        return self.verdict.warnings if self.verdict else (NO_VERDICT,)

    def __repr__(self) -> str:
        return (
            f"<Fit ({self.status}): {len(self.ensemble)} reward tables, demand for {len(self.demand)} zones>"
        )
