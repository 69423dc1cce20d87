"""The files that each command leaves in its folder."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import pandas as pd

from calibration.storage.writing import Content, PathLike
from terminal_sim.domain.counts import MEASURES, long_table
from terminal_sim.experiments.comparison import Experiment
from terminal_sim.experiments.demo_outcome import Demo
from terminal_sim.fitting.outcome import Calibration
from terminal_sim.io.files import Fingerprint
from terminal_sim.io.fits import fit_files
from terminal_sim.io.rewards import rewards_frame
from terminal_sim.planning.answer import Answer
from terminal_sim.planning.check import Checked
from terminal_sim.planning.plan import Plan
from terminal_sim.planning.run import Run
from terminal_sim.planning.validate import Validation
from terminal_sim.planning.whatif import WhatIf
from terminal_sim.report import plan_roster, whatif_options
from terminal_sim.report.basis import basis
from terminal_sim.report.brief.gathering import Brief
from terminal_sim.report.brief.writing import brief_page, brief_summary
from terminal_sim.report.findings import Result, answer_report_of, printed, report_of
from terminal_sim.report.folder import EXECUTIVE_SUMMARY_FILE, claimed, scenario_folders
from terminal_sim.report.page import page, stored_summary
from terminal_sim.report.spreadsheets import csv_parts, workbook
from terminal_sim.report.summary import origin, summary

type Files = Iterator[tuple[str, Content]]
type Tables = Mapping[str, pd.DataFrame]


def save(result: Result | Brief, folder: PathLike, *, overwrite: bool = False) -> Path:
    """Write a result's files into a folder, which must be new or empty unless `overwrite` is set.

    Overwriting removes the folder's earlier result and nothing else, and keeps those of its files that you
    have edited in `edited-files/`. It refuses to replace a file of your own, or an input of this result.
    """
    if isinstance(result, Brief):
        return _save_brief(result, Path(folder), overwrite=overwrite)
    if not isinstance(result, Result.__value__):
        raise TypeError(f"save takes a result, such as that of calibrate, not a {type(result).__name__}")
    command, inputs = origin(result)
    with claimed(Path(folder), command, overwrite=overwrite) as target:
        for path in (path for read in inputs if isinstance(read, Fingerprint) for path in read.paths):
            target.require_not_replaced(path)
        target.write_result(dict(_reports(result)) | dict(_files(result)))
    return Path(folder)


def _save_brief(brief: Brief, folder: Path, *, overwrite: bool) -> Path:
    with claimed(folder, "brief", overwrite=overwrite) as target:
        for result in brief.results:
            target.require_not_replaced(result.folder / EXECUTIVE_SUMMARY_FILE)
        target.write_result({"report.html": brief_page(brief), "summary.json": brief_summary(brief)})
    return folder


def _reports(result: Result) -> Files:
    report = report_of(result)
    if sheets := _sheets(result):
        said = printed(report)
        rests_on = basis(result)
        inputs = pd.DataFrame(rests_on.rows, columns=rests_on.headers)
        yield (
            "results.xlsx",
            workbook({"findings": pd.DataFrame({"findings": said}), **sheets, "basis": inputs}),
        )
    yield "report.html", page(report)
    yield EXECUTIVE_SUMMARY_FILE, stored_summary(report)


def _files(result: Result) -> Files:
    """Yields a result's files.

    The summary comes last, so that a folder has one only while it has all the other files.
    """
    yield from ((f"{name}.csv", csv_parts(table)) for name, table in _tables(result).items())
    match result:
        case Checked():
            from terminal_sim.report.floor_plan.drawing import floor_plan

            yield "plan.svg", floor_plan(result.study.terminal)
        case Calibration():
            yield from fit_files(result.fit).items()
        case WhatIf():
            folders = scenario_folders(result.runs)
            for name, run in result.runs.items():
                yield from _inside(folders[name], run)
        case Plan():
            yield from _inside("run", result.run)
        case Run() | Validation() | Answer() | Experiment():
            pass
        case Demo():
            yield from _inside("fit", result.calibration)
            yield from _inside("whatif", result.prediction)
    yield "summary.json", summary(result)


def _tables(result: Result) -> Tables:
    """Returns the tables that lie in the folder itself."""
    match result:
        case Checked():
            return {}
        case Run():
            series: Tables = {measure: result.mean.to_frame(measure) for measure in MEASURES}
            intervals = {} if result.intervals is None else {"intervals": result.intervals}
            return {**series, **_for_planners(result), **intervals, "rewards": result.rewards}
        case Calibration():
            names = ("accuracy", "behaviour", "service_times", "out_of_reach", "history")
            tables = {name: getattr(result, name) for name in names}
            sensors = {"sensor_errors": result.sensors} if result.fit.sensors else {}
            return {**tables, **sensors, "rewards": rewards_frame(result.fit.central)}
        case Validation():
            return {"accuracy": result.accuracy, "forecast": result.forecast}
        case WhatIf():
            options = whatif_options.tables(result.ranking) if result.ranking else {}
            return {**options, "comparison": result.comparison, **_sensitivity(result)}
        case Plan():
            rosters = plan_roster.files(result)
            return {**rosters, "openings": result.openings, "rules": result.rules, **_sensitivity(result)}
        case Answer():
            return answer_report_of(result).tables()
        case Experiment():
            figures = {"figure_4": result.figure_4, "figures_6_to_8": _densities(result)}
            return {"scores": result.scores, "table_2": result.table_2, **figures}
        case Demo():
            return {"observed": result.calibration.observed[0].to_frame()}


def _sheets(result: Result) -> Tables:
    """Returns the workbook's sheets. A series has a column for each area, as a chart wants it."""
    match result:
        case Run():
            return {**_for_planners(result), **{measure: _wide(result, measure) for measure in MEASURES}}
        case Calibration() | Validation() | Answer():
            return {name: table for name, table in _tables(result).items() if name != "rewards"}
        case WhatIf():
            by_run = {name: _for_planners(run) for name, run in result.runs.items()}
            joined = {
                table: pd.concat(
                    {name: own[table] for name, own in by_run.items()}, names=["scenario"]
                ).reset_index(0)
                for table in by_run["baseline"]
            }
            return {**_tables(result), **joined}
        case Plan():
            by_slot = result.servers.T.set_axis(pd.Index(result.slots.starts, name="time"))
            return {
                **_tables(result),
                "servers": by_slot.reset_index(allow_duplicates=True),
                **_for_planners(result.run),
            }
        case _:
            return {}


def _sensitivity(result: WhatIf | Plan) -> Tables:
    return {"sensitivity": result.sensitivity} if len(result.sensitivity) else {}


def _for_planners(run: Run) -> Tables:
    names = ("facilities", "hourly", "level_of_service", "missed", "by_flight")
    return {name: getattr(run, name) for name in names}


def _wide(run: Run, measure: str) -> pd.DataFrame:
    times = pd.Index(run.mean.bins.starts, name="time")
    return pd.DataFrame(getattr(run.mean, measure).T, times, list(run.mean.areas)).reset_index(
        allow_duplicates=True
    )


def _densities(experiment: Experiment) -> pd.DataFrame:
    areas = tuple(experiment.study.terminal.area_index)
    tables = {
        key: long_table(experiment.bins, areas, "occupancy", occupancy)
        for key, occupancy in experiment.occupancy.items()
    }
    return pd.concat(tables, names=["model", "scenario"]).reset_index(level=[0, 1])


def _inside(folder: str, result: Result) -> Files:
    return ((f"{folder}/{name}", content) for name, content in _files(result))
