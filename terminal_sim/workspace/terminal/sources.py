"""What a terminal can start from: nothing, a template, a terminal file, or a picture of its floor plan."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from calibration.errors import InputError, Place
from calibration.storage.writing import write
from terminal_sim.domain.terminal import Terminal
from terminal_sim.io.bundled import BUNDLED, bundled_names
from terminal_sim.io.documents import MAX_BYTES, read_document, time_zone_named
from terminal_sim.io.files import decode, read_bytes
from terminal_sim.io.studies import load_study, own_scenarios
from terminal_sim.io.terminal.geojson import parse_geojson
from terminal_sim.io.yaml_text import with_values
from terminal_sim.workspace.choices import path_from
from terminal_sim.workspace.names import free_path
from terminal_sim.workspace.terminal.draft import Draft, values_of
from terminal_sim.workspace.terminal.drawing import drawn_areas, set_picture
from terminal_sim.workspace.terminal.floor_plan import FIRST_WIDTH_M, Picture, measure_picture
from terminal_sim.workspace.terminal.history import TERMINAL_FILE
from terminal_sim.workspace.workspace import REMOVED, Workspace

TEMPLATES = {
    "minimal": "A minimal terminal: check-in, security and gates",
    "regional": "A regional airport, with arrivals, connections and traits",
    "shuangliu": "Chengdu Shuangliu's departures",
    "bwi": "Baltimore's checkpoints",
    "sfo": "San Francisco's border control",
}
KEPT_KEYS = ("name", "timezone", "airport")
"""A template leaves these as they are, since the study's own tables are read by them."""
MAIN_KEYS = ("areas", "facilities", "stages")
FLIGHTS_FILE = "flights.csv"
GEOJSON_FORM = "terminal-geojson"


def start_blank(folder: Path, name: str, timezone: str) -> None:
    """Writes the terminal file of a new study that is still to be drawn."""
    path = folder / TERMINAL_FILE
    if path.exists():
        raise InputError(f"There is already a study in {folder}.", "Choose another name.")
    values = {"format": "1", "name": name.strip()}
    if timezone.strip():
        values["timezone"] = time_zone_named(timezone)
    write(path, with_values("", values))


def templates() -> dict[str, str]:
    return {name: TEMPLATES.get(name, name) for name in dict.fromkeys([*TEMPLATES, *bundled_names()])}


def use_template(draft: Draft, name: str) -> str:
    path = (
        BUNDLED / name / TERMINAL_FILE
        if name in bundled_names()
        else Path(__file__).with_name("minimal.yaml")
    )
    own = {key: draft.values[key] for key in KEPT_KEYS if key in draft.values}
    _replace(draft, read_bytes(path), path)
    first = {key: draft.values[key] for key in ("format", "name") if key in draft.values}
    draft.values = first | own | {key: value for key, value in draft.values.items() if key not in own}
    return "starting from a template"


def use_file(draft: Draft, name: str, content: bytes) -> str:
    """Takes an uploaded file as it is, even if it is not finished."""
    if len(content) > MAX_BYTES or values_of(Path(name), content).keys().isdisjoint(MAIN_KEYS):
        remedy = "A terminal file lists areas, facilities and stages. Add tables under Files."
        raise InputError("this is not a terminal file.", remedy, Place(name))
    _replace(draft, content, Path(name))
    return f"uploading {name}"


def use_picture(draft: Draft, name: str, content: bytes) -> str:
    """Lays a picture under the drawing. Until it is scaled, it is as wide as the drawing."""
    suffix, aspect = measure_picture(name, content)
    path = draft.workspace.keep_upload(Path(name).stem + suffix, content)
    corners = [corner for area in drawn_areas(draft.values) for corner in area.corners]
    xs, ys = zip(*corners, strict=True) if corners else ((0, FIRST_WIDTH_M), (FIRST_WIDTH_M * aspect,))
    width_m = max(xs) - min(xs)
    picture = Picture(
        path=path_from(draft.workspace.folder, path),
        left_m=min(xs),
        top_m=max(ys),
        width_m=width_m,
        height_m=width_m * aspect,
    )
    set_picture(draft, picture)
    return f"adding {name}"


def is_geojson(name: str, content: bytes) -> bool:
    return "json" in Path(name).suffix.casefold() or content.lstrip().startswith((b"{", b"["))


def keep_geojson(workspace: Workspace, name: str, content: bytes) -> None:
    """Keeps a GeoJSON file that can be read. It waits until the user has said how to take it."""
    parse_geojson(decode(Path(name), content), Path(name))
    path = workspace.keep_upload(name, content)
    workspace.enter(GEOJSON_FORM, {"file": path_from(workspace.folder, path)})


def waiting_geojson(workspace: Workspace) -> Path | None:
    path = workspace.entries(GEOJSON_FORM).get("file")
    return workspace.folder / path if path else None


def stop_waiting(workspace: Workspace) -> None:
    workspace.enter(GEOJSON_FORM, {"file": ""})


def _replace(draft: Draft, content: bytes, source: Path) -> None:
    values = values_of(source, content)
    if content != draft.content and (draft.fault or draft.values.keys() - {"format", *KEPT_KEYS}):
        copy = free_path(draft.workspace.folder / REMOVED, TERMINAL_FILE)
        write(copy, draft.content)
        draft.notices.append(f"The earlier terminal is kept as {REMOVED}/{copy.name}.")
    draft.content = content
    draft.values = values
    draft.fault = None
    _set_aside_examples(draft)


def _set_aside_examples(draft: Draft) -> None:
    """Takes away the flights and scenarios of an example, if they do not suit the new terminal."""
    folder = draft.workspace.folder
    paths = [folder / FLIGHTS_FILE, *sorted(folder.glob("scenarios/*.yaml"))]
    examples = [name for path in paths if _is_example(path, name := path.relative_to(folder).as_posix())]
    if not examples:
        return
    with TemporaryDirectory() as trial:
        for name in examples:
            (Path(trial) / name).parent.mkdir(exist_ok=True)
            shutil.copyfile(folder / name, Path(trial) / name)
        (Path(trial) / TERMINAL_FILE).write_bytes(draft.content)
        unsuited = _unsuited(Path(trial), examples)
    draft.other_files |= dict.fromkeys(unsuited)
    if FLIGHTS_FILE in unsuited and not draft.workspace.choices.flights:
        draft.notices.append("The example's flights went with its terminal. Add your schedule under Files.")


def _is_example(path: Path, name: str) -> bool:
    originals = BUNDLED.glob("*/" + name.replace("[", "[[]"))
    return path.is_file() and any(original.read_bytes() == path.read_bytes() for original in originals)


def _unsuited(study: Path, names: list[str]) -> list[str]:
    try:
        terminal = read_document(study / TERMINAL_FILE, Terminal)
    except InputError:  # a terminal that is not finished says nothing of them
        return []
    unsuited = [f"scenarios/{name}.yaml" for name in own_scenarios(study, terminal)[1]]
    try:
        load_study(study)
    except InputError:
        unsuited.append(FLIGHTS_FILE)
    return [name for name in unsuited if name in names]
