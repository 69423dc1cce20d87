"""What a prediction rests on beyond its study, which is its scenarios and its passengers' preferences."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from terminal_sim.domain.clock import span_in_words
from terminal_sim.domain.counts import Counts
from terminal_sim.domain.study import Study
from terminal_sim.engine.preferences import Preferences
from terminal_sim.report.basis import (
    ASSUMED,
    BY_CHANCE,
    FIT_STATUSES,
    GIVEN,
    PREFERENCES,
    Row,
    file_name,
    with_common_rows,
)
from terminal_sim.report.summary import fingerprints_of
from terminal_sim.scenarios.scenario import Scenario
from terminal_sim.scenarios.words import changes_in_words

MOST_CHANGES = 12
NO_DOUBT = "The intervals do not allow for these being wrong."


def made_by(
    preferences: Preferences, scenarios: Iterable[Scenario] = (), observed: Sequence[Counts] = ()
) -> dict[str, Any]:
    """Return the entries of summary.json that say where the preferences and the other inputs come from."""
    files = {f"scenario {scenario.name}": scenario.sha256 for scenario in scenarios if scenario.sha256}
    return {
        "preferences": preferences.source,
        "verdict": preferences.fit.status if preferences.fit else None,
        "inputs": preferences.inputs | files | fingerprints_of(observed),
    }


def of_prediction(study: Study, preferences: Preferences, own: Iterable[Row]) -> list[Row]:
    """Return a prediction's own rows among those that every prediction has."""
    central = preferences.central
    fit_as_used = preferences.fit and replace(preferences.fit, demand_factors=(central.demand,))
    rows = [*own, _preferences(study, preferences)]
    return with_common_rows(study, rows, fit_as_used, preferences.demand, central.service_s)


def allowed_for(row: Row) -> Row:
    """Return an input's row for an answer that has drawn other values for it."""
    name, status, detail = row
    detail = detail.replace(f" {NO_DOUBT}", "").replace(f" {BY_CHANCE}", "")
    return name, status, f"{detail} The intervals allow for errors in this."


def of_scenario(scenario: Scenario, study: Study) -> Row:
    """Return the row that says what a scenario changes."""
    if not scenario.changes:
        return "Scenario", GIVEN, f"{scenario.name}: the terminal and its flights without any change."
    changes = changes_in_words(scenario, study.terminal)
    sentences = [f"{scenario.name}, which changes the inputs below.", *changes[:MOST_CHANGES]]
    if len(changes) > MOST_CHANGES:
        sentences.append(f"Its file has {len(changes) - MOST_CHANGES:,} more.")
    return "Scenario", ASSUMED, " ".join(sentences)


def _preferences(study: Study, preferences: Preferences) -> Row:
    fit = preferences.fit
    if preferences.source == "prior":
        return PREFERENCES, ASSUMED, f"The default assumptions, since no fit was given. {NO_DOUBT}"
    if preferences.source == "paper":
        return PREFERENCES, ASSUMED, f"The paper's R*. {NO_DOUBT}"
    if fit is None:
        return PREFERENCES, ASSUMED, f"From {file_name(preferences.inputs['rewards'])}. {NO_DOUBT}"
    name = f"the fit '{fit.folder.absolute().name}'" if fit.folder else "a fit"
    source = name if preferences.source == "fit" else f"the central table of {name}"
    if fit.counted_s:
        source += f", made from the counts of {span_in_words(*fit.counted_s, study.terminal.timezone)}"
    sentences = [f"From {source}.", *(fit.verdict.sentences if fit.verdict else fit.warnings)]
    if len(preferences.ensemble) == 1:
        sentences.append(f"It is a single set of preferences. {NO_DOUBT}")
    return PREFERENCES, FIT_STATUSES[fit.status], " ".join(sentences)
