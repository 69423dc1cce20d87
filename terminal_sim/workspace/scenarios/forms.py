"""A form for each kind of change to what the terminal has. Those that add to it are in `additions.py`."""

from terminal_sim.domain.values import as_list
from terminal_sim.scenarios.changes import EVERY_FLIGHT
from terminal_sim.workspace.scenarios import additions
from terminal_sim.workspace.scenarios.change_form import (
    GATE_TYPED,
    GROUP_TYPED,
    ChangeForm,
    ClosingForm,
    LimitForm,
    under,
)
from terminal_sim.workspace.scenarios.fields import (
    EMPTY_LIST,
    Choice,
    Choices,
    Rows,
    Size,
    Switch,
    Typed,
)
from terminal_sim.workspace.scenarios.notations import (
    NUMBER,
    SHARE,
    SIGNED,
    WHEN,
    WHOLE,
    Notation,
    percent_between,
)
from terminal_sim.workspace.scenarios.offers import LINK_JOINER, Offers

DAILY_OR_DATED = "Write 05:00 for every day, or 2026-03-14 05:00 for one."
TIMES = (
    Typed("from", "From", WHEN, hint=DAILY_OR_DATED),
    Typed("to", "Until", WHEN, hint="Leave both empty for the whole period."),
)
FLIGHT_TIMES = (
    Typed("from", "Scheduled from", WHEN, hint=DAILY_OR_DATED),
    Typed("to", "Scheduled before", WHEN, hint="Leave both empty for flights at any time."),
)
LINK = Notation(
    lambda chosen: chosen.split(LINK_JOINER), lambda ends: LINK_JOINER.join(map(str, as_list(ends)))
)
FLIGHTS_TYPED = ("Flights by a pattern", "Such as XA 1* or Schengen arrivals. Put a ; between several.")


def _places(key: str) -> Choices:
    return Choices(key, "Where", Offers.places, is_required=True)


def _flights(key: str, default: tuple[str, ...] = ()) -> Choices:
    return Choices(key, "Flights", Offers.flights, default, FLIGHTS_TYPED, is_required=True)


def _groups(key: str, label: str, empty_list: str) -> Choices:
    return Choices(key, label, lambda offers: {EMPTY_LIST: empty_list} | offers.groups(), typed=_typed(label))


def _typed(label: str) -> tuple[str, str]:
    return f"{label}, as a combination", GROUP_TYPED


SOME_FLIGHTS = (_flights("flights", (EVERY_FLIGHT,)), *FLIGHT_TIMES)

COMMONEST: dict[str, ChangeForm] = {
    "close-some": ClosingForm(
        "Close some lanes or desks",
        "They are taken from all that the place has. The others keep their usual hours.",
        (
            Choice("limit", "Where", Offers.facilities, is_required=True),
            Size("closed", "How many close", WHOLE, is_required=True),
            *TIMES,
        ),
    ),
    "close": ChangeForm(
        "Close a facility", "All of its lanes, desks or seats are shut.", (_places("close"), *TIMES)
    ),
    "delay": ChangeForm(
        "Delay flights",
        "Departing passengers still come for the scheduled time, and no onward flight waits for an arrival.",
        (_flights("delay"), Typed("minutes", "Delay", NUMBER, "minutes", is_required=True), *FLIGHT_TIMES),
        (Typed("announced", "Announced at", WHEN, hint="By default, it is known from the start."),),
    ),
    "grow": ChangeForm(
        "More or less traffic",
        "The same flights carry more or fewer passengers. Their seats are no limit.",
        (
            Typed(
                "grow",
                "More passengers",
                percent_between(-100, 1000),
                "%",
                hint="For fewer, write a minus sign, as in -5.",
                is_required=True,
            ),
            *SOME_FLIGHTS,
        ),
    ),
}

OF_PLACES: dict[str, ChangeForm] = {
    "limit": LimitForm(
        "Limit how many are open",
        "Where fewer lanes or desks were open, they stay fewer.",
        (
            _places("limit"),
            Size("total", "Most open in all", WHOLE),
            Typed("each", "Most open at each place", WHOLE, hint="In place of a number for all together."),
            *TIMES,
        ),
        one_of=("total", "each"),
    ),
    "open": ChangeForm(
        "Open lanes or desks",
        "Exactly so many are open, whatever the usual hours and the opening plan say.",
        (
            _places("open"),
            Size("servers", "How many are open", WHOLE, hint="By default, all."),
            *TIMES,
            Switch("keep_hours", "Stay shut at times when the place is shut"),
        ),
    ),
    "resize": ChangeForm(
        "Enlarge or shrink a facility",
        "A larger one is open in full whenever the facility is open. A smaller size is a limit.",
        (_places("resize"), Size("servers", "New number of lanes or desks", WHOLE, is_required=True), *TIMES),
    ),
    "service": ChangeForm(
        "Faster or slower service",
        "At a reclaim, the service time is that from a flight's first bag to its last.",
        (
            _places("service"),
            Typed("factor", "Times as long as now", NUMBER, hint="With 1.2, it takes a fifth longer."),
            Typed("service_s", "New service time", NUMBER, "seconds", hint="In place of a multiple."),
            *TIMES,
        ),
        (
            Choices(
                "for",
                "Only for",
                Offers.groups,
                typed=_typed("Only for"),
                hint="This needs a multiple, and holds for the whole period.",
            ),
        ),
        one_of=("factor", "service_s"),
    ),
    "change_facility": ChangeForm(
        "Change who may use a facility",
        "This holds for the whole period. What you leave empty stays as it is.",
        (
            _places("change_facility"),
            _groups("only_for", "Who is let in", "Everyone"),
            _groups("priority_for", "Who goes first", "Nobody"),
            Typed("rejects", "Sent on to a booth", SHARE, "%", hint="Those whom an e-gate rejects."),
        ),
    ),
    "close_link": ChangeForm(
        "Close a link between areas",
        "A link is a corridor, a door or a stair. There must be another way.",
        (Choice("close_link", "Link", Offers.links, LINK, is_required=True), *TIMES),
    ),
}

