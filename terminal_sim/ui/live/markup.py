"""The templates, which escape whatever users have named."""

import math
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

_templates = Environment(
    loader=PackageLoader("terminal_sim.ui.live"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.tests["nan"] = math.isnan


def render(template: str, macro: str, **values: Any) -> str:
    return str(getattr(_templates.get_template(template).module, macro)(**values))


def shortened(text: str, letters: float) -> str:
    """Wide scripts count double."""
    kept, room = "", letters
    for letter in text:
        room -= 2 if ord(letter) >= 0x2E80 else 1
        if room < 0:
            return kept[:-1].rstrip() + "…"
        kept += letter
    return kept
