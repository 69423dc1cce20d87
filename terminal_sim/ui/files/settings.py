"""The form that changes how one file is read: every line of its profile, as fields."""

import asyncio
import json
from collections.abc import Mapping

from calibration.errors import InputError
from terminal_sim.io.profiles.profile import Key
from terminal_sim.ui.files.questions import save_lines
from terminal_sim.ui.form import NO_CHOICE, Form
from terminal_sim.ui.parts import (
    Fault,
    Refresh,
    Upload,
    box,
    button,
    details,
    download_button,
    text,
    upload_button,
)
from terminal_sim.workspace import entries
from terminal_sim.workspace.file_actions import current, forms_of
from terminal_sim.workspace.file_questions import headers_of
from terminal_sim.workspace.file_settings import (
    COLUMN,
    columns_of,
    lines_for_roles,
    other_lines,
    profile_of,
    role_of,
    roles_on_offer,
    typed_value,
)
from terminal_sim.workspace.own_profiles import Lines, own_profile, replace_profile
from terminal_sim.workspace.previews import Preview
from terminal_sim.workspace.profile_words import (
    LINES,
    column_in_words,
    line_in_words,
    options_for,
    value_in_words,
)
from terminal_sim.workspace.shared_profiles import profile_text
from terminal_sim.workspace.uploads import StudyFile
from terminal_sim.workspace.workspace import Workspace

MOST_HEADERS = 60
AUTOMATIC = {NO_CHOICE: "Automatic"}
NOTHING = {NO_CHOICE: "None"}
USUAL_LINES = ("sheet", "measure", "area", "missing", "interval_min", "shape", "date_order", "timezone")
HINTS = {
    "encoding": "Such as cp1250, if accents come out wrong.",
    "interval_min": "Empty: as the times show.",
}
PATTERNS = "Put ; between several. * stands for any text."


def show_settings(workspace: Workspace, file: StudyFile, preview: Preview, refresh: Refresh) -> None:
    _, form_name = forms_of(file)
    is_open = bool(preview.faults or workspace.entries(form_name))

    async def save() -> None:
        with fault.catching():
            lines = settings.changed_lines()
            if not lines:
                raise InputError("Nothing has been changed.")
            await save_lines(workspace, file, lines, form_name, refresh)

    async def receive(uploads: list[Upload]) -> None:
        written = profile_text(*uploads[0])
        await asyncio.to_thread(lambda: replace_profile(workspace, current(workspace, file), written))
        workspace.forget(form_name)

    with details("Change how this file is read", is_open=is_open), box("card", "section"):
        text("What you change here holds for this file alone. The file itself stays as it is.").classes(
            "quiet"
        )
        settings = _Settings(workspace, file, preview, Form(workspace, form_name))
        fault = Fault(workspace)
        with box("actions"):
            button("Save the changes", save, is_main=True)
            own = own_profile(workspace, file)
            if own and own.path:
                download_button("Download these settings", own.path.name, own.path.read_bytes)
            upload_button("Load settings from an import profile", receive, fault)


