"""HTML and SVG from templates, which escape whatever users have named."""

import base64
import math
from collections.abc import Callable
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined


def macro_renderer(package: str, template: str) -> Callable[..., str]:
    """Returns a function that renders a macro, by its name, from one of a package's templates."""
    templates = Environment(
        loader=PackageLoader(package),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.tests["nan"] = math.isnan

    def render(macro: str, **values: Any) -> str:
        return str(getattr(templates.get_template(template).module, macro)(**values))

    return render


def data_address(svg: bytes) -> str:
    """Returns an image as an address that holds it, so that a page needs no other file."""
    return "data:image/svg+xml;base64," + base64.b64encode(svg).decode()


def shortened(text: str, letters: float) -> str:
    """Returns the text cut to so many letters. Those of wide scripts count double."""
    kept = ""
    room = letters
    for letter in text:
        room -= 2 if ord(letter) >= 0x2E80 else 1
        if room < 0:
            return kept[:-1].rstrip() + "…"
        kept += letter
    return kept
