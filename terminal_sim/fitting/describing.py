"""From a search's answer to what a calibration hands back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from calibration import Inference, Problem, Result
from calibration.workers import Progress, Workers
from terminal_sim.behaviour.fit import Fit
from terminal_sim.behaviour.verdict import Verdict
from terminal_sim.domain.clock import local_time
from terminal_sim.domain.counts import Counts
from terminal_sim.domain.fitted_pace import NO_PACES, with_paces
from terminal_sim.domain.sensor_errors import FittedSensor, ReadingNoise, SensorError
from terminal_sim.domain.study import Study
from terminal_sim.fitting import diagnostics
from terminal_sim.fitting.backtest import backtest
from terminal_sim.fitting.demand.fit import by_zone, noise_of
from terminal_sim.fitting.judging import Evidence, gather_evidence, judge, with_sensor_noise
from terminal_sim.fitting.outcome import Calibration, HeldOutTime
from terminal_sim.fitting.preparation import Options, Preparation, Purpose
from terminal_sim.fitting.problem import held_out_span_s
from terminal_sim.sensors.errors import spike_noise


@dataclass(frozen=True, eq=False)
class Describer:
    """Checks and describes the answers to one calibration's problem."""

    study: Study
    observed: tuple[Counts, ...]
    options: Options
    prepared: Preparation
    problem: Problem
    workers: Workers
    progress: Progress

    def describe(self, answer: Inference, budget: int, *, is_finished: bool = True) -> Calibration:
        """Returns the calibration. An answer that is no `Result` comes from no search of its own."""
        prepared = self.prepared
        sample = prepared.sample
        self.progress("Checking the fit", 0, 1)
        evidence = gather_evidence(answer, self.problem, prepared, self.options, self.workers)
        self.progress("Checking the fit", 1, 1)
        history = self._history(answer, evidence)
        held_out = None
        if isinstance(answer, Result) and answer.held_out:
            held_out = with_sensor_noise(answer.held_out, self.problem, evidence)
        out_of_reach = diagnostics.out_of_reach(
            sample.by_sensor(answer.lowest), sample.by_sensor(answer.highest), evidence.noise
        )
        verdict = judge(
            evidence,
            history,
            held_out,
            out_of_reach,
            prepared,
            budget=budget,
            was_stopped=not is_finished,
        )
        is_sound = len(evidence.members) > 1 and verdict.can_determine
        tested = None
        if is_finished:
            demand = dict(by_zone(prepared.searched_fits))
            seed = self.options.seed_for(Purpose.BACKTEST)
            paces = prepared.searched_pace_fit.paces if prepared.searched_pace_fit else NO_PACES
            tested = backtest(
                with_paces(self.study, paces),
                prepared.weeks,
                demand,
                evidence.central,
                seed,
                self.workers,
                self.progress,
            )
        return Calibration(
            fit=self._fit(evidence, verdict),
            verdict=verdict,
            history=history,
            noise_floor=evidence.noise_floor,
            behaviour=diagnostics.behaviour_table(
                self.study, self.observed, evidence.of_prior, evidence.behaviour, is_sound=is_sound
            ),
            held_out=HeldOutTime(*held_out, list(map(held_out_span_s, sample.stretches)))
            if held_out
            else None,
            backtest=tested,
            out_of_reach=out_of_reach,
            checks=pd.DataFrame(evidence.measures),
            members_drawn=evidence.members_drawn,
            network=answer.network,
            notices=(
                *self.study.notices,
                *(notice for counts in self.observed for notice in counts.notices),
                *_skipped(answer),
            ),
            study=self.study,
            observed=self.observed,
            spans_s=prepared.spans_s,
            compared=sample.by_sensor(evidence.simulated),
            demand_fits=prepared.demand_fits,
            pace_fit=prepared.pace_fit,
            kinds_without_long_queues=diagnostics.kinds_without_long_queues(
                self.study.terminal, prepared.unknowns.actions, evidence.behaviour.reads.sum(axis=0)
            ),
            settings=self._settings(answer, budget),
        )

    def _history(self, answer: Inference, evidence: Evidence) -> pd.DataFrame:
        rows = [(0, evidence.default_delta_q), (0, evidence.delta_q)]
        if isinstance(answer, Result):
            rows = list(answer.history)
        history = pd.DataFrame(rows, columns=["simulations", "delta_q"])
        return history.assign(simulations=history["simulations"] + self.prepared.spent)

    def _settings(self, answer: Inference, budget: int) -> dict[str, object]:
        zone = self.study.terminal.timezone
        spans = [[local_time(moment_s, zone) for moment_s in span_s] for span_s in self.prepared.spans_s]
        return {
            "method": self.options.method,
            "budget": budget,
            "seed": self.options.seed,
            "sensors": self.options.sensors,
            "searched": self.prepared.needs_search,
            "reused": self.prepared.needs_search and not isinstance(answer, Result),
            "sampled_days": [str(start.date()) for start, _ in spans],
            "sampled_hours": [[moment.isoformat() for moment in span] for span in spans],
            "unknowns": self.prepared.unknowns.sizes,
        }

    def _fit(self, evidence: Evidence, verdict: Verdict) -> Fit:
        rows = [evidence.central, *evidence.members]
        noise = noise_of(self.prepared.demand_fits)
        bins = [counts.bins for counts in self.observed]
        blocks = self.prepared.settled.blocks
        pace_fit = self.prepared.pace_fit
        sensors = _fitted_sensors(self.observed, evidence, pace_fit.sensors if pace_fit else {})
        return Fit(
            central=evidence.central.rewards,
            ensemble=tuple(member.rewards for member in evidence.members),
            behaviour=self.study.terminal.behaviour,
            demand=dict(by_zone(self.prepared.demand_fits)),
            service_s={name: tuple(row.service_s[name] for row in rows) for name in rows[0].service_s},
            unscheduled=dict(noise.unscheduled),
            counted_s=(min(own.start_s for own in bins), max(own.end_s for own in bins)),
            verdict=verdict,
            share_errors=tuple(noise.shares),
            demand_factors=tuple(row.demand for row in rows) if blocks.demand else (),
            assumed_demand=self.study.terminal.demand if blocks.demand and not blocks.behind_demand else None,
            sensors=() if self.options.sensors == "trust" else sensors,
            paces=pace_fit.paces if pace_fit else NO_PACES,
        )


