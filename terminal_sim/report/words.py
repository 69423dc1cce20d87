"""Numbers, times and lists as a report writes them."""

import math
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from terminal_sim.domain.clock import TimeBins


class ReportTable(NamedTuple):
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1
    """The others hold numbers."""


WHOLE_PERSON = 0.5
"""A mean number of passengers below this would be written as 0, and is not mentioned."""
UNITS = {"occupancy": "people in the area", "throughput": "passengers served", "wait": "minutes of waiting"}


def signed(value: float, digits: int) -> str:
    return f"{value:+,.{digits}f}".replace("-", "−") if round(value, digits) else "0"


def shown(value: float, pattern: str) -> str:
    return "–" if math.isnan(value) else format(value, pattern).replace("-", "−")


def in_hours(hours: float) -> str:
    """Returns the number exactly if it is whole quarters of an hour, as it mostly is."""
    return f"{hours:,.2f}".rstrip("0").rstrip(".")


def people(mean: float) -> str:
    """Returns a small mean number of passengers, with a decimal only if it needs one."""
    return f"{mean:,.1f}".removesuffix(".0")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def day_in_words(day: date) -> str:
    return f"{day:%A} {day.day} {day:%B %Y}"


def listed(items: Sequence[str], word: str = "and") -> str:
    return f"{', '.join(items[:-1])} {word} {items[-1]}" if len(items) > 1 else items[0]


def clock_of(bins: TimeBins) -> str:
    """Returns a format for times, with the date only if the period has several."""
    return "%H:%M" if bins.size * bins.step_s <= 90_000 else "%H:%M on %d %B"
