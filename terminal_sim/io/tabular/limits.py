"""The size past which a table is refused, before it takes the memory."""

from pathlib import Path

from calibration.errors import InputError

MAX_ROWS = 5_000_000
MAX_TABLE_CELLS = 50_000_000


def require_small(path: Path, rows: int, columns: float) -> None:
    """Refuse a table of this size if it is past the limits."""
    if rows > MAX_ROWS or rows * columns > MAX_TABLE_CELLS:
        raise too_large(path)


def too_large(path: Path) -> InputError:
    """Return the error for a table that is past the limits."""
    return InputError(
        f"{path} has over {MAX_ROWS:,} rows or {MAX_TABLE_CELLS:,} cells.",
        "Cut it to fewer days, or delete any stray cell far below or to the right of the table.",
    )
