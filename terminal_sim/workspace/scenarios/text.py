"""Edits to a scenario file's text that leave every other line, and so every comment, as it was.

ruamel.yaml ties a comment to the line above it, so the comment on a change would stay behind when that moves.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any, NamedTuple

import yaml

type Values = dict[str, Any]
"""What a file or a change says, with every scalar as text."""

CHANGES = "changes"
ONE_LINE = 10**9


class _Splice(NamedTuple):
    start: int
    end: int
    text: str


class _AllText(yaml.SafeDumper):
    """Quotes no scalar for looking like a number, since the file's reader takes every scalar for text."""

    yaml_implicit_resolvers = {}  # noqa: RUF012 - PyYAML's own attribute

    def ignore_aliases(self, data: Any) -> bool:
        return True


def with_values(text: str, values: Values) -> str:
    """Returns a text that says these values. Only those that differ are written anew."""
    root = yaml.compose(text, yaml.BaseLoader)
    old = _values(text)
    if not _can_be_patched(root, values):
        return _written_anew(text, values)
    return _with_comments_of(text, _spliced(text, list(_splices(text, root, old, values)), values))


def with_change_added(text: str, change: Values) -> str:
    """Returns the text with a further change at the end of its list."""
    values = _values(text)
    values[CHANGES] = [*(values.get(CHANGES) or ()), change]
    if not (spans := _spans_of_changes(text)):
        return with_values(text, values)
    start, end = spans[-1]
    indent = " " * (text.index("-", start) - start)
    return _spliced(text, [_Splice(end, end, f"\n{indent}- {inline(change)}")], values)


def without_change(text: str, index: int) -> str:
    """Returns the text without the lines of one change."""
    values = _values(text)
    del values[CHANGES][index]
    spans = _spans_of_changes(text)
    if len(spans) < 2:
        return with_values(text, values)
    start, end = spans[index]
    return _spliced(text, [_Splice(start - 1, end, "")], values)


def with_changes_swapped(text: str, index: int) -> str:
    """Returns the text with a change after the one that follows it. Each takes its comments along."""
    values = _values(text)
    changes = values[CHANGES]
    changes[index], changes[index + 1] = changes[index + 1], changes[index]
    if not (spans := _spans_of_changes(text)):
        return with_values(text, values)
    first, second = ((_start_of_comments(text, start), end) for start, end in spans[index : index + 2])
    splices = [_Splice(*first, text[slice(*second)]), _Splice(*second, text[slice(*first)])]
    return _spliced(text, splices, values)


def _values(text: str) -> Values:
    return yaml.load(text, yaml.BaseLoader) or {}


def _spliced(text: str, splices: list[_Splice], values: Values) -> str:
    """Returns the text with the splices. Should it then not say the values, as with aliases, it is new."""
    edited = text
    for start, end, new in sorted(splices, key=lambda splice: splice[:2], reverse=True):
        edited = edited[:start] + new + edited[end:]
    with suppress(yaml.YAMLError):
        if _values(edited) == values:
            return edited
    return _written_anew(text, values)


def _written_anew(text: str, values: Values) -> str:
    return _with_comments_of(text, "".join(f"{_entry(key, value)}\n" for key, value in values.items()))


def _splices(text: str, node: Any, old: Any, new: Any) -> Iterator[_Splice]:
    if old == new:
        return
    if not _can_be_patched(node, new):
        yield _Splice(node.start_mark.index, _end(text, node), inline(new))
    elif isinstance(new, list):
        for item, old_item, new_item in zip(node.value, old, new, strict=True):
            yield from _splices(text, item, old_item, new_item)
    else:
        yield from _splices_of_mapping(text, node, old, new)


