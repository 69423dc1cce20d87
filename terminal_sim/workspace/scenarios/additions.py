"""The forms that add a flight, an area, a link or a facility."""

from terminal_sim.workspace.scenarios.change_form import (
    GATE_TYPED,
    GROUP_TYPED,
    ChangeForm,
    FacilityForm,
    under,
)
from terminal_sim.workspace.scenarios.fields import Choice, Choices, Rows, Switch, Typed, is_true
from terminal_sim.workspace.scenarios.notations import (
    CORNERS,
    NAMES,
    NUMBER,
    SHARE,
    SIGNED,
    WHEN,
    WHOLE,
    Notation,
    list_of,
)
from terminal_sim.workspace.scenarios.offers import Offers

AS_AROUND = "As in the area around it"
BY_OUTLINE = "With an outline, this may stay empty."
YES_OR_NO = Notation(shown=lambda value: "true" if is_true(value) else "false")
WAIT_FILINGS = {"joining": "Joining the queue", "leaving": "Leaving the queue", "flight": "The flight"}
DISTRIBUTIONS = {"lognormal": "Log-normal", "exponential": "Exponential", "fixed": "Always the same"}

FLIGHT = ChangeForm(
    "Add a flight",
    "Without a date, it flies on each day of the schedule. None of its passengers connects.",
    under(
        "add_flight",
        Typed("flight", "Flight number", is_required=True),
        Typed("std", "Departs at", WHEN, hint="Write 07:10 for every day, or 2026-03-14 07:10 for one."),
        Typed("sta", "Arrives at", WHEN, hint="For an arrival, in place of a departure."),
        Typed("seats", "Seats", WHOLE, is_required=True),
        Choice("sector", "Sector", Offers.sectors, without="The usual one"),
        Choice("zone", "Zone", Offers.zones),
        Choices("gate", "Gates", Offers.gates, typed=GATE_TYPED),
    ),
    under(
        "add_flight",
        Typed("load_factor", "Seats filled", SHARE, "%", hint="By default, as on other flights."),
        Choices("use", "Facilities that it uses", Offers.places, hint="Such as a belt or a check-in hall."),
        Switch("international", "International, if no sector is chosen"),
    ),
    one_of=("add_flight/std", "add_flight/sta"),
)

AREA = ChangeForm(
    "Add an area",
    "Add the area first, then the links that lead to it and from it, and then its facility.",
    under(
        "add_area",
        Typed("id", "Name", is_required=True),
        Choice("inside", "Lies inside", Offers.areas, without="No other area"),
        Typed("floor_m2", "Floor space", NUMBER, "m²", hint=BY_OUTLINE),
        Typed("x_m", "Centre on the plan, x", SIGNED, "m", hint="These two place it on the drawing."),
        Typed("y_m", "Centre on the plan, y", SIGNED, "m"),
    ),
    under(
        "add_area",
        Typed("name", "Longer name for reports"),
        Typed("outline", "Outline", CORNERS, hint="Its corners' x and y in metres, as in 0 0; 8 0; 8 10."),
        Typed("background", "Staff and greeters present", NUMBER),
        Typed("region", "Region", hint="Such as landside. By default, that of the area around it."),
        Typed("sensors", "Names in counts files", NAMES, hint="Put a ; between several."),
        Choice(
            "waits_filed_under", "A wait counts at the time of", lambda _: WAIT_FILINGS, without=AS_AROUND
        ),
        Choice(
            "waits_include_deboarding",
            "Waits include getting off",
            lambda _: {"true": "Yes", "false": "No"},
            YES_OR_NO,
            AS_AROUND,
        ),
    ),
)

LINK = ChangeForm(
    "Add a link between areas",
    "A link is a corridor, a door or a stair. Make the way out of a checkpoint one-way.",
    under(
        "add_link",
        Choice("from", "From the area", Offers.areas, is_required=True),
        Choice("to", "To the area", Offers.areas, is_required=True),
        Typed("length_m", "Length", NUMBER, "m", hint="If both areas have outlines, this may stay empty."),
        Switch("one_way", "One-way"),
    ),
)

