"""What two machines must have in common, if they are to give the same results and read each other's pickles.

A wheel and a checkout of the same code count as the same, whatever their line ends.
"""

import hashlib
import json
import sys
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec
from pathlib import Path
from typing import TypedDict

from calibration.errors import some

PACKAGES = ("calibration", "terminal_sim", "fishbait")
SUFFIXES = (".py", ".yaml", ".csv")
BUNDLED_DATA = "terminal_sim/data"
"""A wheel has it here, and a checkout has it beside the packages."""
LIBRARIES = (
    "cloudpickle",
    "distributed",
    "llvmlite",
    "mesa",
    "networkx",
    "numba",
    "numpy",
    "pandas",
    "pydantic",
    "scipy",
    "shapely",
    "tzdata",
)
"""Those that a simulation computes with, or whose objects it sends. Only the client needs torch."""
ABSENT = "none"
FILES_NAMED = 3


class Installation(TypedDict):
    """It is a plain dict, so that any release can read another's."""

    versions: dict[str, str]
    """By library, and Python's own."""
    files: dict[str, str]
    """The SHA-256 of each, by its path in a wheel."""


@cache
def own_installation() -> Installation:
    """Returns this process's. It is read once, since an upgrade changes no code that is running already."""
    specs = filter(None, map(find_spec, PACKAGES))
    folders = {spec.name: Path(spec.origin).parent for spec in specs if spec.origin}
    versions = {"Python": f"{sys.version_info.major}.{sys.version_info.minor}"}
    versions |= {library: _version_of(library) for library in LIBRARIES}
    return {"versions": versions, "files": checksums_in(folders)}


def checksums_in(packages: dict[str, Path]) -> dict[str, str]:
    """Returns the checksums of the source and the data in some packages' folders."""
    folders = dict(packages)
    if (airport := packages.get("terminal_sim")) and not (airport / "data").is_dir():
        folders[BUNDLED_DATA] = airport.parent / "data"
    checksums = {}
    for name, folder in folders.items():
        for path in folder.rglob("*"):
            inside = path.relative_to(folder)
            is_hidden = any(part.startswith(".") for part in inside.parts)
            if path.suffix in SUFFIXES and not is_hidden:
                content = path.read_bytes().replace(b"\r\n", b"\n")
                checksums[f"{name}/{inside.as_posix()}"] = hashlib.sha256(content).hexdigest()
    return checksums


@cache
def own_digest() -> str:
    """Returns a short text that is the same wherever the installation is."""
    return hashlib.sha256(json.dumps(own_installation(), sort_keys=True).encode()).hexdigest()


def differences(theirs: Installation, ours: Installation) -> list[str]:
    """Returns what another installation has that is not as it is here, in words."""
    found = []
    for name, own in ours["versions"].items():
        other = theirs["versions"].get(name, own)  # a release that lists other libraries has other files too
        if other != own:
            found.append(f"no {name}" if other == ABSENT else f"{name} {other} in place of {own}")
    paths = sorted(ours["files"].keys() | theirs["files"].keys())
    if changed := [path for path in paths if ours["files"].get(path) != theirs["files"].get(path)]:
        found.append(f"other code of terminal-sim, in {some(changed, FILES_NAMED)}")
    return found


def _version_of(library: str) -> str:
    try:
        return version(library)
    except PackageNotFoundError:
        return ABSENT
