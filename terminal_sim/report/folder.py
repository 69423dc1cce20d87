"""Which files in a folder are a command's result. A command needs to know that before it does its work."""

import unicodedata
from collections.abc import Iterable
from contextlib import AbstractContextManager
from functools import partial
from itertools import count
from pathlib import Path

from calibration.storage import result_folder
from calibration.storage.result_folder import LOG_FOLDER, SUMMARY_FILE, ResultFolder, read_summary
from calibration.storage.swapping import NOTE_FILE, Checksums


def _tables(*names: str) -> list[str]:
    return [f"{name}.csv" for name in names]


def _inside(folder: str, names: Iterable[str]) -> list[str]:
    return [f"{folder}/{name}" for name in names]


EXECUTIVE_SUMMARY_FILE = "executive_summary.json"
PAGE_FILES = ["report.html", EXECUTIVE_SUMMARY_FILE]
REPORTS = ["results.xlsx", *PAGE_FILES]
RUN_FILES = [
    *_tables("occupancy", "throughput", "wait", "facilities", "hourly", "level_of_service", "missed"),
    "by_flight.csv",
    "rewards.csv",
    SUMMARY_FILE,
]
FIT_INDEX_FILE = "fit.json"
FIT_FILES = [
    *_tables("accuracy", "behaviour", "service_times", "out_of_reach", "history", "rewards"),
    "fit.safetensors",
    FIT_INDEX_FILE,
    SUMMARY_FILE,
]
RANKING_FILES = _tables("options", "option_pairs")
WHATIF_FILES = ["comparison.csv", *_inside("baseline", RUN_FILES), SUMMARY_FILE]

FILES = {
    "check": ["plan.svg", *PAGE_FILES, SUMMARY_FILE],
    "run": [*RUN_FILES, *REPORTS],
    "calibrate": [*FIT_FILES, *REPORTS],
    "validate": [*_tables("accuracy", "forecast"), *REPORTS, SUMMARY_FILE],
    "whatif": [*WHATIF_FILES, *REPORTS],
    "plan": [*_tables("openings", "rules"), *_inside("run", RUN_FILES), *REPORTS, SUMMARY_FILE],
    "capacity": [*_tables("capacity", "until_full", "days"), *REPORTS, SUMMARY_FILE],
    "sensors": [*_tables("sensors", "sensor_steps", "candidates"), *REPORTS, SUMMARY_FILE],
    "works": [*_tables("works", "phases", "days", "relief"), *REPORTS, SUMMARY_FILE],
    "forecast": [*_tables("forecast", "queues", "targets", "changes", "today"), *REPORTS, SUMMARY_FILE],
    "brief": ["report.html", SUMMARY_FILE],
    "paper": [*_tables("scores", "table_2", "figure_4", "figures_6_to_8"), *PAGE_FILES, SUMMARY_FILE],
    "demo": [
        "observed.csv",
        *_inside("fit", FIT_FILES),
        *_inside("whatif", WHATIF_FILES),
        *PAGE_FILES,
        SUMMARY_FILE,
    ],
}
"""By command, the files that it writes with any options."""

ROSTER_FILES = _tables("roster", "roster_today", "roster_costs")
TODAY_FILES = _tables("beside_today")
OPTIONAL_FILES = {
    "run": ["intervals.csv"],
    "calibrate": ["sensor_errors.csv"],
    "demo": ["fit/sensor_errors.csv"],
    "whatif": ["sensitivity.csv", *RANKING_FILES, "flip_points.csv"],
    "plan": ["sensitivity.csv", "run/intervals.csv", *ROSTER_FILES, *TODAY_FILES],
}

SEARCH_LOG = ["round-*.safetensors", "space.safetensors", "search.json"]
LOG_FILES = {
    "calibrate": SEARCH_LOG,
    "paper": [*_inside("seed-*", [*SEARCH_LOG, "scores.json"]), "experiment.json"],
}
"""By command, the patterns of the files in the log from which it continues. The last is the log's index."""

