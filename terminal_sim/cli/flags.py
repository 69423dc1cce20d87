"""Settings as the options of the command line. No other layer knows a flag's name."""

import shlex
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from calibration.errors import Setting

if TYPE_CHECKING:
    from terminal_sim.workspace.requests import Call

FLAGS = {
    "columns": "--column",
    "first_day": "--from",
    "interval_min": "--interval",
    "kinds": "--kind",
    "last_day": "--to",
    "min_open_min": "--min-open",
    "queues": "--queue",
    "scenarios": "--scenario",
    "target_min": "--target-wait",
}
"""By Python argument, the flags that are not just its name with dashes."""


def as_option(setting: Setting) -> str:
    """Returns the option that gives a setting. Pasted into a shell, its value arrives as it is."""
    flag = FLAGS.get(setting.name, "--" + setting.name.replace("_", "-"))
    if setting.name == "workers" and isinstance(setting.value, str):
        flag = "--scheduler"
    if setting.value is False:
        return flag.replace("--", "--no-", 1)
    if setting.value is None or setting.value is True:
        return flag
    value = shlex.quote(str(setting.value))
    return f"{flag} {shlex.quote(setting.key)}={value}" if setting.key else f"{flag} {value}"


def as_command(call: "Call") -> str:
    """Returns the command that does what a call in Python does."""
    keywords = {
        **call.study_options,
        "observed": call.observed,
        **call.arguments,
        "out": f"my-{call.command}",
    }
    options = map(as_option, _settings(keywords))
    return " ".join(["terminal-sim", call.command, shlex.quote(str(call.study)), *options])


def _settings(keywords: Mapping[str, Any]) -> Iterator[Setting]:
    """Yields a setting for each value, since an option is repeated for each entry of a list or mapping."""
    for name, given in keywords.items():
        by_key = given if isinstance(given, Mapping) else {"": given}
        for key, values in by_key.items():
            for value in values if isinstance(values, list | tuple) else [values]:
                yield Setting(name, value, key)
