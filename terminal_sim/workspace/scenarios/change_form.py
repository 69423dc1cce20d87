"""The form for one kind of change: its fields, and the change that their entries make."""

from dataclasses import dataclass, replace
from typing import Any

from calibration.errors import InputError
from terminal_sim.domain.terminal import Terminal
from terminal_sim.scenarios.changes import BY_WORD
from terminal_sim.scenarios.server_changes import facilities_meant
from terminal_sim.workspace.scenarios.fields import Entries, Field, entries_for, value_at, values_for
from terminal_sim.workspace.scenarios.files import Values

GROUP_TYPED = "Such as “visitor and not connecting”. Put a ; between several."
GATE_TYPED = ("A gate as the schedule writes it", "Such as B12, if the terminal has a rule for it.")


@dataclass(frozen=True)
class ChangeForm:
    title: str
    purpose: str
    fields: tuple[Field, ...]
    more_fields: tuple[Field, ...] = ()
    """Those that few need, which are folded away."""
    one_of: tuple[str, ...] = ()
    """The keys of two fields of which exactly one must be filled in."""

    @property
    def all_fields(self) -> tuple[Field, ...]:
        return (*self.fields, *self.more_fields)

    @property
    def labels(self) -> dict[str, str]:
        """The label for each key that an error can name."""
        return {field.key.rpartition("/")[2]: field.label for field in self.all_fields}

    def entries(self, change: Values) -> Entries:
        """Returns what the fields show for a change, which is empty if it is new."""
        return entries_for(self.all_fields, self._as_in_form(change))

    def unknown_keys(self, change: Values) -> list[str]:
        """Returns the keys of a change for which there is no field, such as misspelt ones."""
        return _keys_outside(self._as_in_form(change), [field.key for field in self.all_fields])

    def change(self, entries: Entries, original: Values, terminal: Terminal) -> Values:
        """Returns the change that the entries make of an original one, which is empty if it is new."""
        start = self._as_in_form(original)
        change = values_for(self.all_fields, entries, start)
        if self.one_of and sum(value_at(change, key) is not None for key in self.one_of) != 1:
            first, second = (field.label for field in self.all_fields if field.key in self.one_of)
            raise InputError(f"Fill in either “{first}” or “{second}”, and leave the other empty.")
        if not (word_first := {word: value for word, value in change.items() if word in BY_WORD}):
            raise InputError("This changes nothing yet.", "Fill in what is to be different.")
        return original if change == start else self._as_in_file(word_first | change, terminal)

    def _as_in_form(self, change: Values) -> Values:
        return change

    def _as_in_file(self, change: Values, terminal: Terminal) -> Values:
        return change


class LimitForm(ChangeForm):
    """For a single name, a file calls the total `servers`."""

    @property
    def labels(self) -> dict[str, str]:
        return super().labels | {"servers": super().labels["total"]}

    def _as_in_form(self, change: Values) -> Values:
        return _with_key_renamed(change, "servers", "total")

    def _as_in_file(self, change: Values, terminal: Terminal) -> Values:
        return _with_key_renamed(change, "total", "servers") if isinstance(change["limit"], str) else change


class ClosingForm(ChangeForm):
    """Closing two of five lanes is a limit of three."""

    def _as_in_file(self, change: Values, terminal: Terminal) -> Values:
        size = sum(facility.servers for facility in facilities_meant(terminal, [change["limit"]]))
        closed = int(change["closed"])
        if not 1 <= closed <= size:
            raise InputError(
                f"{self.labels['closed']}: Write at least 1, and at most the {size:,} that it has."
            )
        return _with_key_renamed(change | {"closed": str(size - closed)}, "closed", "servers")


class FacilityForm(ChangeForm):
    """A file may write `unknown` where the form has a tick."""

    def _as_in_form(self, change: Values) -> Values:
        facility = change.get("add_facility")
        if not isinstance(facility, dict):
            return change
        for key, tick in (("service_s", "fit_service"), ("pace", "fit_pace")):
            if str(facility.get(key)).casefold() == "unknown":
                facility = _with_key_renamed(facility, key, tick) | {tick: "true"}
        return change | {"add_facility": facility}


def under(key: str, *fields: Field) -> tuple[Field, ...]:
    """Returns fields whose values stand together under a key."""
    return tuple(replace(field, key=f"{key}/{field.key}") for field in fields)


def _keys_outside(values: Values, known: list[str]) -> list[str]:
    outside = []
    for key, value in values.items():
        inner = [own.removeprefix(f"{key}/") for own in known if own.startswith(f"{key}/")]
        if inner and isinstance(value, dict):
            outside += _keys_outside(value, inner)
        elif key not in known:
            outside.append(key)
    return outside


def _with_key_renamed(values: dict[str, Any], old: str, new: str) -> Values:
    return {new if key == old else key: value for key, value in values.items()}
