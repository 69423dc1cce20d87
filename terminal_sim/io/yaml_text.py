"""Changing the values in a YAML text, and none of its other characters.

A library that loads and dumps a file keeps its comments, but sets its indentation, spaces and line breaks
anew. So the parser only tells us where each value stands, and the text of those that differ is replaced.
"""

import copy
import json
import re
from collections import defaultdict, deque
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import yaml

from calibration.errors import InputError
from terminal_sim.io.documents import plain_values

type Value = str | list[Any] | dict[str, Any]
"""Every scalar is text, as it is for the files' reader."""

WIDTH = 108
_NEEDS_NO_QUOTES = re.compile(r"(?:[^\s\-?:,\[\]{}#&*!|>'\"%@`]|-(?=\d))[^?:,\[\]{}#]*(?<! )")
_UP_TO_A_DASH = re.compile(r"(?:\s|#.*|[&!]\S*)*+(?=-)")
_COMMENTS_AT_END = re.compile(r"(?:^[ \t]*#.*\n)+\Z", re.MULTILINE)
_REST_OF_LINE = re.compile(r"[ \t]*(?:#.*)?")


def values_in(text: str) -> Value:
    """Returns what a text holds. One with nothing but comments holds an empty mapping."""
    return copy.deepcopy(_parsed(_with_plain_line_ends(text)).values)


def with_values(text: str, values: dict[str, Any], *, has_line_for_each_key: bool = False) -> str:
    """Returns the text of a mapping, changed as little as possible so that it holds these values.

    New rows of a list take one line each. A comment goes only with a removed value that is on its line
    or around it.
    """
    source = _with_plain_line_ends(text)
    changed = _Rewriter(source, has_line_for_each_key).whole(values)
    try:
        is_right = _parsed(changed).values == values
    except yaml.YAMLError:
        is_right = False
    if not is_right:
        cause = "This part of the file is written in a way that cannot be changed here."
        raise InputError(cause, "Change it in a text editor.")
    if changed == source:
        return text
    return changed.replace("\n", "\r\n") if "\r\n" in text else changed


def line_of(text: str, keys: Sequence[str]) -> int:
    """Returns the number of a key's line, from 1."""
    return _parsed(_with_plain_line_ends(text)).lines[tuple(keys)]


def on_one_line(value: Value) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{on_one_line(key)}: {on_one_line(own)}" for key, own in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(on_one_line, value)) + "]"
    return value if value.isprintable() and _NEEDS_NO_QUOTES.fullmatch(value) else _quoted(value)


def _quoted(text: str) -> str:
    return yaml.dump(text, default_style='"', allow_unicode=True, width=float("inf")).rstrip("\n")


def _with_plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n")


