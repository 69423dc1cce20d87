"""Options side by side: the recommendation with its reasons, and the tables behind it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from terminal_sim.planning.capacity.growth import LEAST_GROWTH, MOST_GROWTH
from terminal_sim.planning.options.costs import days_in
from terminal_sim.planning.options.ranking import Ranking, shortfalls_of
from terminal_sim.planning.options.rule import NEGLIGIBLE_SHARE
from terminal_sim.planning.whatif import WhatIf
from terminal_sim.report import whatif_flips
from terminal_sim.report.document import Picture, Section
from terminal_sim.report.effects.effect import Effect
from terminal_sim.report.effects.ordering import main_effects
from terminal_sim.report.executive_summary import ExecutiveSummary, KeyFigure, first_few
from terminal_sim.report.key_figures import people_figure, usual_figures
from terminal_sim.report.places import facility_name
from terminal_sim.report.whatif_flips import called
from terminal_sim.report.words import ReportTable, about, capitalised, listed, shown, signed

SHORTFALL = (
    "An option's shortfall is the number of passengers a day who wait too long at a desk, lane or belt, "
    "beyond the share that each hour's target allows, or who miss their flight."
)


def recommending(
    summary: ExecutiveSummary, whatif: WhatIf, ranking: Ranking, effects: Mapping[str, list[Effect]]
) -> ExecutiveSummary:
    """Return a what-if's executive summary with the recommended option as its answer."""
    own_effects = main_effects(effects.get(ranking.recommended, []))
    base = ranking.base
    names = [f"'{name}'" for name in whatif.scenarios if name != "baseline"]
    under = f", given '{base.name}'" if base.changes else ""
    gain = f", and with it {own_effects[0].in_full}" if own_effects else ""
    flips = [whatif_flips.finding(ranking, ranking.flips)] if ranking.flips else []
    findings = [_of_rule(ranking), _of_years(ranking), *summary.findings]
    return summary.model_copy(
        update={
            "question": f"Which is best{under}: {listed([*names, 'doing nothing'], 'or')}?",
            "answer": f"{_recommendation(ranking)}{gain}.",
            "key_figures": first_few(_key_figures(whatif, ranking, own_effects)),
            "actions": tuple(_actions(whatif, ranking)),
            "costs": (_against_the_others(ranking),),
            "would_change": tuple(flips),
            "findings": tuple(filter(None, findings)),
        }
    )


def tables(ranking: Ranking) -> dict[str, pd.DataFrame]:
    flips = {"flip_points": ranking.flips.table} if ranking.flips else {}
    return {"options": ranking.options, "option_pairs": ranking.pairs, **flips}


def figures(ranking: Ranking) -> dict[str, Any]:
    """Returns the headline figures, for summary.json."""
    return {
        "base": ranking.base.name,
        **vars(ranking.terms),
        "recommended": ranking.recommended,
        "options": ranking.options.to_dict("records"),
    }


def side_by_side(ranking: Ranking, pictures: Sequence[Picture]) -> Section:
    """Return the section that sets the options beside each other, with the plots of service and cost."""
    terms = ranking.terms
    staff = (
        f"A staff hour costs {terms.staff_cost:,g}." if terms.staff_cost else "Staff hours are not priced."
    )
    return Section(
        "The options side by side",
        [
            "Each option in this order is the choice if those before it are ruled out. The yearly cost "
            f"repays the capital over its life at {100 * terms.discount:g}% interest, and adds the running "
            f"cost. {staff} They are the hours for which desks and lanes are open, times the staff at each."
        ],
        pictures,
        [_options_table(ranking)],
    )


def told_apart(ranking: Ranking) -> Section:
    """Return the section on which differences between the options are more than chance."""
    return Section(
        "Which options can be told apart",
        [
            "All options were simulated on the same days, with the same passengers. Two can be told apart "
            "if the 90% interval of the mean difference in their shortfalls excludes zero, and that "
            f"difference is over {NEGLIGIBLE_SHARE:.1%} of the passengers, which is "
            f"{ranking.negligible:,.1f} a day."
        ],
        tables=[_pairs_table(ranking)],
    )


