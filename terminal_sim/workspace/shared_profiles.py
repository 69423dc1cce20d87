"""Import profiles that the user adds as files."""

from pathlib import Path

from yaml import YAMLError

from calibration.errors import InputError
from calibration.storage.writing import write
from terminal_sim.io.files import decode
from terminal_sim.io.profiles.editing import Document
from terminal_sim.io.profiles.profile import Profile
from terminal_sim.io.profiles.store import read_profile
from terminal_sim.io.profiles.words import KINDS
from terminal_sim.report.words import listed
from terminal_sim.workspace.file_actions import checked_document
from terminal_sim.workspace.names import free_path
from terminal_sim.workspace.workspace import Workspace


def profile_text(name: str, content: bytes) -> str:
    """Returns an uploaded profile, without the line that ties it to another study's files."""
    checked_document(name, content, Profile)
    try:
        document = Document(decode(Path(name), content))
    except YAMLError:
        raise InputError(f"{name} is written in a way that cannot be added to.") from None
    document.remove(("only_for",))
    return document.text()


def add_profile(workspace: Workspace, name: str, content: bytes) -> Path:
    """Keeps a profile, from which later uploads of its shape start."""
    text = profile_text(name, content)
    if not name.casefold().startswith(KINDS):
        remedy = f"Start it with {listed(KINDS, 'or')}. Or add it on the page of the file that it is for."
        raise InputError(f"The name of {name} does not say which kind of file it is for.", remedy)
    with workspace.changing:
        path = free_path(workspace.profiles_folder, f"{Path(name).stem}.yaml")
        write(path, text)
    return path


def shared_profiles(workspace: Workspace) -> list[Path]:
    """Returns the profiles that are no file's own. One that cannot be read is among them."""

    def is_shared(path: Path) -> bool:
        try:
            return not read_profile(path).only_for
        except InputError:
            return True

    return list(filter(is_shared, sorted(workspace.profiles_folder.glob("[!.]*.y*ml"))))
