"""What all frozen values share: their base class, and the types of names and shares."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ValidationInfo,
    model_validator,
)

from calibration.errors import InputError
from terminal_sim.domain.errors import Fault, choices

NAMES_CACHED = 2**14
"""A table repeats few names many times, so what is worked out from a name is kept for so many of them."""


class Frozen(BaseModel):
    """A value that cannot change, and in which a misspelt key is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, str_strip_whitespace=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        keys = _keys_of(cls)
        for key in given:
            if key not in keys:
                raise Fault((key,), f"'{key}' is not a key here.", choices(key, keys))
        return given


@cache
def _keys_of(model: type[BaseModel]) -> list[str]:
    return [field.alias or name for name, field in model.model_fields.items()]


@lru_cache(NAMES_CACHED)
def spelling(name: str) -> str:
    """Returns a name without its letter case, spare spaces, kind of dash and way of storing accents."""
    return " ".join(unicodedata.normalize("NFKC", name).replace("–", "-").casefold().split())


def plain_name(name: str) -> str:
    if not name or not name.isprintable():
        raise InputError(f"{name!r} cannot be a name.", "Use one line of visible characters.")
    return name


def as_list(given: Any) -> Any:
    """Lets a single name stand for a list of one."""
    return [given] if isinstance(given, str) else given


def _fraction(given: Any, info: ValidationInfo) -> Any:
    if isinstance(given, str) and re.fullmatch(r"[+-]?\d+(\.\d+)? *%", given.strip()):
        return float(given.strip("% ")) / 100
    if re.fullmatch(r"\d+(\.\d+)?", number := str(given).strip()) and 1 < float(number) <= 100:
        raise InputError(
            f"{info.field_name}: {number} is more than 1.",
            f"If it is a percentage, write {number}% or {float(number) / 100:g}.",
        )
    return given


def _known_format(version: int) -> int:
    if version != 1:
        raise InputError(
            f"this file has format {version}, and this release reads 1.", "Upgrade terminal-sim."
        )
    return version


Name = Annotated[str, AfterValidator(plain_name)]

Names = Annotated[tuple[Name, ...], BeforeValidator(as_list)]

Fraction = Annotated[float, BeforeValidator(_fraction)]
"""A share, which may be written as 0.9 or as 90%."""

Format = Annotated[int, AfterValidator(_known_format)]