PACE = under(
    "pace",
    Typed(
        "by_hour", "Times as long in each hour", list_of(NUMBER, 24), hint="24 numbers from midnight, with ;"
    ),
    Typed(
        "by_weekday",
        "Times as long on each weekday",
        list_of(NUMBER, 7),
        hint="7 numbers from Monday, with ;",
    ),
    Typed("speed_up", "Faster for each ten minutes of queue", SHARE, "%"),
    Typed("elasticity", "Gain from more lanes", NUMBER, hint="With 0.5, four serve twice as many as one."),
    Typed("elasticity_sd", "Doubt about that gain", NUMBER, hint="As a standard deviation."),
    Typed("at_servers", "Lanes open at the usual pace", NUMBER, hint="By default, all."),
    *under(
        "variation",
        Typed("day_sd", "Variation between days", NUMBER, hint="0.1 is about a tenth either way."),
        Typed("hour_sd", "Variation between hours", NUMBER),
        Typed(
            "hourly_sd",
            "Variation in each hour",
            list_of(NUMBER, 24),
            hint="24 numbers from midnight, with ;",
        ),
    ),
)

FACILITY = FacilityForm(
    "Add a facility",
    "Passengers must be able to reach its area, so add any links first.",
    under(
        "add_facility",
        Choice("area", "Area", Offers.areas, is_required=True),
        Choice("kind", "Kind", Offers.kinds, is_required=True),
        Typed("servers", "Lanes, desks or seats", WHOLE),
        Typed("id", "Name", hint="By default, that of its area."),
        Typed("service_s", "Service time", NUMBER, "seconds", hint="By default, the usual one for its kind."),
        Rows(
            "open",
            "Opening hours",
            (Typed("from", "Opens", WHEN), Typed("to", "Closes", WHEN), Typed("servers", "How many", WHOLE)),
            hint="Without any, it never closes.",
        ),
    ),
    under(
        "add_facility",
        Typed("service_international_s", "Service time, international flights", NUMBER, "seconds"),
        Typed("passage_s", "Further stay after the service", NUMBER, "seconds"),
        Choice("distribution", "Service times are", lambda _: DISTRIBUTIONS, without="As usual"),
        Typed(
            "service_cv", "Spread of service times", NUMBER, hint="Relative to their mean. By default, 0.5."
        ),
        Typed("queue_places", "Places in its queue", WHOLE, hint="By default, as many as its floor holds."),
        Typed("staff", "Staff for each lane or desk", NUMBER),
        Choices(
            "only_for", "Who is let in", Offers.groups, typed=("Who is let in, as a combination", GROUP_TYPED)
        ),
        Choices(
            "priority_for",
            "Who goes first",
            Offers.groups,
            typed=("Who goes first, as a combination", GROUP_TYPED),
        ),
        Typed("party_factor", "Time for each further member of a party", SHARE, "%"),
        Typed("rejects", "Sent on to a booth", SHARE, "%", hint="Those whom an e-gate rejects."),
        Typed("first_bag_min", "First bag after", NUMBER, "minutes", hint="For a reclaim."),
        Typed("last_bag_min", "Last bag after", NUMBER, "minutes", hint="For a reclaim."),
        *PACE,
        Switch("fit_service", "Its service time is a first guess"),
        Switch("fit_pace", "Its pace is a first guess"),
        Rows(
            "service_factor",
            "Passengers who take longer",
            (
                Typed("who", "Passengers", hint="Such as “visitor and not connecting”.", is_required=True),
                Typed("factor", "Times as long", NUMBER, is_required=True),
            ),
            is_mapping=True,
        ),
    ),
)

FORMS = {"add_flight": FLIGHT, "add_area": AREA, "add_link": LINK, "add_facility": FACILITY}
