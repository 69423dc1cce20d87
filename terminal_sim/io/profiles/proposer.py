"""What a new file's headers and title probably mean, judged by the usual words."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from terminal_sim.io.profiles.profile import NO_COLUMN, DateOrder, Profile
from terminal_sim.io.profiles.words import Words, common_pattern, squeeze

TIME_COLUMNS = ("std", "sta", "time", "start", "end", "date")
DATE_COLUMNS = (*TIME_COLUMNS, "valid_from", "valid_to")
LONGEST_HEADER = 200
LONGEST_FORMAT = 40

_BRACKETS = re.compile(r"[(\[]([^()\[\]]*)[)\]]")


def propose_columns(header: Sequence[str], words: Words, profile: Profile) -> dict[str, str]:
    """Returns each column's header: the one that the profile names, or else the first of its usual ones."""
    own = {squeeze(cell): cell for cell in header if cell and not profile.skips(cell)}
    found = {}
    for column in words.columns:
        if stated := [own[name] for name in map(squeeze, profile.columns.get(column, ())) if name in own]:
            found[column] = stated[0]
    # Of STD (UTC) and STD (local), the local one comes last, and so is the one that is kept.
    by_name = {squeeze(without_format(cell)): cell for cell in sorted(own.values(), key=_says_no_zone)} | own
    taken = set(found.values())
    for column, usual in words.columns.items():
        if column in found or profile.columns.get(column) == (NO_COLUMN,):
            continue
        candidates = [by_name[name] for name in map(squeeze, usual) if name in by_name]
        if free := [cell for cell in candidates if cell not in taken]:
            found[column] = free[0]
            taken.add(free[0])
    return {column: found[column] for column in words.columns if column in found}


def without_format(header: str) -> str:
    """Returns a header without the brackets that give only its format, unit or time zone."""

    def unless_format(brackets: re.Match[str]) -> str:
        return "" if is_format(brackets[1]) or zones_named(brackets[0], abbreviated=True) else brackets[0]

    return _BRACKETS.sub(unless_format, header) if len(header) <= LONGEST_HEADER else header


def is_format(text: str) -> bool:
    """Returns whether a text gives only a format or a unit that changes nothing, such as hh:mm."""
    parts = re.split(r"[\s,;]+", text.strip("()[] ").removeprefix("in "))
    return len(text) <= LONGEST_FORMAT and all(common_pattern("formats").fullmatch(part) for part in parts)


def date_order_in(headers: Sequence[str]) -> DateOrder | None:
    """Returns the order of day and month that a header such as Date (MM/DD/YYYY) states."""
    text = re.sub(r"(?i)yyyy\W?mm\W?dd|hh\W?mm", "", " ".join(headers))
    orders: list[DateOrder] = ["day-first", "month-first"]
    stated = [order for order in orders if common_pattern(order).search(text)]
    return stated[0] if len(stated) == 1 else None


def zones_named(text: str, *, abbreviated: bool) -> list[str]:
    """Returns the time zones that a text names, written like UTC, UTC+1, CET or Europe/Zurich.

    Abbreviations count only if asked for, since IST and MST are airports too.
    """
    text = common_pattern("not_about_the_rows").sub("", text)
    utc, regions = common_pattern("utc").pattern, common_pattern("zone_regions").pattern
    zones = re.findall(rf"(?i)\b(?:{regions})/[\w/-]+", text)
    spaced = re.sub(r"(?i)(?<=time|date)|_", " ", _with_spaces(text))
    for shift in re.findall(rf"(?i)(?:\b(?:{utc})(?![a-z])|\(z\))( ?[-+−] ?\d\d?(?::?\d\d)?\b)?", spaced):
        is_shifted = re.search("[1-9]", shift)
        zones.append("UTC" + shift.replace(" ", "").replace("−", "-") if is_shifted else "UTC")
    if abbreviated:
        capitals = re.findall(r"\b[A-Z]{3,4}\b", spaced)
        zones += filter(common_pattern("zone_abbreviations").fullmatch, capitals)
    return zones


def says_utc(headers: Sequence[str]) -> bool:
    """Returns whether the headers of a file's times say that those are in UTC, and nothing else."""
    zones = {zone for header in headers for zone in zones_named(header, abbreviated=True)}
    return zones == {"UTC"} and "local" not in " ".join(headers).casefold()


def likeness(header: str, usual: Sequence[str]) -> float:
    """Returns how near a header comes to one of a column's usual ones, from 0 to 2."""
    own = set(words_in(header))

    def to(name: str) -> float:
        shared_words = len(own.intersection(words_in(name))) / len(words_in(name))
        return shared_words + SequenceMatcher(None, squeeze(header), squeeze(name)).ratio()

    return max((to(name) for name in usual if words_in(name)), default=0)


def _says_no_zone(header: str) -> bool:
    return not zones_named(header, abbreviated=True)


def words_in(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", _with_spaces(text).casefold())


def _with_spaces(text: str) -> str:
    """Parts the words of scheduleDate and UTCTime."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", text)
