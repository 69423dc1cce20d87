"""Groups of passengers, as users name them: `business`, `not EU`, `from Schengen and to non-Schengen`."""

from collections.abc import Collection, Iterable


def terms_of(group: str, known: Collection[str]) -> list[tuple[str, bool]]:
    """Returns the names in a group's words, each with whether a member must have it or must lack it."""
    if group in known:  # a passenger type may itself be called "bag and desk"
        return [(group, True)]
    terms = [term.strip() for term in group.split(" and ")]
    return [
        (term.removeprefix("not ").strip(), False)
        if term.startswith("not ") and term not in known
        else (term, True)
        for term in terms
    ]


def is_in_any(labels: Collection[str], groups: Iterable[str], known: Collection[str]) -> bool:
    """Returns whether a passenger with these labels belongs to one of the groups."""
    return any(
        all((name in labels) == is_wanted for name, is_wanted in terms_of(group, known)) for group in groups
    )
