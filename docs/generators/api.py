"""All that a package offers to Python, from its signatures and docstrings."""

import inspect
import textwrap
from importlib import import_module
from typing import Any

from generators.docstrings import description_of, sections_of, source_of
from generators.markdown import one_line, table

PROMISED = {
    "LoadedStudy": "graph",
    "Counts": "to_frame",
    "Checked": "",
    "Run": "occupancy throughput wait facilities hourly level_of_service missed by_flight intervals rewards "
    "totals visits moves notices",
    "Calibration": "fit verdict delta_q noise_floor simulations held_out history behaviour accuracy "
    "service_times sensors demand_factors checks out_of_reach network notices",
    "Fit": "status warnings",
    "Validation": "accuracy forecast notices",
    "WhatIf": "comparison sensitivity runs ranking notices",
    "Forecast": "forecast queues targets changes today notices",
    "Plan": "openings is_met rules run sensitivity roster comparison notices",
    "Capacity": "limits until_full design_day notices",
    "Works": "ranking phases days relief notices",
    "SensorRanking": "sensors steps candidates width_min notices",
    "Brief": "terminal results notices",
    "Demo": "calibration prediction truth delta_q noise_floor errors",
    "Experiment": "table_2 figure_4 scores",
    "TerminalModel": "now seed grid datacollector notices totals visits moves missed measured people queues "
    "departures arrivals passenger fast_forward close reopen resize limit delay changes changes_as_scenario",
    "Passenger": "choose number party_size type journey traits flight inbound stage status free_time_min "
    "tastes last_options last_choice cell area",
    "Option": "facility kind walk_s wait_s value completion",
    "Problem": "prior simulate observed transform summarise importance held_out batch_size",
    "Inference": "ensemble central lowest highest network",
    "Result": "delta_q noise_floor history simulated held_out failures",
    "Best": "parameters score failures",
    "FishOrBait": "grid angler meals fish bait utility datacollector",
    "Angler": "choose state values greedy_actions",
    "Study": "panels winners searches summary save",
}
"""By class, the members that are kept working from release to release. Only these are listed."""

MADE_BY_USERS = (
    *("TerminalModel", "AreaRenderer", "Problem", "Log", "Identity"),
    *("FishOrBait", "World", "Learning", "Effort"),
)
"""The classes whose constructors are kept working too."""

LONGEST_LINE = 80
LONGEST_DEFAULT = 20


def api(package_name: str) -> None:
    """Prints a section for each name in a package's `__all__`, and for each kind of result."""
    package = import_module(package_name)
    offered = {name: getattr(package, name) for name in package.__all__}
    for name in sorted(offered, key=lambda name: (name[0].isupper(), name)):
        print(f"\n### {package_name}.{name}\n")
        _describe(name, offered[name], _module_of(package, name))
        result = getattr(offered[name], "__annotations__", {}).get("return")
        if getattr(result, "__name__", "") in PROMISED and result not in offered.values():
            _describe_result(result)


def _module_of(package: Any, name: str) -> str:
    """Returns the module that defines a name. A constant does not know its own."""
    if lazy := getattr(package, "_MODULES", {}).get(name):
        return import_module(lazy, package.__name__).__name__
    return getattr(package, name).__module__


def _describe(name: str, value: Any, module: str) -> None:
    definition = source_of(module)[name]
    if definition.is_function or name in MADE_BY_USERS:
        print(f"```text\n{_call(name, value)}\n```\n")
    sections = sections_of(definition)
    if not sections["text"]:
        raise LookupError(f"{module}.{name} needs a docstring.")
    print("\n\n".join(map(one_line, sections["text"])))
    arguments = [(f"`{argument.name}`", argument.description) for argument in sections["parameters"]]
    print(table(["Argument", "Meaning"], arguments), end="")
    for error in sections["raises"]:
        print(f"\nIt can raise `{error.annotation}`. {one_line(error.description)}")
    if name in PROMISED:
        print(_members(value), end="")


def _describe_result(result: type) -> None:
    if members := _members(result):
        print(f"\nIt returns a `{result.__name__}`, which has these members.")
        print(members, end="")


def _members(owner: type) -> str:
    rows = []
    for name in PROMISED[owner.__name__].split():
        member = getattr(owner, name, None)
        written = one_line(_call(name, member)) if inspect.isfunction(member) else name
        rows.append((f"`{written}`", description_of(owner, name)))
    return table(["Member", "Meaning"], rows)


def _call(name: str, function: Any) -> str:
    """Returns a signature without its annotations, wrapped to fit the page."""
    function = getattr(function, "f", function)  # a Solara component keeps its function there
    plain = [
        parameter.replace(annotation=parameter.empty, default=_shown(parameter.default))
        for parameter in inspect.signature(function).parameters.values()
        if parameter.name != "self"
    ]
    call = f"{name}{inspect.Signature(plain)}".replace("Ellipsis", "...")
    return textwrap.fill(call, LONGEST_LINE, subsequent_indent="    ", break_on_hyphens=False)


def _shown(default: Any) -> Any:
    """Returns a default value if it is plain and short, and otherwise an ellipsis."""
    if default is inspect.Parameter.empty:
        return default
    is_plain = isinstance(default, str | int | float | tuple | None)
    return default if is_plain and len(repr(default)) <= LONGEST_DEFAULT else ...