def _recommendation(ranking: Ranking) -> str:
    options = ranking.options
    chosen = options.iloc[0]
    level = options[options["serves_as_well_as_best"]]
    if len(level) == 1:
        reason = "it serves passengers clearly better than any other option"
    elif level["cost_per_year"].iloc[0] < level["cost_per_year"].iloc[1:].min():
        reason = "it is the cheapest of the options that serve passengers as well as the best"
    elif level["staff_hours_per_day"].nunique() > 1:
        reason = (
            "no option serves passengers clearly better, and of equal costs the fewest staff hours decide"
        )
    else:
        reason = "no option serves passengers clearly better, or as well for less"
    action = "Do nothing" if chosen.option == "baseline" else f"Choose '{chosen.option}'"
    return f"{action}: {reason}"


def _key_figures(whatif: WhatIf, ranking: Ranking, effects: Sequence[Effect]) -> Iterator[KeyFigure]:
    rows = ranking.options.set_index("option")
    chosen = rows.loc[ranking.recommended]
    run = whatif.runs[ranking.recommended]
    does_nothing = ranking.recommended == "baseline"
    other = rows.index[1] if does_nothing else "baseline"
    beside = f"with '{other}'" if does_nothing else "if nothing is done"
    yield people_figure(
        "Passengers a day who wait beyond the targets or miss their flight",
        shortfalls_of(run) / days_in(whatif.baseline),
        f"against {about(rows['shortfall'][other])} {beside}",
    )
    capital = f"with a capital of {about(chosen.capital)}" if chosen.capital else ""
    label = "Yearly cost" if chosen.cost_per_year >= 0 else "Yearly saving"
    yield KeyFigure(label=label, value=about(abs(chosen.cost_per_year)), comparison=capital)
    yield from (effect.figure for effect in effects[:1])
    if "full_at" in rows:
        otherwise = "" if does_nothing else f"otherwise {_years_left(rows.loc['baseline']).lower()}"
        label = f"Years until {listed(ranking.kinds, 'or')} is full"
        yield KeyFigure(label=label, value=capitalised(_years_left(chosen)), comparison=otherwise)
    yield from usual_figures(run, None if does_nothing else whatif.baseline)


def _actions(whatif: WhatIf, ranking: Ranking) -> Iterator[str]:
    chosen, second = (row for _, row in ranking.options.head(2).iterrows())
    run = whatif.runs[chosen.option]
    if chosen.option == "baseline":
        yield "Leave the terminal as it is."
    else:
        description = run.scenario.description.rstrip(".")
        yield f"Go ahead with '{chosen.option}'{f' ({description})' if description else ''}."
    yield f"If that is ruled out, the next choice is {called(second.option)}."
    if chosen.beyond_allowance > ranking.negligible:
        place = facility_name(run.study.terminal, chosen.worst_facility)
        yield f"Even so the targets are not all met, least of all at {place}. Look for a remedy there."


def _of_rule(ranking: Ranking) -> str:
    base = ranking.base
    sentences = [
        "The rule is to take the cheapest option whose shortfall cannot be told apart from the least."
    ]
    if base.changes:
        description = f" ({base.description.rstrip('.')})" if base.description else ""
        sentences.append(f"Every option, and the baseline, includes '{base.name}'{description}.")
    return " ".join(sentences)


def _against_the_others(ranking: Ranking) -> str:
    chosen, *others = (row for _, row in ranking.options.iterrows())
    is_clear = ranking.pairs[ranking.pairs["option"] == chosen.option].set_index("other")["is_clear"]
    sentences = [f"{capitalised(called(chosen.option))} {_service_and_cost(chosen)}."]
    for other in others:
        sentence = f"{capitalised(called(other.option))} {_service_and_cost(other)}"
        if not is_clear[other.option]:
            sentence += f", and its service cannot be told apart from that of {called(chosen.option)}"
        sentences.append(f"{sentence}.")
    return " ".join([*sentences, SHORTFALL])


def _service_and_cost(row: pd.Series) -> str:
    words = f"leaves a shortfall of {about(row.shortfall)}"
    if not round(row.cost_per_year):
        return words
    return (
        f"{words} and {'costs' if row.cost_per_year > 0 else 'saves'} {about(abs(row.cost_per_year))} a year"
    )


