"""The measures of a run under way. Keeping them up costs no more in its last hour than in its first."""

from dataclasses import replace

import numpy as np
import pandas as pd

from terminal_sim.domain.clock import TimeBins
from terminal_sim.domain.counts import MEASURES, Measure
from terminal_sim.domain.study import Study
from terminal_sim.engine.state import NOBODY, Status, World
from terminal_sim.metrics.measures import Meter


class RunningMeter:
    def __init__(self, study: Study, bins: TimeBins) -> None:
        self._study = study
        self._bins = bins
        self._values = {measure: np.zeros((bins.size, len(study.terminal.areas))) for measure in MEASURES}
        self._times = pd.Index(self._bins.starts, name="time")
        self._settled = 0
        """Everyone who came or landed in so many intervals has left, so their waits are final."""

    def table(self, world: World, measure: Measure) -> pd.DataFrame:
        """Returns a row for each interval that is over, and a column for each area."""
        bins = self._bins
        first = self._settled
        now_s = world.clock["now_s"]
        end = bins.size if now_s >= self._study.end_s else self._column(now_s)
        if end > first:
            recent = replace(bins, start_s=bins.start_s + first * bins.step_s, size=end - first)
            measures = Meter(self._study, recent).measure_recent(world)
            for name, values in self._values.items():
                values[first:end] = measures.of(name).T
            is_gone = world.passengers["status"] >= Status.BOARDED
            inbound = world.passengers["inbound"][~is_gone]
            landed_s = world.flights["on_blocks_s"][inbound[inbound != NOBODY]].min(initial=now_s)
            self._settled = self._column(world.passengers["arrival_s"][~is_gone].min(initial=landed_s))
        areas = pd.Index(list(self._study.terminal.area_index), name="area")
        return pd.DataFrame(self._values[measure][:end].copy(), self._times[:end], areas)

    def _column(self, moment_s: float) -> int:
        return max(0, int((moment_s - self._bins.start_s) // self._bins.step_s))
