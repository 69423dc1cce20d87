"""Runs of several candidates, for what their passengers do and what the sensors would read."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from calibration.workers import Workers, in_parallel
from terminal_sim.engine.candidate import Candidate
from terminal_sim.fitting.sample import Sample
from terminal_sim.metrics.visits import shares


class Survey(NamedTuple):
    readings: np.ndarray
    """[run, cell]"""
    reads: sparse.csr_array
    """[run, row]: how often each row of the reward table was read."""
    behaviour: pd.DataFrame
    """[run, (kind, facility)]"""

    def of(self, runs: np.ndarray) -> "Survey":
        return Survey(self.readings[runs], self.reads[runs], self.behaviour.iloc[runs])


def survey(
    sample: Sample, candidates: Sequence[Candidate], rng: np.random.Generator, workers: Workers
) -> Survey:
    """Runs each candidate once."""
    terminal = sample.stretches[0].simulator.study.terminal

    def run(task: tuple[Candidate, int]) -> tuple[np.ndarray, sparse.csr_array, pd.Series]:
        worlds, readings = sample.run(*task)
        reads = np.sum([world.observation.rewards["reads"] for world in worlds], axis=0)
        behaviour = pd.DataFrame([shares(terminal, world) for world in worlds]).mean()
        return readings, sparse.csr_array(reads[None]), behaviour

    tasks = zip(candidates, rng.integers(2**32, size=len(candidates)).tolist(), strict=True)
    readings, reads, behaviour = zip(*in_parallel(run, tasks, workers), strict=True)
    return Survey(np.array(readings), sparse.vstack(reads, format="csr"), pd.DataFrame(behaviour))
