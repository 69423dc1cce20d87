"""What would change a recommendation, and what to measure to find out."""

import numpy as np
import pandas as pd

from terminal_sim.planning.options.assumptions import COST_RANGE, RANGE
from terminal_sim.planning.options.flips import Flips
from terminal_sim.planning.options.ranking import Ranking
from terminal_sim.report.document import Section
from terminal_sim.report.words import ReportTable, capitalised

MOST_SENTENCES = 4
RANGES = (
    f"Traffic, service times and the time that passengers allow were each tried from {1 - RANGE[0]:.0%} less "
    f"to {RANGE[1] - 1:.0%} more, and stated costs from {COST_RANGE[0]:g} to {COST_RANGE[1]:g} times as much."
)


def called(option: str) -> str:
    return "doing nothing" if option == "baseline" else f"'{option}'"


def finding(ranking: Ranking, flips: Flips) -> str:
    """Says which changes would flip the choice, the smallest first, and what to measure for each."""
    found = flips.table.dropna(subset="flips_at")
    nearest = found.iloc[np.argsort(np.abs(np.log(found["flips_at"].to_numpy(float))), kind="stable")]
    rows = [row for _, row in nearest.iterrows()]
    sentences = []
    if flips.choice != ranking.recommended:
        sentences.append(
            f"The choice is a close one: {flips.days} simulations of the hardest day alone favour "
            f"{called(flips.choice)}."
        )
    if not rows:
        return " ".join([*sentences, "No single assumption changes the choice.", RANGES])
    first, *others = rows[:MOST_SENTENCES]
    sentences.append(
        f"{capitalised(called(first.choice))} is the choice unless {_condition(first)}: then "
        f"{called(first.then)} wins."
    )
    sentences.append(_advice(first))
    for row in others:
        instead = f", in place of {called(row.choice)}," if row.choice != first.choice else ""
        sentences.append(f"{capitalised(called(row.then))}{instead} wins if {_condition(row)}.")
        sentences.append(_advice(row))
    if len(rows) > MOST_SENTENCES:
        sentences.append(f"Of the larger changes, the report's table has {len(rows) - MOST_SENTENCES} more.")
    return " ".join(filter(None, dict.fromkeys(sentences)))


def what_would_change(flips: Flips) -> Section:
    method = (
        f"Each assumption was changed alone. {RANGES} For each value, every option was simulated "
        f"{flips.days} times on the hardest day, {flips.day:%A} {flips.day.day} {flips.day:%B %Y}, and the "
        "same rule chose among them. With so few days a flip point is good to a few percent. Costs are "
        "judged on the whole period."
    )
    rows = []
    for _, pair in flips.table.groupby(["assumption", "subject"], sort=False):
        lower, higher = (row for _, row in pair.iterrows())
        flipping = [row for row in (higher, lower) if pd.notna(row.flips_at)]
        rows.append([_name(lower), _cell(lower), _cell(higher), _advice(flipping[0]) if flipping else ""])
    headers = ["Assumption", "If it is lower", "If it is higher", "What to measure"]
    return Section("What would change the choice", [method], tables=[ReportTable(headers, rows, 4)])


def _name(row: pd.Series) -> str:
    match row.assumption:
        case "traffic":
            return "Traffic"
        case "show-up":
            return "The time that passengers allow before departure"
        case "service time":
            return f"Service time at {row.subject}"
        case "promised time":
            return f"The service time that '{row.subject}' counts on"
        case "other service times":
            return "All other service times together"
        case _:
            return f"Cost of '{row.subject}'"


def _cell(row: pd.Series) -> str:
    if pd.isna(row.flips_at):
        return f"No change up to {abs(row.tried_to - 1):.0%} {row.direction}"
    seconds = f" ({row.flips_at_s:.1f} s at {row.facility})" if pd.notna(row.flips_at_s) else ""
    return f"{capitalised(called(row.then))} from {_share(row)} {row.direction}{seconds}"


def _share(row: pd.Series) -> str:
    return f"{max(0.01, abs(row.flips_at - 1)):.0%}"


def _condition(row: pd.Series) -> str:
    is_higher = row.direction == "higher"
    change = f"over {_share(row)}"
    longer = f"{change} {'longer' if is_higher else 'shorter'}"
    seconds = ""
    if pd.notna(row.flips_at_s):
        seconds = f" ({row.flips_at_s:.1f} s at {row.facility}, where {row.assumed_s:.1f} s is assumed)"
    match row.assumption:
        case "traffic":
            return f"traffic is {change} {row.direction}"
        case "show-up":
            return f"passengers allow {change} {'more' if is_higher else 'less'} time before departure"
        case "service time":
            return f"every service time at {row.subject} is {longer}{seconds}"
        case "promised time":
            return f"the service time that '{row.subject}' counts on is {longer}{seconds}"
        case "other service times":
            return f"the service times that no option changes are {longer}"
        case _:
            return f"the stated costs of '{row.subject}' are {change} {row.direction}"


def _advice(row: pd.Series) -> str:
    if row.assumption == "cost":
        return f"Get a firm price for '{row.subject}'."
    if pd.isna(row.facility):
        return ""
    when = f"on a {row.measure_at:%A} from {row.measure_at:%H:%M}"
    match row.assumption:
        case "traffic":
            return f"Count the passengers at {row.facility} {when}, and check the forecast of traffic."
        case "show-up":
            return f"Compare the times of boarding-pass scans with those of the flights, {when}."
        case "promised time":
            return f"Time a trial of the new {row.facility} under a load like that {when}."
        case _:
            return f"Time the service at {row.facility} {when}."
