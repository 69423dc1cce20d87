"""All that one browser tab holds. Nothing in it is shared with another."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

import solara

import terminal_sim as ts
from calibration.storage.writing import PathLike, write
from terminal_sim.domain.terminal import Terminal
from terminal_sim.io.bundled import BUNDLED, folder_of
from terminal_sim.io.documents import read_document
from terminal_sim.ui.fields import as_field
from terminal_sim.ui.job import Job
from terminal_sim.ui.player import Player
from terminal_sim.workspace.folder import Folder, copy_tables
from terminal_sim.workspace.inputs import Inputs, Loaded, RunWording, as_python

_calibrating = threading.Lock()
"""A calibration takes every core, and sets the whole process's number of threads."""


class Start(NamedTuple):
    """What every tab begins with."""

    loaded: Loaded
    scenarios: tuple[PathLike, ...]
    seed: int


class Saved(NamedTuple):
    """A result's folder, and what it was made from."""

    folder: Path
    loaded: Loaded


class Workspace:
    def __init__(self, start: Start, run_wording: RunWording = as_python) -> None:
        self._run_wording = run_wording
        self.start = start
        self.folder = Folder()
        self.reading, self.calibrating, self.comparing = (Job(self.in_words) for _ in range(3))
        self.restarting = Job(self.in_words, beside=self.reading)
        self.player = solara.reactive(Player(*start))
        self.draft = solara.reactive(start.loaded.inputs)
        """What the form says. The player has it only once it has been read without a fault."""
        self.speed = solara.reactive(5.0)
        self.scenario_files = solara.reactive(
            {Path(scenario).stem: Path(scenario) for scenario in start.scenarios if Path(scenario).is_file()}
        )
        self.messages = solara.reactive(())
        self.history = solara.reactive(([], 0))
        self.calibration = solara.reactive(None)
        self.comparison = solara.reactive(None)
        """Both are `Saved`, once there is one."""

    @property
    def scenarios(self) -> dict[str, PathLike]:
        """By name, what `scenario=` takes. Choosing a faulty one shows its fault."""
        study = self.player.value.loaded.checked.study
        own = {name: name for name in (*study.scenarios, *study.faulty_scenarios) if name != "baseline"}
        return own | self.scenario_files.value

    @property
    def name_for_changes(self) -> str:
        """One that no scenario has."""
        names = (f"changes-{number}" if number > 1 else "changes" for number in count(1))
        return next(name for name in names if name not in map(str.casefold, self.scenarios))

    def in_words(self, error: ts.InputError) -> str:
        """Returns an error's message with its settings as the page's fields, and without the tab's folder."""
        return self.folder.hidden_in(error.message.worded(as_field))

    def repeating(self, scenarios: Sequence[PathLike]) -> str:
        """Returns the command that gives the live view's numbers, if uploads lie in the current folder."""

        def shown(value: Any) -> Any:
            is_uploaded = isinstance(value, Path) and value.is_relative_to(self.folder.path)
            return value.name if is_uploaded else value

        player = self.player.value
        inputs = player.loaded.inputs
        study_options = {name: shown(value) for name, value in inputs.study_options.items() if value}
        run_options = {"fit": shown(inputs.fit)} if inputs.fit else {}
        run_options |= {"scenario": [shown(scenario) for scenario in scenarios], "seed": player.seed}
        return self._run_wording(shown(inputs.study), study_options, run_options)

    def close(self) -> None:
        for job in (self.reading, self.calibrating, self.comparing):
            job.close()
        self.folder.remove()

    def restart(self, scenarios: Sequence[PathLike] | None = None, seed: int | None = None) -> None:
        """Starts the live view again, with the same settings but for those given."""

        def player(old: Player) -> Player:
            return Player(
                old.loaded,
                old.scenarios if scenarios is None else scenarios,
                old.seed if seed is None else seed,
            )

        self._replace_player(self.restarting, player)

    def read(self, draft: Inputs, *, accept: bool = False) -> None:
        def player(old: Player) -> Player:
            if accept:
                draft.accept_proposals()
            loaded = draft.read()
            if old.scenarios and draft.study == old.loaded.inputs.study:
                try:
                    return Player(loaded, old.scenarios, old.seed)
                except ts.InputError as error:
                    self.messages.value = (f"The live view is back to the baseline. {self.in_words(error)}",)
            return Player(loaded, (), old.seed)

        self.draft.value = draft
        self._replace_player(self.reading, player)

    def go_back(self) -> None:
        """Returns the form to the last inputs that could be read."""
        self.draft.value = self.player.value.loaded.inputs
        self.reading.error.value = ""

    def upload(self, role: str, name: str, content: bytes) -> None:
        """Keeps a file, and reads the inputs with it.

        `role` is terminal, counts, fit, or a keyword of `load_study`.
        """
        draft = self.draft.value
        folder = self.folder
        try:
            if role == "terminal":
                self._upload_terminal(name, content)
            elif role == "counts":
                others = [path for path in draft.observed if Path(path).name != name]
                self.read(replace(draft, observed=(*others, folder.keep(name, content))))
            elif role == "fit":
                self.read(replace(draft, fit=folder.keep_fit(name, content)))
            elif role == "profiles":
                profiles = folder.keep_profiles(draft.profiles)
                write(profiles / PureWindowsPath(name).name, content)
                self.read(draft.with_study_options(profiles=profiles))
            else:
                self.read(draft.with_study_options(**{role: folder.keep(name, content)}))
        except ts.InputError as error:
            self.reading.error.value = self.in_words(error)

    def accept_proposals(self) -> None:
        """Reads the inputs with the proposed answers, which go into the tab's own copy of the profiles."""
        draft = self.draft.value
        self.read(draft.with_study_options(profiles=self.folder.keep_profiles(draft.profiles)), accept=True)

    def add_scenario(self, name: str, content: bytes) -> None:
        try:
            path = self.folder.keep(name, content)
            self.player.value.loaded.checked.study.scenario(path)
            self.scenario_files.value = self.scenario_files.value | {path.stem: path}
            self.comparing.error.value = ""
        except ts.InputError as error:
            self.comparing.error.value = self.in_words(error)

    def calibrate(self, budget: int) -> None:
        loaded = self.player.value.loaded
        seed = self.player.value.seed
        job = self.calibrating

        def progress(task: str, done: int, total: int) -> None:
            if done == total == budget:
                job.see_through()
            job.progress(task, done, total)

        def watch(simulations: int, delta_q: float) -> None:
            self.history.value = ([*self.history.value[0], (simulations, delta_q)], budget)

        def work() -> None:
            self.history.value = ([], budget)
            while not _calibrating.acquire(timeout=0.5):
                job.progress("Waiting for another tab's calibration", 0, 0)
            try:
                result = ts.calibrate(
                    loaded.checked.study,
                    loaded.checked.observed,
                    budget=budget,
                    seed=seed,
                    progress=progress,
                    watch=watch,
                )
            except ts.Interrupted as stop:
                result = stop.calibration
            finally:
                _calibrating.release()
            self.history.value = (list(result.history.itertuples(index=False)), budget)
            self.calibration.value = Saved(ts.save(result, self.folder.new("fit")), loaded)

        if not job.step.value:
            job.start("Calibrating", work)

    def compare(self, names: Sequence[str], replications: int) -> None:
        """Starts a comparison of scenarios with the baseline.

        The changes made in the live view count together with the scenario that it began with.
        """
        player = self.player.value
        known = self.scenarios
        text = player.model.changes_as_scenario().encode()

        def work() -> None:
            mine = [*player.scenarios, self.folder.keep(f"{self.name_for_changes}.yaml", text)]
            result = ts.whatif(
                player.loaded.checked.study,
                [known.get(name, mine) for name in names],
                fit=player.loaded.fit,
                replications=replications,
                seed=player.seed,
                progress=self.comparing.progress,
            )
            self.comparison.value = Saved(ts.save(result, self.folder.new("comparison")), player.loaded)

        if not self.comparing.step.value:
            self.comparing.start("Comparing", work)

    def _upload_terminal(self, name: str, content: bytes) -> None:
        """Give it the earlier study's tables and scenarios, unless they are samples for another terminal."""
        draft = self.draft.value
        earlier = folder_of(self.draft.value.study)
        terminal = read_document(self.folder.keep(name, content), Terminal)
        is_same_terminal = terminal.name == read_document(earlier / "terminal.yaml", Terminal).name
        draft = replace(draft, study=self.folder.keep_terminal(content))
        if is_same_terminal or not _has_sample_flights(earlier):
            copy_tables(earlier, Path(draft.study))
            scenarios = {path.stem: path for path in sorted(earlier.glob("scenarios/*.y*ml"))}
            self.scenario_files.value = scenarios | self.scenario_files.value
        if not draft.study_options.get("flights") and not any(Path(draft.study).glob("flights.*")):
            self.draft.value = draft
            raise ts.InputError(f"{terminal.name} has no flights yet.", "Add its schedule under Flights.")
        self.read(draft)

    def _replace_player(self, job: Job, make: Callable[[Player], Player]) -> None:
        """Makes a new player in the background. The old one's changes are kept as a scenario."""
        self.player.value.pause()

        def work() -> None:
            old = self.player.value
            self.messages.value = ()
            new = make(old)
            if old.model.changes:
                name = self.name_for_changes
                path = self.folder.keep(f"{name}.yaml", old.model.changes_as_scenario().encode())
                self.scenario_files.value = self.scenario_files.value | {name: path}
                self.messages.value += (f"Your changes are kept as the scenario '{name}'.",)
            self.player.value = new

        job.start("Reading", work)


def _has_sample_flights(study: Path) -> bool:
    samples = {path.read_bytes() for path in BUNDLED.glob("*/flights.csv")}
    return any(path.read_bytes() in samples for path in study.glob("flights.csv"))
