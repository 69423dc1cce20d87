"""What the live view keeps on disk: its clock, its changes and whom it follows, beside its form's entries."""

from collections.abc import Collection
from typing import Any, Literal, NamedTuple
from uuid import uuid4

from pydantic import BaseModel, Field

from calibration.errors import InputError
from terminal_sim.workspace import entries
from terminal_sim.workspace.fields import FIELDS
from terminal_sim.workspace.records import Record, read_or_new
from terminal_sim.workspace.scenarios.files import BASELINE
from terminal_sim.workspace.workspace import LIVE_FORM, Workspace

STATE_FILE = "live.json"

type Action = Literal["close", "reopen", "resize", "delay"]


class LiveChange(BaseModel, frozen=True, extra="forbid"):
    """A change as the user asked for it, so that it can be made again when the study has changed."""

    action: Action
    target: str
    """A facility's id, or a flight as `TerminalModel.delay` takes it."""
    time_s: int
    amount: float = 0
    """The lanes or desks to have open, or the minutes of a delay."""
    id: str = Field(default_factory=lambda: uuid4().hex[:12])


class LiveState(Record, frozen=True):
    time_s: int | None = None
    """In seconds since 1970. Without it, the clock is where the first passengers have come."""
    changes: tuple[LiveChange, ...] = ()
    followed: str | None = None
    """The key of a passenger's random streams, which is the same in every scenario."""


class Settings(NamedTuple):
    """The entries of the view's form that decide what is simulated."""

    scenarios: tuple[str, ...]
    seed: int
    day: str
    beside: str
    """`baseline`, `unchanged` for the same scenarios without the live changes, or nothing."""


def state_of(workspace: Workspace) -> LiveState:
    return read_or_new(workspace.folder / STATE_FILE, LiveState)


def store(workspace: Workspace, **fields: Any) -> None:
    """Changes some fields of the state."""
    with workspace.changing:
        state = state_of(workspace)
        if (changed := state.model_copy(update=fields)) != state:
            changed.write_to(workspace.folder / STATE_FILE)


def add_change(workspace: Workspace, change: LiveChange) -> None:
    with workspace.changing:
        store(workspace, changes=(*state_of(workspace).changes, change))


def take_back(workspace: Workspace, ids: Collection[str]) -> None:
    with workspace.changing:
        store(workspace, changes=tuple(own for own in state_of(workspace).changes if own.id not in ids))


def settings_of(workspace: Workspace) -> Settings:
    """Returns what has been entered. A seed that is blank or no number is an error."""
    entered = workspace.entries(LIVE_FORM)
    typed = str(entered.get("seed", "0") or "")
    try:
        if not typed.strip():
            raise InputError("Fill this in, for example with 0.")
        seed = int(typed) if _is_long_seed(typed) else entries.whole(typed)
    except InputError as error:
        raise InputError(f"{FIELDS['seed']}: {error}") from None
    scenarios = tuple(name for name in entered.get("scenario") or () if name != BASELINE)
    return Settings(scenarios, seed, entered.get("day") or "", entered.get("beside") or "")


def _is_long_seed(typed: str) -> bool:
    """Returns whether it is a seed that `serve` takes, which may have more digits than a field allows."""
    return typed.isascii() and typed.isdigit() and len(typed) <= 20 and int(typed) <= 2**64
