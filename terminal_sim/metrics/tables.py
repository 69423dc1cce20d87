"""A planner's tables, from the replications of one scenario."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from terminal_sim.domain.clock import local_time
from terminal_sim.domain.counts import MEASURES, VALUE_COLUMN, long_table
from terminal_sim.domain.parts import STOP_KINDS
from terminal_sim.domain.standards import HALL, level_of_service
from terminal_sim.domain.study import Study
from terminal_sim.domain.terminal import Terminal
from terminal_sim.metrics.intervals import interval_90
from terminal_sim.metrics.measures import Measures
from terminal_sim.metrics.missed import Miss, missed_table
from terminal_sim.metrics.queues import Queues
from terminal_sim.metrics.replication import Replication
from terminal_sim.metrics.wait_figures import ratio, weighted_mean

BY_PASSENGER = ("mean_wait_min", "p95_wait_min", "max_wait_min", "within_target", "stay_min")


def pooled(runs: Sequence[Queues]) -> Queues:
    """Returns the means over the runs that have a value. A passenger's figures weigh each passenger alike."""
    passengers = np.array([run.queued for run in runs])
    means = []
    for name, values in zip(Queues._fields, np.stack(runs, axis=1), strict=True):
        means.append(weighted_mean(values, passengers if name in BY_PASSENGER else 1))
    return Queues(*means)


def facilities(study: Study, replications: Sequence[Replication]) -> pd.DataFrame:
    listed = study.terminal.facilities
    whole = pooled([run.whole for run in replications])
    return pd.DataFrame(
        {"facility": [f.id for f in listed], "kind": [f.kind for f in listed]}
        | {name: values[:, 0] for name, values in whole._asdict().items() if name != "queued"}
        | {"target_min": [study.terminal.standard(f.kind).target_min for f in listed]}
        | {"runs_on_target": np.mean([~run.misses_target.any(axis=1) for run in replications], axis=0)}
    )


def hourly(study: Study, replications: Sequence[Replication]) -> pd.DataFrame:
    columns = pooled([run.hourly for run in replications])._asdict()
    columns["runs_on_target"] = np.mean([~run.misses_target for run in replications], axis=0)
    return _by_hour(study, "facility", list(study.terminal.facility_index), columns)


def levels_of_service(study: Study, replications: Sequence[Replication]) -> pd.DataFrame:
    """Returns each area's level of service by the hour.

    An area is judged by the standard of its first desk, lane or gate, and one that has none as a hall.
    """
    terminal = study.terminal
    people = np.mean([run.busiest for run in replications], axis=0)
    space_m2 = ratio(np.array([[area.floor_m2] for area in terminal.areas]), people)
    queues = pooled([run.hourly for run in replications])
    wait_min = np.full(people.shape, np.nan)
    queued, never_served = np.zeros((2, *people.shape))
    levels = np.empty(people.shape, object)
    processes_in = defaultdict[str, list[int]](list)
    for index, facility in enumerate(terminal.facilities):
        if facility.kind not in STOP_KINDS:
            processes_in[facility.area].append(index)
    for row, area in enumerate(terminal.areas):
        own = processes_in[area.id]
        wait_min[row] = np.fmax.reduce(queues.p95_wait_min[own], initial=np.nan)
        queued[row] = queues.queued[own].sum(axis=0)
        never_served[row] = queues.never_served[own].sum(axis=0)
        standard = terminal.standard(terminal.facilities[own[0]].kind if own else HALL)
        unserved_share = ratio(never_served[row], queued[row])
        levels[row] = level_of_service(standard, space_m2[row], wait_min[row], unserved_share)
    columns = {
        "people": people,
        "m2_per_person": space_m2,
        "p95_wait_min": wait_min,
        "level": levels,
        "queued": queued,
        "never_served": never_served,
    }
    return _by_hour(study, "area", list(terminal.area_index), columns)


def missed(study: Study, replications: Sequence[Replication]) -> pd.DataFrame:
    """Returns those who miss each flight in a mean run, by cause."""
    counts = Counter[Miss]()
    for run in replications:
        counts.update(run.missed)
    table = missed_table(study, counts)
    return table.assign(passengers=table.passengers / len(replications))


def by_flight(study: Study, replications: Sequence[Replication]) -> pd.DataFrame:
    """Returns a row for each flight of the period, in the order of the schedule."""
    flights = study.by_time
    sums = {
        name: np.mean([run.by_flight[name] for run in replications], axis=0)
        for name in replications[0].by_flight.dtype.names
    }
    zone = study.terminal.timezone
    columns = {
        "flight": [flight.name for flight in flights],
        "direction": [flight.direction for flight in flights],
        "time": [local_time(flight.scheduled_s, zone).replace(tzinfo=None) for flight in flights],
        "passengers": sums["passengers"],
        "missed": sums["missed"],
        "mean_wait_min": ratio(sums["waited_s"], sums["passengers"]) / 60,
    }
    if study.terminal.has_arrivals:
        columns |= {
            "connecting": sums["connecting"],
            "missed_connections": sums["missed_connections"],
            "bag_wait_min": ratio(sums["bags_s"], sums["with_bags"]) / 60,
            "delay_min": [(flight.actual_s - flight.scheduled_s) / 60 for flight in flights],
        }
    rows = [number for number, flight in enumerate(flights) if study.is_in_period(flight)]
    rows.sort(key=lambda number: flights[number].scheduled_s)
    return pd.DataFrame(columns).iloc[rows].reset_index(drop=True)


def intervals(terminal: Terminal, runs: Sequence[Measures]) -> pd.DataFrame:
    """Returns each measure's mean and 90% interval, by area and time.

    Intervals do not add up, so each zone's throughput in a stage has rows of its own.
    """
    tables = []
    means = Measures.mean(runs)
    for measure in MEASURES:
        areas = means.areas
        mean = means.of(measure)
        values = np.array([run.where_known(measure) for run in runs])
        if measure == "throughput" and (zones := dict(_zone_totals(terminal))):
            sums = np.stack([values[:, rows].sum(axis=1) for rows in zones.values()], axis=1)
            areas = (*areas, *zones)
            values = np.concatenate([values, sums], axis=1)
            mean = values.mean(axis=0)
        # All areas at once would need a sorted copy of every run's values.
        by_area = [interval_90(values[:, row], mean[row]) for row in range(len(areas))]
        low, high = np.swapaxes(by_area, 0, 1)
        table = long_table(means.bins, areas, measure, mean).rename(columns={VALUE_COLUMN[measure]: "mean"})
        table.insert(2, "measure", VALUE_COLUMN[measure])
        tables.append(table.assign(low=low.T.ravel(), high=high.T.ravel()))
    return pd.concat(tables, ignore_index=True)


def _zone_totals(terminal: Terminal) -> Iterator[tuple[str, list[int]]]:
    for zone, names in terminal.zones.items():
        in_zone = [facility for name in names for facility in terminal.facilities_named(name)]
        for stage in terminal.queue_stages:
            if rows := {terminal.area_index[f.area] for f in in_zone if f.kind == stage.process}:
                yield f"(zone {zone}, {stage.id})", sorted(rows)


def _by_hour(study: Study, key: str, names: list[str], columns: dict[str, np.ndarray]) -> pd.DataFrame:
    index = pd.MultiIndex.from_product([study.time_bins(60).starts, names], names=["time", key])
    return pd.DataFrame({name: values.T.ravel() for name, values in columns.items()}, index).reset_index()
