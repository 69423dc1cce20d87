"""A file's profile as fields: what each header is, and the lines about cells and rows."""

from collections.abc import Mapping, Sequence

from terminal_sim.domain.terminal import Terminal
from terminal_sim.io.flights.usual_words import schedule_words
from terminal_sim.io.profiles.profile import NO_COLUMN, Key, Profile
from terminal_sim.io.profiles.words import ColumnNames, squeeze, words_for
from terminal_sim.report.places import area_names, facility_names
from terminal_sim.report.words import capitalised
from terminal_sim.workspace.own_profiles import Lines, own_profile
from terminal_sim.workspace.previews import Preview
from terminal_sim.workspace.profile_words import column_in_words
from terminal_sim.workspace.uploads import StudyFile
from terminal_sim.workspace.workspace import Workspace

UNREAD = "skip"
COLUMN = "column:"
PLACE = "place:"
"""A header's role is `UNREAD`, one of these followed by a name, or empty if none is stated."""
PLACE_COLUMNS = {"counts": "area", "openings": "facility"}
"""By kind, the column whose values may stand as the headers of a wide file."""
LIST_SEPARATOR = ";"


def profile_of(workspace: Workspace, file: StudyFile, preview: Preview) -> Profile:
    """Returns what is stored about a file."""
    return (own_profile(workspace, file) or preview.reading.stored).profile


def columns_of(kind: str, terminal: Terminal) -> ColumnNames:
    return (schedule_words(terminal) if kind == "flights" else words_for(kind)).columns


def roles_on_offer(kind: str, terminal: Terminal) -> dict[str, str]:
    """Returns a label for each role that a header can be given."""
    columns = {COLUMN + own: column_in_words(own) for own in columns_of(kind, terminal)}
    roles = {UNREAD: "Leave it unread"}
    roles |= {role: capitalised(words) for role, words in sorted(columns.items(), key=lambda own: own[1])}
    if kind in PLACE_COLUMNS:
        places = area_names(terminal) if kind == "counts" else facility_names(terminal)
        roles |= {PLACE + own: f"The values of {name}" for own, name in places.items()}
    return roles


def role_of(header: str, kind: str, profile: Profile) -> str:
    """Returns the role that a profile gives a header."""
    for column, headers in profile.columns.items():
        if squeeze(header) in map(squeeze, headers):
            return COLUMN + column
    if place := profile.values.get(PLACE_COLUMNS.get(kind, ""), {}).get(header):
        return UNREAD if place == UNREAD else PLACE + place
    return UNREAD if profile.skips(header) else ""


def lines_for_roles(roles: Mapping[str, str], kind: str, profile: Profile) -> Lines:
    """Returns the lines that give some headers new roles, and take their earlier ones back."""
    lines: dict[Key, object] = {}
    for header in roles:
        lines["skip", header] = None
        for column, headers in profile.columns.items():
            if squeeze(header) in map(squeeze, headers):
                lines["columns", column] = None
        if kind in PLACE_COLUMNS:
            lines["values", PLACE_COLUMNS[kind], header] = None
    for header, role in roles.items():
        if role == UNREAD:
            lines["skip", header] = header
        elif role.startswith(COLUMN):
            lines["columns", role.removeprefix(COLUMN)] = header
        elif role.startswith(PLACE):
            lines["values", PLACE_COLUMNS[kind], header] = role.removeprefix(PLACE)
    return lines


def other_lines(kind: str, profile: Profile, headers: Sequence[str]) -> dict[Key, str]:
    """Returns as text each line about cells, rows or columns that is not the role of one of these headers."""
    known = set(map(squeeze, headers))
    lines: dict[Key, str] = {}
    for key, value in profile.lines():
        texts = value if isinstance(value, tuple) else (str(value),)
        if key[0] == "skip":
            lines |= {("skip", name): name for name in texts if squeeze(name) not in known}
        elif key[0] == "columns" and (texts == (NO_COLUMN,) or known.isdisjoint(map(squeeze, texts))):
            lines[key] = f"{LIST_SEPARATOR} ".join(texts)
        elif key[:2] == ("values", PLACE_COLUMNS.get(kind)) and key[2] in headers:
            continue
        elif key[0] in ("values", "defaults", "keep", "drop"):
            lines[key] = f"{LIST_SEPARATOR} ".join(texts)
    return lines


def typed_value(key: Key, typed: str) -> object:
    """Returns what was typed for a line as its value. A blank takes the line out."""
    if key[0] in ("keep", "drop"):
        return [part.strip() for part in typed.split(LIST_SEPARATOR) if part.strip()] or None
    return typed.strip() or None
