"""What a command shows when it is done."""

from pathlib import Path
from typing import Any


def conclude(result: Any, folder: Path) -> None:
    from terminal_sim.report.findings import printed, report_of

    for line in printed(report_of(result)):
        print(line)
    print(f"Wrote {folder}. Open {folder / 'report.html'}")


def answer_of(result: Any) -> str:
    """Return a result's answer in one sentence."""
    from terminal_sim.report.findings import report_of

    return report_of(result).summary.answer
