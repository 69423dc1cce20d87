"""Changing values in a YAML text. PyYAML's own loader says what the changed text holds."""

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from terminal_sim.io.yaml_text import values_in, with_values

BY_HAND = """\
# Über alles
name:   'Gare'   # as on the roof
note: >
  Two
  lines.
empty:
areas:
- { id: A ,  floor_m2: 010 }  # the first
# About B.
-   id: B
    open: &hours
        - {from: 10:00, to: "22:00"}

- id: no
  open: *hours
zones: {X: [A,  # near
    B], Y: []}
# The end.
"""


def edited(text, edit):
    values = values_in(text)
    edit(values)
    changed = with_values(text, values)
    assert yaml.load(changed, yaml.BaseLoader) == values
    return changed


@pytest.mark.parametrize(
    ("edit", "old", "new"),
    [
        (lambda v: v.update(name="L'Est"), "'Gare'", "'L''Est'"),
        (lambda v: v.update(empty="12:30"), "empty:", 'empty: "12:30"'),
        (lambda v: v.update(note="One"), ">\n  Two\n  lines.", "One"),
        (lambda v: v["areas"][0].update(floor_m2="7"), "010", "7"),
        (lambda v: v["areas"][0].update(x_m="-3"), "010 }", "010 ,  x_m: -3 }"),
        (lambda v: v["areas"][0].pop("id"), "id: A ,  ", ""),
        (lambda v: v["areas"][2].update(name="a, b"), "*hours\n", '*hours\n  name: "a, b"\n'),
        (lambda v: v["areas"].pop(0), "- { id: A ,  floor_m2: 010 }  # the first\n", ""),
        (lambda v: v["areas"].append({"id": "D"}), "*hours\n", "*hours\n- {id: D}\n"),
        (lambda v: v.update(zones={"Z": v["zones"]["X"], "Y": []}), "{X:", "{Z:"),
        (lambda v: v["zones"]["X"].pop(), "    B]", "    ]"),
        (lambda v: v.update(links=[{"to": "A"}]), "# The end", "links:\n  - {to: A}\n# The end"),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_only_the_characters_of_the_edited_value_change(edit, old, new, line_end):
    expected = BY_HAND.replace(old, new).replace("\n", line_end)
    assert edited(BY_HAND.replace("\n", line_end), edit) == expected


def test_an_edit_of_an_anchored_value_does_not_reach_its_alias():
    changed = edited(BY_HAND, lambda values: values["areas"][1]["open"][0].update(to="23:00"))
    assert changed.count("22:00") == changed.count("23:00") == 1


def test_a_moved_row_takes_its_comments_along():
    text = "rules:\n  - {gate: A}  # first\n  # Buses.\n  - {gate: C}\n"
    moved = edited(text, lambda values: values["rules"].reverse())
    assert moved == "rules:\n  # Buses.\n  - {gate: C}\n  - {gate: A}  # first\n"


TEXTS = st.text(max_size=6) | st.sampled_from(["- a", "a: b", "#", "*A", "[", " a", "---", "...", "a\n"])
VALUES = st.recursive(
    TEXTS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3)
)


@given(st.data())
def test_any_edits_give_a_text_that_holds_the_edited_values(data):
    def edit(holder):
        keys = list(holder) if isinstance(holder, dict) else list(range(len(holder)))
        action = data.draw(st.sampled_from(["descend", "descend", "set", "remove", "add"])) if keys else "add"
        key = data.draw(st.sampled_from(keys or [0]))
        if action == "descend" and not isinstance(holder[key], str):
            edit(holder[key])
        elif action == "remove":
            del holder[key]
        elif action != "add":
            holder[key] = data.draw(VALUES)
        elif isinstance(holder, list):
            holder.insert(key, data.draw(VALUES))
        else:
            holder[data.draw(TEXTS)] = data.draw(VALUES)

    text = BY_HAND
    for _ in range(4):
        text = edited(text, edit)
    assert "# The end." in text