def _of_years(ranking: Ranking) -> str:
    """Says how long the facilities at stake last, with the recommended option and without any."""
    growth = ranking.terms.growth
    if not growth or "full_at" not in ranking.options:
        return ""
    rows = ranking.options.set_index("option")
    start = f"the traffic of '{ranking.base.name}'" if ranking.base.changes else "this schedule"
    sentences = [
        f"Traffic is taken to grow by {100 * growth:g}% a year from {start}.",
        "Capacity is judged on the design day as it is expected, with everything open.",
        f"If nothing is done, {_when_full(ranking, rows.loc['baseline'])}.",
    ]
    chosen = rows.loc[ranking.recommended]
    if ranking.recommended != "baseline":
        sentence = f"With '{ranking.recommended}', {_when_full(ranking, chosen)}"
        if chosen.years_bought >= 0.05:
            sentence += f". It buys {_bought(ranking, chosen)} years of growth"
            if rows["years_until_full"]["baseline"] <= -0.05:
                sentence += ", with those that make up for what is lacking already"
        sentences.append(f"{sentence}.")
    if pd.notna(chosen.full_sooner):
        sentences.append(
            f"{chosen.full_sooner}, which no option enlarges, is full "
            f"{'sooner, ' if chosen.full_sooner_years > 0 else ''}{_after(chosen.full_sooner_years)}."
        )
    return " ".join(sentences)


def _when_full(ranking: Ranking, row: pd.Series) -> str:
    if pd.isna(row.full_facility):
        return f"there is still room at {listed(ranking.kinds)} after {row.years_until_full:.1f} years"
    return f"{row.full_facility} is full {_after(row.years_until_full)}"


def _after(years: float) -> str:
    return f"after {years:.1f} years" if years > 0 else "already"


def _bought(ranking: Ranking, row: pd.Series) -> str:
    """Returns the years bought, which are only a bound if either side lies outside the range searched."""
    base_full_at = ranking.options.set_index("option")["full_at"]["baseline"]
    is_more = row.full_at >= MOST_GROWTH or base_full_at <= LEAST_GROWTH
    is_less = row.full_at <= LEAST_GROWTH or base_full_at >= MOST_GROWTH
    if is_more and is_less:
        return "–"
    bound = "over " if is_more else "under " if is_less else ""
    return bound + shown(row.years_bought, "z.1f")


def _options_table(ranking: Ranking) -> ReportTable:
    options = ranking.options
    numbers = {
        "shortfall": ("Shortfall, passengers a day", ",.0f"),
        "beyond_allowance": ("Of these, waiting too long", ",.0f"),
        "missed": ("Of these, missing their flight", ",.0f"),
        "mean_wait_min": ("Minutes of waiting a passenger", ".1f"),
        "capital": ("Capital", ",.0f"),
        "running_per_year": ("Running cost a year", ",.0f"),
        "staff_hours_per_day": ("Staff hours a day", ",.0f"),
        "staff_per_year": ("Cost of added staff a year", "z,.0f"),
        "cost_per_year": ("Yearly cost in all", "z,.0f"),
    }
    if not ranking.terms.staff_cost:
        del numbers["staff_per_year"]
    rows = [
        ["Serves as well as the best", *("Yes" if own else "No" for own in options["serves_as_well_as_best"])]
    ]
    for column, (heading, pattern) in numbers.items():
        rows.append([heading, *(shown(value, pattern) for value in options[column])])
    if "full_at" in options:
        each = [row for _, row in options.iterrows()]
        rows.append([f"Years until full at {listed(ranking.kinds, 'or')}", *map(_years_left, each)])
        bought = ("–" if row.option == "baseline" else _bought(ranking, row) for row in each)
        rows.append(["Years of growth bought", *bought])
    headers = [f"{row.rank}. {label_of(str(row.option))}" for row in options.itertuples()]
    return ReportTable(["", *headers], rows)


def _years_left(row: pd.Series) -> str:
    if row.years_until_full <= 0:
        return "Full already"
    return f"{'over ' if pd.isna(row.full_facility) else ''}{row.years_until_full:.1f}"


def label_of(option: str) -> str:
    return "Do nothing" if option == "baseline" else option


def _pairs_table(ranking: Ranking) -> ReportTable:
    rows = [
        [
            label_of(row.option),
            label_of(row.other),
            signed(row.difference, 1),
            f"{signed(row.low, 1)} to {signed(row.high, 1)}",
            "Yes" if row.is_clear else "No",
        ]
        for _, row in ranking.pairs.iterrows()
    ]
    return ReportTable(
        ["Option", "Against", "Difference in shortfall", "90% interval", "Told apart"], rows, 2
    )
