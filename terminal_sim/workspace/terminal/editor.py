"""One tab's work on a terminal: the requests that it sends, and the view that it gets back."""

from collections.abc import Callable
from functools import partial
from typing import Any

from pydantic import BaseModel

from calibration.errors import InputError
from terminal_sim.domain.errors import Location
from terminal_sim.domain.outlines import Point
from terminal_sim.workspace import entries
from terminal_sim.workspace.terminal import drawing, table_edits
from terminal_sim.workspace.terminal.draft import (
    ChangedElsewhere,
    Draft,
    Edit,
    change,
    read_draft,
    redo,
    undo,
)
from terminal_sim.workspace.terminal.history import History
from terminal_sim.workspace.terminal.journeys import can_suggest, suggest_journeys
from terminal_sim.workspace.terminal.problems import problems_of
from terminal_sim.workspace.terminal.sections import PLAN, parts_of, parts_of_area, plan_of, section_of
from terminal_sim.workspace.terminal.sheets import Sheets
from terminal_sim.workspace.terminal.titles import place_in_words
from terminal_sim.workspace.terminal.values import rows_of
from terminal_sim.workspace.workspace import Workspace

MOVING_ROWS = ("remove", "move_up", "rename", "undo", "redo")
"""After these, a place in an earlier view may mean another row."""


class Request(BaseModel, frozen=True):
    action: str
    location: tuple[int | str, ...] = ()
    entry: str = ""
    start: dict[str, str] = {}
    points: tuple[Point, ...] = ()
    ends: tuple[str, str] = ("", "")
    seen: int
    """The number of the view in which it was made."""
    begun: int | None = None
    """The number of the view in which the user began to type or to drag, if that is an earlier one."""


class Editor:
    """Makes a tab's edits, one at a time. None is made on a view that another's edit has overtaken.

    Args:
        workspace: The study.
        section: The section that the tab shows.
        selected: The row of the area that is selected on the plan.
    """

    def __init__(self, workspace: Workspace, section: str, selected: int | None = None) -> None:
        self.selected = selected
        self._workspace = workspace
        self._section = section
        self._draft = read_draft(workspace)
        self._opened: set[Location] = set()
        self._views = 0
        self._rows_moved_at = 0
        self._changed_elsewhere_at = 0
        self._notices: list[str] = []
        self._refusal = ""

    def answer(self, request: Request) -> None:
        """Does what the user asked. If that cannot be done, the next view says why."""
        if request.action == "select":
            self.selected = int(request.location[1]) if request.location else None
        elif request.action == "unfold":
            self._opened ^= {request.location}
        else:
            self._notices = []
            self._refusal = ""
            try:
                self._change(request)
            except InputError as error:
                self._refusal = self._workspace.in_words(error)

    def replace(self, edit: Edit) -> None:
        """Makes an edit that may change any part, such as an upload."""
        self._refusal = ""
        self._notices = []
        self._take(change(self._workspace, self._draft.revision, edit))
        self._rows_have_moved()

    def view(self) -> dict[str, Any]:
        """Returns all that the tab shows, as the files now are."""
        with self._workspace.changing:
            draft = read_draft(self._workspace)
            steps = History(self._workspace.folder).steps()
        if draft.revision != self._draft.revision:
            self._changed_elsewhere_at = self._views + 1
            self._notices = []
        self._draft = draft
        self._views += 1
        values = draft.values
        if self.selected not in range(len(rows_of(values, "areas"))):
            self.selected = None
        problems = [] if draft.fault else problems_of(draft)
        sheets = Sheets(values, problems, self._opened)
        parts = [] if draft.fault else parts_of(self._section, values, sheets)
        if self.selected is not None:
            parts = parts_of_area(self.selected, values, sheets)
        picture = draft.floor_plan.picture
        return {
            "number": self._views,
            "unreadable": self._workspace.in_words(draft.fault) if draft.fault else "",
            "refusal": self._refusal,
            "notice": " ".join(self._notices),
            "undo": steps.done[-1].words if steps.done else "",
            "redo": steps.undone[-1].words if steps.undone else "",
            "problems": [
                {
                    "place": place_in_words(values, problem.location) or "Plan",
                    "words": problem.words,
                    "is_advice": problem.is_advice,
                    "section": section_of(problem.location),
                }
                for problem in problems
            ],
            "can_suggest": can_suggest(values),
            "parts": parts,
            "lists": sheets.lists,
            "plan": plan_of(values) if self._section == PLAN and not draft.fault else None,
            "picture": picture and picture.model_dump(),
            "selected": self.selected,
        }

    def _change(self, request: Request) -> None:
        begun = request.seen if request.begun is None else request.begun
        if begun < self._changed_elsewhere_at:
            raise ChangedElsewhere
        if request.action in ("undo", "redo"):
            turn = undo if request.action == "undo" else redo
            self._take(turn(self._workspace, self._draft.revision))
        elif request.seen < self._rows_moved_at:
            raise ChangedElsewhere
        else:
            self._take(change(self._workspace, self._draft.revision, partial(_make, request=request)))
        if request.action in MOVING_ROWS:
            self._rows_have_moved(request.location[:-1])
        if request.action == "draw":
            self.selected = len(rows_of(self._draft.values, "areas")) - 1
        elif request.action == "remove" and request.location[:-1] == ("areas",):
            self.selected = None

    def _take(self, draft: Draft) -> None:
        self._draft = draft
        self._notices = draft.notices

    def _rows_have_moved(self, table: Location = ()) -> None:
        self._rows_moved_at = self._views + 1
        if table:
            self._opened -= {row for row in self._opened if row[: len(table)] == table}


def _make(draft: Draft, request: Request) -> str:
    location, entry, points = request.location, request.entry, request.points
    edits: dict[str, Callable[[], str]] = {
        "enter": lambda: table_edits.enter(draft, location, entry),
        "include": lambda: table_edits.include(draft, location, entry),
        "exclude": lambda: table_edits.exclude(draft, location, entry),
        "add": lambda: _add(draft, request),
        "add_key": lambda: table_edits.add_key(draft, location, entry),
        "rename": lambda: table_edits.rename_key(draft, location, entry),
        "remove": lambda: table_edits.remove_row(draft, location),
        "move_up": lambda: table_edits.move_up(draft, location),
        "suggest": lambda: suggest_journeys(draft),
        "draw": lambda: drawing.draw_area(draft, points),
        "reshape": lambda: drawing.reshape_area(draft, int(location[1]), points),
        "move": lambda: drawing.move_area(draft, int(location[1]), points[0]),
        "link": lambda: drawing.draw_link(draft, *request.ends, one_way=False),
        "one_way": lambda: drawing.draw_link(draft, *request.ends, one_way=True),
        "scale": lambda: drawing.scale_picture(draft, points, entries.number(entry), with_areas=False),
        "scale_all": lambda: drawing.scale_picture(draft, points, entries.number(entry), with_areas=True),
        "move_picture": lambda: drawing.move_picture(draft, points[0]),
        "remove_picture": lambda: drawing.remove_picture(draft),
    }
    return edits[request.action]()


def _add(draft: Draft, request: Request) -> str:
    if request.location[0] == "areas" and request.location[-1] == "outline":
        return drawing.add_corner(draft, int(request.location[1]))
    return table_edits.add_row(draft, request.location, dict(request.start))
