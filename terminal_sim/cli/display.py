"""What a command does with its result. The reports are imported only then, since its help needs none."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from terminal_sim.report.document import Result


def conclude(result: "Result", folder: Path) -> None:
    """Saves a result into the folder that its command has claimed, and prints its findings."""
    from terminal_sim.report.findings import printed, report_of
    from terminal_sim.report.save import save_report

    report = report_of(result)
    save_report(report, folder, overwrite=True)
    print(*printed(report), where_written(folder), sep="\n")


def answer_of(result: "Result") -> str:
    """Returns a result's answer in one sentence."""
    from terminal_sim.report.findings import report_of

    return report_of(result).summary.answer


def where_written(folder: Path) -> str:
    """Returns the last line of a command that has written a report."""
    return f"Wrote {folder}. Open {folder / 'report.html'}"