class _Settings:
    """The fields. Only those that the user has changed are saved, so another tab's changes stay."""

    def __init__(self, workspace: Workspace, file: StudyFile, preview: Preview, form: Form) -> None:
        self._form = form
        self._kind = file.kind
        self._preview = preview
        self._terminal = workspace.terminal()
        self._columns = columns_of(file.kind, self._terminal)
        self._profile = profile_of(workspace, file, preview)
        self._headers = headers_of(preview)[:MOST_HEADERS]
        self._shown: dict[Key, str] = {}
        """By line, what its field showed at first. The key ("header", NAME) is that of a header's role."""

        lines = [name for name in LINES if self._concerns(name)]
        with box("fields"):
            for name in lines:
                if name in USUAL_LINES or getattr(self._profile, name):
                    self._single_line(name)
        self._roles()
        self._other_lines()
        with details("Leave out rows, translate a cell, or fill empty cells") as rules:
            self._new_rules()
        with details("Rarer settings") as rarer, box("fields"):
            for name in lines:
                if (name,) not in self._shown:
                    self._single_line(name)
        for folded in (rules, rarer):
            if form.has_changes_in(folded):
                folded.props("open")

    def changed_lines(self) -> Lines:
        entered = self._form.values()
        changed = {key: entered.get(json.dumps(key), "") for key in self._shown}
        changed = {key: entry for key, entry in changed.items() if entry != self._shown[key]}
        roles = {key[1]: entry for key, entry in changed.items() if key[0] == "header"}
        taken = [role for role in roles.values() if role.startswith(COLUMN)]
        if twice := next((role for role in taken if taken.count(role) > 1), None):
            column = column_in_words(twice.removeprefix(COLUMN))
            raise InputError(f"Two columns are to be read as “{column}”.", "Choose one of them.")
        typed = {key: typed_value(key, entry) for key, entry in changed.items() if key[0] != "header"}
        return {**typed, **lines_for_roles(roles, self._kind, self._profile), **self._new_lines(entered)}

    def _concerns(self, name: str) -> bool:
        sheets = self._preview.reading.sheets
        if getattr(self._profile, name):
            return True
        if name == "sheet":
            return len(sheets) > 1
        if name in ("hidden_rows", "hidden_columns", "merged_numbers", "encoding"):
            return bool(sheets) != (name == "encoding")
        return self._kind in LINES[name].kinds or not LINES[name].kinds

    def _single_line(self, name: str) -> None:
        key = (name,)
        value = getattr(self._profile, name)
        shown = f"{value:g}" if isinstance(value, float) else str(value or "")
        sheets = {sheet: sheet for sheet in sorted(self._preview.reading.sheets)}
        if options := sheets if name == "sheet" else options_for(key, self._terminal):
            self._choice(key, line_in_words(key), AUTOMATIC | dict(options), shown)
            return
        self._shown[key] = shown
        parse = (lambda typed: f"{entries.number(typed):g}") if name == "interval_min" else str.strip
        self._form.text(
            json.dumps(key), line_in_words(key), parse, shown, is_optional=True, hint=HINTS.get(name, "")
        )

    def _choice(self, key: Key, label: str, options: Mapping[str, str], shown: str) -> None:
        self._shown[key] = shown
        self._form.choice(json.dumps(key), label, {**options, shown: options.get(shown, shown)}, shown)

    def _roles(self) -> None:
        if not self._headers:
            return
        text("Columns", "h3")
        roles = roles_on_offer(self._kind, self._terminal)
        with box("fields"):
            for header in self._headers:
                role = role_of(header, self._kind, self._profile)
                usual = "Automatic" if role else f"Automatic: {self._preview.read_as(header) or 'not read'}"
                self._choice(("header", header), header, {NO_CHOICE: usual, **roles}, role)

    def _other_lines(self) -> None:
        lines = other_lines(self._kind, self._profile, self._headers)
        if not lines:
            return
        text("Your answers on cells and rows", "h3")
        with box("fields"):
            for key, shown in lines.items():
                if key[0] == "skip":
                    self._choice(key, key[1], {NO_CHOICE: "Read it", shown: "Leave it unread"}, shown)
                elif key[0] == "columns":
                    options = {
                        NO_CHOICE: "Take this answer back",
                        shown: value_in_words(key, shown, self._terminal),
                    }
                    self._choice(key, line_in_words(key), options, shown)
                elif places := options_for(key, self._terminal):
                    options = {NO_CHOICE: "Take this answer back", "skip": "Leave out these rows", **places}
                    self._choice(key, line_in_words(key), options, shown)
                else:
                    self._shown[key] = shown
                    hint = "Empty this to take it back."
                    self._form.text(
                        json.dumps(key), line_in_words(key), default=shown, is_optional=True, hint=hint
                    )

    def _new_rules(self) -> None:
        form = self._form
        headers = NOTHING | {header: header for header in self._headers}
        read = NOTHING | dict(self._preview.columns)
        columns = NOTHING | {
            column: column_in_words(column) for column in sorted(self._columns, key=column_in_words)
        }
        with box("fields"):
            form.choice("filter/header", "Choose rows by the column", headers)
            form.choice(
                "filter/way", "These rows", {"keep": "Are the only ones read", "drop": "Are left out"}, "keep"
            )
            form.text("filter/cells", "Their cells", is_optional=True, hint=PATTERNS)
        with box("fields"):
            form.choice("meaning/column", "Translate in the column", read)
            form.text(
                "meaning/cell", "The cell", is_optional=True, hint="A* stands for all that start with A."
            )
            form.text("meaning/value", "Its meaning", is_optional=True)
        with box("fields"):
            form.choice("default/column", "Fill empty cells of", columns)
            form.text(
                "default/value", "With the value", is_optional=True, hint="Also if the file lacks the column."
            )

    def _new_lines(self, entered: Mapping[str, str]) -> Lines:
        def filled(label: str, *names: str) -> list[str]:
            given = [entered[name] for name in names if name in entered]
            if given and len(given) < len(names):
                raise InputError(
                    f"The rule at “{label}” is not complete.", "Fill in all its fields, or none."
                )
            return given

        lines: dict[Key, object] = {}
        if rule := filled("Choose rows by the column", "filter/header", "filter/cells"):
            key = (entered["filter/way"], rule[0])
            earlier = self._shown.get(key, "")
            lines[key] = typed_value(key, f"{earlier}; {rule[1]}")
        if rule := filled("Translate in the column", "meaning/column", "meaning/cell", "meaning/value"):
            lines["values", rule[0], rule[1]] = rule[2]
        if rule := filled("Fill empty cells of", "default/column", "default/value"):
            lines["defaults", rule[0]] = rule[1]
        return lines
