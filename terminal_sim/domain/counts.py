"""Observed counts: one measure, for some areas, at one interval."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal, NamedTuple, get_args

import numpy as np

from terminal_sim.domain.clock import TimeBins
from terminal_sim.domain.hours import Opening
from terminal_sim.domain.terminal import Terminal

if TYPE_CHECKING:
    import pandas as pd

type Measure = Literal["occupancy", "throughput", "wait"]
type Missing = Literal["gap", "closed"]
type Shape = Literal["intervals", "scans", "running-totals"]
"""What a row of people stands for in a file."""

MEASURES: tuple[Measure, ...] = get_args(Measure.__value__)
SHAPES: tuple[Shape, ...] = get_args(Shape.__value__)
VALUE_COLUMN: dict[Measure, str] = {"occupancy": "occupancy", "throughput": "throughput", "wait": "wait_min"}


class CountsFile(NamedTuple):
    sha256: str
    profile_sha256: str
    """That of the import profile by which it was read, if any."""


@dataclass(frozen=True, eq=False, repr=False)
class Counts:
    """The counts of one measure, as `read_counts` and `read_observed` return them."""

    name: str
    measure: Measure
    bins: TimeBins
    areas: tuple[str, ...]
    values: np.ndarray
    """[area, interval]. NaN where nothing was counted."""
    closed: np.ndarray
    """[area, interval]. True where a missing count means that the facility was shut."""
    missing: Missing = "gap"
    files: tuple[CountsFile, ...] = ()
    """The checksums of all the files that were read together, also of any that adds nothing in the period."""
    notices: tuple[str, ...] = ()
    headers: dict[str, dict[str, str]] = field(default_factory=dict)
    """By file, the header that was taken for each column."""
    before: "Counts | None" = None
    """What the files hold of the four weeks before the period. No fit sees it."""

    def __repr__(self) -> str:
        return f"<Counts of {self.measure}: {len(self.areas)} areas, {self.bins.size:,} intervals>"

    @property
    def known(self) -> np.ndarray:
        """The values, with zero where a facility was closed. A closed one has no wait."""
        return self.values if self.measure == "wait" else np.where(self.closed, 0, self.values)

    def part(self, columns: slice) -> "Counts":
        first, end, _ = columns.indices(self.bins.size)
        bins = replace(self.bins, start_s=self.bins.start_s + first * self.bins.step_s, size=end - first)
        return replace(self, bins=bins, values=self.values[:, columns], closed=self.closed[:, columns])

    def to_frame(self) -> "pd.DataFrame":
        """Returns what was read, as `time`, `area` and the measure. Gaps are left out."""
        return long_table(self.bins, self.areas, self.measure, self.values).dropna(ignore_index=True)

    def openings(self, terminal: Terminal) -> Iterator[Opening]:
        """Yields the opening hours that the counts reveal, if a missing one means closed."""
        if self.missing != "closed":
            return
        starts_s = self.bins.starts_s
        step_s = self.bins.step_s
        for facility in terminal.facilities:
            if facility.area in self.areas:
                row = self.areas.index(facility.area)
                for start_s in starts_s[self.closed[row]]:
                    yield Opening(facility.id, start_s, start_s + step_s, 0)
                for start_s in starts_s[self.values[row] > 0]:
                    yield Opening(
                        facility.id, start_s, start_s + step_s, facility.servers, only_where_closed=True
                    )


def long_table(
    bins: TimeBins, areas: tuple[str, ...], measure: Measure, values: np.ndarray
) -> "pd.DataFrame":
    """Returns an [area, interval] matrix in the shape of a counts file."""
    import pandas as pd  # which a study without counts does not need

    index = pd.MultiIndex.from_product([bins.starts, areas], names=["time", "area"])
    return pd.DataFrame({VALUE_COLUMN[measure]: values.T.ravel()}, index=index).reset_index()
