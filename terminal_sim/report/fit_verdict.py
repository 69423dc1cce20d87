"""Whether a calibration can be relied on, what to do about it, and how that was tested."""

from collections.abc import Iterable, Iterator

from calibration.errors import some
from terminal_sim.behaviour.verdict import VERY_UNLIKELY
from terminal_sim.domain.clock import local_time
from terminal_sim.fitting.demand.outcome import DemandFit
from terminal_sim.fitting.outcome import Calibration
from terminal_sim.report import accuracy_findings, accuracy_summary, pace_findings
from terminal_sim.report.executive_summary import KeyFigure
from terminal_sim.report.fit_errors import largest_miss, miss_in_words
from terminal_sim.report.places import area_name
from terminal_sim.report.words import amount, listed

MOST_NAMED = 4
ENOUGH_SIMULATIONS = 250
LEAST_COVERAGE = 0.85


def warnings(calibration: Calibration) -> Iterator[str]:
    """Yield what is wrong with the fit, with the gravest first."""
    verdict = calibration.verdict
    if verdict.was_stopped:
        yield (
            f"The search was stopped after {verdict.simulations:,} of {verdict.budget:,} simulations. "
            "This is the best fit so far."
        )
    yield from (_unexplained(calibration, fit) for fit in calibration.demand_fits if fit.is_doubtful)
    yield from pace_findings.unexplained(calibration.pace_fit)
    if not verdict.reproduces_counts:
        yield "The fit does not reproduce the counts, so do not rely on any prediction that is made with it."
        return
    if verdict.unmatched:
        measures = listed(verdict.unmatched)
        yield f"The fit does not reproduce the counts of {measures} on their own, so do not rely on those."
    if verdict.out_of_reach:
        yield (
            f"The fit comes nowhere near some of the counts at {_places(calibration, verdict.out_of_reach)}, "
            "so its figures for those places may be wrong."
        )
    if verdict.beats_defaults is False and not verdict.is_close:
        yield "The search did no better than the default assumptions, which are in effect still used."


def answer(calibration: Calibration) -> str:
    """Return a sentence on how near the fit is to the counts, and on its test or else its worst place."""
    verdict = calibration.verdict
    miss = largest_miss(calibration)
    furthest = miss_in_words(calibration, miss) if miss else ""
    if verdict.has_failed:
        return f"The calibration failed{f', and the model is {furthest}' if miss else ''}."
    if not calibration.delta_q and not calibration.noise_floor:
        return "These counts come out the same in every simulation, so they taught nothing."
    how = "only roughly"
    if verdict.is_close:
        how = "as closely as can be expected"
        if calibration.demand_fits or calibration.pace_fit:
            how = "as closely as their daily variation allows"
    scope = ", taken as a whole," if verdict.out_of_reach or verdict.unmatched else ""
    match = f"The fitted model reproduces the counts{scope} {how}"
    if calibration.forecasts:
        return f"{match}, and {accuracy_summary.in_test(calibration.study.terminal, calibration.forecasts)}."
    return f"{match}, and is {furthest}." if miss else f"{match}."


def has_error_ratio(calibration: Calibration) -> bool:
    """Return whether the error means anything beside that of chance.

    If the schedule does not explain the counts, what passes for chance holds that error too.
    """
    return bool(calibration.noise_floor) and not calibration.verdict.unexplained


def ratio_figure(delta_q: float, noise_floor: float, default_delta_q: float | None = None) -> KeyFigure:
    """Return the fit's error as a multiple of what chance alone gives."""
    defaults = (
        f"against {default_delta_q / noise_floor:,.2f} with default preferences" if default_delta_q else ""
    )
    label = "Error, where a perfect model scores about 1"
    return KeyFigure(label=label, value=f"{delta_q / noise_floor:,.2f}", comparison=defaults)


def confidence(calibration: Calibration) -> str:
    """Say what the figures are measured on, and whether the fit was tested on counts that it had not seen."""
    if calibration.forecasts:
        return "The test weeks were forecast without their counts. The other errors are on the fitted counts."
    test = calibration.held_out
    if calibration.settings["reused"] or test is None or not (test.delta_q or test.noise_floor):
        return "The errors are on the fitted counts, and the fit has not been tested on any others."
    holds = "holds" if calibration.verdict.holds_on_held_out_time else "does not hold"
    return f"The errors are on the fitted counts. On hours that were kept back as a test, the fit {holds}."


def actions(calibration: Calibration) -> Iterator[str]:
    """Yield what to check or to try, or else that the fit is ready for use."""
    verdict = calibration.verdict
    if verdict.was_stopped:
        yield "Repeat the calibration to finish it."
    if verdict.unexplained:
        yield "Check what the warning names, and calibrate again."
    if not verdict.reproduces_counts:
        yield "Check the terminal's capacities and the schedule, or raise the budget, and calibrate again."
    elif verdict.unmatched:
        yield f"Check the sensors of {listed(verdict.unmatched)}, and the capacities."
    yield from out_of_reach(calibration)
    if not verdict.is_close and not verdict.has_failed and calibration.settings["searched"]:
        yield "Try a larger budget, since the model stays too high or too low for long stretches."
    if not verdict.is_close and not verdict.unexplained and not calibration.fit.sensors:
        yield "The counts were taken as true. If the sensors err, calibrate with sensors set to 'fit'."
    if not verdict.warnings:
        test = "" if calibration.forecasts else " When you have later counts, validate it on those."
        yield f"Use this fit in your what-ifs and plans.{test}"
        if verdict.holds_on_held_out_time is False:
            yield "Allow some margin, since it matched the hours that were kept back as a test less well."
        if calibration.forecasts:
            yield accuracy_summary.advice(calibration.forecasts)


