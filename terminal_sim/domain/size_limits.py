"""Limits on the tables that grow with several of a terminal's sizes at once.

Each size has a limit of its own, but their products could still exhaust a computer's memory.
"""

from calibration.errors import InputError

MAX_WALKS = 100_000_000
"""Between any two places, for each set of regions and of closed links. So many take 2.4 GB."""
MAX_ROUTE_CELLS = 200_000_000
"""Routes times facilities, for each set of closed links. So many take 3.2 GB."""
MAX_STOP_CHOICES = 6_000
"""Stops, each counted in every stage that offers it. So many make a rewards.csv that can just be read."""

_FEWER_CLOSURES = "Let the links close and open at the same times, or study the closures one by one."


def require_few_enough_walks(places: int, region_sets: int, link_sets: int = 1) -> None:
    """Refuses a terminal, or a scenario's closed links, with more shortest walks than can be kept."""
    walks = places**2 * region_sets * link_sets
    if walks <= MAX_WALKS:
        return
    excess = f"make {walks:,} walks, and the limit is {MAX_WALKS:,}."
    if link_sets > 1:
        raise InputError(f"the areas and {link_sets} combinations of closed links {excess}", _FEWER_CLOSURES)
    raise InputError(
        f"the areas and the stages' {region_sets - 1} different lists of 'regions' {excess}",
        "Join some areas, or give more stages the same regions.",
    )


def require_few_enough_routes(routes: int, facilities: int, link_sets: int = 1) -> None:
    """Refuses flights, or a scenario's closed links, with more different routes than can be kept."""
    most = MAX_ROUTE_CELLS // facilities
    if routes * link_sets <= most:
        return
    excess = f"make over {most:,} different routes, which is the limit for {facilities:,} facilities."
    if link_sets > 1:
        raise InputError(
            f"the flights and {link_sets} combinations of closed links {excess}", _FEWER_CLOSURES
        )
    raise InputError(
        f"the flights and the kinds of passenger {excess}",
        "Give the flights zones in place of single gates and desks, or use 'only_for' on fewer facilities.",
    )


def require_few_enough_stops(choices: int) -> None:
    """Refuses a terminal whose passengers' preferences would be too many to keep."""
    if choices > MAX_STOP_CHOICES:
        raise InputError(
            f"counted once for each stage in which they can be visited, there are {choices:,} shops, "
            f"restaurants and restrooms, and the limit is {MAX_STOP_CHOICES:,}.",
            "Describe neighbouring ones of the same kind as one facility.",
        )
