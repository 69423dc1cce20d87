"""Learn passengers' preferences from area counts, then predict an airport terminal under disruption."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from calibration.errors import InputError
    from terminal_sim.agents import Option, Passenger
    from terminal_sim.behaviour.fit_warning import FitWarning
    from terminal_sim.experiments.demo import demo
    from terminal_sim.experiments.experiment import reproduce_paper
    from terminal_sim.fitting.calibrate import calibrate
    from terminal_sim.fitting.outcome import Interrupted
    from terminal_sim.io.bundled import init
    from terminal_sim.io.counts.reading import read_counts, read_observed
    from terminal_sim.io.fits import load_fit
    from terminal_sim.io.profiles.profile import Profile
    from terminal_sim.io.profiles.questions import OpenQuestions
    from terminal_sim.io.studies import load_study
    from terminal_sim.model import TerminalModel
    from terminal_sim.planning.capacity.capacity import capacity
    from terminal_sim.planning.check import check, check_files
    from terminal_sim.planning.forecast.forecast import forecast
    from terminal_sim.planning.plan import plan
    from terminal_sim.planning.run import run
    from terminal_sim.planning.sensors.ranking import rank_sensors
    from terminal_sim.planning.validate import validate
    from terminal_sim.planning.whatif import whatif
    from terminal_sim.planning.works.works import works
    from terminal_sim.report.brief.gathering import brief
    from terminal_sim.report.save import save
    from terminal_sim.ui.area_renderer import AreaRenderer
    from terminal_sim.ui.hosting import serve_page
    from terminal_sim.ui.live.plan import draw
    from terminal_sim.ui.mesa_app.page import MesaPage
    from terminal_sim.ui.server import serve

__all__ = [
    "AreaRenderer",
    "FitWarning",
    "InputError",
    "Interrupted",
    "MesaPage",
    "OpenQuestions",
    "Option",
    "Passenger",
    "Profile",
    "TerminalModel",
    "brief",
    "calibrate",
    "capacity",
    "check",
    "check_files",
    "demo",
    "draw",
    "forecast",
    "init",
    "load_fit",
    "load_study",
    "plan",
    "rank_sensors",
    "read_counts",
    "read_observed",
    "reproduce_paper",
    "run",
    "save",
    "serve",
    "serve_page",
    "validate",
    "whatif",
    "works",
]

# Each is imported when first used, so that simulating needs no torch and a command's help needs nothing.
_MODULES = {
    "AreaRenderer": ".ui.area_renderer",
    "FitWarning": ".behaviour.fit_warning",
    "InputError": "calibration.errors",
    "Interrupted": ".fitting.outcome",
    "MesaPage": ".ui.mesa_app.page",
    "OpenQuestions": ".io.profiles.questions",
    "Option": ".agents",
    "Passenger": ".agents",
    "Profile": ".io.profiles.profile",
    "TerminalModel": ".model",
    "brief": ".report.brief.gathering",
    "calibrate": ".fitting.calibrate",
    "capacity": ".planning.capacity.capacity",
    "check": ".planning.check",
    "check_files": ".planning.check",
    "demo": ".experiments.demo",
    "draw": ".ui.live.plan",
    "forecast": ".planning.forecast.forecast",
    "init": ".io.bundled",
    "load_fit": ".io.fits",
    "load_study": ".io.studies",
    "plan": ".planning.plan",
    "rank_sensors": ".planning.sensors.ranking",
    "read_counts": ".io.counts.reading",
    "read_observed": ".io.counts.reading",
    "reproduce_paper": ".experiments.experiment",
    "run": ".planning.run",
    "save": ".report.save",
    "serve": ".ui.server",
    "serve_page": ".ui.hosting",
    "validate": ".planning.validate",
    "whatif": ".planning.whatif",
    "works": ".planning.works.works",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'terminal_sim' has no attribute '{name}'")
    return getattr(import_module(_MODULES[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
