"""A study's live view, which all its tabs share. What it shows follows from what is on disk."""

from collections import OrderedDict
from collections.abc import Hashable
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime
from functools import cache
from threading import Lock
from typing import Any, NamedTuple, cast
from weakref import WeakValueDictionary

from calibration.errors import InputError
from calibration.storage.writing import write
from terminal_sim.behaviour.fit import Fit
from terminal_sim.domain.clock import DAY_S, local_time, moment_s
from terminal_sim.domain.study import Study
from terminal_sim.engine.preferences import preferences_for
from terminal_sim.io.loaded_study import LoadedStudy
from terminal_sim.io.studies import load_study
from terminal_sim.report.words import listed
from terminal_sim.scenarios.interventions import Interventions
from terminal_sim.workspace.choices import PERIOD_OPTIONS
from terminal_sim.workspace.fields import FIELDS
from terminal_sim.workspace.live.changes import Changed, make_changes
from terminal_sim.workspace.live.playback import Playback
from terminal_sim.workspace.live.state import (
    LiveChange,
    Settings,
    add_change,
    settings_of,
    state_of,
    store,
    take_back,
)
from terminal_sim.workspace.requests import Request
from terminal_sim.workspace.scenarios import files
from terminal_sim.workspace.scenarios.files import BASELINE
from terminal_sim.workspace.workspace import LIVE_FORM, Workspace

LONGEST_PERIOD_S = 36 * 3600
"""A longer study is shown a day at a time."""
KEPT_PLAYBACKS = 3
"""Of all studies together, beside those that an open tab shows."""
UNCHANGED = "unchanged"

_kept: OrderedDict[Hashable, Playback] = OrderedDict()
_keeping = Lock()
_by_key: WeakValueDictionary[Hashable, Playback] = WeakValueDictionary()
_by_id: WeakValueDictionary[str, Playback] = WeakValueDictionary()


class Run(NamedTuple):
    """One side of the view, before it is simulated."""

    title: str
    key: Hashable
    changed: Changed


class Setup(NamedTuple):
    """What the view is to show. The last run is the one with the live changes."""

    settings: Settings
    """Its day is the one on show, or empty if the whole period is."""
    fit: Fit | None
    runs: tuple[Run, ...]

    @property
    def changed(self) -> Changed:
        return self.runs[-1].changed

    @property
    def span_s(self) -> tuple[int, int]:
        studies = [run.changed.study for run in self.runs]
        return int(min(own.start_s for own in studies)), int(max(own.end_s for own in studies))

    @property
    def period(self) -> dict[str, str]:
        """The choices that narrow the study to the day on show."""
        return dict.fromkeys(PERIOD_OPTIONS, self.settings.day) if self.settings.day else {}

    def moment_for(self, stored_s: int | None) -> int | None:
        """Returns the stored time as near as the period allows. One of another day keeps its time of day."""
        start_s, end_s = self.span_s
        if stored_s is None or start_s <= stored_s <= end_s:
            return stored_s
        if self.settings.day or not start_s - DAY_S < stored_s < end_s + DAY_S:
            zone = self.changed.study.terminal.timezone
            day = local_time((start_s + end_s) / 2, zone).date()
            stored_s = int(moment_s(datetime.combine(day, local_time(stored_s, zone).time()), zone))
        return min(max(stored_s, start_s), end_s)