LONGEST_NAME_BYTES = 200


def claimed(folder: Path, command: str, *, overwrite: bool) -> AbstractContextManager[ResultFolder]:
    """Lock a folder for a command's result. Refuse if that would replace one of the user's files."""
    find_earlier = partial(_earlier_result, command=command)
    return result_folder.claimed(folder, FILES[command], find_earlier, overwrite=overwrite)


def can_continue(folder: Path, command: str) -> bool:
    """Tell whether a folder holds a command's log, and no result of another command."""
    has_log = (folder / LOG_FOLDER / LOG_FILES[command][-1]).exists()
    return has_log and _command_behind(folder) in (None, command)


def scenario_folders(names: Iterable[str]) -> dict[str, str]:
    """Give each scenario a folder of its own name, changed only where that is unsafe or taken.

    Names that differ only in case count as the same, as they do on Windows and macOS.
    """
    taken = {*FILES["whatif"], *OPTIONAL_FILES["whatif"], "baseline", _folded(NOTE_FILE)}
    folders = {"baseline": "baseline"}
    for name in sorted(set(names) - {"baseline"}, key=lambda name: (_safe(name) != name, name)):
        candidates = (_safe(name) if number == 1 else f"{_safe(name)}-{number}" for number in count(1))
        folders[name] = next(folder for folder in candidates if _folded(folder) not in taken)
        taken.add(_folded(folders[name]))
    return folders


def scenario_files(names: Iterable[str]) -> list[str]:
    """List the files that `whatif` writes for these scenarios."""
    return [path for folder in scenario_folders(names).values() for path in _inside(folder, RUN_FILES)]


def _safe(name: str) -> str:
    """Return a name for one visible folder. Windows would drop a dot or a space at its end."""
    short = name.encode()[:LONGEST_NAME_BYTES].decode(errors="ignore")
    return short.replace("/", "_").replace("\\", "_").strip(". ") or "scenario"


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _earlier_result(folder: Path, command: str) -> Checksums:
    """Find the files of a folder's result, with its log unless the command is the one that continues it."""
    files = result_folder.recorded_files(folder)
    if files is None:
        files = _recognised_files(folder)
    earlier_command = _command_behind(folder)
    if earlier_command == command or earlier_command not in LOG_FILES:
        return files
    log = (path for pattern in LOG_FILES[earlier_command] for path in folder.glob(f"{LOG_FOLDER}/{pattern}"))
    return result_folder.checksums_of(folder, (path.relative_to(folder).as_posix() for path in log)) | files


def _command_behind(folder: Path) -> str | None:
    """Return the command that wrote a folder's summary, or None if none of ours did."""
    match read_summary(folder):
        case {"command": str(command), "versions": {"terminal-sim": _}} if command in FILES:
            return command
    return None


def _recognised_files(folder: Path) -> Checksums:
    """Find a result that has no manifest, because version 0.1 wrote it or it was copied without that."""
    command = _command_behind(folder)
    if command is None:
        return {}
    files: Checksums = {}
    for part in _parts(folder, command):
        inner = _recognised_files(part)
        files |= {f"{part.name}/{name}": sha256 for name, sha256 in inner.items()}
    names = [name for name in (*FILES[command], *OPTIONAL_FILES.get(command, ())) if "/" not in name]
    return files | result_folder.unrecorded_files(folder, names)


def _parts(folder: Path, command: str) -> list[Path]:
    """List the folders that are part of a result. A copy of one, or another result, is the user's own."""
    inner = [path for path in sorted(folder.iterdir()) if path.is_dir() and not path.is_symlink()]
    if command == "whatif":
        named = [path for path in inner if read_summary(path).get("scenario") == path.name]
    else:
        named = [path for path in inner if f"{path.name}/{SUMMARY_FILE}" in FILES[command]]
    return [path for path in named if not any((path / report).exists() for report in REPORTS)]
