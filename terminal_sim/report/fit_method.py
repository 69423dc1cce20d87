"""A calibration's search in its own terms, for the appendix."""

from collections.abc import Iterator

from terminal_sim.fitting.outcome import Calibration
from terminal_sim.report import fit_plots
from terminal_sim.report.document import Section

VISIBLE_GAIN = 0.0005
DETERMINED = (
    "Counts do not pin down every preference, so the fit is an ensemble, and its ranges are 90% intervals. A "
    "share counts as determined only if the fit is close to the counts and clearly better than the default "
    "assumptions, its kind of facility was counted, and its interval has shrunk by at least two fifths."
)
TYPICAL_ERROR = (
    "The typical error is the mean distance between a reading and the fit's mean, in the plotted hours, "
    "where either has any passengers. Its range holds nine in ten of those readings. The place that is "
    "furthest off has the largest squared error in those hours."
)


def section(calibration: Calibration, noise_floor: float, *, has_truth: bool = False) -> Section:
    """Return how the fit was scored and checked. With `has_truth`, the noise floor is the hidden truth's."""
    paragraphs = [TYPICAL_ERROR, _of_delta_q(calibration, noise_floor, has_truth)]
    if not calibration.settings["searched"]:
        return Section("How the fit was scored", paragraphs)
    paragraphs += [" ".join([DETERMINED, *_of_checks(calibration)])]
    return Section("The search", paragraphs, [fit_plots.progress(calibration.history, noise_floor)])


def _of_delta_q(calibration: Calibration, noise_floor: float, has_truth: bool) -> str:
    floor = "the distance between two runs of the fit"
    if has_truth:
        floor = "the ΔQ of the hidden truth itself, with other passengers"
    elif calibration.demand_fits:
        floor += ", each varying from day to day as much as the counts did"
    defaults = "the default assumptions"
    if calibration.demand_fits:
        defaults = "the fitted demand and otherwise the default assumptions"
    sentences = [
        "ΔQ is the distance between one run's counts and the observed ones.",
        f"The noise floor is what chance alone gives: {floor}.",
        "The error beside a perfect model's is the first over the second.",
        f"The fit's ΔQ is {_figure(calibration.delta_q)}, against a noise floor of {_figure(noise_floor)}.",
    ]
    if calibration.settings["searched"]:
        sentences.append(f"With {defaults} it is {_figure(calibration.history['delta_q'].iloc[0])}.")
    if test := calibration.held_out:
        sentences.append(
            f"On held-out time it is {_figure(test.delta_q)}, against a noise floor of "
            f"{_figure(test.noise_floor)}, and {_figure(test.prior_delta_q)} with the default assumptions."
        )
    return " ".join(sentences)


def _of_checks(calibration: Calibration) -> Iterator[str]:
    kept = len(calibration.fit.ensemble)
    if kept < calibration.members_drawn:
        yield (
            f"The search offered {calibration.members_drawn} sets of preferences, and each was run on the "
            f"sampled hours. The fit keeps the {kept} that came nearest to the counts."
        )
    if network := calibration.network:
        gain = "It did no better than"
        if network.gain >= VISIBLE_GAIN:
            gain = f"Its error was {network.gain:.1%} below that of"
        yield (
            f"The search's diffusion model was tested on simulations that it had not learned from. {gain} "
            "the Gaussian from which it started, and its 90% intervals held the truth "
            f"{network.coverage:.0%} of the time."
        )


def _figure(delta_q: float) -> str:
    """Returns a distance in whole units, or with two decimals where it is small, as one of waits can be."""
    return f"{delta_q:.2f}" if delta_q < 10 else f"{delta_q:,.0f}"
