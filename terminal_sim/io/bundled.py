"""The studies that come with the package, and copies of them to edit."""

from functools import partial
from pathlib import Path

from calibration.errors import InputError
from calibration.storage.result_folder import EDITED, claimed
from calibration.storage.swapping import Checksums
from calibration.storage.writing import PathLike, sha256_of
from terminal_sim.domain.errors import choices
from terminal_sim.io import files

BUNDLED = next(folder / "data" for folder in Path(__file__).parents[1:3] if (folder / "data").is_dir())


def init(folder: PathLike, *, example: str = "shuangliu", overwrite: bool = False) -> Path:
    """Copy a bundled study into a folder, to edit it into your own.

    With `overwrite` it replaces a study that is there, and keeps the files you edited in `edited-files/`.
    """
    if example not in bundled_names():
        raise InputError(f"'{example}' is not a bundled study. {choices(example, bundled_names())}")
    paths = _bundled_files(example)
    with claimed(Path(folder), paths, partial(_earlier_copy, example=example), overwrite=overwrite) as target:
        target.write_for_editing({name: files.read_bytes(path) for name, path in paths.items()})
    return Path(folder)


def _bundled_files(example: str) -> dict[str, Path]:
    """The terminal file comes last, because it is what makes a folder a study."""
    folder = BUNDLED / example
    paths = sorted(folder.rglob("*.*"), key=lambda path: (path.name == "terminal.yaml", path))
    own = {path.relative_to(folder).as_posix(): path for path in paths}
    return {"aircraft.csv": BUNDLED / "aircraft.csv"} | own


def _earlier_copy(folder: Path, example: str) -> Checksums:
    """Find the files of a study that an example replaces, and those that are unchanged from any example."""
    if not (folder / "terminal.yaml").is_file():
        return {}
    unchanged = {
        name: sha256_of(path)
        for other in bundled_names()
        for name, path in _bundled_files(other).items()
        if (folder / name).is_file() and sha256_of(folder / name) == sha256_of(path)
    }
    replaced = {name: unchanged.pop(name, EDITED) for name in _bundled_files(example)}
    return unchanged | replaced


def bundled_names() -> list[str]:
    return sorted(path.parent.name for path in BUNDLED.glob("*/terminal.yaml"))


def folder_of(study: PathLike) -> Path:
    if (Path(study) / "terminal.yaml").is_file():
        return Path(study)
    if str(study) in bundled_names():
        return BUNDLED / study
    raise InputError(
        f"'{study}' is neither a folder with a terminal.yaml nor a bundled study "
        f"({', '.join(bundled_names())}). `terminal-sim init` makes such a folder."
    )
