"""Words that several screens share."""

from datetime import datetime

from terminal_sim.domain.clock import span_in_words
from terminal_sim.io.loaded_study import LoadedStudy
from terminal_sim.report.words import counted
from terminal_sim.workspace.results import StoredResult, results_of
from terminal_sim.workspace.workspace import Workspace


def moment_in_words(moment: datetime) -> str:
    return f"{moment.day} {moment:%B %Y} at {moment:%H:%M}"


def schedule_in_words(study: LoadedStudy) -> str:
    """Returns how many flights a study has, and when."""
    flights = [flight for flight in study.flights if study.is_in_period(flight)]
    span = span_in_words(flights[0].scheduled_s, flights[-1].scheduled_s, study.terminal.timezone)
    return f"{counted(len(flights), 'flight')}, {span}"


def result_in_words(result: StoredResult) -> str:
    return f"“{result.title}” of {moment_in_words(result.made)}"


def fit_in_words(workspace: Workspace) -> str:
    """Returns a sentence that says which fit is in use."""
    chosen = workspace.choices.fit
    fits = [result for result in results_of(workspace) if result.has_fit]
    if chosen:
        name = next((result_in_words(fit) for fit in fits if fit.name == chosen), chosen)
        return f"The fit in use is {name}."
    if fits:
        return f"No fit is in use, although {result_in_words(fits[0])} has one. Choose it under Results."
    return "No fit is in use, so the answers rest on default assumptions and not on your counts."
