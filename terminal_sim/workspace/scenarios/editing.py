"""What a planner does to one scenario. Each edit is checked first, and made to the file as it is by then."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from calibration.errors import InputError
from terminal_sim.io.scenarios import read_scenario
from terminal_sim.io.yaml_text import on_one_line, with_values
from terminal_sim.scenarios.scenario import Cost
from terminal_sim.workspace.scenarios import files
from terminal_sim.workspace.scenarios.change_form import ChangeForm
from terminal_sim.workspace.scenarios.fields import Entries, values_for
from terminal_sim.workspace.scenarios.files import CHANGES, StoredScenario, Values, change_ids
from terminal_sim.workspace.scenarios.forms import DETAILS
from terminal_sim.workspace.scenarios.offers import Offers
from terminal_sim.workspace.scenarios.review import Review, fault_of_details, review
from terminal_sim.workspace.workspace import Workspace

ELSEWHERE = "in another tab or by hand"


@dataclass(frozen=True)
class Summary:
    """All that the page shows of a scenario."""

    description: str = ""
    cost: Cost | None = None
    changes: tuple[Values, ...] = ()
    review: Review | None = None
    """None while the file or the terminal cannot be read."""
    fault: str = ""
    """What is wrong with it, apart from any single change."""

    @property
    def faults(self) -> list[str]:
        of_changes = sorted(self.review.faults.items()) if self.review else []
        unfinished = self.review.unfinished if self.review else ""
        return [
            *filter(None, [self.fault, unfinished]),
            *(f"Change {index + 1}: {fault}" for index, fault in of_changes),
        ]

    def written(self, index: int) -> str:
        """Returns a change as a file would have it, for when it has no sentence."""
        return on_one_line(self.changes[index])


@dataclass(frozen=True)
class Editor:
    workspace: Workspace
    name: str

    @property
    def scenario(self) -> StoredScenario:
        return files.scenario_named(self.workspace, self.name)

    def summary(self) -> Summary:
        scenario = self.scenario
        try:
            values = scenario.values()
        except InputError as error:
            return Summary(fault=self.workspace.in_words(error))
        changes = values.get(CHANGES) or []
        fault = fault_of_details(values)
        cost = Cost.model_validate(values["cost"]) if "cost" in values and not fault else None
        try:
            reviewed = self._review(changes)
        except InputError:  # the terminal's own fault, which the screen shows once
            reviewed = None
        if reviewed and not (fault or reviewed.faults or reviewed.unfinished):
            fault = self._fault_of_file(scenario)
        return Summary(str(values.get("description", "")), cost, tuple(changes), reviewed, fault)

    def details(self) -> Values:
        """Returns what the file says, or nothing if it is unreadable. It can still be renamed then."""
        with suppress(InputError):
            return self.scenario.values()
        return {}

    def change(self, change_id: str) -> Values:
        changes = self._changes()
        return changes[_index(changes, change_id)]

    def offers(self, change_id: str | None = None) -> Offers:
        """Returns the lists for a change, or for a new one. They hold the flights as it finds them."""
        changes = self._changes()
        whole = self._review(changes).offers
        if change_id is None:
            return whole
        return Offers(whole.terminal, self._review(changes[: _index(changes, change_id)]).offers.schedule)

    def store_change(self, form: ChangeForm, entries: Entries, change_id: str | None = None) -> None:
        """Stores a form's entries in place of a change, or as a new one at the end.

        Raises:
            InputError: If the change is faulty, or makes another so.
        """
        scenario = self.scenario
        written = scenario.text()
        values = scenario.values(written)
        changes = values.get(CHANGES) or []
        index = len(changes) if change_id is None else _index(changes, change_id)
        before = self._review(changes)
        original = changes[index] if index in before.sentences else {}
        change = form.change(entries, original, before.offers.terminal)
        edited = [*changes[:index], change, *changes[index + 1 :]]
        faults = self._review(edited).faults
        if index in faults:
            raise InputError(faults[index])
        if broken := sorted(faults.keys() - before.faults.keys()):
            raise InputError(f"With this, change {broken[0] + 1} would no longer work. {faults[broken[0]]}")
        self._store_changes(written, edited, keeps_copy=change_id is not None)

    def take_out(self, change_id: str) -> None:
        with self.workspace.changing:
            written = self.scenario.text()
            changes = self._changes()
            del changes[_index(changes, change_id)]
            self._store_changes(written, changes, keeps_copy=True)

    def swap(self, first_id: str, second_id: str) -> None:
        """Puts a change after the one that follows it."""
        with self.workspace.changing:
            written = self.scenario.text()
            changes = self._changes()
            index = _index(changes, first_id)
            if _index(changes, second_id) != index + 1:
                raise InputError(f"The order has since been changed {ELSEWHERE}.", "Look at it again.")
            changes.insert(index + 1, changes.pop(index))
            self._store_changes(written, changes, keeps_copy=False)

    def store_details(self, name: str, entries: Entries, shown: Entries) -> StoredScenario:
        """Stores the name, the description and the costs. `shown` is what their fields began with."""
        with self.workspace.changing:
            scenario = self.scenario
            values = self.details()
            if DETAILS.entries(values) != shown:
                cause = f"The description or the cost has since been changed {ELSEWHERE}."
                raise InputError(cause, "Reload the page, which keeps what you have entered.")
            edited = values_for(DETAILS.fields, entries, values)
            files.require_free_name(self.workspace, scenario, name)
            if edited != values:
                written = scenario.text()
                scenario.values(written)  # which raises why the file cannot be read, if so
                if fault := fault_of_details(edited):
                    raise InputError(fault)
                replaces = any(edited.get(key) != value for key, value in values.items())
                edited[CHANGES] = edited.pop(CHANGES, [])  # the list reads best at the end
                self._rewrite(written, with_values(written, edited), keeps_copy=replaces)
            return files.rename(self.workspace, scenario, name)

    def store_text(self, typed: str, began_with: str) -> None:
        """Stores a whole new text, given the digest of the one that it was made from.

        It may have faulty changes, since those can then be mended in their forms.
        """
        with self.workspace.changing:
            scenario = self.scenario
            written = scenario.text()
            if files.digest(written) != began_with:
                cause = f"The file has since been changed {ELSEWHERE}, and this text would undo that."
                raise InputError(cause, "Copy what you need, and start again from the file.")
            if fault := fault_of_details(scenario.values(typed)):
                raise InputError(fault)
            self._rewrite(written, typed, keeps_copy=True)

    def _changes(self) -> list[Values]:
        return self.scenario.values().get(CHANGES) or []

    def _review(self, changes: list[Values]) -> Review:
        return review(self.workspace, self.name, changes)

    def _fault_of_file(self, scenario: StoredScenario) -> str:
        """Returns whatever else the commands would refuse the file for, such as its name."""
        if scenario.name != scenario.path.stem:
            return f"Another file is called “{scenario.path.stem}” too. Rename one of them."
        try:
            read_scenario(scenario.path, self.workspace.terminal())
        except InputError as error:
            return self.workspace.in_words(error)
        return ""

    def _store_changes(self, before: str, changes: list[Values], *, keeps_copy: bool) -> None:
        after = with_values(before, self.scenario.values(before) | {CHANGES: changes})
        self._rewrite(before, after, keeps_copy=keeps_copy)

    def _rewrite(self, before: str, after: str, *, keeps_copy: bool) -> None:
        with self.workspace.changing:
            scenario = self.scenario
            if scenario.text() != before:
                raise InputError(f"The scenario was changed {ELSEWHERE} at the same moment.", "Try again.")
            files.rewrite(self.workspace, scenario, after, keeps_copy=keeps_copy)


def summaries(workspace: Workspace) -> list[tuple[StoredScenario, Summary]]:
    """Returns the study's scenarios. A file for the baseline is among them only if it is faulty."""
    listed = []
    for scenario in files.stored_scenarios(workspace):
        with suppress(InputError):  # another tab has just removed it
            summary = Editor(workspace, scenario.name).summary()
            if scenario.name != files.BASELINE or summary.changes or summary.faults:
                listed.append((scenario, summary))
    return listed


def add_uploads(workspace: Workspace, uploads: Iterable[tuple[str, bytes]]) -> tuple[list[str], list[str]]:
    """Stores files by name and content. Returns sentences on the sound ones, and on the faulty ones."""
    added, faults = [], []
    for file_name, content in uploads:
        try:
            scenario = files.add_upload(workspace, file_name, content)
        except InputError as error:
            faults.append(f"{file_name} was not taken. {error}")
            continue
        sentence = f"{file_name} is now the scenario “{scenario.name}”"
        if own_faults := Editor(workspace, scenario.name).summary().faults:
            faults.append(f"{sentence}, which must be mended before it can be used. {own_faults[0]}")
        else:
            added.append(f"{sentence}.")
    return added, faults


def _index(changes: list[Values], change_id: str) -> int:
    ids = change_ids(changes)
    if change_id not in ids:
        raise InputError(f"This change has since been edited or taken out, {ELSEWHERE}.")
    return ids.index(change_id)
