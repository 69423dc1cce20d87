"""Settings as the fields of the page."""

from calibration.errors import Setting

FIELDS = {
    "area": "Area of counts that name none",
    "budget": "Simulations",
    "columns": "Unusual headers",
    "date_order": "Dates like 03/04/2026",
    "first_day": "First day",
    "fit": "A fit, as a zip",
    "flights": "Flights",
    "interval_min": "Minutes between counts",
    "last_day": "Last day",
    "measure": "Counted",
    "missing": "A missing count",
    "observed": "Counts",
    "openings": "An opening plan",
    "profiles": "Import profiles",
    "replications": "Replications",
    "scenarios": "Scenarios to compare",
    "seed": "Seed",
    "show_up": "Show-up curves",
    "skip": "Columns or sensors to leave out",
}
"""By Python argument, the label of the field that sets it."""


def as_field(setting: Setting) -> str:
    """Returns the field that gives a setting, and what to enter there."""
    if setting.name not in FIELDS:
        return f"{setting.as_argument()} (for which this page has no field)"
    field = f"“{FIELDS[setting.name]}”"
    if setting.value is None:
        return field
    entry = f"{setting.key}={setting.value}" if setting.key else setting.value
    return f"{entry} under {field}"
