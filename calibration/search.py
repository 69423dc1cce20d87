"""The loop that every method shares: propose, simulate, store, learn.

No round depends on the budget, and each has a generator of its own. So a search that was stopped, or had a
smaller budget, is the beginning of a longer one. Only its last few simulations, which conclude it, are not.
"""

from collections.abc import Callable
from dataclasses import replace
from enum import IntEnum
from itertools import count

import numpy as np

from calibration.autoencoder import Autoencoder
from calibration.conclusion import conclude, final_checks
from calibration.errors import ClusterError
from calibration.log import Log, Round
from calibration.problem import Problem
from calibration.result import Checkpoint, Interrupted, Result
from calibration.rounding import on_grid
from calibration.runner import Runner
from calibration.searcher import Searcher
from calibration.threads import one_thread

LEAST_BUDGET = 30
CHECK_EVERY = 200
CHECK_SIZE = 6
HASTY_REPEATS = 3
MOST_REPEATS = 12
LEAST_SUCCESSES = 8
"""Among any `CHECK_EVERY` candidates in a row. With fewer, a search gives up."""


class HopelessError(RuntimeError):
    """Raised by a search in which nearly all simulations fail."""


class Purpose(IntEnum):
    SPACE = 0
    ROUND = 1
    CONCLUSION = 2


def search(
    problem: Problem,
    method: Searcher,
    log: Log,
    *,
    budget: int,
    members: int = 100,
    seed: int = 0,
    progress: Callable[[int], None] = lambda spent: None,
    watch: Callable[[Checkpoint], None] = lambda checkpoint: None,
) -> Result:
    """Go on from what the log holds, until the budget is spent. `watch` sees the history grow."""

    def result(repeats: int) -> Result:
        rng = np.random.default_rng([seed, Purpose.CONCLUSION])
        return conclude(runner, loop.rounds, repeats, members, rng, progress)

    with one_thread():
        runner = Runner(problem, method, latent_space(problem, method, log, seed), seed)
        loop = Loop(runner, log, progress, watch)
        repeats = min(2 + budget // 90, MOST_REPEATS)
        try:
            loop.play(budget - repeats * final_checks(runner))
            return result(repeats)
        except KeyboardInterrupt:
            if loop.successes(loop.rounds) < LEAST_SUCCESSES:
                raise
        raise Interrupted(result(HASTY_REPEATS))


def latent_space(problem: Problem, method: Searcher, log: Log, seed: int) -> Autoencoder:
    rng = np.random.default_rng([seed, Purpose.SPACE])
    return log.space or log.begin(
        Autoencoder.train(problem.prior, problem.importance, method.latent_size, rng)
    )


class Loop:
    def __init__(
        self,
        runner: Runner,
        log: Log,
        progress: Callable[[int], None],
        watch: Callable[[Checkpoint], None] = lambda checkpoint: None,
    ) -> None:
        self.runner = runner
        self.log = log
        self.progress = progress
        self.watch = watch
        self.rounds: list[Round] = []
        """The log's, as far as the budget reaches. The first is a check of the prior's mean."""

    def play(self, budget: int) -> None:
        searcher = self.runner.searcher([], is_blind=True)
        spent = 0
        unchecked = CHECK_EVERY
        for number in count():
            if spent >= budget:
                return self._require_successes(is_over=True)
            if number == len(self.log.rounds):
                self.log.rounds.append(self._plan(searcher, number, is_check=unchecked >= CHECK_EVERY))
            round_ = self._play_round(number, spent, budget)
            spent += len(round_.outputs)
            unchecked = 0 if round_.is_check else unchecked + len(round_.outputs)
            self.runner.tell(searcher, round_, is_blind=True)
            if round_.is_check:
                self.watch(Checkpoint(spent, self.runner.delta_q(round_)))

    def successes(self, rounds: list[Round]) -> int:
        return sum(len(self.runner.successes(round_)) for round_ in rounds if not round_.is_check)

    def _plan(self, searcher: Searcher, number: int, *, is_check: bool) -> Round:
        runner = self.runner
        rng = np.random.default_rng([runner.seed, Purpose.ROUND, number])
        if is_check:
            estimate = searcher.draft() if searcher.rounds else np.zeros(searcher.dimensions)
            return Round.repeating(estimate, CHECK_SIZE, rng)
        proposed = sum(not round_.is_check for round_ in self.rounds)
        if searcher.rounds and not searcher.draws_from_prior(proposed):
            latents = searcher.propose(rng)
        else:
            latents = searcher.first_round(
                runner.space.encode(runner.problem.prior(rng, searcher.round_size))
            )
        distinct_seeds = rng.integers(2**32, size=1 if searcher.shares_seeds else len(latents))
        seeds = np.resize(distinct_seeds, len(latents))
        return Round(False, np.ascontiguousarray(on_grid(latents)), seeds)

    def _play_round(self, number: int, spent: int, budget: int) -> Round:
        """Plays as much of a round as the budget allows.

        Even after Ctrl-C, what has been simulated is stored.
        """
        round_ = self.log.rounds[number]
        size = min(len(round_.seeds), budget - spent)
        stored = len(round_.outputs)
        self.rounds.append(round_ if stored <= size else replace(round_, outputs=round_.outputs[:size]))
        self.progress(spent + min(stored, size))
        if stored < size:
            try:
                self.runner.play(round_, size, lambda done: self.progress(spent + done))
            except (KeyboardInterrupt, ClusterError):
                self.log.store(number)
                raise
            self.log.store(number)
            self._require_successes(is_over=False)
        return self.rounds[-1]

    def _require_successes(self, *, is_over: bool) -> None:
        """Give up if nearly all of the latest candidates failed. The cause may pass, so forget them."""
        first = len(self.rounds)
        tried = 0
        while first and (tried < CHECK_EVERY or first == 1):
            first -= 1
            if not self.rounds[first].is_check:
                tried += len(self.rounds[first].outputs)
        latest = [round_ for round_ in self.rounds[first:] if not round_.is_check]
        if (is_over or tried >= CHECK_EVERY) and (successes := self.successes(latest)) < LEAST_SUCCESSES:
            reason = next(failure.reason for round_ in latest for failure in self.runner.failures(round_))
            self.log.forget(first)
            raise HopelessError(
                f"{tried - successes} of {tried} simulations in a row failed. One reason: {reason}"
            )