def _fitted_sensors(
    observed: Sequence[Counts], evidence: Evidence, paced: Mapping[str, SensorError]
) -> tuple[FittedSensor, ...]:
    """Returns each sensor that is not exact. The pace fit has judged the waits of the `paced` areas."""
    found = {}
    for counts in observed:
        spikes = spike_noise(counts)
        further = evidence.noise.get(counts.measure, ReadingNoise())
        for area in counts.areas:
            key = (counts.measure, area)
            errors = [row.sensors.get(key, SensorError()) for row in (evidence.central, *evidence.members)]
            noise = (errors[0].noise or ReadingNoise()) + further
            if counts.measure == "wait" and area in paced:
                errors = [paced[area]] * len(errors)
                noise = paced[area].noise or ReadingNoise()
            noise += spikes.get(area, ReadingNoise())
            if key in evidence.central.sensors or noise != ReadingNoise():
                found[key] = FittedSensor(
                    measure=counts.measure,
                    area=area,
                    share=tuple(error.share for error in errors),
                    background=tuple(error.background for error in errors),
                    noise=noise,
                )
    return tuple(found.values())


def _skipped(answer: Inference) -> list[str]:
    if not isinstance(answer, Result) or not (failures := answer.failures):
        return []
    return [f"{len(failures)} simulations failed and were skipped. One reason: {failures[0].reason}"]
