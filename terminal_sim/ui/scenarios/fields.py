"""The fields of a scenario's forms, on the screen."""

from collections.abc import Sequence

from nicegui import events, ui
from nicegui.elements.mixins.value_element import ValueElement

from terminal_sim.domain.values import as_list
from terminal_sim.scenarios.changes import EVERY_FLIGHT
from terminal_sim.ui.form import NO_CHOICE, Form
from terminal_sim.ui.parts import box, button, details, text
from terminal_sim.workspace.scenarios.fields import (
    EMPTY_LIST,
    Choice,
    Choices,
    Entries,
    Field,
    Rows,
    Size,
    Switch,
    Typed,
)
from terminal_sim.workspace.scenarios.offers import LINK_JOINER, Offers, Options
from terminal_sim.workspace.workspace import Workspace

FIRST_OF_PAIR = ("from", "total", "factor", "add_flight/std", "add_area/x_m")
"""The fields that belong beside the next one."""
LONG_LIST = 12
"""In a longer list, typing narrows the choice."""


class Fields:
    """Shows fields that begin with a file's values, and keeps what is entered until it has been stored."""

    def __init__(self, workspace: Workspace, name: str, shown: Entries, offers: Offers | None = None) -> None:
        self.form = Form(workspace, name)
        self._draft = workspace.entries(name)
        self._shown = shown
        self._offers = offers
        self._elements: dict[str, ValueElement] = {}

    def show(self, fields: Sequence[Field]) -> None:
        with box("fields two-columns"):
            for field in fields:
                self._add(field)
                if field.key in FIRST_OF_PAIR or (isinstance(field, Choices) and field.typed):
                    self._elements[field.key].classes("starts-row")

    def show_folded(self, fields: Sequence[Field]) -> None:
        """Shows fields under “More settings”, which is open if any of them has an entry."""
        earlier = set(self._elements)
        with details("More settings") as folded:
            self.show(fields)
        if any(element.value for name, element in self._elements.items() if name not in earlier):
            folded.props("open")

    def entries(self) -> Entries:
        """Returns what the fields now hold. If any entry is not valid, it marks that field and raises."""
        self.form.values()
        return {name: element.value for name, element in self._elements.items()}

    def _add(self, field: Field, *, is_in_row: bool = False) -> None:
        """Adds a field. In a row, which may be blank as a whole, none is required."""
        is_required = field.is_required and not is_in_row
        match field:
            case Typed():
                self._typed(field, is_required)
            case Choice():
                self._choice(field, is_required)
            case Choices():
                self._choices(field)
            case Switch():
                self._elements[field.key] = self.form.switch(field.key, field.label, self._shown[field.key])
            case Rows():
                self._rows(field)

    def _typed(self, field: Typed, is_required: bool) -> None:
        element = self._elements[field.key] = self.form.text(
            field.key,
            field.label,
            field.notation.stored,
            self._shown.get(field.key, ""),
            is_optional=not is_required,
            hint=field.hint,
            unit=field.unit,
        )
        element.props.set_optional("inputmode", field.notation.keyboard)
        if isinstance(field, Size):
            self._keep_size_in_hint(field, element)

    def _keep_size_in_hint(self, field: Size, element: ValueElement) -> None:
        """Says under a number how many the places in the form's first field have."""
        places = next(iter(self._elements.values()))

        def update() -> None:
            sizes = self._offers.sizes_in_words(as_list(places.value or [])) if self._offers else ""
            element.props.set_optional("hint", f"{sizes} {field.hint}".strip() or None)

        places.on_value_change(update)
        update()

    def _choice(self, field: Choice, is_required: bool) -> None:
        shown = self._shown.get(field.key, NO_CHOICE)
        options = self._options(field, [shown] if shown else [])
        if not is_required:
            options = {NO_CHOICE: field.without} | options
        element = self.form.choice(field.key, field.label, options, shown, hint=field.hint)
        self._elements[field.key] = _searchable(element) if is_required else element

    def _choices(self, field: Choices) -> None:
        shown = self._shown[field.key]
        is_optional = not field.is_required or field.typed is not None
        options = self._options(field, shown)
        element = self.form.choices(
            field.key, field.label, options, shown, is_optional=is_optional, hint=field.hint
        )
        self._elements[field.key] = _searchable(element)
        alone = [name for name in (EVERY_FLIGHT, EMPTY_LIST) if name in options]

        def chosen(event: events.ValueChangeEventArguments) -> None:
            """Lets an option such as “All flights” and any other take each other's place."""
            names = event.value or []
            if len(names) > 1 and any(name in alone for name in names):
                element.value = (
                    names[-1:] if names[-1] in alone else [own for own in names if own not in alone]
                )

        element.on_value_change(chosen)
        if typed := field.typed_field:
            self._typed(typed, is_required=False)

    def _options(self, field: Choice | Choices, shown: list[str]) -> Options:
        """Returns a field's list, with any other name that the file has, as it is written there."""
        options = field.offer(self._offers) if self._offers else {}
        own = {name: name.replace(LINK_JOINER, " – ") or "None" for name in shown if name not in options}
        return options | own

    def _rows(self, field: Rows) -> None:
        def add_row() -> None:
            number = len(list(rows))
            with rows, box("fields"):
                for column in field.row(number):
                    self._add(column, is_in_row=True)

        with box("whole-row rows", "fieldset"):
            text(field.label, "legend")
            if field.hint:
                text(field.hint).classes("quiet")
            rows = box("rows")
            for _ in range(max(1, field.count(self._shown | self._draft))):
                add_row()
            button("Add a row", add_row).props["aria-label"] = f"Add a row to {field.label}"


def _searchable(element: ui.select) -> ui.select:
    """Lets the user type a part of a name, and keeps the list beside its field also on a phone."""
    element.props("behavior=menu")
    if len(element.options) > LONG_LIST:
        element.props("use-input input-debounce=0")
        if element.multiple:
            element.on_value_change(lambda: element.run_method("updateInputValue", ""))
        else:
            element.props("fill-input hide-selected")
    return element
