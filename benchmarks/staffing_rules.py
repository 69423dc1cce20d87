"""The plan's own rule beside the two usual ones, each put through the same trial and confirmation.

uv run python benchmarks/staffing_rules.py STUDY... [--flights FILE] [--fit DIR] [--day DATE] [--kind NAME]

backlog     the product's: over any stretch of time, enough servers for a busy day's work in it
Erlang C    each hour, enough for a steady queue at the rate that a busy day has in that hour
constant    one number of servers all day
"""

import argparse
from collections.abc import Iterator
from contextlib import nullcontext
from unittest.mock import patch

import numpy as np
import scipy

import terminal_sim as ts
from terminal_sim.domain.standards import Standard
from terminal_sim.planning.lanes import draft
from terminal_sim.planning.lanes.pools import Group, Pool
from terminal_sim.planning.lanes.rules import Need, at_least
from terminal_sim.planning.lanes.supply import SLOTS_AN_HOUR, Supply


def erlang_c(pool: Pool, group: Group, supply: Supply, standard: Standard, caution: float) -> Iterator[Need]:
    loads, services_s = hourly_loads(pool, group, supply, deviations=2 * caution)
    by_hour = [erlang_servers(*own, standard) for own in zip(loads, services_s, strict=True)]
    return capacity_of(pool, group, np.repeat(by_hour, SLOTS_AN_HOUR))


def constant(pool: Pool, group: Group, supply: Supply, _: Standard, caution: float) -> Iterator[Need]:
    loads, _services_s = hourly_loads(pool, group, supply, deviations=0)
    return capacity_of(pool, group, np.ceil(loads.max() * (0.7 + 0.4 * caution)))


def erlang_servers(load: float, service_s: float, standard: Standard) -> int:
    """Returns the fewest servers with which an M/M/c queue meets the target."""
    if load < 1e-3:
        return 0
    servers = np.arange(int(load) + 1, int(load + 10 * load**0.5) + 20)
    blocked = scipy.stats.poisson.pmf(servers, load) / scipy.stats.poisson.cdf(servers, load)
    delayed = blocked / (1 - load / servers * (1 - blocked))
    too_long = delayed * np.exp(-(servers - load) * 60 * standard.target_min / service_s)
    return int(servers[np.argmax(too_long <= max(1e-6, 1 - standard.target_share))])


def hourly_loads(
    pool: Pool, group: Group, supply: Supply, deviations: float
) -> tuple[np.ndarray, np.ndarray]:
    """Returns by hour how many servers a busy day's work keeps busy, and their service time."""
    weights = pool.users[pool.mask(group)] + 1e-9
    by_slot_s = np.average(supply.service_s[list(group)], axis=0, weights=weights)
    service_s = by_slot_s.reshape(-1, SLOTS_AN_HOUR).mean(axis=1)
    roots = np.sqrt(pool.work[group].reshape(len(pool.work[group]), -1, SLOTS_AN_HOUR).sum(axis=2))
    return (roots.mean(axis=0) + deviations * roots.std(axis=0)) ** 2 * service_s / 3600, service_s


def capacity_of(pool: Pool, group: Group, servers: np.ndarray) -> Iterator[Need]:
    for need in at_least(pool, group, np.where(pool.is_in_use(group), servers, 0)):
        yield need._replace(is_of_capacity=True)


RULES = {"backlog": None, "Erlang C": erlang_c, "constant": constant}

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("studies", nargs="+")
parser.add_argument("--flights")
parser.add_argument("--fit")
parser.add_argument("--day")
parser.add_argument("--kind", default=())
parser.add_argument("--rules", nargs="+", choices=RULES, default=list(RULES))
parser.add_argument("--replications", type=int, default=100)
options = parser.parse_args()

for name in options.studies:
    study = ts.load_study(name, flights=options.flights, first_day=options.day, last_day=options.day)
    for label in options.rules:
        rule = RULES[label]
        with patch.multiple(draft, backlog=rule, first_caution=lambda *_: 0) if rule else nullcontext():
            plan = ts.plan(study, fit=options.fit, kinds=options.kind, replications=options.replications)
        last = plan.rules[plan.rules["rule"] != "everything open"].iloc[-1]
        print(
            f"{name}, {label}: {last['server_hours']:g} h, {last['runs_on_target']:.0%} of days", flush=True
        )
