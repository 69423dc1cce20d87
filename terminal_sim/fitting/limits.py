"""How large a calibration may be. Its memory and its log grow in proportion to these figures."""

from calibration.errors import InputError, Message, Setting
from terminal_sim.behaviour.rewards import actions_of
from terminal_sim.domain.study import Study

LEAST_BUDGET = 50
MOST_BUDGET = 100_000
MOST_REWARD_ROWS = 2_000_000
"""A fit with so many rows in each member's table takes 2 GB."""
MOST_SIMULATED_COUNTS = 1_000_000_000
"""Of all simulations together. Their log then takes 8 GB."""


def require_few_enough_choices(study: Study) -> None:
    """Refuses a terminal whose reward table is too large to keep for each member of a fit."""
    actions = actions_of(study.layout)
    rows = sum(len(action.states) for action in actions)
    if rows > MOST_REWARD_ROWS:
        stops = len({action.facility for action in actions if action.is_stop})
        raise InputError(
            f"The terminal's {stops:,} shops, restaurants and restrooms and its other facilities make "
            f"{rows:,} preferences to learn, and a calibration takes at most {MOST_REWARD_ROWS:,}.",
            "In the terminal file, describe neighbouring ones of the same kind as one facility.",
        )


def require_few_enough_counts(counts: int, budget: int) -> None:
    """Refuses a search whose simulations, each of so many counts, are too many to keep."""
    affordable = MOST_SIMULATED_COUNTS // counts
    if budget > affordable:
        remedy = Message("Use fewer {}, or counts of fewer areas or longer intervals.", Setting("days"))
        if affordable >= LEAST_BUDGET:
            remedy = Message("{} Or pass {}.", remedy, Setting("budget", affordable))
        raise InputError(
            f"The hours to simulate hold {counts:,} counts, so {budget:,} simulations make "
            f"{counts * budget:,}, and a calibration keeps at most {MOST_SIMULATED_COUNTS:,}.",
            remedy,
        )
