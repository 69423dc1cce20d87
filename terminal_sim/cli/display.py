"""What a command shows when it is done."""

from pathlib import Path
from typing import Any


def conclude(result: Any, folder: Path) -> None:
    from terminal_sim.planning.run import Run
    from terminal_sim.report.findings import findings, notes

    for line in (*findings(result), *(f"Note: {notice}" for notice in notes(result))):
        print(line)
    main_file = "results.xlsx" if isinstance(result, Run) else "report.html"
    print(f"Wrote {folder}. Open {folder / main_file}")
