"""From a rule to a plan that holds: solve, simulate beside everything open, and mend what fails."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from calibration.workers import Progress
from terminal_sim.planning.lanes.days import Days, Trial, tolerated_loss
from terminal_sim.planning.lanes.draft import Draft, Limits
from terminal_sim.planning.lanes.pools import Pool
from terminal_sim.planning.lanes.rules import RULES
from terminal_sim.planning.lanes.supply import SLOTS_AN_HOUR
from terminal_sim.planning.lanes.survey import Survey

TRIAL_DAYS, MOST_TRIAL_DAYS, BATCH = 80, 240, 4
SPARE = 0.7
"""Of the failures that are allowed, this share is kept in hand for days that were not tried."""
SPARE_LOSS = 0.25
"""The same, for the passengers that a plan may lose beyond those whom everything open loses."""
PROVING_DAYS = 60
FEWEST_DAYS_FOR_LOSS = 20
MOST_ROUNDS = 100

type FacilityHour = tuple[int, int]
type Troubles = dict[int, list[FacilityHour]]
"""By trial day, where and when a plan did worse than everything open."""


class Planner:
    def __init__(
        self, days: Days, survey: Survey, limits: Limits, confidence: float, progress: Progress
    ) -> None:
        self._days = days
        self._survey = survey
        self._limits = limits
        self._progress = progress
        self._everything_open = days.trials(
            survey.available, days.for_purpose("trial", range(TRIAL_DAYS)), "Trying everything open", progress
        )
        fails_anyway = np.mean([trial.misses_target.any() for trial in self._everything_open])
        allowed = 1 - confidence - fails_anyway if fails_anyway < 1 - confidence else 1 - confidence
        self._failure_rate = (1 - SPARE) * allowed
        """The share of trial days on which a plan may miss the target where everything open meets it."""

    def plan_by(self, rule: str) -> np.ndarray:
        """Returns servers by [facility, slot].

        A plan does well on the days for which it was mended, so those prove little. The trial goes on until
        few of the latest days have failed when they were first tried.
        """
        draft = Draft(RULES[rule], self._days, self._survey, self._limits)
        trials: dict[int, Trial] = {}
        failed_at_first: list[bool] = []
        rounds = 0
        while len(trials) < MOST_TRIAL_DAYS and rounds < MOST_ROUNDS and not self._is_proven(failed_at_first):
            self._progress(f"Trying plans by the {rule} rule", min(len(trials), TRIAL_DAYS - 1), TRIAL_DAYS)
            batch = self._try(draft, range(len(trials), len(trials) + BATCH))
            failed_at_first += [bool(self._failures(draft, day, trial)) for day, trial in batch.items()]
            trials |= batch
            rounds += self._mend(draft, trials, MOST_ROUNDS - rounds)
        self._progress(f"Trying plans by the {rule} rule", TRIAL_DAYS, TRIAL_DAYS)
        return draft.servers

    def _is_proven(self, failed_at_first: list[bool]) -> bool:
        latest = failed_at_first[-PROVING_DAYS:]
        return len(failed_at_first) >= TRIAL_DAYS and sum(latest) <= self._failure_rate * TRIAL_DAYS

    def _mend(self, draft: Draft, trials: dict[int, Trial], most_rounds: int) -> int:
        """Opens more until enough of the days pass, and returns how many rounds that took.

        A day is tried again only if more has opened where it had trouble.
        """
        for rounds in range(most_rounds):
            troubles = [*self._mend_waits(draft, trials).items(), *self._mend_losses(draft, trials).items()]
            if not troubles:
                return rounds
            before = draft.servers.copy()
            draft.solve()
            helped = {day for day, own in troubles if any(draft.opens_more(before, *cell) for cell in own)}
            if helped:
                trials |= self._try(draft, sorted(helped))
        return most_rounds

    def _try(self, draft: Draft, numbers: Sequence[int]) -> dict[int, Trial]:
        """Returns the plan's trials by day, and tries everything open on those days that are new."""
        days = self._days
        new = range(len(self._everything_open), max(numbers) + 1)
        self._everything_open += days.trials(self._survey.available, days.for_purpose("trial", new))
        trials = days.trials(draft.servers, days.for_purpose("trial", numbers))
        return dict(zip(numbers, trials, strict=True))

    def _mend_waits(self, draft: Draft, trials: Mapping[int, Trial]) -> Troubles:
        """Opens more if the plan fails on too many days, and then returns those days.

        An hour that fails again and again gets more by itself. Scattered failures mean that the whole day is
        planned too tightly, and other hours would fail on other days. The rule is then made more cautious.
        """
        failures = {day: own for day, trial in trials.items() if (own := self._failures(draft, day, trial))}
        if len(failures) <= self._failure_rate * TRIAL_DAYS:
            return {}
        counts = Counter(failure for own in failures.values() for failure in own)
        to_relieve = [failure for failure, count in counts.items() if count > 1]
        if not to_relieve:
            by_pool = Counter(draft.pool_of[facility] for facility, _ in counts)
            if draft.raise_caution(by_pool.most_common(1)[0][0]):
                return failures
        for facility, hour in to_relieve or counts:
            late = [trials[day].late[facility] for day, own in failures.items() if (facility, hour) in own]
            draft.relieve(facility, hour, np.sum([row.toarray() for row in late], axis=0))
        return failures

    def _failures(self, draft: Draft, day: int, trial: Trial) -> list[FacilityHour]:
        """Returns the hours that miss the target although more could open, and everything open meets it."""
        failed = avoidable_misses(trial, self._everything_open[day], self._survey.pools)
        return [cell for cell in _cells(failed) if draft.can_relieve(*cell)]

    def _mend_losses(self, draft: Draft, trials: Mapping[int, Trial]) -> Troubles:
        """Opens more where they queued if too many miss their flight, and then returns the days of those."""
        more_missed = {day: trial.missed - self._everything_open[day].missed for day, trial in trials.items()}
        mean = sum(more_missed.values()) / max(len(trials), FEWEST_DAYS_FOR_LOSS)
        if mean <= (1 - SPARE_LOSS) * tolerated_loss(self._everything_open[:TRIAL_DAYS]):
            return {}
        by_day_s = {
            day: (trials[day].lost_s - self._everything_open[day].lost_s).toarray()
            for day in sorted(trials)
            if more_missed[day] > 0
        }
        longer_s = np.sum(list(by_day_s.values()), axis=0)
        by_hour_s = _by_hour(longer_s)
        costly = [cell for cell in _cells(by_hour_s > 0) if draft.can_relieve(*cell)]
        if not costly:
            return {}
        worst_s = max(by_hour_s[cell] for cell in costly)
        for facility, hour in (cell for cell in costly if by_hour_s[cell] >= worst_s / 4):
            draft.relieve(facility, hour, longer_s[facility])
        return {day: _cells(_by_hour(own_s) > 0) for day, own_s in by_day_s.items()}


def _by_hour(by_slot: np.ndarray) -> np.ndarray:
    return by_slot.reshape(len(by_slot), -1, SLOTS_AN_HOUR).sum(axis=2)


def _cells(is_taken: np.ndarray) -> list[FacilityHour]:
    return [(facility, hour) for facility, hour in np.argwhere(is_taken).tolist()]


def avoidable_misses(trial: Trial, everything_open: Trial, pools: Sequence[Pool]) -> np.ndarray:
    """Returns by [facility, hour] the misses in hours in which everything open has none in the same pool."""
    misses = trial.misses_target.copy()
    for pool in pools:
        rows = list(pool.facilities)
        misses[rows] &= ~everything_open.misses_target[rows].any(axis=0)
    return misses
