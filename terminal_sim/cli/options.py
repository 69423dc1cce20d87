"""The options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

Study = Annotated[
    str, Argument(help="A study folder, or a bundled name: shuangliu or bwi.", show_default=False)
]
Out = Annotated[Path, Option(metavar="DIR", help="The folder to write to.", show_default=False)]
Overwrite = Annotated[bool, Option("--overwrite", help="Write into a folder that is not empty.")]
Seed = Annotated[int, Option(metavar="N", help="Decides every random draw.")]
Workers = Annotated[int | None, Option(metavar="N", help="Threads. By default, one for each core.")]
Budget = Annotated[int, Option(metavar="N", help="Simulations to spend on the search.")]

Flights = Annotated[Path | None, Option(metavar="FILE", help="A schedule to use in place of the study's.")]
Openings = Annotated[
    Path | None, Option(metavar="FILE", help="An opening plan: facility, start, end, servers.")
]
FirstDay = Annotated[str | None, Option("--from", metavar="DATE", help="The first day, like 2026-03-14.")]
LastDay = Annotated[str | None, Option("--to", metavar="DATE", help="The last day, included.")]
DateOrder = Annotated[Literal["day-first", "month-first"] | None, Option(help="How to read 03/04/2026.")]

Observed = Annotated[list[Path] | None, Option(metavar="FILE", help="A counts file. Repeat it for several.")]
Measure = Annotated[
    Literal["occupancy", "throughput", "wait"] | None,
    Option(help="What was counted, if the header does not say."),
]
Missing = Annotated[Literal["gap", "closed"], Option(help="What a missing count means.")]
CountInterval = Annotated[
    float | None,
    Option("--interval", metavar="MINUTES", help="Of the counts, if their times do not show it."),
]

Fit = Annotated[Path | None, Option(metavar="DIR", help="The folder that `calibrate` wrote.")]
Rewards = Annotated[str | None, Option(metavar="FILE|paper", help="A reward table to use in place of a fit.")]
Replications = Annotated[int, Option(metavar="N", help="Runs with different passengers.")]
Interval = Annotated[float, Option(metavar="MINUTES", help="Of the tables that are written.")]
