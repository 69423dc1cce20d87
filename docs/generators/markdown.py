"""The few pieces of Markdown that the generators share."""

from collections.abc import Iterable, Sequence


def one_line(text: str) -> str:
    """Returns a text without its line breaks."""
    return " ".join(text.split())


def listed(words: Sequence[str], last_joint: str = "and") -> str:
    """Returns some words as code, joined as in a sentence."""
    *others, last = (f"`{word}`" for word in words)
    return f"{', '.join(others)} {last_joint} {last}" if others else last


def table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Returns a table, with an empty line on either side. Without rows it is empty."""
    lines = [_row(row) for row in rows]
    if not lines:
        return ""
    return "\n".join(["", _row(headers), "|" + "---|" * len(headers), *lines, ""])


def _row(cells: Sequence[str]) -> str:
    return "| " + " | ".join(one_line(cell).replace("|", "&#124;") for cell in cells) + " |"
