"""A study as `load_study` returns it, which also knows its folder's scenarios and how its files were read."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from calibration.errors import InputError
from calibration.storage.writing import PathLike
from terminal_sim.domain.errors import choices
from terminal_sim.domain.study import Study
from terminal_sim.io.profiles.store import Profiles
from terminal_sim.io.scenarios import read_scenario
from terminal_sim.scenarios.scenario import Scenario, combined


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LoadedStudy(Study):
    """A terminal with its flights, opening plan and scenarios, as `load_study` returns it."""

    scenarios: dict[str, Scenario]
    faulty_scenarios: dict[str, InputError]
    """By name, what is wrong with each scenario file that could not be read. Only using one is an error."""
    profiles: Profiles
    headers: dict[str, dict[str, str]]
    """By table read, the header that was taken for each column."""
    before: Study | None = None
    """The flights of the 15 days before the period, if the schedule has any. A forecast learns from them."""

    def scenario(self, name: PathLike | Sequence[PathLike] | None) -> Scenario:
        """A scenario of the study by its name, or any file by its path. A list, or a+b, combines several."""
        if not name:
            return self.scenario("baseline")
        if isinstance(name, Sequence) and not isinstance(name, str):
            return combined([self.scenario(part) for part in name])
        if fault := self.faulty_scenarios.get(str(name)):
            raise InputError(fault.cause, fault.remedy, fault.place)
        if str(name) in self.scenarios:
            return self.scenarios[str(name)]
        if os.path.isfile(name):  # noqa: PTH113 - unlike Path's, it says no to a name that is too long
            return read_scenario(Path(name), self.terminal)
        if len(parts := [part.strip() for part in str(name).split("+")]) > 1 and all(parts):
            return self.scenario(parts)
        known = [*self.scenarios, *self.faulty_scenarios]
        raise InputError(f"'{name}' is neither a scenario nor a file. {choices(str(name), known)}")
