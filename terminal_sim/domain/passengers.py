"""What a terminal file says of passengers: their types, traits and parties, and their flights' sectors."""

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, model_serializer, model_validator

from calibration.errors import InputError
from terminal_sim.domain.demand import ShowUp
from terminal_sim.domain.parts import STOP_KINDS, Factor, Speed
from terminal_sim.domain.values import Fraction, Frozen, Name, Names, as_list

EVERY_KIND = "all"
EVERY_SECTOR = "all"
SHARE_TOLERANCE = 0.011
MOST_IN_PARTY = 60

type Journey = Literal["departing", "arriving", "connecting"]
JOURNEYS: tuple[Journey, ...] = get_args(Journey.__value__)

Share = Annotated[Fraction, Field(ge=0, le=1)]


def _under(key: str) -> BeforeValidator:
    """Lets a single value stand for a mapping that has it under one key."""
    return BeforeValidator(lambda given: given if isinstance(given, dict | Frozen) else {key: given})


class Sector(Frozen):
    """A kind of flight, such as Schengen. An international one has the international service times."""

    id: Name
    """The sector's name."""
    international: bool = False
    """Whether its passengers have the international service times and show-up curve.

    By default every sector but the first does.
    """
    show_up: ShowUp | None = None
    """A show-up curve of its own."""


def _later_sectors_are_international(given: Any) -> Any:
    if not isinstance(given, list | tuple):
        return given
    listed = [{"id": sector} if isinstance(sector, str) else sector for sector in given]
    return [
        {"international": number > 0} | sector if isinstance(sector, dict) else sector
        for number, sector in enumerate(listed)
    ]


Sectors = Annotated[
    tuple[Sector, ...], BeforeValidator(_later_sectors_are_international), Field(min_length=1, max_length=8)
]
USUAL_SECTORS = (Sector(id="domestic"), Sector(id="international", international=True))


class Attributes(Frozen):
    """What a passenger type or a trait can change in a passenger."""

    walking_m_s: Speed | None = None
    """Their own walking speed in metres a second. If a passenger has several, the slowest applies."""
    service_factor: Annotated[dict[Name, Factor], _under(EVERY_KIND)] = Field(default={})
    """How many times as long they take.

    Give one number for all desks, lanes and gates, or one for each kind, as in `{security: 1.5}`. Several
    factors multiply, also with a facility's own.
    """
    show_up: ShowUp | None = None
    """Their own show-up curve, which applies even where the demand has been fitted.

    If a passenger has several, the last trait's applies.
    """
    bags: Annotated[int, Field(ge=0, le=20)] | None = None
    """The hold bags that each of them reclaims.

    The default, 1, is assumed. If a passenger has several numbers, the last trait's applies.
    """

    def service_factor_at(self, kind: str) -> float:
        """Returns how many times as long as others they take.

        One number for all holds at desks, lanes and gates.
        """
        otherwise = 1 if kind in STOP_KINDS else self.service_factor.get(EVERY_KIND, 1)
        return self.service_factor.get(kind, otherwise)


class TraitValue(Attributes):
    """One value of a trait, such as the visitors among the passports."""

    share: Annotated[dict[Name, Share], _under(EVERY_SECTOR)] | None = None
    """The share of the passengers who have this value, as one number or by sector.

    One value of a trait may have none, and then takes the rest.
    """

    def share_in(self, sector: str) -> float:
        shares = self.share or {}
        return shares.get(sector, shares.get(EVERY_SECTOR, 0))


def _as_trait_value(given: Any) -> Any:
    if given is None or given == "rest":
        return {}
    return given if isinstance(given, dict | Frozen) else {"share": given}


Trait = Annotated[
    dict[Name, Annotated[TraitValue, BeforeValidator(_as_trait_value)]], Field(min_length=1, max_length=20)
]


def trait_shares(trait: Trait, sector: str, given: dict[str, float]) -> list[float]:
    """Returns each value's share on a flight. Those that its row does not give keep their proportions."""
    rest = max(0.0, 1 - sum(value.share_in(sector) for value in trait.values()))
    usual = {name: rest if value.share is None else value.share_in(sector) for name, value in trait.items()}
    own = {name: given[name] for name in trait if name in given}
    if len(own) == len(trait) and not any(own.values()):  # a row of noughts says nothing
        own = {}
    others = {name: share for name, share in usual.items() if name not in own}
    if not any(others.values()):
        others = dict.fromkeys(others, 1.0)
    left = max(0.0, 1 - sum(own.values()))
    shares = own | {name: left * share / sum(others.values()) for name, share in others.items()}
    return [shares[name] / sum(shares.values()) for name in trait]


def _adding_up(shares: dict[int, float]) -> dict[int, float]:
    if abs(sum(shares.values()) - 1) > SHARE_TOLERANCE:
        raise InputError(f"the shares of the party sizes add up to {sum(shares.values()):g}.", "Make it 1.")
    return shares


PartySizes = Annotated[dict[Annotated[int, Field(ge=1, le=MOST_IN_PARTY)], Share], AfterValidator(_adding_up)]
"""The share of the parties that have each size."""


class Step(Frozen):
    """A stage in a passenger type's journey, which only some of them may have to take."""

    stage: Name
    """The id of the stage."""
    only_for: Names = ()
    """The groups who take it. Everyone else skips it. By default everyone takes it."""

    @model_serializer
    def _as_written(self) -> str | dict[str, Any]:
        return {"stage": self.stage, "only_for": self.only_for} if self.only_for else self.stage


class PassengerType(Attributes):
    """Passengers who make the same journey through the same stages."""

    id: Name
    """The type's name."""
    share: Share
    """Their share of those who make the same journey, which by default is 100%.

    On each sector's flights, the shares of one journey's types must add up to 100%.
    """
    journey: Journey | None = None
    """The journey that they make.

    By default they depart if their last stage is the gate, and arrive if it is not.
    """
    stages: Annotated[
        tuple[Annotated[Step, _under("stage")], ...], BeforeValidator(as_list), Field(min_length=1)
    ]
    """Their stages in order.

    Those who depart or connect end with the gate, and the others leave the terminal after their last stage.
    """
    entrances: Annotated[Names, Field(min_length=1)]
    """The areas in which they come in.

    A departing party takes one of those that lead to its gate, at random.
    """
    flights: Name = EVERY_SECTOR
    """The only sector on whose flights they travel.

    For those who connect, it is that of the second flight. By default they travel on all.
    """
    party_sizes: PartySizes | None = None
    """Their own party sizes, in place of the terminal's."""

    @model_validator(mode="before")
    @classmethod
    def _with_defaults(cls, given: Any) -> Any:
        return {"share": 1} | given if isinstance(given, dict) else given

    @model_validator(mode="after")
    def _ends_alike_for_all(self) -> Self:
        if self.stages[-1].only_for:
            raise InputError(
                f"the last stage, '{self.stages[-1].stage}', has 'only_for', so some would never leave.",
                "End with a stage that all of them take, such as the gate or an exit.",
            )
        return self

    @property
    def stage_ids(self) -> list[str]:
        return [step.stage for step in self.stages]

    def share_in(self, sector: str) -> float:
        """Returns their share of such passengers on a flight of the sector."""
        return self.share if self.flights in (EVERY_SECTOR, sector) else 0
