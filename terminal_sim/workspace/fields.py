"""Settings as the fields of the page."""

from calibration.errors import Setting

FIELDS = {
    "absence": "Staff who may be absent",
    "add": "Sensors to rank",
    "area": "Area that was counted",
    "base": "Scenario under all options",
    "blackout": "Days without works",
    "budget": "Simulations",
    "columns": "Columns",
    "confidence": "Days on which the target must be met",
    "date_order": "Dates like 03/04/2026",
    "days": "Days to learn preferences from",
    "demand": "Passengers per seat",
    "discount": "Interest on capital",
    "draws": "Possible terminals to simulate",
    "expected_day": "Leave no room for a busier day",
    "first_day": "First day",
    "fit": "Fit",
    "flights": "Schedule",
    "growth": "Yearly growth of traffic",
    "hours": "Hours ahead",
    "interval_min": "Minutes in an interval",
    "keep_hours": "Never open outside the usual hours",
    "kinds": "What to plan",
    "last_day": "Last day",
    "max_staff": "Most staff at one time",
    "measure": "What was counted",
    "method": "Search method",
    "min_open_min": "Shortest opening",
    "missing": "A missing count",
    "now": "Time now",
    "observed": "Counts",
    "open_now": "Open now",
    "open_since": "Open since",
    "openings": "Opening plan",
    "phases": "Phases",
    "profiles": "Import profiles",
    "queues": "Waiting now",
    "remedy": "Look for a change that keeps the targets",
    "replications": "Simulated days",
    "reuse": "Earlier calibration to reuse",
    "rewards": "Reward table in place of the fit",
    "scenario": "Scenario",
    "scenarios": "Scenarios",
    "seed": "Seed",
    "sensors": "Sensors' errors",
    "shape": "What a row stands for",
    "shifts": "Shifts",
    "show_up": "Show-up curves",
    "skip": "Columns or sensors to leave out",
    "staff_cost": "Cost of a staff hour",
    "starts_on": "Works start on",
    "target_min": "Target wait",
    "target_share": "Passengers within the target",
    "today": "Today's opening plan",
    "vary_capacity": "Try other assumptions too",
    "weeks": "Weeks of works",
    "years": "Years ahead",
}
"""By Python argument, the label of the field that sets it."""


def as_field(setting: Setting) -> str:
    """Returns the field that gives a setting, and what to enter there."""
    if setting.name not in FIELDS:
        return f"{setting.as_argument()} (for which this page has no field)"
    field = f"“{FIELDS[setting.name]}”"
    if setting.value is None or setting.value is True:
        return field
    entry = f"{setting.key}={setting.value}" if setting.key else setting.value
    return f"{entry} under {field}"
