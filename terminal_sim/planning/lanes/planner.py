"""From the rule to a plan that holds: solve, simulate beside everything open, and mend what fails."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from calibration.workers import Progress, quiet
from terminal_sim.planning.lanes.days import Days, EverythingOpen, Trial, more_missed, tolerated_loss
from terminal_sim.planning.lanes.draft import Draft, PlanLimits
from terminal_sim.planning.lanes.pools import Pool
from terminal_sim.planning.lanes.supply import SLOTS_AN_HOUR
from terminal_sim.planning.lanes.survey import Survey

TRIAL_DAYS, MOST_TRIAL_DAYS, BATCH = 80, 240, 20
TRIAL_DAYS_A_PAIRED_DAY = 4
"""Where days take long to simulate the trial ends sooner, and leaves more to the confirmation."""
SPARE = 0.5
"""Of the failures that are allowed, this share is kept in hand for days that were not tried."""
SPARE_LOSS = 0.25
"""The same, for the passengers that a plan may lose beyond those whom everything open loses."""
PROVING_DAYS = 60
MOST_ROUNDS = 100
STEPS_AFTER_FAILURE = 2
TASK = "Trying plans"

type FacilityHour = tuple[int, int]
type Troubles = dict[int, list[FacilityHour]]
"""By trial day, where and when a plan did worse than everything open."""


class Planner:
    """Makes a plan, and more cautious ones if that is not confirmed. Each is servers by [facility, slot]."""

    def __init__(
        self, days: Days, survey: Survey, limits: PlanLimits, confidence: float, progress: Progress
    ) -> None:
        self._days = days
        self._survey = survey
        self._progress = progress
        self._everything_open = EverythingOpen(days, survey.available, quiet)
        self._open_trials: dict[int, Trial] = {}
        """By day, for the paired days and those on which a plan missed the target."""
        fails_anyway = np.mean(np.any([pool.fails_anyway for pool in survey.pools], axis=0))
        allowed = 1 - confidence - fails_anyway if fails_anyway < 1 - confidence else 1 - confidence
        self._failure_rate = (1 - SPARE) * allowed
        """The share of trial days on which a plan may miss the target where everything open meets it."""
        self._share_of_loss = 1 - SPARE_LOSS
        self._trials: dict[int, Trial] = {}
        progress(TASK, 0, TRIAL_DAYS)
        self._draft = Draft(days, survey, limits, self._failure_rate)

    def first_plan(self) -> np.ndarray:
        """Returns a plan that holds on enough of the trial days.

        A plan does well on the days for which it was mended, so those prove little. The trial goes on until
        few of the latest days have failed when they were first tried.
        """
        draft = self._draft
        trials = self._trials
        failed_at_first: list[bool] = []
        rounds = 0
        most_days = min(MOST_TRIAL_DAYS, TRIAL_DAYS_A_PAIRED_DAY * self._days.paired_days)
        while len(trials) < most_days and rounds < MOST_ROUNDS and not self._is_proven(failed_at_first):
            self._progress(TASK, min(len(trials), TRIAL_DAYS - 1), TRIAL_DAYS)
            batch = self._try(draft, range(len(trials), len(trials) + BATCH))
            failed_at_first += [bool(self._failures(draft, day, trial)) for day, trial in batch.items()]
            trials |= batch
            rounds += self._mend(draft, trials, MOST_ROUNDS - rounds)
        self._progress(TASK, TRIAL_DAYS, TRIAL_DAYS)
        return draft.servers.copy()

    def more_cautious_plan(self, misses: np.ndarray, *, loses_more: bool) -> np.ndarray:
        """Returns the plan with more caution in each pool that has `misses`, by [facility, hour].

        If it lost too many passengers, it may now lose only half as many on the trial days.
        """
        draft = self._draft
        failing = {draft.pool_of[cell[0]] for cell in _cells(misses) if draft.can_relieve(*cell)}
        for pool in failing:
            for _ in range(STEPS_AFTER_FAILURE):
                draft.raise_caution(pool)
        draft.solve()
        if loses_more:
            self._share_of_loss /= 2
            self._mend(draft, self._trials, MOST_ROUNDS)
        return draft.servers.copy()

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
        """Returns the plan's trials by day, and tries everything open on those that need the comparison."""
        days = self._days
        tried = days.trials(days.simulator(draft.servers), days.for_purpose("trial", numbers))
        trials = dict(zip(numbers, tried, strict=True))
        compared = [
            day for day, trial in trials.items() if day < days.paired_days or trial.misses_target.any()
        ]
        beside = self._everything_open.on(days.for_purpose("trial", compared))
        self._open_trials |= zip(compared, beside, strict=True)
        return trials

    def _mend_waits(self, draft: Draft, trials: Mapping[int, Trial]) -> Troubles:
        """Opens more if the plan fails on too many days, and then returns those days.

        An hour that fails again and again gets more by itself. Scattered failures mean that the whole day is
        planned too tightly, and other hours would fail on other days. The rule is then made more cautious.
        """
        failures = {day: own for day, trial in trials.items() if (own := self._failures(draft, day, trial))}
        if len(failures) <= self._failure_rate * max(TRIAL_DAYS, len(trials)):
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
        if not trial.misses_target.any():
            return []
        failed = avoidable_misses(trial.misses_target, self._open_trials[day], self._survey.pools)
        return [cell for cell in _cells(failed) if draft.can_relieve(*cell)]

    def _mend_losses(self, draft: Draft, trials: Mapping[int, Trial]) -> Troubles:
        """Opens more where they queued if too many miss their flight, and then returns the days of those."""
        beside = self._open_trials
        missed = np.array([trial.missed for trial in trials.values()])
        is_off_target = np.array([trial.misses_target.any() for trial in trials.values()])
        is_off_target[[day for day in beside if day >= self._days.paired_days]] = True  # or was at first
        more = more_missed(missed, is_off_target, beside)
        paired = [trial for day, trial in beside.items() if day < self._days.paired_days]
        if more.mean() <= self._share_of_loss * tolerated_loss(paired):
            return {}
        by_day_s = {
            day: (trials[day].lost_s - beside[day].lost_s).toarray()
            for day in sorted(beside)
            if more[day] > 0
        }
        if not by_day_s:
            return {}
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


def avoidable_misses(misses_target: np.ndarray, everything_open: Trial, pools: Sequence[Pool]) -> np.ndarray:
    """Returns by [facility, hour] the misses in hours in which everything open has none in the same pool."""
    misses = misses_target.copy()
    for pool in pools:
        rows = list(pool.facilities)
        misses[rows] &= ~everything_open.misses_target[rows].any(axis=0)
    return misses