class LiveView:
    """Its slow methods all run on `worker`, so that they take turns and hold up no other study or screen.

    Attributes:
        progress: The share of the period that has been simulated, while a run is being made.
    """

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.worker = ThreadPoolExecutor(1, "live")
        self.progress: float | None = None
        self._day: tuple[Hashable, LoadedStudy] | None = None
        self._setup: tuple[Hashable, Setup] | None = None

    def stamp(self) -> Hashable:
        """Returns a value that changes whenever the setup does. It is quick."""
        workspace = self.workspace
        return (
            workspace.study_stamp(),
            workspace.fit_stamp(),
            settings_of(workspace),
            state_of(workspace).changes,
        )

    def setup(self) -> Setup:
        stamp = self.stamp()
        if self._setup is None or self._setup[0] != stamp:
            self._setup = stamp, self._set_up(state_of(self.workspace).changes)
        return self._setup[1]

    def playbacks(self, setup: Setup) -> list[Playback]:
        try:
            return [self._playback(run, setup) for run in setup.runs]
        finally:
            self.progress = None

    def make(self, change: LiveChange) -> None:
        """Stores a change, unless it cannot be made."""
        setup = self._set_up((*state_of(self.workspace).changes, change))
        if change.time_s >= setup.changed.study.end_s:
            raise InputError("The period is over, so nothing can be changed.", "Move the clock back.")
        if fault := next(own.fault for own in setup.changed.outcomes if own.change == change):
            raise InputError(fault)
        add_change(self.workspace, change)

    def save(self, name: str) -> str:
        """Turns the changes that are in effect into a new scenario, which plays in their place.

        Returns its name.
        """
        setup = self.setup()
        if not setup.changed.scenario_text:
            raise InputError("There is no change to save.")
        with self.workspace.changing:
            saved = files.create(self.workspace, name)
            write(saved.path, setup.changed.scenario_text)
            self.workspace.enter(LIVE_FORM, {"scenario": [*setup.settings.scenarios, saved.name]})
            self._take_back_all(setup)
        return saved.name

    def reset(self) -> str | None:
        """Goes back to the start without the changes. Returns the name of the scenario that keeps them."""
        setup = self.setup()
        name = None
        with self.workspace.changing:
            if text := setup.changed.scenario_text:
                name = files.add_upload(self.workspace, "changes.yaml", text.encode()).name
                self._take_back_all(setup)
            store(self.workspace, time_s=None, followed=None)
        return name

    def request(self, setup: Setup) -> Request:
        """Returns the question whose totals are those of the view at its end, without any live change."""
        arguments: dict[str, Any] = {"seed": setup.settings.seed}
        if setup.settings.scenarios:
            arguments = {"scenario": list(setup.settings.scenarios)} | arguments
        choices = self.workspace.choices
        return Request(
            command="run", title="", choices=choices, own_choices=setup.period, arguments=arguments
        )

    def _set_up(self, changes: tuple[LiveChange, ...]) -> Setup:
        workspace = self.workspace
        inputs = (workspace.tables_stamp(), workspace.fit_stamp())
        settings = settings_of(workspace)
        study = whole = workspace.study()
        fit = workspace.fit()
        days = [day.isoformat() for day in days_to_choose(whole)]
        if settings.day not in days:
            settings = settings._replace(day=days[0] if days else "")
        if settings.day:
            study = self._study_of_day(settings.day)
        for name in settings.scenarios:
            if name not in whole.scenarios and name not in whole.faulty_scenarios:
                remedy = f"Take it out of “{FIELDS['scenarios']}”."
                raise InputError(f"The scenario '{name}' is no longer there.", remedy)

        def run(scenarios: tuple[str, ...], own_changes: tuple[LiveChange, ...]) -> Run:
            start = Interventions(study, whole.scenario(scenarios), is_part=bool(settings.day))
            if fit:  # a change starts from the lanes that the fit has open
                usual = preferences_for(start.study(), fit, None).with_usual_servers(study)
                start = Interventions(usual, start.scenario, is_part=start.is_part)
            changed = make_changes(start, own_changes)
            key = (inputs, settings.day, settings.seed, start.scenario.sha256, changed.scenario_text)
            return Run(_title(scenarios, has_changes=bool(changed.in_effect)), key, changed)

        runs = [run(settings.scenarios, changes)]
        if settings.beside == BASELINE:
            runs.insert(0, run((), ()))
        elif settings.beside == UNCHANGED:
            runs.insert(0, run(settings.scenarios, ()))
        return Setup(settings, fit, tuple(runs))

    def _study_of_day(self, day: str) -> LoadedStudy:
        """Returns one day, read just as a command reads it. Its scenarios may be old."""
        workspace = self.workspace
        stamp = (workspace.tables_stamp(), day)
        if self._day is None or self._day[0] != stamp:
            options = workspace.choices.changed(first_day=day, last_day=day).study_options(workspace.folder)
            self._day = stamp, load_study(workspace.folder, **options)
        return self._day[1]

    def _playback(self, run: Run, setup: Setup) -> Playback:
        playback = _by_key.get(run.key)
        if playback is None:
            study = cast(LoadedStudy, run.changed.study)
            playback = Playback(study, setup.fit, setup.settings.seed, self._tell_progress)
            _by_key[run.key] = _by_id[playback.id] = playback
        with _keeping:
            _kept[run.key] = playback
            _kept.move_to_end(run.key)
            if len(_kept) > KEPT_PLAYBACKS:
                _kept.popitem(last=False)
        return playback

    def _tell_progress(self, share: float) -> None:
        self.progress = share

    def _take_back_all(self, setup: Setup) -> None:
        take_back(self.workspace, [outcome.change.id for outcome in setup.changed.in_effect])


@cache
def view_of(workspace: Workspace) -> LiveView:
    return LiveView(workspace)


def playback_with(playback_id: str) -> Playback | None:
    return _by_id.get(playback_id)


def has_simulated() -> bool:
    """Returns whether this process has made a run, and so has the compiled engine at hand."""
    return bool(_kept)


def days_to_choose(study: Study) -> list[date]:
    """Returns the days with flights, or none if the study is short enough to be shown whole."""
    if study.end_s - study.start_s <= LONGEST_PERIOD_S:
        return []
    zone = study.terminal.timezone
    return sorted(
        {local_time(own.scheduled_s, zone).date() for own in study.flights if study.is_in_period(own)}
    )


def _title(scenarios: tuple[str, ...], *, has_changes: bool) -> str:
    if scenarios:
        return listed(scenarios) + (", with your changes" if has_changes else "")
    return "With your changes" if has_changes else "Baseline"