class _Loader(yaml.BaseLoader):
    """Gives an alias a node with its own place in the text, where PyYAML gives it that of its anchor."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.anchor_of: dict[yaml.Node, yaml.Node] = {}

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.peek_event()
        node: Any = super().compose_node(parent, index)
        if not isinstance(event, yaml.AliasEvent):
            return node
        alias = copy.copy(node)
        alias.start_mark = event.start_mark
        alias.end_mark = event.end_mark
        self.anchor_of[alias] = node
        return alias


class _Parsed(NamedTuple):
    root: Any
    values: Value
    lines: dict[Any, int]
    anchor_of: dict[yaml.Node, yaml.Node]


@lru_cache(maxsize=8)
def _parsed(text: str) -> _Parsed:
    loader = _Loader(text)
    root = loader.get_single_node()
    lines: dict[Any, int] = {}
    is_empty = root is None or root.value == ""
    values = {} if root is None or is_empty else plain_values(root, (), lines)
    return _Parsed(None if is_empty else root, values, lines, loader.anchor_of)


class _Entry(NamedTuple):
    """A key with its value, or an item of a list with its dash if it has one."""

    start: int
    end: int
    key: Any
    node: Any
    old: Value


class _Rewriter:
    def __init__(self, text: str, has_line_for_each_key: bool) -> None:
        self._text = text
        self._parsed = _parsed(text)
        self._has_line_for_each_key = has_line_for_each_key
        self._unchanged: set[yaml.Node] = set()
        """The nodes so far that stay as they are, and to which an alias may therefore still refer."""

    def whole(self, values: dict[str, Any]) -> str:
        root = self._parsed.root
        lines = "".join(f"{self._new_entry(key, value, 0)}\n" for key, value in values.items())
        if root is None:
            return f"{self._text.rstrip()}\n{lines}".lstrip("\n")
        fits = self._keeps_its_form(root, self._parsed.values, values)
        middle = self._node(root, self._parsed.values, values) if fits else lines.rstrip("\n")
        return self._text[: root.start_mark.index] + middle + self._text[self._end(root) :]

    def _node(self, node: Any, old: Value, new: Value) -> str:
        written = self._text[node.start_mark.index : self._end(node)]
        if node in self._parsed.anchor_of:
            return (
                written
                if old == new and self._parsed.anchor_of[node] in self._unchanged
                else on_one_line(new)
            )
        if isinstance(old, str) or type(old) is not type(new) or not old or not new:
            changed = written if old == new else _in_style_of(node, new)
        elif node.flow_style:
            changed = self._flow(node, old, new)
        else:
            changed = self._block(node, old, new)
        if old == new:
            self._unchanged.add(node)
        return changed

    def _flow(self, node: Any, old: Any, new: Any) -> str:
        text = self._text
        entries = self._entries(node, old)
        closing = text[entries[-1].end : self._end(node)]
        gaps = [text[entry.end : after.start] for entry, after in zip(entries, entries[1:], strict=False)]  # noqa: RUF007
        usual_gap = re.sub(r"[ \t]*#.*", "", gaps[-1]) if gaps else ", "
        pieces = [text[node.start_mark.index : entries[0].start]]
        for number, key, value in _paired(old, new):
            if number is None:
                pieces.append(("" if key is None else f"{on_one_line(key)}: ") + on_one_line(value))
            else:
                pieces.append(self._entry(entries[number], key, value))
            pieces.append(gaps[number] if number is not None and number < len(gaps) else usual_gap)
        last_gap = pieces.pop()
        return "".join(pieces) + (last_gap + closing[-1] if "#" in last_gap else closing)

    def _block(self, node: Any, old: Any, new: Any) -> str:
        text = self._text
        entries = self._entries(node, old)
        indent = entries[0].start - text.rfind("\n", 0, entries[0].start) - 1
        pairs = _paired(old, new)
        kept = {number for number, _, _ in pairs}
        above: dict[int, list[str]] = {}
        # What stood above a removed entry now stands above the next.
        waiting = self._moving_comments(node, old, new).splitlines()
        for number, entry in enumerate(entries):
            if number:
                waiting += text[entries[number - 1].end : entry.start].split("\n")[1:-1]
            if number in kept:
                above[number] = waiting
                waiting = []
        lines = []
        for place, key, value in pairs:
            if place is None:
                own = f"- {on_one_line(value)}" if key is None else self._new_entry(key, value, indent)
            else:
                lines += above[place]
                own = self._block_entry(entries[place], key, value, indent)
            lines.append(" " * indent + own)
        lines += [line for line in waiting if line.strip()]
        return text[node.start_mark.index : entries[0].start] + "\n".join(lines).removeprefix(" " * indent)

    def _block_entry(self, entry: _Entry, key: str | None, new: Value, indent: int) -> str:
        if key is None or self._keeps_its_form(entry.node, entry.old, new):
            return self._entry(entry, key, new)
        first, newline, rest = self._new_entry(key, new, indent).partition("\n")
        is_block = self._is_block(entry.node)
        on_its_line = self._text[entry.key.end_mark.index if is_block else self._end(entry.node) : entry.end]
        comment = re.match(r":?([ \t]+#.*)", on_its_line)
        return first + (comment[1] if comment else "") + newline + rest

    def _entry(self, entry: _Entry, key: str | None, new: Value) -> str:
        lead = self._text[entry.start : entry.node.start_mark.index]
        if key is not None and key != entry.key.value:
            lead = on_one_line(key) + self._text[entry.key.end_mark.index : entry.node.start_mark.index]
        if comments := self._moving_comments(entry.node, entry.old, new):
            lead = "".join(lead.rsplit(comments, 1))
        value = self._node(entry.node, entry.old, new)
        is_filled_in = value and entry.node.start_mark.index == self._end(entry.node)
        return lead + (" " if is_filled_in else "") + value + self._text[self._end(entry.node) : entry.end]

    def _moving_comments(self, node: Any, old: Value, new: Value) -> str:
        """Returns the comment lines above a list's first item, if that moves down and so takes them along."""
        if not (self._is_block(node) and isinstance(old, list) and isinstance(new, list) and old != new):
            return ""
        if 0 not in _origins(old, new)[1:]:
            return ""
        above = _COMMENTS_AT_END.search(self._text, 0, self._text.rfind("\n", 0, node.start_mark.index) + 1)
        return above[0] if above else ""

    def _keeps_its_form(self, node: Any, old: Value, new: Value) -> bool:
        if old == new:
            return True
        if isinstance(new, str):
            return isinstance(old, str) and bool(new)
        if type(old) is not type(new) or not old or not new:
            return False
        return self._is_block(node) or not (self._has_line_for_each_key and isinstance(new, dict))

    def _new_entry(self, key: str, value: Value, indent: int) -> str:
        """Returns a key with its value, without the indentation of its first line."""
        start = f"{on_one_line(key)}:"
        newline = "\n" + " " * (indent + 2)
        if isinstance(value, list) and any(isinstance(item, dict) for item in value):
            return start + "".join(f"{newline}- {on_one_line(item)}" for item in value)
        if isinstance(value, dict) and value:
            is_nested = not all(isinstance(own, str) for own in value.values())
            if is_nested or self._has_line_for_each_key:
                return start + "".join(newline + self._new_entry(*item, indent + 2) for item in value.items())
        if isinstance(value, list) and value:
            return _wrapped(f"{start} [", [*map(on_one_line, value)], newline) + "]"
        return start if value == "" else f"{start} {on_one_line(value)}"

    def _entries(self, node: Any, old: Any) -> list[_Entry]:
        is_mapping = isinstance(old, dict)
        children = node.value if is_mapping else [(None, item) for item in node.value]
        entries: list[_Entry] = []
        for (key, child), value in zip(children, old.values() if is_mapping else old, strict=True):
            start = (key or child).start_mark.index
            end = self._end(child)
            if not node.flow_style:
                end = self._after(_REST_OF_LINE, end)
                if not is_mapping:
                    start = self._after(_UP_TO_A_DASH, entries[-1].end if entries else node.start_mark.index)
            entries.append(_Entry(start, end, key, child, value))
        return entries

    def _is_block(self, node: Any) -> bool:
        is_collection = isinstance(node, yaml.CollectionNode) and node not in self._parsed.anchor_of
        return is_collection and not node.flow_style

    def _end(self, node: Any) -> int:
        """Returns where a value ends. A block ends with its last line, and not with the comments after it."""
        if self._is_block(node):
            last = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
            return self._after(_REST_OF_LINE, self._end(last))
        return node.start_mark.index + len(
            self._text[node.start_mark.index : node.end_mark.index].rstrip("\n")
        )

    def _after(self, pattern: re.Pattern[str], start: int) -> int:
        match = pattern.match(self._text, start)
        return match.end() if match else start


