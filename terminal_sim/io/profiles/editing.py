"""Changing lines of a YAML file while keeping its comments, its order and its spelling."""

import io
import re
import textwrap
from typing import Any

from ruamel.yaml import YAML, CommentedMap, CommentedSeq, ScalarNode
from ruamel.yaml.resolver import VersionedResolver

from terminal_sim.io.profiles.profile import Key

WIDTH = 108
_COMMENT = re.compile(r"(?:^|(?<=\s))#.*", re.MULTILINE)


class _AllText(VersionedResolver):
    """Takes every scalar for text, as the file's reader does, so that 010 and NULL stay as they are."""

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        if kind is ScalarNode and value:
            return self.DEFAULT_SCALAR_TAG
        return super().resolve(kind, value, implicit)


class Document:
    """A YAML mapping that can be changed a line at a time."""

    def __init__(self, text: str) -> None:
        text = text.replace("\r\n", "\n")
        self._yaml = YAML()
        self._yaml.Resolver = _AllText
        self._yaml.preserve_quotes = True
        self._yaml.width = WIDTH
        self._comments = [comment.strip() for comment in _COMMENT.findall(text)]
        root = self._yaml.load(text)
        self._preface = f"{text.rstrip()}\n" if root is None and text.strip() else ""
        self._root = CommentedMap() if root is None else root

    @classmethod
    def starting_with(cls, *paragraphs: str) -> "Document":
        """Returns a document with nothing in it but comments."""
        return cls("".join(f"# {line}\n" for paragraph in paragraphs for line in _wrapped(paragraph)))

    def get(self, key: Key) -> Any:
        value = self._root
        for part in key:
            value = value.get(part) if isinstance(value, dict) else None
        return value

    def set(self, key: Key, value: object) -> None:
        """Sets a line. None leaves it without a value."""
        if isinstance(value, list | tuple):
            items = CommentedSeq(map(str, value))
            items.fa.set_flow_style()
            self._parent(key)[key[-1]] = items
        else:
            self._parent(key)[key[-1]] = None if value is None else str(value)

    def set_default(self, key: Key, value: object, comment: str = "") -> None:
        """Sets a line unless it has a value. A new line gets the comment above it."""
        parent = self._parent(key)
        is_new = key[-1] not in parent
        if not parent.get(key[-1]):
            self.set(key, value)
        if is_new and comment:
            lines = "\n".join(_wrapped(comment))
            parent.yaml_set_comment_before_after_key(key[-1], before=lines, indent=2 * (len(key) - 1))

    def text(self) -> str:
        """Returns the file. A comment whose line has been replaced moves to the end."""
        stream = io.StringIO()
        self._yaml.dump(self._root, stream)
        text = self._preface + stream.getvalue()
        return text + "".join(f"{comment}\n" for comment in self._comments if comment not in text)

    def _parent(self, key: Key) -> CommentedMap:
        """Returns the mapping that holds a line, with one line for each of its keys."""
        parent = self._root
        parent.fa.set_block_style()
        for part in key[:-1]:
            if not isinstance(parent.get(part), dict):
                parent[part] = CommentedMap()
            parent = parent[part]
            parent.fa.set_block_style()
        return parent


def _wrapped(text: str) -> list[str]:
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return textwrap.wrap(printable, WIDTH - 6)