OF_FLIGHTS: dict[str, ChangeForm] = {
    "cancel": ChangeForm(
        "Cancel flights",
        "They bring nobody, and those who would connect to them do not come.",
        (_flights("cancel"), *FLIGHT_TIMES),
    ),
    "move": ChangeForm(
        "Move flights",
        "They get other gates, another zone, or other desks, halls or belts.",
        (
            _flights("move"),
            Choices("gate", "To the gates", Offers.gates, typed=GATE_TYPED),
            Choice("zone", "To the zone", Offers.zones, without="As it is"),
            Choices("use", "To the facilities", Offers.places, hint="Such as another belt or check-in hall."),
            *FLIGHT_TIMES,
        ),
    ),
    "show_up_earlier_min": ChangeForm(
        "Passengers come earlier or later",
        "This concerns departures only.",
        (
            Typed(
                "show_up_earlier_min",
                "Earlier by",
                SIGNED,
                "minutes",
                hint="For later, write a minus sign.",
                is_required=True,
            ),
            *SOME_FLIGHTS,
        ),
    ),
    "share": ChangeForm(
        "Another mix of passengers",
        "Some passengers, such as visitors, get another share. The others keep their proportions.",
        (
            *SOME_FLIGHTS,
            Rows(
                "share",
                "New shares",
                (
                    Choice("who", "Passengers", Offers.trait_values, is_required=True),
                    Typed("share", "Share", SHARE, "%", is_required=True),
                ),
                is_mapping=True,
                is_required=True,
            ),
        ),
    ),
    "bags_later_min": ChangeForm(
        "Bags come later or earlier",
        "Both the first and the last bag of an arrival move.",
        (
            Typed(
                "bags_later_min",
                "Later by",
                SIGNED,
                "minutes",
                hint="For earlier, write a minus sign.",
                is_required=True,
            ),
            *SOME_FLIGHTS,
        ),
    ),
    "deboarding": ChangeForm(
        "Another way of getting off",
        "This concerns arrivals only. What you leave empty stays as it is.",
        (
            *SOME_FLIGHTS,
            *under(
                "deboarding",
                Choice(
                    "by", "They get off", lambda _: {"door": "On foot", "bus": "By bus"}, without="As now"
                ),
                Typed("after_min", "The first comes in after", NUMBER, "minutes"),
                Typed("doors", "Doors", WHOLE),
                Typed("per_door_min", "Passengers a minute at each door", NUMBER),
                Typed("bus_passengers", "Passengers in a bus", WHOLE),
                Typed("bus_every_min", "A bus comes every", NUMBER, "minutes"),
            ),
        ),
    ),
}

GROUPS = {
    "Lanes, desks and links": OF_PLACES,
    "Flights and passengers": OF_FLIGHTS,
    "Additions": additions.FORMS,
}
"""The forms besides the commonest, under their headings."""
FORMS = COMMONEST | OF_PLACES | OF_FLIGHTS | additions.FORMS
"""By the word with which a file's change begins, except for `close-some`, which stores a limit."""

DESCRIPTION = Typed("description", "Description", hint="Reports quote it.")
COSTS = under(
    "cost",
    Typed("capital", "Capital cost", NUMBER, hint="In any one currency, without separators."),
    Typed("life_years", "Life of the investment", NUMBER, "years", hint="By default, 15."),
    Typed(
        "running_per_year", "Running cost a year", SIGNED, hint="Without staff. A saving has a minus sign."
    ),
)
DETAILS = ChangeForm("Name, description and cost", "", (DESCRIPTION, *COSTS))


def form_of(change: object) -> ChangeForm | None:
    """Returns the form for a file's change, unless that is of no known kind."""
    words = [word for word in change if word in FORMS] if isinstance(change, dict) else []
    return FORMS[words[0]] if len(words) == 1 else None
