"""The names of months and weekdays in the languages of Western and Northern Europe, from Babel."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache

from babel.dates import get_day_names, get_month_names

LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "nl", "da", "nb", "sv")
"""English comes first, and the others are loaded only if it does not do."""

_SPREADSHEETS_MONTHS = {"mrz": 3}


@cache
def month_number(word: str) -> int | None:
    """Return the month that a word in lower case names or begins to name, with January as 1."""
    if len(word) >= 3:
        for language in LANGUAGES:
            if month := _number(word, get_month_names("wide", locale=language)):
                return month
    return _SPREADSHEETS_MONTHS.get(word)


@cache
def weekday_number(word: str, language: str) -> int | None:
    """Return the weekday that a word in lower case names or begins to name, with Monday as 1."""
    names = {index + 1: name for index, name in get_day_names("wide", locale=language).items()}
    return _number(word, names) if len(word) >= 2 else None


def languages_of_weekdays(words: Iterable[str]) -> Iterator[str]:
    """Yield the languages in which all the words are weekdays."""
    listed = list(words)
    for language in LANGUAGES:
        if all(weekday_number(word, language) for word in listed):
            yield language


def _number(word: str, names: Mapping[int, str]) -> int | None:
    fitting = [number for number, name in names.items() if name.casefold().startswith(word)]
    return fitting[0] if len(fitting) == 1 else None
