"""Learn passengers' preferences from area counts, then predict an airport terminal under disruption."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from _plumbing.errors import InputError
    from _plumbing.hosting import serve_page
    from terminal_sim.agents import Option, Passenger
    from terminal_sim.app.server import serve
    from terminal_sim.fitting.calibrate import calibrate
    from terminal_sim.fitting.fit import load_fit
    from terminal_sim.fitting.fit_warning import FitWarning
    from terminal_sim.fitting.outcome import Interrupted
    from terminal_sim.live.plan import draw
    from terminal_sim.model import TerminalModel
    from terminal_sim.paper.demo import demo
    from terminal_sim.paper.experiment import reproduce_paper
    from terminal_sim.planning.plan import plan
    from terminal_sim.planning.run import run
    from terminal_sim.planning.validate import validate
    from terminal_sim.planning.whatif import whatif
    from terminal_sim.report.save import save
    from terminal_sim.study.check import check
    from terminal_sim.study.loading import init, load_study
    from terminal_sim.study.observed import read_counts, read_observed

__all__ = [
    "FitWarning",
    "InputError",
    "Interrupted",
    "Option",
    "Passenger",
    "TerminalModel",
    "calibrate",
    "check",
    "demo",
    "draw",
    "init",
    "load_fit",
    "load_study",
    "plan",
    "read_counts",
    "read_observed",
    "reproduce_paper",
    "run",
    "save",
    "serve",
    "serve_page",
    "validate",
    "whatif",
]

# Each is imported when first used, so that simulating needs no torch and `--help` needs nothing.
_MODULES = {
    "FitWarning": ".fitting.fit_warning",
    "InputError": "_plumbing.errors",
    "Interrupted": ".fitting.outcome",
    "Option": ".agents",
    "Passenger": ".agents",
    "TerminalModel": ".model",
    "calibrate": ".fitting.calibrate",
    "check": ".study.check",
    "demo": ".paper.demo",
    "draw": ".live.plan",
    "init": ".study.loading",
    "load_fit": ".fitting.fit",
    "load_study": ".study.loading",
    "plan": ".planning.plan",
    "read_counts": ".study.observed",
    "read_observed": ".study.observed",
    "reproduce_paper": ".paper.experiment",
    "run": ".planning.run",
    "save": ".report.save",
    "serve": ".app.server",
    "serve_page": "_plumbing.hosting",
    "validate": ".planning.validate",
    "whatif": ".planning.whatif",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'terminal_sim' has no attribute '{name}'")
    return getattr(import_module(_MODULES[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
