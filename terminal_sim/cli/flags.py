"""Settings as the options of the command line. No other layer knows a flag's name."""

import shlex

from calibration.errors import Setting

FLAGS = {
    "columns": "--column",
    "first_day": "--from",
    "interval_min": "--interval",
    "kinds": "--kind",
    "last_day": "--to",
    "min_open_min": "--min-open",
    "scenarios": "--scenario",
    "target_min": "--target-wait",
}
"""By Python argument, the flags that are not just its name with dashes."""


def as_option(setting: Setting) -> str:
    """Returns the option that gives a setting. Pasted into a shell, its value arrives as it is."""
    flag = FLAGS.get(setting.name, "--" + setting.name.replace("_", "-"))
    if setting.name == "workers" and isinstance(setting.value, str):
        flag = "--scheduler"
    if setting.value is None or setting.value is True:
        return flag
    value = shlex.quote(str(setting.value))
    return f"{flag} {shlex.quote(setting.key)}={value}" if setting.key else f"{flag} {value}"
