"""Changing lines of a profile while keeping its comments, its order and its spelling."""

import re
import textwrap
from typing import Any

from terminal_sim.io.profiles.profile import Key
from terminal_sim.io.yaml_text import WIDTH, line_of, values_in, with_values

_COMMENT = re.compile(r"(?:^|(?<=\s))#[^\r\n]*", re.MULTILINE)


class Document:
    """A YAML mapping that can be changed a line at a time."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._root: Any = values_in(text)
        self._new_comments: dict[Key, str] = {}

    @classmethod
    def starting_with(cls, *paragraphs: str) -> "Document":
        """Returns a document with nothing in it but comments."""
        return cls("".join(f"# {line}\n" for paragraph in paragraphs for line in _wrapped(paragraph)))

    def get(self, key: Key) -> Any:
        """Returns a line's value, or None if it has none."""
        value = self._root
        for part in key:
            value = value.get(part) if isinstance(value, dict) else None
        return None if value == "" else value

    def set(self, key: Key, value: object) -> None:
        """Sets a line. None leaves it without a value."""
        if isinstance(value, list | tuple):
            self._parent(key)[key[-1]] = [str(item) for item in value]
        else:
            self._parent(key)[key[-1]] = "" if value is None else str(value)

    def set_default(self, key: Key, value: object, comment: str = "") -> None:
        """Sets a line unless it has a value. A new line gets the comment above it."""
        if comment and key[-1] not in self._parent(key):
            self._new_comments[key] = comment
        if not self.get(key):
            self.set(key, value)

    def remove(self, key: Key) -> None:
        """Takes a line out, and with it any mapping that is left empty."""
        parent = self.get(key[:-1])
        if isinstance(parent, dict) and key[-1] in parent:
            del parent[key[-1]]
            if not parent and key[:-1]:
                self.remove(key[:-1])

    def text(self) -> str:
        """Returns the file. A comment whose line has been replaced moves to the end."""
        text = with_values(self._text, self._root, has_line_for_each_key=True)
        newline = "\r\n" if "\r\n" in text else "\n"
        lines = text.split(newline)
        numbered = [(line_of(text, key) - 1, comment) for key, comment in self._new_comments.items()]
        for number, comment in sorted(numbered, reverse=True):
            indent = lines[number].removesuffix(lines[number].lstrip())
            lines[number:number] = [f"{indent}# {line}" for line in _wrapped(comment)]
        lost = [comment for comment in _COMMENT.findall(self._text) if comment.strip() not in text]
        if lost and lines[-1]:
            lines.append("")
        return newline.join(lines) + "".join(comment + newline for comment in lost)

    def _parent(self, key: Key) -> dict[str, Any]:
        """Returns the mapping that holds a line."""
        parent = self._root
        for part in key[:-1]:
            if not isinstance(parent.get(part), dict):
                parent[part] = {}
            parent = parent[part]
        return parent


def _wrapped(text: str) -> list[str]:
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return textwrap.wrap(printable, WIDTH - 6)
