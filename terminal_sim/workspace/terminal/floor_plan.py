"""What lies under the drawing: a picture of the floor plan, and where on the map its origin is."""

import io
import math

from PIL import ExifTags, Image, UnidentifiedImageError
from pydantic import BaseModel

from calibration.errors import InputError
from terminal_sim.domain.outlines import Point
from terminal_sim.io.terminal.geojson import Origin
from terminal_sim.workspace.records import Record

FILE = "floor-plan.json"
SUFFIXES = {"PNG": ".png", "JPEG": ".jpg", "WEBP": ".webp", "GIF": ".gif", "BMP": ".bmp"}
"""The formats that every browser shows."""
FIRST_WIDTH_M = 200.0
WIDTHS_M = (1, 20_000)
QUARTER_TURNS = (5, 6, 7, 8)
"""The values of a photograph's orientation with which a browser swaps its width and height."""


class Picture(BaseModel, frozen=True, extra="forbid"):
    path: str
    left_m: float
    top_m: float
    width_m: float
    height_m: float
    is_scaled: bool = False

    def scaled(self, about: Point, factor: float) -> "Picture":
        if not WIDTHS_M[0] <= factor * self.width_m <= WIDTHS_M[1]:
            cause = f"The picture would be {factor * self.width_m:,.1f} m wide."
            raise InputError(cause, "Give the length in metres, or mark its ends again.")
        return Picture(
            path=self.path,
            left_m=about[0] + factor * (self.left_m - about[0]),
            top_m=about[1] + factor * (self.top_m - about[1]),
            width_m=factor * self.width_m,
            height_m=factor * self.height_m,
            is_scaled=True,
        )

    def moved(self, by: Point) -> "Picture":
        return self.model_copy(update={"left_m": self.left_m + by[0], "top_m": self.top_m + by[1]})


class FloorPlan(Record, frozen=True):
    picture: Picture | None = None
    origin: Origin | None = None
    """It is kept so that a second GeoJSON file, such as one with the links, lines up with the first."""


def measure_picture(name: str, content: bytes) -> tuple[str, float]:
    """Returns the ending that a picture's file should have, and its height over its width."""
    try:
        with Image.open(io.BytesIO(content), formats=list(SUFFIXES)) as image:
            width, height = image.size
            if image.getexif().get(ExifTags.Base.Orientation) in QUARTER_TURNS:
                width, height = height, width
            return SUFFIXES.get(image.format or "", ".jpg"), height / width
    except Image.DecompressionBombError:
        raise InputError(f"{name} has too many pixels.", "Export it at most 10,000 pixels wide.") from None
    except (UnidentifiedImageError, OSError):
        remedy = "Export the plan as PNG or JPEG, or take a screenshot of it."
        raise InputError(f"{name} is neither a picture that can be shown nor GeoJSON.", remedy) from None


def factor_between(start: Point, end: Point, length_m: float) -> float:
    """Returns how much to enlarge a plan so that two of its points lie a known length apart."""
    if start == end:
        raise InputError("Both ends of the length are at the same point.", "Mark them again.")
    if length_m <= 0:
        raise InputError("The length must be more than 0 metres.")
    return length_m / math.dist(start, end)
