"""Writes the files that a result's report gives into the result's folder."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from calibration.storage.writing import Content, PathLike
from terminal_sim.io.files import Fingerprint
from terminal_sim.report import basis
from terminal_sim.report.brief.gathering import Brief
from terminal_sim.report.brief.writing import save_brief
from terminal_sim.report.document import Report, Result
from terminal_sim.report.findings import printed, report_of
from terminal_sim.report.folder import EXECUTIVE_SUMMARY_FILE, FILES, claimed
from terminal_sim.report.page import page, stored_summary
from terminal_sim.report.spreadsheets import csv_parts, workbook
from terminal_sim.report.summary import summary

type Files = Iterator[tuple[str, Content]]


def save(result: Result | Brief, folder: PathLike, *, overwrite: bool = False) -> Path:
    """Write a result's files into a folder, which must be new or empty unless `overwrite` is set.

    Overwriting removes the folder's earlier result and nothing else, and keeps those of its files that you
    have edited in `edited-files/`. It refuses to replace a file of your own, or an input of this result.
    """
    if isinstance(result, Brief):
        save_brief(result, Path(folder), overwrite=overwrite)
    elif str(getattr(result, "command", "")) in FILES:
        save_report(report_of(result), Path(folder), overwrite=overwrite)
    else:
        raise TypeError(f"save takes a result, such as that of calibrate, not a {type(result).__name__}")
    return Path(folder)


def save_report(report: Report[Any], folder: Path, *, overwrite: bool) -> None:
    """Do what `save` does, for a caller that has the result's report and goes on to use it."""
    inputs = [*report.study.inputs.values(), *report.figures().get("inputs", {}).values()]
    with claimed(folder, report.result.command, overwrite=overwrite) as target:
        for path in (path for read in inputs if isinstance(read, Fingerprint) for path in read.paths):
            target.require_not_replaced(path)
        target.write_result(dict(_for_readers(report)) | dict(_data(report)))


def _for_readers(report: Report[Any]) -> Files:
    if sheets := report.sheets():
        findings = pd.DataFrame({"findings": printed(report)})
        inputs = pd.DataFrame(report.basis(), columns=basis.HEADERS)
        yield "results.xlsx", workbook({"findings": findings, **sheets, "basis": inputs})
    yield "report.html", page(report)
    yield EXECUTIVE_SUMMARY_FILE, stored_summary(report)


def _data(report: Report[Any]) -> Files:
    """Yields a result's data. The summary is last, so that a folder has one only while it has the rest."""
    yield from ((f"{name}.csv", csv_parts(table)) for name, table in report.tables().items())
    yield from report.other_files().items()
    for folder, part in report.parts().items():
        yield from ((f"{folder}/{name}", content) for name, content in _data(report_of(part)))
    yield "summary.json", summary(report)