def out_of_reach(calibration: Calibration) -> list[str]:
    """Return a paragraph that names each area's worst stretch of counts that no simulation came near."""
    worst = calibration.out_of_reach.drop_duplicates("area")
    if worst.empty:
        return []
    places = [
        f"{area_name(calibration.study.terminal, row['area'])} from {row['start']:%H:%M} to "
        f"{row['end']:%H:%M} on {row['start']:%Y-%m-%d} ({row['measure']} {amount(row['counted'])}, where "
        f"the {'most' if row['counted'] > row['nearest'] else 'least'} simulated was "
        f"{amount(row['nearest'])})"
        for _, row in worst.head(MOST_NAMED).iterrows()
    ]
    sentences = [
        "Check the sensors, the schedule, the opening hours and the capacities where no simulation could "
        f"produce the counts: {'; '.join(places)}."
    ]
    if len(worst) > MOST_NAMED:
        sentences.append(f"The same goes for {_places(calibration, worst['area'][MOST_NAMED:], 10)}.")
    if calibration.settings["reused"]:
        sentences.append(
            "The earlier simulations may also have missed them, so first try a search of its own."
        )
    elif calibration.simulations < ENOUGH_SIMULATIONS or len(calibration.fit.ensemble) == 1:
        sentences.append(
            f"The search may also have missed them, so first try dparmg with a budget of "
            f"{ENOUGH_SIMULATIONS} or more."
        )
    return [" ".join(sentences)]


def caveats(calibration: Calibration) -> Iterator[str]:
    """Yield how the fit did in its tests, and what limits its ranges."""
    if (test := calibration.backtest) and test.forecasts:
        scores = accuracy_findings.of_forecasts(calibration.study.terminal, test.forecasts)
        hindsight = accuracy_findings.of_hindsight(test.hindsight)
        yield " ".join(["As a test, the last counts were forecast without being seen.", *scores, *hindsight])
    if not calibration.settings["searched"]:
        return
    yield held_out(calibration)
    verdict = calibration.verdict
    if verdict.beats_defaults and calibration.delta_q >= calibration.history["delta_q"].iloc[0]:
        yield (
            "Most of the fit's error is chance. Averaged over longer times, it is clearly nearer to the "
            "counts than the default assumptions are."
        )
    if calibration.settings["reused"]:
        yield (
            "This fit comes from an earlier calibration's simulations. A search of its own should give "
            "narrower ranges."
        )
    network = calibration.network
    if network and network.p_value < VERY_UNLIKELY and network.coverage < LEAST_COVERAGE:
        yield (
            f"In a test on simulated counts, the search's 90% ranges held the truth only "
            f"{network.coverage:.0%} of the time, so this fit's may be too narrow. A larger budget may "
            "mend that."
        )


def held_out(calibration: Calibration) -> str:
    """Say how the fit did on hours that were kept from its search."""
    if calibration.settings["reused"]:
        return "No hours were kept back as a test."
    if (test := calibration.held_out) is None:
        return "The counts are too few to keep any hours back as a test."
    zone = calibration.study.terminal.timezone
    spans = [
        f"{local_time(start_s, zone):%H:%M} to {local_time(end_s, zone):%H:%M}"
        + (f" on {local_time(start_s, zone):%Y-%m-%d}" if len(test.spans_s) > 1 else "")
        for start_s, end_s in test.spans_s
        if start_s < end_s
    ]
    hours = f"the hours that were kept back as a test ({some(spans, 3)})"
    if not test.delta_q and not test.noise_floor:
        return f"Every simulation gives the same in {hours}, so they test nothing."
    holds = calibration.verdict.holds_on_held_out_time
    sentences = [f"In {hours} the fit {'holds' if holds else 'does not hold'}."]
    if test.noise_floor:
        sentences.append(
            f"Its error there is {test.delta_q / test.noise_floor:,.2f} times what chance alone gives, "
            f"against {test.prior_delta_q / test.noise_floor:,.2f} with the default assumptions."
        )
    if calibration.demand_fits:
        sentences.append("That tests the preferences alone, since demand was fitted to that time too.")
    if not holds and not calibration.verdict.warnings:
        sentences.append("The fit is close to the counts as a whole, so chance is the likely cause.")
    return " ".join(sentences)


def _places(calibration: Calibration, areas: Iterable[str], most: int = 5) -> str:
    return some((area_name(calibration.study.terminal, area) for area in areas), most)


def _unexplained(calibration: Calibration, demand: DemandFit) -> str:
    reasons = []
    if demand.is_erratic:
        reasons.append(f"it leaves an error of {demand.hour_sd:.0%} from hour to hour")
    if demand.has_odd_show_up:
        reasons.append(f"passengers would have to come a median of {demand.median_min:.0f} minutes early")
    return (
        f"The schedule does not explain the counts at {_places(calibration, demand.catchment.areas)}: "
        f"{', and '.join(reasons)}. Check the time zone, the zones, and whether flights are missing, before "
        "trusting a prediction."
    )