def _in_style_of(node: Any, new: Value) -> str:
    style = getattr(node, "style", None)
    if isinstance(new, str) and style == "'" and new.isprintable():
        return "'" + new.replace("'", "''") + "'"
    return _quoted(new) if isinstance(new, str) and style == '"' else on_one_line(new)


def _wrapped(start: str, items: list[str], newline: str) -> str:
    lines = [start + items[0]]
    for item in items[1:]:
        if len(newline) + len(lines[-1]) + len(item) > WIDTH:
            lines[-1] += ","
            lines.append(item)
        else:
            lines[-1] += f", {item}"
    return newline.join(lines)


def _paired(old: Any, new: Any) -> list[tuple[int | None, str | None, Value]]:
    """Returns each new entry as the number of the old one that it stems from, its key and its value."""
    if isinstance(new, list):
        return [(number, None, item) for number, item in zip(_origins(old, new), new, strict=True)]
    numbers = {key: number for number, key in enumerate(old)}
    for number, (before, after) in enumerate(zip(old, new, strict=False)):
        if before not in new and after not in old and old[before] == new[after]:  # it has been renamed
            numbers[after] = number
    return [(numbers.get(key), key, value) for key, value in new.items()]


def _origins(old: list[Value], new: list[Value]) -> list[int | None]:
    """Returns for each new item the old one that is equal to it or, failing that, most like it."""
    equals: defaultdict[str, deque[int]] = defaultdict(deque)
    for number, item in enumerate(old):
        equals[json.dumps(item)].append(number)
    origins = [same.popleft() if (same := equals[json.dumps(item)]) else None for item in new]
    left = sorted(set(range(len(old))).difference(origins))
    changed = [place for place, origin in enumerate(origins) if origin is None]
    for place in changed:
        if len(old) == len(new):
            origins[place] = left.pop(0)
        elif shared := [(_in_common(old[number], new[place]), -number) for number in left]:
            most, negated = max(shared)
            if most:
                origins[place] = -negated
                left.remove(-negated)
    return origins


def _in_common(first: Value, second: Value) -> int:
    if not (isinstance(first, dict) and isinstance(second, dict)):
        return 0
    return sum(second.get(key) == value for key, value in first.items())
