"""How a calibration went. The fit keeps this, and repeats it wherever it is used."""

from calibration.errors import some
from terminal_sim.domain.counts import Measure
from terminal_sim.domain.values import Frozen

UNLIKELY, VERY_UNLIKELY = 0.01, 0.001
"""The p-values below which chance is no explanation: for a remark, and for a claim or a warning."""
GOOD_FIT = 1.5
"""The most that ΔQ may be, as a multiple of the noise floor."""

NO_VERDICT = (
    "Nothing records how well the fit matched its counts, so it may have failed. Put the summary.json of "
    "its calibration back beside fit.json, or calibrate again."
)


class Verdict(Frozen):
    """The checks that a fit passed and failed. A figure or a check that is not known is None.

    Attributes:
        simulations: Those that the search spent, of its `budget`.
        was_stopped: Whether it was interrupted.
        delta_q: The fit's distance from the counts.
        noise_floor: The distance that chance alone gives.
        default_delta_q: The distance with the default assumptions, from which the search started.
        reproduces_counts: Whether `delta_q` is about as small as chance allows.
        beats_defaults: Whether it is nearer to the counts than they are, by more than noise.
        is_close: Whether chance can explain how far each measure is from it.
        holds_on_held_out_time: Whether it also reproduced counts that were kept from the search.
        unmatched: Of several measures, those that it is far from, however near it is to all together.
        out_of_reach: The areas with counts that no simulation came near.
        unexplained: The areas whose counts do not go with the schedule.
    """

    simulations: int
    budget: int
    was_stopped: bool
    delta_q: float | None
    noise_floor: float | None
    default_delta_q: float | None
    reproduces_counts: bool
    beats_defaults: bool | None
    is_close: bool
    holds_on_held_out_time: bool | None
    unmatched: tuple[Measure, ...] = ()
    out_of_reach: tuple[str, ...]
    unexplained: tuple[str, ...]

    @property
    def has_failed(self) -> bool:
        """Whether the counts, as a whole, are not explained."""
        return bool(self.unexplained) or not self.reproduces_counts

    @property
    def status(self) -> str:
        """The gravest finding, in a word or a few."""
        if self.has_failed:
            return "failed"
        if self.was_stopped:
            return "stopped early"
        if self.beats_defaults is False:
            return "no better than the default assumptions"
        if self.warnings:
            return "matched in part"
        return "matched" if self.is_close else "matched roughly"

    @property
    def match(self) -> str:
        """A sentence on how near the fit came to its counts, as a whole."""
        verb = "does not reproduce"
        if self.reproduces_counts:
            verb = "reproduces" if self.is_close else "roughly reproduces"
        claim = f"The fit {verb} the counts that it was made from"
        if self.reproduces_counts and (self.unmatched or self.out_of_reach):
            claim += ", taken as a whole"
        if not (self.delta_q and self.noise_floor):
            return f"{claim}."
        if not self.reproduces_counts and is_near(self.delta_q, self.noise_floor):
            return f"{claim}: the default assumptions come much nearer to them."
        return f"{claim}: its error is {self.delta_q / self.noise_floor:,.2f} times what chance alone gives."

    @property
    def can_determine(self) -> bool:
        """Whether the search went far enough for a narrow interval to mean that the counts narrowed it."""
        return not self.has_failed and not self.unmatched and self.is_close and bool(self.beats_defaults)

    @property
    def sentences(self) -> tuple[str, ...]:
        """The whole verdict, with what is good in it."""
        if self.has_failed:
            return self.warnings
        if self.beats_defaults is False and self.is_close:
            return (
                self.match,
                "The default assumptions do as well, so it learned no preferences.",
                *self.warnings,
            )
        return self.match, *self.warnings

    @property
    def warnings(self) -> tuple[str, ...]:
        """What anyone who uses the fit must be told, with the gravest first.

        Of a fit that `is_close`, neither defaults that do as well nor one stretch of bad luck is an alarm.
        """
        found = []
        if self.unexplained:
            found.append(
                f"The fit failed, because the schedule does not explain the counts at "
                f"{some(self.unexplained)}. Check the time zone, the zones and the flights, and calibrate "
                "again before you rely on this result."
            )
        if not self.reproduces_counts:
            found.append(
                f"{self.match} Its calibration failed, so do not rely on this result. The calibration's "
                "report says what to check."
            )
        if self.was_stopped:
            found.append(
                f"The fit is unfinished: its search was stopped after {self.simulations:,} of "
                f"{self.budget:,} simulations. Repeat the calibration to finish it."
            )
        if self.reproduces_counts:
            found += self._lesser_warnings()
        return tuple(found)

    def _lesser_warnings(self) -> list[str]:
        found = [
            f"The fit does not reproduce the counts of {measure}, so do not rely on that measure."
            for measure in self.unmatched
        ]
        if self.beats_defaults is False and not self.is_close:
            found.append(
                "The fit's search did no better than the default assumptions, so passengers' preferences "
                "are in effect still assumed. A calibration with a larger budget may do better."
            )
        if self.out_of_reach:
            found.append(
                f"The fit comes nowhere near some of the counts in {some(self.out_of_reach)}, so its "
                "figures for those places may be wrong."
            )
        if self.holds_on_held_out_time is False and not self.is_close:
            found.append("The fit did not hold on a stretch of time that was kept from its search as a test.")
        return found


def is_near(delta_q: float, noise_floor: float) -> bool:
    """Return whether a distance from the counts is about as small as chance allows."""
    return bool(delta_q <= GOOD_FIT * noise_floor)


def reproduces_counts(delta_q: float, noise_floor: float, default_delta_q: float | None) -> bool:
    """Return whether a fit is near its counts.

    A fit that jams varies so much from run to run that its own noise floor would excuse it. The true
    floor cannot lie above what the default assumptions reach, so that bounds it.
    """
    is_far_behind_defaults = default_delta_q is not None and delta_q > GOOD_FIT * default_delta_q
    return is_near(delta_q, noise_floor) and not is_far_behind_defaults
