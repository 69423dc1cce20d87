"""Chooses what fits on two pages. The brief has no script, so its lines are counted here.

The sizes are those of templates/brief.css. Letters are taken to be as wide as those of DejaVu Sans, which is
wider than the other fonts that a browser may use for it.
"""

import re
import unicodedata
from collections.abc import Sequence
from typing import Literal, NamedTuple

LINES = 2 * 63 - 9
"""Two pages hold 63 lines each. The title, the last words and the break between the pages take some."""
WIDTH_EM = 56.0
LABEL_EM = 11.5
CUT = " […]"

type Style = Literal["heading", "source", "answer", "warning", "point"]


class Layout(NamedTuple):
    """How a style of paragraph is set: the width of its lines in its own letters, and the space around it."""

    width_em: float
    gap_lines: float


BOLD = 1.13
LAYOUTS: dict[Style, Layout] = {
    "heading": Layout(WIDTH_EM / BOLD, 1.1),
    "source": Layout(WIDTH_EM, 0),
    "answer": Layout(WIDTH_EM / BOLD, 0.4),
    "warning": Layout((WIDTH_EM - 1.5) / BOLD, 0.6),
    "point": Layout(WIDTH_EM - LABEL_EM, 0.15),
}


class Paragraph(NamedTuple):
    """A paragraph of the brief.

    Attributes:
        label: What stands beside it, such as "Costs".
        rank: Those of rank 0 always stand, if need be cut short. The others follow by rank while they fit.
    """

    style: Style
    text: str
    label: str = ""
    rank: int = 0

    @property
    def height_lines(self) -> float:
        layout = LAYOUTS[self.style]
        return len(_wrapped(self.text, layout.width_em)) + layout.gap_lines


def fitted(paragraphs: Sequence[Paragraph]) -> list[Paragraph]:
    """Return the paragraphs that fit, in their order. The longest are cut short before any other is."""
    needed = {place: own for place, own in enumerate(paragraphs) if not own.rank}
    most_lines = min(LINES, int(max(own.height_lines for own in needed.values())))
    kept = needed
    while (room := LINES - sum(own.height_lines for own in kept.values())) < 0 and most_lines > 1:
        most_lines -= 1
        kept = {place: _cut(own, most_lines) for place, own in needed.items()}
    others = sorted((own.rank, place) for place, own in enumerate(paragraphs) if own.rank)
    for _, place in others:
        paragraph = paragraphs[place]
        lacks_forerunner = paragraphs[place - 1].label == paragraph.label and place - 1 not in kept
        if paragraph.height_lines <= room and not lacks_forerunner:
            kept[place] = paragraph
            room -= paragraph.height_lines
    return [kept[place] for place in sorted(kept)]


def _cut(paragraph: Paragraph, most_lines: int) -> Paragraph:
    """Returns a paragraph in so many lines. It ends with a whole sentence, if its first one fits."""
    width_em = LAYOUTS[paragraph.style].width_em
    lines = _wrapped(paragraph.text, width_em)
    if len(lines) <= most_lines:
        return paragraph
    *whole, last = lines[:most_lines]
    text = "".join([*whole, _wrapped(last, width_em - _width_em(CUT))[0]])
    sentences = re.match(r".*\.(?= )", text)
    return paragraph._replace(text=(sentences[0] if sentences else text.rstrip()) + CUT)


def _wrapped(text: str, width_em: float) -> list[str]:
    """Returns a text's lines as a browser breaks them. A word that is longer than a line is broken too."""
    lines = [""]
    used_em = 0.0
    for word in re.findall(r"\S+\s*", text):
        if used_em and used_em + _width_em(word.rstrip()) > width_em:
            lines.append("")
            used_em = 0
        for letter in word:
            if used_em + _width_em(letter) > width_em and not letter.isspace():
                lines.append("")
                used_em = 0
            lines[-1] += letter
            used_em += _width_em(letter)
    return lines


def _width_em(text: str) -> float:
    return sum(map(_letter_em, text))


def _letter_em(letter: str) -> float:
    if letter in " .,:;'ijl":
        return 0.33
    if letter in "frt()-":
        return 0.42
    if letter in "MWmw%@…" or unicodedata.east_asian_width(letter) in "WF":
        return 1.0
    return 0.77 if letter.isupper() else 0.63
