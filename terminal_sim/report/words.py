"""Numbers, times and lists as a report writes them."""

import math
from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:  # a brief needs these words, and none of the libraries of a simulation
    from terminal_sim.domain.clock import TimeBins
    from terminal_sim.domain.counts import Measure


class ReportTable(NamedTuple):
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1
    """The others hold numbers."""
    caption: str = ""


WHOLE_PERSON = 0.5
"""A mean number of passengers below this would be written as 0, and is not mentioned."""
FEW_PEOPLE = 5
"""Fewer in a place and hour are stray passengers, such as those who come before it opens."""
UNITS = {"occupancy": "people in the area", "throughput": "passengers served", "wait": "minutes of waiting"}
MEASURE_NAMES = {"occupancy": "people present", "throughput": "passengers served", "wait": "waits"}


def signed(value: float, digits: int) -> str:
    return f"{value:+,.{digits}f}".replace("-", "−") if round(value, digits) else "0"


def shown(value: float, pattern: str) -> str:
    return "–" if math.isnan(value) else format(value, pattern).replace("-", "−")


def in_hours(hours: float) -> str:
    """Returns the number exactly if it is whole quarters of an hour, as it mostly is."""
    return f"{hours:,.2f}".rstrip("0").rstrip(".")


def people(mean: float) -> str:
    """Returns a mean number of passengers, with a decimal only if it is below ten and needs one."""
    return f"{mean:.1f}".removesuffix(".0") if mean < 10 else f"{mean:,.0f}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def day_in_words(day: date) -> str:
    return f"{day:%A} {day.day} {day:%B %Y}"


def listed(items: Sequence[str], word: str = "and") -> str:
    return f"{', '.join(items[:-1])} {word} {items[-1]}" if len(items) > 1 else items[0]


def clock_of(bins: "TimeBins") -> str:
    """Returns a format for times, with the date only if the period has several."""
    return "%H:%M" if bins.size * bins.step_s <= 90_000 else "%H:%M on %d %B"


def about(number: float) -> str:
    """Returns a simulated number of people with the digits that it deserves: 7, 84, 600 or 12,300."""
    whole = round(abs(number))
    digits = 2 if whole < 1000 else 3
    rounded = round(whole, min(0, digits - len(str(whole))))
    return f"{'−' if rounded and number < 0 else ''}{rounded:,}"


def minutes(wait_min: float) -> str:
    """Returns a wait in whole minutes, or with one decimal below ten."""
    return f"{wait_min:z.1f}".removesuffix(".0") if abs(wait_min) < 10 else f"{wait_min:,.0f}"


def in_minutes(wait_min: float) -> str:
    return with_unit(minutes(wait_min), "minute")


def amount(value: float) -> str:
    """Returns a count, an error or a mean with the digits that it deserves: 0.4, 7, 84 or 600."""
    return minutes(value) if abs(value) < 10 else about(value)


def with_its_unit(value: float, measure: "Measure") -> str:
    """Returns an amount of a measure: "84 people", "84 passengers" or "8.4 minutes"."""
    units = {"occupancy": ("person", "people"), "throughput": ("passenger",), "wait": ("minute",)}
    return with_unit(amount(value), *units[measure])


def percent(share: float) -> str:
    """Returns a share in whole percent. Only all is 100%, and only none is 0%."""
    text = f"{share:.0%}"
    if text == "100%" and share < 1 - 1e-9:
        return "over 99%"
    return "under 1%" if text == "0%" and share > 1e-9 else text


def with_unit(figure: str, unit: str, plural: str = "") -> str:
    """Returns a figure that is already text with its unit: "1 minute" or "24 minutes"."""
    return f"{figure} {unit if figure == '1' else plural or f'{unit}s'}"


def between(low: str, high: str) -> str:
    """Returns a range, or nothing if its two ends are written alike."""
    return "" if low == high else f"{low} to {high}"


def capitalised(words: str) -> str:
    return words[:1].upper() + words[1:]


def days_in_words(first: date, last: date) -> str:
    """Returns a day, or a span of days such as "2 to 8 March 2026"."""
    if first == last:
        return day_in_words(first)
    start = f"{first.day} {first:%B %Y}"
    if first.year == last.year:
        start = f"{first.day}" if first.month == last.month else f"{first.day} {first:%B}"
    return f"{start} to {last.day} {last:%B %Y}"