def _splices_of_mapping(text: str, node: yaml.MappingNode, old: Values, new: Values) -> Iterator[_Splice]:
    keys = [key for key, _ in node.value]
    for number, (key, value) in enumerate(node.value):
        start = key.start_mark.index
        if key.value not in new and any(later.value in new for later in keys[number:]):
            yield _Splice(start, keys[number + 1].start_mark.index, "")
        elif key.value not in new:
            yield _Splice(_line_start(text, start) - 1, _line_end(text, _end(text, value)), "")
        elif _can_be_patched(value, new[key.value]):
            yield from _splices(text, value, old[key.value], new[key.value])
        elif old[key.value] != new[key.value]:
            yield _Splice(start, _end(text, value), _entry(key.value, new[key.value]))
    indent = " " * keys[0].start_mark.column
    added = [_entry(key, value) for key, value in new.items() if key not in old]
    if keys[-1].value == CHANGES:  # the list reads best at the end
        start = keys[-1].start_mark.index
        yield _Splice(start, start, "".join(f"{entry}\n{indent}" for entry in added))
    else:
        end = _line_end(text, _end(text, node))
        yield _Splice(end, end, "".join(f"\n{indent}{entry}" for entry in added))


def _can_be_patched(node: Any, new: Any) -> bool:
    """Returns whether a node has a line for each of its parts, and some of these will stay."""
    if not _is_block(node):
        return False
    if isinstance(node, yaml.MappingNode):
        return isinstance(new, dict) and any(key.value in new for key, _ in node.value)
    return isinstance(new, list) and len(new) == len(node.value)


def _is_block(node: Any) -> bool:
    return isinstance(node, yaml.CollectionNode) and not node.flow_style


def _spans_of_changes(text: str) -> list[tuple[int, int]]:
    """Returns where each change's lines start and end, or nothing unless each has lines of its own."""
    root = yaml.compose(text, yaml.BaseLoader)
    changes = next((value for key, value in root.value if key.value == CHANGES), None) if root else None
    if changes is None or not _is_block(changes):
        return []
    dashes = [dash.start() for dash in re.finditer(r"^ *-(?=\s)", text, re.MULTILINE)]
    return [
        (
            max((dash for dash in dashes if dash <= item.start_mark.index), default=0),
            _line_end(text, _end(text, item)),
        )
        for item in changes.value
    ]


def _end(text: str, node: Any) -> int:
    """Returns where a node's last character ends. PyYAML lets a block run on to whatever follows it."""
    if _is_block(node):
        last = node.value[-1]
        return _end(text, last[1] if isinstance(node, yaml.MappingNode) else last)
    return len(text[: node.end_mark.index].rstrip())


def _line_start(text: str, position: int) -> int:
    return text.rfind("\n", 0, position) + 1


def _line_end(text: str, position: int) -> int:
    return f"{text}\n".index("\n", position)


def _start_of_comments(text: str, start: int) -> int:
    """Returns the start of the comment lines that stand directly above a line."""
    while start and text[(above := _line_start(text, start - 1)) : start].lstrip().startswith("#"):
        start = above
    return start


def _entry(key: str, value: Any) -> str:
    if key == CHANGES and value and isinstance(value, list):
        return f"{CHANGES}:" + "".join(f"\n  - {inline(change)}" for change in value)
    return f"{inline(key)}: {inline(value)}"


def inline(value: Any) -> str:
    """Returns a value as YAML on one line."""
    listed = yaml.dump(
        [value], Dumper=_AllText, default_flow_style=True, allow_unicode=True, sort_keys=False, width=ONE_LINE
    )
    return listed.strip()[1:-1]


def _with_comments_of(before: str, after: str) -> str:
    """Returns a text in which any comment whose line has been replaced stands at the end."""
    kept = _comments(after)
    lost = [comment for comment in _comments(before) if comment not in kept]
    return "\n".join([after.removesuffix("\n"), *lost, ""]) if lost else after


def _comments(text: str) -> list[str]:
    tokens = yaml.scan(text, yaml.BaseLoader)
    gaps = (text[token.end_mark.index : following.start_mark.index] for token, following in pairwise(tokens))
    return [comment.rstrip() for gap in gaps for comment in re.findall("#.*", gap)]
